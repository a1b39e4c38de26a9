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
	"slices"

	"gonum.org/v1/gonum/floats"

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

// MaxWords is the largest vocabulary of a chain.
const MaxWords = 1 << 16

const (
	// A block's document counts take at most blockBytes, to stay in the second-level cache.
	blockBytes = 256 << 10
	// A block has between minBlock and maxBlock tokens, and is the smaller if that gives each round more of them.
	minBlock, maxBlock, wantedBlocks = 1 << 10, 1<<16 - MaxLength, 32
)

// block is consecutive documents, with their tokens in order of word. A sweep is bound by memory,
// not arithmetic, and in that order it reads each word's row once a block, and reads them in turn.
type block struct {
	// first is its first document. Its tokens are from start to end.
	first, documents, start, end int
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
	// tokens are those whose word is in the vocabulary, and origin is where each is in its block of documents.
	tokens kernel.Tokens
	origin []uint16
	blocks []block
	// No block has more than blockDocuments and blockTokens.
	blockDocuments, blockTokens int
	random                      *rand.Rand
	noise                       []float32
	moves                       []move

	// Alpha is the prior on a document's topics, and Totals the tokens in each topic.
	Alpha  []float32
	Totals []float64
	// Closed lists topics in which every word's prior is a tenth of the usual. A small topic would
	// otherwise be the best home for any stray word. It is read by [Chain.Load].
	Closed []int
	priors []float32
	base   *sparse.Matrix[float32]
	// table holds base + tokens + prior for each word and topic.
	table     []float32
	stride    int
	priorMass float64
}

// New returns a chain over the first so many words, laid out for about that many topics. Tokens of
// later words are left as they are. Call [Chain.Load] next.
func New(documents *Documents, words, topics int, seed uint64) *Chain {
	c := &Chain{documents: documents, words: words, random: rand.New(rand.NewPCG(seed, 0))}
	n := len(documents.Words)
	c.blockDocuments = blockBytes / 4 / kernel.Pad(topics)
	size := min(max(n/wantedBlocks, minBlock), maxBlock)
	for d, start := 0, 0; d < documents.Len(); {
		b := block{first: d, start: start, end: start}
		for ; d < documents.Len() && b.documents < c.blockDocuments && b.end < start+size; d++ {
			b.end, b.documents = int(documents.Ends[d]), b.documents+1
		}
		c.blocks, c.blockTokens, start = append(c.blocks, b), max(c.blockTokens, b.end-start), b.end
	}
	c.tokens, c.origin = kernel.Tokens{Words: make([]uint32, n), Docs: make([]uint16, n), Topics: make([]uint16, n)}, make([]uint16, n)
	parallel.With(len(c.blocks), func() []uint64 { return make([]uint64, 2*c.blockTokens) }, func(scratch []uint64, i int) {
		c.arrange(&c.blocks[i], scratch[:0:c.blockTokens], scratch[c.blockTokens:])
	})
	return c
}

// arrange sorts a block's tokens by word, a byte at a time.
func (c *Chain) arrange(b *block, keys, spare []uint64) {
	var low, high [257]int
	for slot := range b.documents {
		for i, end := packed.Span(c.documents.Ends, b.first+slot); i < end; i++ {
			if w := c.documents.Words[i]; int(w) < c.words {
				keys = append(keys, uint64(w)<<32|uint64(slot)<<16|uint64(int(i)-b.start))
				low[w%256+1]++
				high[w/256+1]++
			}
		}
	}
	for i := range 256 {
		low[i+1] += low[i]
		high[i+1] += high[i]
	}
	for _, key := range keys {
		spare[low[uint8(key>>32)]] = key
		low[uint8(key>>32)]++
	}
	for _, key := range spare[:len(keys)] {
		at := b.start + high[uint8(key>>40)]
		c.tokens.Words[at], c.tokens.Docs[at], c.origin[at] = uint32(key>>32), uint16(key>>16), uint16(key)
		high[uint8(key>>40)]++
	}
	b.end = b.start + len(keys)
}

// Load starts from the documents' present topics, with a topic for each entry of alpha. base holds
// further counts by word, and may have more or fewer rows than the chain has words. priors gives
// each word its Dirichlet weight in every topic.
func (c *Chain) Load(base *sparse.Matrix[float32], alpha, priors []float32) {
	c.priors, c.priorMass = priors[:c.words], 0
	for _, p := range c.priors {
		c.priorMass += float64(p)
	}
	c.base, c.Alpha, c.Totals, c.stride = base, alpha, make([]float64, len(alpha)), kernel.Pad(len(alpha))
	if size := c.words * c.stride; size > cap(c.table) {
		c.table = kernel.Table[float32](size)
	}
	c.table = c.table[:c.words*c.stride]
	// Each task has its own words, and so its own rows and its own run of each block's tokens. The
	// first words are the commonest, and have most of the tokens.
	bounds := []int{0, c.words / 64, c.words / 16, c.words / 4, c.words}
	totals := make([][]float64, len(bounds)-1)
	parallel.For(len(totals), func(i int) { totals[i] = c.loadWords(bounds[i], bounds[i+1]) })
	for _, part := range totals {
		floats.Add(c.Totals, part)
	}
}

// loadWords fills the rows of some words, and returns the tokens that each topic has in them.
func (c *Chain) loadWords(from, to int) []float64 {
	totals, row := make([]float64, len(c.Alpha)), make([]float32, c.stride)
	for w := from; w < to; w++ {
		if w == from || c.priors[w] != c.priors[w-1] {
			for k := range c.Alpha {
				row[k] = c.priors[w]
			}
			for _, k := range c.Closed {
				row[k] /= 10
			}
		}
		copy(c.table[w*c.stride:], row)
		if w < c.base.Len() {
			topics, counts := c.base.Row(w)
			for i, k := range topics {
				c.table[w*c.stride+int(k)] += counts[i]
				totals[k] += float64(counts[i])
			}
		}
	}
	for _, b := range c.blocks {
		words, stored := c.tokens.Words[b.start:b.end], c.documents.Topics[b.start:]
		topics, origin := c.tokens.Topics[b.start:b.end], c.origin[b.start:b.end]
		first, _ := slices.BinarySearch(words, uint32(from))
		for i := first; i < len(words) && int(words[i]) < to; i++ {
			k := stored[origin[i]]
			if topics[i] = k; k != None {
				c.table[int(words[i])*c.stride+int(k)]++
				totals[k]++
			}
		}
	}
	return totals
}

func (c *Chain) row(w int) []float32 { return c.table[w*c.stride:][:len(c.Alpha)] }

// Count is how many tokens of word w topic k has, those of the base included.
func (c *Chain) Count(w, k int) float32 { return max(0, c.table[w*c.stride+k]-c.priors[w]) }

// store writes the tokens' topics back to the documents.
func (c *Chain) store(blocks []block) {
	parallel.Ranges(len(blocks), roundBlocks, func(start, end int) {
		for _, b := range blocks[start:end] {
			for i := b.start; i < b.end; i++ {
				c.documents.Topics[b.start+int(c.origin[i])] = c.tokens.Topics[i]
			}
		}
	})
}
