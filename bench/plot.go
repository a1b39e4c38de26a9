package main

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/plotutil"
	"gonum.org/v1/plot/vg"
	canvas "gonum.org/v1/plot/vg/draw"
)

// draw plots held-out likelihood against time, a panel for each corpus.
func draw(path string, results []result) error {
	if path == "" || len(results) == 0 {
		return nil
	}
	var panels []*plot.Plot
	var programs []string
	for i, r := range results {
		if i == 0 || r.corpus != results[i-1].corpus {
			p := plot.New()
			p.Title.Text, p.X.Label.Text, p.X.Scale, p.X.Tick.Marker = r.corpus, "seconds", plot.LogScale{}, plot.LogTicks{Prec: -1}
			p.X.Min, p.X.Max = 0.1, 100
			panels = append(panels, p)
		}
		point, err := plotter.NewScatter(plotter.XYs{{X: r.seconds, Y: r.Likelihood}})
		if err != nil {
			return err
		}
		label, err := plotter.NewLabels(plotter.XYLabels{XYs: point.XYs, Labels: []string{r.program}})
		if err != nil {
			return err
		}
		if label.Offset = (vg.Point{X: 6, Y: -3}); !slices.Contains(programs, r.program) {
			programs = append(programs, r.program)
		}
		style := slices.Index(programs, r.program)
		point.Color, point.Shape, point.Radius = plotutil.DarkColors[style%len(plotutil.DarkColors)], canvas.CircleGlyph{}, 4
		panels[len(panels)-1].Add(point, label)
	}
	panels[0].Y.Label.Text = "held-out log-likelihood per word"
	sheet, err := canvas.NewFormattedCanvas(vg.Length(len(panels))*7*vg.Centimeter, 9*vg.Centimeter, strings.TrimPrefix(filepath.Ext(path), "."))
	if err != nil {
		return err
	}
	tiles := canvas.Tiles{Rows: 1, Cols: len(panels), PadX: 12, PadTop: 6, PadBottom: 6, PadLeft: 6, PadRight: 12}
	for i, tile := range plot.Align([][]*plot.Plot{panels}, tiles, canvas.New(sheet))[0] {
		panels[i].Draw(tile)
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	_, err = sheet.WriteTo(file)
	return errors.Join(err, file.Close())
}
