package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"steradian.example/steradian/schemas"
)

// generator draws documents on a hundred subjects. Each subject puts the vocabulary in an order of
// its own, and draws from it by Zipf's law.
type generator struct {
	rng   *rand.Rand
	zipf  *rand.Zipf
	words uint64
	// letters spell the words.
	letters []rune
	gap     string
}

func newGenerator(words int) *generator {
	rng := rand.New(rand.NewPCG(1, 2))
	return &generator{rng, rand.NewZipf(rng, 1.3, 8, uint64(words-1)), uint64(words), []rune("bdfgkmnprstvz"), " "}
}

func (g *generator) text(length int) string {
	var text strings.Builder
	subjects := [...]uint64{g.rng.Uint64N(100), g.rng.Uint64N(100)}
	for i := range length {
		word := (subjects[i%4/3]*(g.words/100) + g.zipf.Uint64()) % g.words
		for n, base := word+200, uint64(len(g.letters)); n > 0; n /= base {
			text.WriteRune(g.letters[n%base])
		}
		text.WriteString(g.gap)
	}
	return text.String()
}

// write makes a file from its lines.
func write(path string, lines int, line func(w io.Writer, i int) error) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	w := bufio.NewWriter(file)
	for i := 0; i < lines && err == nil; i++ {
		err = line(w, i)
	}
	return errors.Join(err, w.Flush(), file.Close())
}

func (g *generator) writeDocuments(path string, documents, length int) error {
	return write(path, documents, func(w io.Writer, i int) error {
		return json.NewEncoder(w).Encode(schemas.Document{ID: strconv.Itoa(i), Text: g.text(length)})
	})
}

func writePosts(path string, posts int) error {
	return newGenerator(200_000).writeDocuments(path, posts, 12)
}

func writeCorpus(dir string) error {
	g := newGenerator(20_000)
	line := func(w io.Writer, _ int) error {
		_, err := fmt.Fprintln(w, g.text(80))
		return err
	}
	return errors.Join(write(filepath.Join(dir, "train.txt"), 20_000, line), write(filepath.Join(dir, "test.tsv"), 2000, line))
}
