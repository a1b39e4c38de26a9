package refine

import (
	"math"
	"slices"

	"steradian.example/steradian/internal/model/learn"
	"steradian.example/steradian/internal/model/learn/fuse"
	"steradian.example/steradian/internal/model/sparse"
	"steradian.example/steradian/internal/model/vocab"
	"steradian.example/steradian/internal/packed"
)

const (
	// minCount is the least count that the base keeps.
	minCount = 0.02
	// maxBase is the most tokens that the base stands for, which keeps its counts exact in a float32.
	maxBase = 1 << 26
)

// corpus is the text that the learner remembers, with the topic of each token. A token is either in
// the sample, where its topic is redrawn at each estimate, or in the base, where it stays.
type corpus struct {
	Params learn.Params `msgpack:"Params"`
	// Topics are the columns of Base and the topics of Sample, oldest first.
	Topics []column `msgpack:"Topics"`
	// Words starts with the model's, commonest first. Usage counts their tokens.
	Words  vocab.Words            `msgpack:"Words"`
	Usage  vocab.Usage            `msgpack:"Usage"`
	Base   sparse.Matrix[float32] `msgpack:"Base"`
	Sample sample                 `msgpack:"Sample"`
	// Boilerplate and FunctionWords are sorted hashes of words that are left out of the model. The
	// sample keeps their tokens, without topics, so that they can be judged again.
	Boilerplate   packed.Slice[uint64] `msgpack:"Boilerplate"`
	FunctionWords packed.Slice[uint64] `msgpack:"FunctionWords"`
	// Tokenised is set once a document has come as tokens. Only stop words are then left out.
	Tokenised bool `msgpack:"Tokenised"`
	// Seen is all the text so far, and Faded is −ln of the weight that is left to the first of it.
	Seen  learn.Extent `msgpack:"Seen"`
	Faded float64      `msgpack:"Age"`

	// words is how many of Words the model has, and fresh the first document of the last span.
	words, fresh int
}

// column is a topic as it is kept between estimates.
type column struct {
	// ID is 0 for a candidate, which gets one if it lasts to the end of the estimate. Topics that a
	// user has merged keep their columns and share an id, or the next estimate would part them again.
	ID    int     `msgpack:"ID"`
	Alpha float32 `msgpack:"Alpha"`
	Pin   string  `msgpack:"Pin"`
	// Core is its leading words when it got its id.
	Core []share `msgpack:"Core"`

	// anchor is the one that a candidate was regressed on, if any.
	anchor int
}

// share is a word's part of a topic, or of the sphere.
type share struct {
	Hash uint64  `msgpack:"Hash"`
	Part float32 `msgpack:"Part"`
}

// absorb fades what the corpus has, and adds the span's words, counts and documents. New words come
// last: call [corpus.chooseWords] next.
func (c *corpus) absorb(s *fuse.Summary) {
	c.Seen.Add(s.Span)
	c.Tokenised = c.Tokenised || s.Tokenised
	var tokens float64
	for _, n := range s.Tokens {
		tokens += float64(n)
	}
	fade := math.Exp(-s.Faded)
	c.Usage.Fade(fade, tokens)
	// Counts made under earlier, worse topics give way to newer ones. That changes only how a
	// word is shared among topics: the model scales each word back to its true count.
	if before := c.Usage.Total; before > 0 {
		power := 1.0
		if c.Params.Sample == 0 { // no chain ever puts those counts right
			power = 2
		}
		fade *= math.Pow(before/(before+tokens), power)
	}
	c.Usage.Grow(tokens)
	places := make([]uint32, s.Words.Len())
	for i, hash := range s.Words.Hashes {
		w, _ := c.Words.Add(hash, s.Words.Spellings.At(i))
		places[i] = uint32(w)
		c.Usage.Add(w, s.Tokens[i])
	}
	c.addCounts(s, places, fade)

	before := c.Faded
	c.Faded += s.Faded
	c.Sample.filter(func(d int) bool { return c.Sample.Keys[d] >= c.Faded })
	c.fresh = c.Sample.Len()
	c.Sample.add(&s.Kept, places, before)
}

// addCounts weighs the base, and adds the shards' counts. Those of a topic that has gone since are dropped.
func (c *corpus) addCounts(s *fuse.Summary, places []uint32, weight float64) {
	var size float64
	for _, n := range c.Base.Values {
		size += float64(n)
	}
	weight = min(weight, maxBase/(size+1))
	columns := make([]int, len(s.IDs))
	for i, id := range s.IDs {
		columns[i] = c.columnOf(id)
	}
	sources := slices.Repeat([]int{-1}, c.Words.Len())
	for i, w := range places {
		sources[w] = i
	}
	c.Base = c.editedBase(func(w int, row *accumulator) {
		if row.scale(float32(weight)); sources[w] >= 0 {
			topics, counts := s.Counts.Row(sources[w])
			for i, k := range topics {
				if columns[k] >= 0 {
					row.add(columns[k], counts[i])
				}
			}
		}
	})
}

// editedBase returns the base with each word's row changed by edit.
func (c *corpus) editedBase(edit func(w int, row *accumulator)) sparse.Matrix[float32] {
	return build(c.Words.Len(), len(c.Topics), func(w int, row *accumulator) {
		row.addRow(&c.Base, w, 1)
		edit(w, row)
	})
}

// columnOf returns the first column with that id, or -1.
func (c *corpus) columnOf(id int) int {
	return slices.IndexFunc(c.Topics, func(t column) bool { return t.ID == id })
}

// usualAlpha is the prior that a new topic starts with.
func (c *corpus) usualAlpha() float32 {
	const firstAlpha = 0.01
	if len(c.Topics) == 0 {
		return firstAlpha
	}
	var sum float32
	for _, t := range c.Topics {
		sum += t.Alpha
	}
	return sum / float32(len(c.Topics))
}

// countWords adds 1 for each of the model's words that document d has. Its repeats are side by side.
func (c *corpus) countWords(d int, counts []float32) {
	words, _ := c.Sample.At(d)
	for i, w := range words {
		if int(w) < c.words && (i == 0 || w != words[i-1]) {
			counts[w]++
		}
	}
}
