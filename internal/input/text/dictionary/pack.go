// Package dictionary supplies the stop words and dictionaries that come from other Go modules.
//
// A plain build links those modules. They hold their data loosely, with parts that we never read, and
// Bleve brings a search engine's code with its lists. So `task dist` has [Pack] write the same data to
// the folder "data", and builds with the tag "packed", which embeds that folder in their place.
package dictionary

import (
	"encoding/gob"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ikawaha/kagome-dict/dict"
	"github.com/ikawaha/kagome-dict/dict/trie"
	"github.com/klauspost/compress/zstd"
)

// The packed files. Each is a gob, compressed with Zstandard.
const stopFile, chineseFile, japaneseFile = "stop", "chinese", "japanese"

// Lists are words by their language's BCP 47 tag.
type Lists struct {
	Stop map[string][]string
	// Elisions are what comes before the apostrophe in words like "l'eau".
	Elisions map[string][]string
}

// Pack writes all the data to a folder.
func Pack(folder string) error {
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	return errors.Join(
		write(filepath.Join(folder, stopFile), StopWords()),
		write(filepath.Join(folder, chineseFile), byWord(Chinese())),
		write(filepath.Join(folder, japaneseFile), toColumns(*Japanese())),
	)
}

// byWord sorts lines by their first words, which packs them a fifth smaller.
func byWord(text string) string {
	word := func(line string) string { return line[:max(0, strings.IndexByte(line, ' '))] }
	lines := strings.Lines(strings.TrimSuffix(text, "\n") + "\n")
	return strings.Join(slices.SortedStableFunc(lines, func(a, b string) int { return strings.Compare(word(a), word(b)) }), "")
}

func write(path string, value any) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	// The reader needs as much memory as the window.
	packer, err := zstd.NewWriter(file, zstd.WithEncoderLevel(zstd.SpeedBestCompression), zstd.WithWindowSize(1<<20))
	if err == nil {
		err = errors.Join(gob.NewEncoder(packer).Encode(value), packer.Close())
	}
	return errors.Join(err, file.Close())
}

// read opens a packed file. It panics on failure, since the files are a part of the program.
func read[V any](folder fs.FS, name string) (value V) {
	file, err := folder.Open(name)
	if err != nil {
		panic(err)
	}
	defer file.Close()
	unpacker, _ := zstd.NewReader(file, zstd.WithDecoderConcurrency(1)) // fails only on a wrong option
	defer unpacker.Close()
	if err := gob.NewDecoder(unpacker).Decode(&value); err != nil {
		panic(err)
	}
	return value
}

// columns is the Japanese dictionary with its long tables as columns of numbers, which are
// smaller and quicker to read than rows.
type columns struct {
	// Rest lacks those tables.
	Rest dict.Dict
	// Base, Check and Costs hold differences from the value before. The trie's leaves, whose bases are
	// negative, are a series apart from its other nodes, and the lowest bit of Base says which a node is.
	Base, Check         []int32
	Costs               []int16
	Left, Right, Weight []int16
	// Part has each entry's place in Parts, the distinct parts of speech.
	Part  []uint16
	Parts []dict.POS
}

func toColumns(d dict.Dict) (c columns) {
	var base [2]int32
	var check int32
	for _, node := range d.Index.Da {
		leaf := node.Base >> 31 & 1
		c.Base, c.Check = append(c.Base, (node.Base-base[leaf])<<1|leaf), append(c.Check, node.Check-check)
		base[leaf], check = node.Base, node.Check
	}
	var before int16
	for _, cost := range d.Connection.Vec {
		c.Costs, before = append(c.Costs, cost-before), cost
	}
	for _, m := range d.Morphs {
		c.Left, c.Right, c.Weight = append(c.Left, m.LeftID), append(c.Right, m.RightID), append(c.Weight, m.Weight)
	}
	for _, part := range d.POSTable.POSs {
		place := slices.IndexFunc(c.Parts, func(known dict.POS) bool { return slices.Equal(known, part) })
		if place < 0 {
			place, c.Parts = len(c.Parts), append(c.Parts, part)
		}
		c.Part = append(c.Part, uint16(place))
	}
	d.Index.Da, d.Connection.Vec, d.Morphs, d.POSTable.POSs = nil, nil, nil, nil
	c.Rest = d
	return c
}

func (c columns) dictionary() *dict.Dict {
	d := c.Rest
	d.Index.Da, d.Morphs, d.POSTable.POSs = make(trie.DoubleArray, len(c.Base)), make(dict.Morphs, len(c.Left)), make([]dict.POS, len(c.Part))
	var base [2]int32
	var check int32
	for i := range d.Index.Da {
		leaf := c.Base[i] & 1
		base[leaf], check = base[leaf]+c.Base[i]>>1, check+c.Check[i]
		d.Index.Da[i].Base, d.Index.Da[i].Check = base[leaf], check
	}
	d.Connection.Vec = c.Costs
	for i := 1; i < len(c.Costs); i++ {
		d.Connection.Vec[i] += d.Connection.Vec[i-1]
	}
	for i := range d.Morphs {
		d.Morphs[i] = dict.Morph{LeftID: c.Left[i], RightID: c.Right[i], Weight: c.Weight[i]}
	}
	for i, place := range c.Part {
		d.POSTable.POSs[i] = c.Parts[place]
	}
	return &d
}
