package chain

import (
	"math"
	"sync"

	"gonum.org/v1/gonum/stat"

	"steradian.example/steradian/internal/parallel"
)

// Pairs compares each two topics.
type Pairs struct {
	// Sizes are the tokens of each topic that were compared.
	Sizes []float64

	k                int
	words, documents []float64
	products         []float64
}

// WordLoss is the log-likelihood that the words lose if topics a and b become one: their tokens
// times the Jensen-Shannon divergence between them.
func (p *Pairs) WordLoss(a, b int) float64 { return p.words[p.at(a, b)] }

// DocumentGain is the log-likelihood that the documents gain, by no longer choosing between a
// and b: once for the document, and for each token if it has both.
func (p *Pairs) DocumentGain(a, b int) float64 { return p.documents[p.at(a, b)] }

// Cosine is the cosine between the two topics' word counts.
func (p *Pairs) Cosine(a, b int) float64 {
	return p.products[p.at(a, b)] / (math.Sqrt(p.products[p.at(a, a)]*p.products[p.at(b, b)]) + 1e-30)
}

func (p *Pairs) at(a, b int) int { return min(a, b)*p.k + max(a, b) }

// entropies tabulates x log x for small whole numbers.
type entropies [1 << 14]float32

var xLogX = sync.OnceValue(func() *entropies {
	var table entropies
	for x := 1; x < len(table); x++ {
		table[x] = float32(float64(x) * math.Log(float64(x)))
	}
	return &table
})

// mixing is the entropy of telling a tokens from b others.
func (t *entropies) mixing(a, b int) float64 {
	if a+b < len(t) {
		return float64(t[a+b]) - float64(t[a]) - float64(t[b])
	}
	return largeMixing(float64(a), float64(b))
}

func largeMixing(a, b float64) float64 {
	return (a + b) * stat.Entropy([]float64{a / (a + b), b / (a + b)})
}

// Compare measures all pairs of topics. Only a word or document that two topics share says
// anything about them, so the work grows with the counts that are not zero. The base is left out
// unless there are no documents, since a new topic has had no chance of a share in it.
func (c *Chain) Compare() *Pairs {
	k := len(c.Alpha)
	p := &Pairs{make([]float64, k), k, make([]float64, k*k), make([]float64, k*k), make([]float64, k*k)}
	entropy := xLogX()
	documents := func() {
		having := make([]int, k)
		share := c.eachDocument(priorTokens, func(topics []uint16, counts []int32) {
			for i, a := range topics {
				having[a]++
				for _, b := range topics[:i] {
					p.documents[p.at(int(a), int(b))] += entropy.mixing(int(counts[a]), int(counts[b]))
				}
			}
		})
		for i := range p.documents {
			p.documents[i] = (p.documents[i] + entropy.mixing(having[i/k], having[i%k])) / share
		}
	}
	words := func() {
		topics, counts, totals, row := make([]int, 0, k), make([]int, 0, k), make([]int, k), make([]float32, k)
		for w, prior := range c.priors {
			topics, counts = topics[:0], counts[:0]
			copy(row, c.row(w))
			if c.documents.Len() > 0 && w < c.Base.Len() {
				columns, base := c.Base.Row(w)
				for i, t := range columns {
					row[t] -= base[i]
				}
			}
			for t, v := range row {
				if v >= prior+0.5 {
					topics, counts = append(topics, t), append(counts, int(v-prior+0.5))
				}
			}
			for i, a := range topics {
				totals[a] += counts[i]
				n, losses, products := counts[i], p.words[a*k:][:k], p.products[a*k:][:k]
				for j := i; j < len(topics); j++ {
					losses[topics[j]] -= entropy.mixing(n, counts[j])
					products[topics[j]] += float64(n * counts[j])
				}
			}
		}
		for a := range k {
			p.Sizes[a] = float64(totals[a])
			for b := a; b < k; b++ {
				p.words[a*k+b] += entropy.mixing(totals[a], totals[b])
			}
		}
	}
	parallel.Do(words, documents)
	return p
}
