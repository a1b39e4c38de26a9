package main

import (
	"bytes"
	"image"
	"image/png"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"testing"
)

// printed runs a command line with its standard output in a file, and returns that file's path.
func printed(t *testing.T, args ...string) string {
	t.Helper()
	file, err := os.Create(filepath.Join(t.TempDir(), "output.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	defer func(stdout *os.File) { os.Stdout = stdout }(os.Stdout)
	os.Stdout = file
	mustInvoke(t, args...)
	return file.Name()
}

func TestPicturesGoThroughFitToAContactSheet(t *testing.T) {
	const side = 96
	photos, dir, rng := t.TempDir(), t.TempDir(), rand.New(rand.NewPCG(1, 1))
	for n := range 60 {
		picture := image.NewGray(image.Rect(0, 0, side, side))
		for p := range picture.Pix {
			across := []int{p % side, p / side}[n%2]
			picture.Pix[p] = uint8((across+n)/4%2*150 + rng.IntN(100))
		}
		path := filepath.Join(photos, []string{"upright", "level"}[n%2], strconv.Itoa(n)+".png")
		if err := writeFile(path, func(w io.Writer) error { return png.Encode(w, picture) }); err != nil {
			t.Fatal(err)
		}
	}
	codebook, tags, sheet := filepath.Join(dir, "codebook"), filepath.Join(dir, "tags.jsonl"), filepath.Join(dir, "sheet.png")
	documents := printed(t, "images", photos, "--words", "20", "--codebook", codebook)
	if again := printed(t, "images", photos, "--seed", "2", "--codebook", codebook); !bytes.Equal(mustRead(t, documents), mustRead(t, again)) {
		t.Error("the saved codebook gives other documents")
	}
	mustInvoke(t, "fit", documents, "--topics", "2", "--method", "spectral", "--tags", tags)
	if said := mustRead(t, printed(t, "images", photos, "--tags", tags, "--sheet", sheet)); !bytes.Contains(said, []byte("accuracy 100.0%")) {
		t.Errorf("images said %s", said)
	}
	if _, err := png.Decode(bytes.NewReader(mustRead(t, sheet))); err != nil {
		t.Error(err)
	}
}
