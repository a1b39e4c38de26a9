package refine

import (
	"slices"

	"steradian.example/steradian/internal/model/gibbs"
	"steradian.example/steradian/internal/model/learn"
)

const (
	// Words are inseparable if they are steady and have blockOverlap of their documents in common.
	blockOverlap = 0.9
	// Boilerplate has at least minBlock such words, and is in blockShare of all documents.
	minBlock, blockShare = 4, 0.02
)

// block is inseparable words, and the documents that have them.
type block struct {
	// words are ranks. Besides the inseparable ones, they are those that the block accounts for half of.
	words       []int
	inseparable int
	documents   bitSet
}

// within reports whether nearly all of b's documents have the other block too.
func (b block) within(other block) bool {
	return b.documents.common(other.documents) >= blockOverlap*b.documents.common(b.documents)
}

// steady reports whether a word comes about as often in each document that has it. A subject's main
// words may be in all of its documents too, but not once in each.
func (f *frequent) steady(rank int) bool {
	const spread = 1.03 // 1 + variance / mean²
	return f.squares[rank]*f.sets[rank].common(f.sets[rank]) < spread*f.tokens[rank]*f.tokens[rank]
}

// blocks finds the blocks of two words or more.
func (f *frequent) blocks() (blocks []block) {
	sizes, taken := make([]float64, len(f.sets)), make([]bool, len(f.sets))
	for v, set := range f.sets {
		sizes[v] = set.common(set)
	}
	for v, set := range slices.Backward(f.sets) {
		if taken[v] || sizes[v] < max(learn.MinDocuments, blockShare*float64(len(f.documents))) {
			continue
		}
		b := block{documents: set}
		for w, other := range f.sets {
			if sizes[w] < blockOverlap*sizes[v] || sizes[w] > 2*sizes[v] {
				continue
			}
			if both := set.common(other); both >= blockOverlap*sizes[v] {
				if b.words = append(b.words, w); both >= blockOverlap*sizes[w] && f.steady(w) {
					b.inseparable, taken[w] = b.inseparable+1, true
				}
			}
		}
		if b.inseparable > 1 {
			blocks = append(blocks, b)
		}
	}
	return blocks
}

// findBoilerplate returns the words of footers, disclaimers and the like. Those are long blocks that
// come with several subjects, and short ones, such as a signature, that come only with those. A block
// that is itself the subject, as in a form letter, is not boilerplate.
func (c *corpus) findBoilerplate() (hashes []uint64) {
	f := c.frequent(gibbs.MaxLength / 2) // the pieces of a long document are longer, and have the same words
	blocks, inBlock := f.blocks(), make([]bool, len(f.words))
	for _, b := range blocks {
		for _, rank := range b.words {
			inBlock[rank] = true
		}
	}
	long := slices.DeleteFunc(slices.Clone(blocks), func(b block) bool {
		return b.inseparable < minBlock || !c.hasSubjects(f, b.documents.has, inBlock)
	})
	for _, b := range blocks {
		if slices.ContainsFunc(long, b.within) {
			for _, rank := range b.words {
				hashes = append(hashes, c.Words.Hashes[f.words[rank]])
			}
		}
	}
	slices.Sort(hashes)
	return slices.Compact(hashes)
}
