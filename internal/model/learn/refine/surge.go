package refine

import (
	"slices"
	"sync"

	"steradian.example/steradian/internal/model/learn"
	"steradian.example/steradian/internal/model/vocab"
)

const (
	// Surges are looked for in the span's documents and, up to an eighth of the sample, the newest surgeWindow.
	surgeWindow = 1000
	// One estimate tries at most maxSurges.
	maxSurges = 3
	// A stream is steady while surging words are at most steadyShare of those documents.
	steadyShare = 0.05
	// A word has a topic if it is among the topic's first ownWords.
	ownWords = 3
)

// surges returns the newest documents of subjects that have just begun: those that have a word which
// is far commoner than it was, and leads no topic. The anchors would show such a subject only once the
// text has grown by a tenth, and until then its documents would fill a topic that is about something else.
// It also notes whether the stream is steady.
func (b *births) surges() (subjects [][]uint32) {
	if b.young {
		return nil
	}
	s := &b.Sample
	first, tokens := min(b.fresh, s.Len()-min(surgeWindow, s.Len()/8)), 0
	counts := make([]float32, b.words)
	for d := first; d < s.Len(); d++ {
		words, _ := s.At(d)
		tokens += len(words)
		b.countWords(d, counts)
	}
	ratio, surging := float32(tokens)/max(1, float32(b.Usage.Total)-float32(tokens)), float32(0)
	for w, n := range counts {
		if n < learn.MinDocuments || !learn.Surges(n, max(0, b.Usage.Lifetime[w]-n)*ratio) {
			counts[w] = 0
		}
		surging += counts[w]
	}
	b.steady = surging <= steadyShare*float32(tokens)
	leads := sync.OnceValue(b.chain().Leads)
	taken := make([]bool, s.Len()-first)
	for _, w := range vocab.Rank(counts) {
		if counts[w] == 0 || len(subjects) == maxSurges {
			break
		}
		// A word takes its documents even if it has a topic, so that its companions start no other.
		var documents []uint32
		for d := first; d < s.Len(); d++ {
			if words, _ := s.At(d); !taken[d-first] && slices.Contains(words, w) {
				documents, taken[d-first] = append(documents, uint32(d)), true
			}
		}
		leadsOne := slices.ContainsFunc(leads(), func(lead []uint32) bool { return slices.Contains(lead[:min(len(lead), ownWords)], w) })
		if len(documents) >= max(learn.MinDocuments, int(counts[w])/2) && !leadsOne {
			subjects = append(subjects, documents)
		}
	}
	return subjects
}
