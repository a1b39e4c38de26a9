package refine

import (
	"math"
	"math/bits"

	"steradian.example/steradian/internal/model/gibbs"
	"steradian.example/steradian/internal/model/sketch"
	"steradian.example/steradian/internal/model/vocab"
)

const (
	// Words that say nothing of a subject are looked for among the commonest frequentWords, in about
	// judgedTokens of the sample.
	frequentWords, judgedTokens = 512, 1 << 18
)

// frequent is the commonest words in some of the sample.
type frequent struct {
	// words are commonest first, and ranks is the other way round.
	words, ranks []uint32
	documents    []int
	// sets has, for each of the first words, a bit for each of the documents that has it.
	sets []bitSet
	// tokens and squares sum those words' counts in each document, and the squares of the counts.
	tokens, squares [frequentWords]float64
}

type bitSet []uint64

func (s bitSet) has(i int) bool { return s[i/64]>>(i%64)&1 == 1 }

func (s bitSet) common(other bitSet) (n float64) {
	for i, set := range s {
		n += float64(bits.OnesCount64(set & other[i]))
	}
	return n
}

// frequent looks only at documents of up to so many tokens.
func (c *corpus) frequent(longest int) *frequent {
	f := &frequent{words: vocab.Rank(c.Usage.Lifetime), ranks: make([]uint32, c.Words.Len())}
	for rank, w := range f.words {
		f.ranks[w] = uint32(rank)
	}
	for d := range c.Sample.Len() {
		if words, _ := c.Sample.At(d); len(words) <= longest && sketch.Mix(uint64(d))%uint64(len(c.Sample.Words)/judgedTokens+1) == 0 {
			f.documents = append(f.documents, d)
		}
	}
	for range min(frequentWords, len(f.words)) {
		f.sets = append(f.sets, make(bitSet, len(f.documents)/64+1))
	}
	for i, d := range f.documents {
		words, _ := c.Sample.At(d)
		first := 0 // of a word's repeats, which are side by side
		for j, w := range words {
			if w != words[first] {
				first = j
			}
			if rank := int(f.ranks[w]); rank < len(f.sets) {
				f.sets[rank][i/64] |= 1 << (i % 64)
				f.tokens[rank], f.squares[rank] = f.tokens[rank]+1, f.squares[rank]+float64(2*(j-first)+1)
			}
		}
	}
	return f
}

// hasSubjects reports whether the chosen documents, without the words of the skipped ranks, differ along
// an axis by far more than chance.
func (c *corpus) hasSubjects(f *frequent, chosen func(i int) bool, skipped []bool) bool {
	const deviations = 3
	var rest gibbs.Documents
	for i, d := range f.documents {
		if words, _ := c.Sample.At(d); chosen(i) {
			for _, w := range words {
				if rank := f.ranks[w]; !skipped[rank] {
					rest.Words.Push(rank)
				}
			}
			rest.Ends.Push(uint32(len(rest.Words)))
		}
	}
	rest.Topics = make([]uint16, len(rest.Words))
	axis := &rest.Axes(1, c.Params.Seed)[0]
	return axis.Correlation > max(minCorrelation, deviations/float32(math.Sqrt(float64(axis.Tokens))))
}
