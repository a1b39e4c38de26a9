package gibbs

import (
	"math"
	"math/rand/v2"

	"steradian.example/steradian/internal/packed"
	"steradian.example/steradian/internal/parallel"
)

const (
	// An axis places the commonest axisWords words, and is found from about axisTokens tokens.
	axisWords, axisTokens = 1 << 12, 1 << 21
	axisIterations        = 6
	// fewTokens stops short passages and rare words from counting as much as others.
	fewTokens = 4
)

// Axis is the direction in which a topic's documents differ most. Within a true topic a word says
// nothing of the others in its document, so an axis is evidence that the topic is really two.
type Axis struct {
	// Correlation is that between a word's place and its neighbours', in documents that the axis was
	// not fitted to. Tokens is how many it rests on.
	Correlation, Tokens float32
	// places has mean 0 and variance 1 over the tokens. The smaller side is the positive one.
	places [axisWords]float32
}

// passages holds, for some documents, the words that they have in one topic.
type passages struct {
	words packed.Slice[uint16]
	ends  packed.Slice[uint32]
	// document is the one that the open passage is of.
	document int
}

// close ends the open passage. One of a single word has no pairs, and is dropped.
func (p *passages) close() {
	p.ends.Push(uint32(len(p.words)))
	if start, end := packed.Span(p.ends, len(p.ends)-1); end-start < 2 {
		p.words, p.ends = p.words[:start], p.ends[:len(p.ends)-1]
	}
}

// placed reports whether token i has a place on its topic's axis. A repeat has none, or a word that
// comes in bursts would seem a subject of its own.
func placed(words []uint32, topics []uint16, i int) bool {
	return words[i] < axisWords && topics[i] != None && (i == 0 || words[i] != words[i-1])
}

// Axes finds each topic's axis in half of the documents, and tests it in the other half.
func (s *Documents) Axes(topics int, seed uint64) []Axis {
	var halves [2][]passages
	every := 2 * max(1, len(s.Words)/axisTokens)
	parallel.For(2, func(half int) {
		halves[half] = make([]passages, topics)
		for d := half; d < s.Len(); d += every {
			words, topics := s.At(d)
			for i, k := range topics {
				if placed(words, topics, i) {
					p := &halves[half][k]
					if p.document != d {
						p.close()
					}
					p.document = d
					p.words.Push(uint16(words[i]))
				}
			}
		}
	})
	axes := make([]Axis, topics)
	parallel.For(len(axes), func(k int) {
		halves[0][k].close()
		halves[1][k].close()
		axes[k].fit(&halves[0][k], &halves[1][k], rand.New(rand.NewPCG(seed, uint64(k))))
	})
	return axes
}

// fit is correspondence analysis by power iteration, without a token's pair with itself: each word
// moves to the mean place of its neighbours.
func (a *Axis) fit(train, test *passages, random *rand.Rand) {
	for w := range a.places {
		a.places[w] = random.Float32() - 0.5
	}
	for range axisIterations {
		pull, mass := a.neighbours(train)
		var total, mean, square, cube float32
		for w, m := range mass {
			v := pull[w] / (m + fewTokens)
			pull[w], total, mean, square, cube = v, total+m, mean+m*v, square+m*v*v, cube+m*v*v*v
		}
		total = max(total, 1)
		mean /= total
		variance := max(square/total-mean*mean, 1e-12)
		skew := cube/total - 3*mean*variance - mean*mean*mean
		scale := float32(math.Copysign(1/math.Sqrt(float64(variance)), float64(skew)))
		for w, m := range mass {
			if a.places[w] = 0; m > 0 {
				a.places[w] = (pull[w] - mean) * scale
			}
		}
	}
	pull, mass := a.neighbours(test)
	for w, m := range mass {
		a.Correlation, a.Tokens = a.Correlation+pull[w]*a.places[w], a.Tokens+m
	}
	a.Correlation /= a.Tokens + 1
}

// neighbours sums, for each word, the weighted places of its tokens' neighbours, and the weights.
func (a *Axis) neighbours(p *passages) (pull, mass [axisWords]float32) {
	for i := range p.ends {
		start, end := packed.Span(p.ends, i)
		words, sum := p.words[start:end], float32(0)
		for _, w := range words {
			sum += a.places[w%axisWords]
		}
		others := float32(len(words) - 1)
		weight := 1 / (others + fewTokens)
		for _, w := range words {
			pull[w%axisWords] += (sum - a.places[w%axisWords]) * weight
			mass[w%axisWords] += others * weight
		}
	}
	return pull, mass
}

// Cut gives to heirs[k], unless that is 0, topic k's tokens in the documents that lie on the smaller
// side of its axis.
func (s *Documents) Cut(axes []Axis, heirs []uint16) {
	parallel.Ranges(s.Len(), 1+s.Len()/16, func(start, end int) {
		sides, leaving := make([]float32, len(axes)), make([]int, 0, MaxLength)
		for d := start; d < end; d++ {
			words, topics := s.At(d)
			leaving = leaving[:0]
			for i, k := range topics {
				if k != None && heirs[k] != 0 {
					leaving, sides[k] = append(leaving, i), 0
				}
			}
			for _, i := range leaving {
				if placed(words, topics, i) {
					sides[topics[i]] += axes[topics[i]].places[words[i]]
				}
			}
			for _, i := range leaving {
				if sides[topics[i]] > 0 {
					topics[i] = heirs[topics[i]]
				}
			}
		}
	})
}
