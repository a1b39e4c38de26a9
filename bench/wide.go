package main

import (
	"fmt"
	"os"
	"strconv"
)

// wide times `fit` on generated input of many shapes, each beside one ten times smaller.
func (b *bench) wide() error {
	header("Shapes of input", "Documents", "Words in each", "Vocabulary", "Script", "K", "Shards", "MB", "Seconds", "Peak MB")
	for _, shape := range []struct {
		documents, length, words, topics, shards int
		han                                      bool
	}{
		{100, 12, 2000, 5, 2, false},
		{300_000, 12, 200_000, 50, 2, false},
		{3_000_000, 12, 200_000, 50, 2, false},
		{300_000, 12, 2_000_000, 50, 2, false},
		{300_000, 120, 200_000, 50, 2, false},
		{40, 100_000, 200_000, 20, 2, false},
		{300_000, 12, 200_000, 5, 2, false},
		{300_000, 12, 200_000, 500, 2, false},
		{300_000, 12, 200_000, 50, 16, false},
		{300_000, 12, 200_000, 50, 2, true},
	} {
		g, script, path := newGenerator(shape.words), "Latin", b.path("wide.jsonl")
		if shape.han {
			g.letters, g.gap, script = nil, "", "Han"
			for r := range rune(2000) {
				g.letters = append(g.letters, '一'+r)
			}
		}
		if err := g.writeDocuments(path, shape.documents, shape.length); err != nil {
			return err
		}
		info, err := os.Stat(path)
		if err != nil {
			return err
		}
		c, err := b.median("fit", path, "--topics", strconv.Itoa(shape.topics), "--shards", strconv.Itoa(shape.shards))
		if err != nil {
			return err
		}
		fmt.Printf("| %d | %d | %d | %s | %d | %d | %.0f | %.2f | %.0f |\n",
			shape.documents, shape.length, shape.words, script, shape.topics, shape.shards, float64(info.Size())/1e6, c.seconds, c.megabytes)
	}
	return nil
}
