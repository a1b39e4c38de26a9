// Package chain refines topics by collapsed Gibbs sampling on a bounded sample of documents.
//
// The state is one topic for each token, so a chain carries on from where the last estimate left
// it. Counts from documents outside the sample enter as a fixed base.
//
// A sweep is a fixed sequence of rounds. Within a round the topic-word counts stand still, apart
// from each token leaving itself out, so its blocks of documents run on any number of cores with
// one result.
package chain

import (
	"math/rand/v2"

	"steradian.example/steradian/internal/kernel"
	"steradian.example/steradian/internal/packed"
	"steradian.example/steradian/internal/parallel"
	"steradian.example/steradian/internal/sparse"
)

// None is the topic of a token that has none yet. Its first draw gives it one.
const None = kernel.MaxTopics - 1

// MaxLength is the most tokens in one of the [Documents].
const MaxLength = 1024

// Documents is documents as runs of tokens.
type Documents struct {
	Words  packed.Slice[uint32]
	Topics packed.Slice[uint16]
	Ends   packed.Slice[uint32]
}

// Len is the number of documents.
func (s *Documents) Len() int { return len(s.Ends) }

// At returns views of document d's words and their topics.
func (s *Documents) At(d int) ([]uint32, []uint16) {
	start, end := packed.Span(s.Ends, d)
	return s.Words[start:end], s.Topics[start:end]
}

const (
	// A block's document counts fit in the first-level cache at the usual numbers of topics.
	blockDocuments, blockTokens = 96, 4096
	// steps is how many times a sweep updates a document's counts. Its tokens are dealt among
	// the steps, and those of one step are drawn together.
	steps = 8
)

// block is consecutive documents, with their tokens in order of step.
type block struct {
	// end is the document after its last, and cuts are where its steps start and end.
	documents, end int
	cuts           [steps + 1]int
	// moves is how many of its tokens the last round moved.
	moves int
}

// move is a token of the word changing topic.
type move struct {
	word     uint32
	from, to uint16
}

// Chain samples the topics of some [Documents]. It is not safe for concurrent use.
type Chain struct {
	documents *Documents
	words     int
	// tokens are those whose word is in the vocabulary, and origin is where each is in documents.
	tokens kernel.Tokens
	origin []uint32
	blocks []block
	random *rand.Rand
	noise  []float32
	moves  []move

	// Alpha is the prior on a document's topics, and Totals the tokens in each topic.
	Alpha  []float32
	Totals []float64
	priors []float32
	base   *sparse.Matrix[float32]
	// table holds base + tokens + prior for each word and topic.
	table     []float32
	stride    int
	priorMass float64
}

// New returns a chain over the first len(priors) words, each with that Dirichlet weight in every
// topic. Tokens of later words are left as they are. Call [Chain.Load] next.
func New(documents *Documents, priors []float32, seed uint64) *Chain {
	c := &Chain{documents: documents, words: len(priors), priors: priors, random: rand.New(rand.NewPCG(seed, 0))}
	for _, p := range priors {
		c.priorMass += float64(p)
	}
	for d := 0; d < documents.Len(); d = c.blocks[len(c.blocks)-1].end {
		b := block{end: d}
		b.cuts[0], _ = c.bounds(d)
		for start := b.cuts[0]; b.end < documents.Len() && b.documents < blockDocuments && start < b.cuts[0]+blockTokens; b.end++ {
			_, start = c.bounds(b.end)
			b.documents++
		}
		c.blocks = append(c.blocks, b)
	}
	n := len(documents.Words)
	c.tokens, c.origin = kernel.Tokens{Words: make([]uint32, n), Docs: make([]uint16, n), Topics: make([]uint16, n)}, make([]uint32, n)
	parallel.For(len(c.blocks), func(i int) { c.deal(&c.blocks[i]) })
	return c
}

func (c *Chain) bounds(d int) (int, int) {
	start, end := packed.Span(c.documents.Ends, d)
	return int(start), int(end)
}

// deal lays out a block's tokens: token i of the documents is drawn in step i mod steps.
func (c *Chain) deal(b *block) {
	first := b.cuts[0]
	_, last := c.bounds(b.end - 1)
	var next [steps]int
	for i := first; i < last; i++ {
		if int(c.documents.Words[i]) < c.words {
			next[i%steps]++
		}
	}
	for s, n := range next {
		next[s], b.cuts[s+1] = b.cuts[s], b.cuts[s]+n
	}
	for slot := range b.documents {
		for i, end := c.bounds(b.end - b.documents + slot); i < end; i++ {
			if w := c.documents.Words[i]; int(w) < c.words {
				at := next[i%steps]
				c.tokens.Words[at], c.tokens.Docs[at], c.origin[at] = w, uint16(slot), uint32(i)
				next[i%steps]++
			}
		}
	}
}

// Load starts from the documents' present topics, with a topic for each entry of alpha. base holds
// further counts by word, and may have more or fewer rows than the chain has words.
func (c *Chain) Load(base *sparse.Matrix[float32], alpha []float32) {
	c.base, c.Alpha, c.Totals, c.stride = base, alpha, make([]float64, len(alpha)), kernel.Pad(len(alpha))
	if size := c.words * c.stride; size > cap(c.table) {
		c.table = kernel.Table[float32](size)
	}
	c.table = c.table[:c.words*c.stride]
	clear(c.table)
	for _, b := range c.blocks {
		for i := b.cuts[0]; i < b.cuts[steps]; i++ {
			k := c.documents.Topics[c.origin[i]]
			if c.tokens.Topics[i] = k; k != None {
				c.table[int(c.tokens.Words[i])*c.stride+int(k)]++
				c.Totals[k]++
			}
		}
	}
	for w, prior := range c.priors {
		row := c.row(w)
		for k := range row {
			row[k] += prior
		}
		if w < base.Len() {
			topics, counts := base.Row(w)
			for i, k := range topics {
				row[k] += counts[i]
				c.Totals[k] += float64(counts[i])
			}
		}
	}
}

func (c *Chain) row(w int) []float32 { return c.table[w*c.stride:][:len(c.Alpha)] }

// Count is how many tokens of word w topic k has, those of the base included.
func (c *Chain) Count(w, k int) float32 { return max(0, c.table[w*c.stride+k]-c.priors[w]) }

// store writes the tokens' topics back to the documents.
func (c *Chain) store(blocks []block) {
	parallel.Ranges(len(blocks), 64, func(start, end int) {
		for _, b := range blocks[start:end] {
			for i := b.cuts[0]; i < b.cuts[steps]; i++ {
				c.documents.Topics[c.origin[i]] = c.tokens.Topics[i]
			}
		}
	})
}
