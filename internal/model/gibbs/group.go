package gibbs

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/blas/gonum"

	"steradian.example/steradian/internal/model/kernel"
	"steradian.example/steradian/internal/parallel"
)

// Set is a set of topics.
type Set [None + 1]bool

// Group gives each document one topic, by the sequential information bottleneck (Slonim, Friedman and
// Tishby, 2002). It starts from each document's main topic. In each pass it takes the documents out in
// turn, and puts each in the group that loses least information about the words: with every document
// weighing 1, and n_kw the weight of word w in group k, about the one with the largest
//
//	mean over its tokens of ln (n_kw + s) − ln Σ_w n_kw
//
// where s is a token's usual weight over e. Tokens of the fixed topics, and the documents that
// mostly have those, stay as they are.
func (s *Documents) Group(topics, modelled, passes int, fixed *Set) {
	g := newGrouping(s, topics, modelled)
	scores := kernel.Table[float32](kernel.Pad(topics))
	for d := range g.groups {
		_, all := s.At(d)
		clear(scores)
		for _, k := range all {
			if k != None {
				scores[k]++
			}
		}
		g.groups[d] = None
		if main := kernel.ArgMax(scores); scores[main] > 0 && !fixed[main] {
			g.groups[d] = uint16(main)
			g.add(d, 1)
		}
	}
	// A round's documents choose on all cores, and then move. They are few enough not to mislead each other.
	const rounds, task = 128, 64
	chosen := make([]uint16, 1+s.Len()/rounds)
	var steps []parallel.Step[[]float32]
	for first := 0; first < s.Len(); first += len(chosen) {
		round := chosen[:min(len(chosen), s.Len()-first)]
		steps = append(steps, parallel.Step[[]float32]{N: (len(round) + task - 1) / task, Task: func(scores []float32, t int) {
			for i := t * task; i < min(len(round), (t+1)*task); i++ {
				round[i] = g.choose(first+i, scores)
			}
		}}, parallel.Step[[]float32]{N: 1, Task: func([]float32, int) {
			for i, k := range round {
				g.move(first+i, k)
			}
		}})
	}
	parallel.Steps(func() []float32 { return kernel.Table[float32](len(scores)) }, slices.Repeat(steps, passes)...)
	for d, group := range g.groups {
		words, all := s.At(d)
		for i, k := range all {
			if group != None && int(words[i]) < modelled && !fixed[k] {
				all[i] = group
			}
		}
	}
}

// grouping is the state of [Documents.Group].
type grouping struct {
	*Documents
	topics, modelled int
	smoothing        float32
	// groups has each document's, or None.
	groups []uint16
	// counts has a row of n_kw for each word, and sizes their sums. logs and logSizes go with them.
	counts, logs, sizes, logSizes []float32
}

func newGrouping(s *Documents, topics, modelled int) *grouping {
	smoothing := float32(s.Len()) / float32(len(s.Words)) / math.E
	return &grouping{
		Documents: s, topics: topics, modelled: modelled, smoothing: smoothing, groups: make([]uint16, s.Len()),
		counts: make([]float32, modelled*topics), logs: slices.Repeat([]float32{log2(smoothing)}, modelled*topics),
		sizes: make([]float32, topics), logSizes: slices.Repeat([]float32{math.MaxFloat32}, kernel.Pad(topics)),
	}
}

// known is how many of a document's tokens are of modelled words.
func (g *grouping) known(words []uint32) (n float32) {
	for _, w := range words {
		if int(w) < g.modelled {
			n++
		}
	}
	return n
}

// add gives document d's group its words, at a weight of 1 or -1 in all.
func (g *grouping) add(d int, weight float32) {
	k := int(g.groups[d])
	words, _ := g.At(d)
	g.sizes[k] += weight
	g.logSizes[k] = log2(g.sizes[k] + 1e-3)
	weight /= g.known(words)
	for _, w := range words {
		if i := int(w)*g.topics + k; int(w) < g.modelled {
			g.counts[i] += weight
			g.logs[i] = log2(g.counts[i] + g.smoothing)
		}
	}
}

// move puts document d in group k, unless it is the last in its own.
func (g *grouping) move(d int, k uint16) {
	if k != g.groups[d] && g.sizes[g.groups[d]] >= 2 {
		g.add(d, -1)
		g.groups[d] = k
		g.add(d, 1)
	}
}

// choose returns the best group for document d, judging its own as if the document were not in it.
func (g *grouping) choose(d int, scores []float32) uint16 {
	own := g.groups[d]
	if own == None || g.sizes[own] < 2 {
		return own
	}
	words, _ := g.At(d)
	known := g.known(words)
	for k, size := range g.logSizes {
		scores[k] = -size * known
	}
	without := -log2(g.sizes[own]-1) * known
	for i, w := range words {
		// A word's tokens are side by side.
		if int(w) >= g.modelled || i > 0 && w == words[i-1] {
			continue
		}
		n, row := 1, int(w)*g.topics
		for i+n < len(words) && words[i+n] == w {
			n++
		}
		gonum.Implementation{}.Saxpy(g.topics, float32(n), g.logs[row:], 1, scores, 1)
		without += float32(n) * log2(g.counts[row+int(own)]-float32(n)/known+g.smoothing)
	}
	scores[own] = without
	return uint16(kernel.ArgMax(scores))
}

// log2 is the binary logarithm to within 0.01, several times as fast as [math.Log2].
func log2(x float32) float32 {
	bits := math.Float32bits(x)
	fraction := float32(bits&(1<<23-1)) / (1 << 23)
	return float32(int32(bits>>23)-127) + fraction + 0.346*fraction*(1-fraction)
}
