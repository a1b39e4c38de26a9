package refine

import (
	"cmp"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"steradian.example/steradian/internal/model/gibbs"
	"steradian.example/steradian/internal/model/learn"
	"steradian.example/steradian/schemas"
)

const (
	// A word's prior in the chain grows as its count to the priorPower. Their mean is wordPrior.
	wordPrior, priorPower = 0.05, 0.2
	// alphaSweeps is how many sweeps pass between fits of the documents' prior.
	alphaSweeps = 8
)

// sampler runs a Gibbs chain on a corpus, for one estimate. Every change to the topics goes through
// it, and it loads the chain again when one has made it stale.
type sampler struct {
	*corpus
	curation
	random *rand.Rand
	// young is set while the first topics take shape, and steady if the newest documents are like the others.
	young, steady bool
	// pins are by name.
	pins map[string]*pin
	// changes are the mergers so far, and ended the topics with an id that went without an heir.
	changes []learn.Change
	ended   []column

	gibbs  *gibbs.Chain
	loaded bool
}

// start chooses the model's words, and lays out a chain over them for about so many topics.
func (s *sampler) start(topics int) {
	s.chooseWords(s.guidance)
	s.pins = s.findPins(s.guidance.Pins)
	s.gibbs, s.loaded = gibbs.New(&s.Sample.Documents, s.words, topics, s.random.Uint64()), false
}

// chain returns the chain, up to date with the corpus.
func (s *sampler) chain() *gibbs.Chain {
	if !s.loaded {
		s.closePins()
		s.gibbs.Load(s.chainTopics(), s.wordPriors())
		s.loaded = true
	}
	return s.gibbs
}

func (s *sampler) chainTopics() gibbs.Topics {
	all := gibbs.Topics{Base: s.seededBase()}
	for k, t := range s.Topics {
		all.Alpha = append(all.Alpha, t.Alpha)
		if p := s.pins[t.Pin]; p != nil {
			all.Closed = append(all.Closed, gibbs.Closed{Topic: k, Documents: p.admitted})
		}
	}
	return all
}

func (s *sampler) wordPriors() []float32 {
	priors, sum := make([]float32, s.words), 1e-9
	for w, n := range s.Usage.Lifetime[:s.words] {
		if w > 0 && n == s.Usage.Lifetime[w-1] {
			priors[w] = priors[w-1]
		} else {
			priors[w] = float32(math.Pow(max(1, float64(n)), priorPower))
		}
		sum += float64(priors[w])
	}
	for w := range priors {
		priors[w] *= float32(wordPrior * float64(s.words) / sum)
	}
	return priors
}

// add appends a topic. Tokens may be given to it until the chain is next used.
func (s *sampler) add(t column) { s.Topics, s.loaded = append(s.Topics, t), false }

// gather starts some documents in topic k. A long one has other subjects too, and gives only some of its tokens.
func (s *sampler) gather(documents []uint32, k int) {
	const short = 32
	for _, d := range documents {
		words, topics := s.Sample.At(int(d))
		for i, w := range words {
			if int(w) < s.words && s.random.IntN(len(words)) < short {
				topics[i], s.loaded = uint16(k), false
			}
		}
	}
}

// editBase lets edit change each word's row of the base.
func (s *sampler) editBase(edit func(w int, row *accumulator)) {
	s.Base, s.loaded = s.editedBase(edit), false
}

// sweep runs the chain, and fits the documents' prior as it goes.
func (s *sampler) sweep(n int) {
	if s.Sample.Len() == 0 {
		return
	}
	for ; n > 0; n -= alphaSweeps {
		s.chain().Sweep(min(n, alphaSweeps), 0)
		if !s.young {
			s.fitAlpha()
		}
	}
}

func (s *sampler) fitAlpha() {
	s.chain().FitAlpha()
	for k, a := range s.chain().Alpha {
		s.Topics[k].Alpha = a
	}
}

// retired stands, in a list of what becomes of each topic, for one that goes without an heir.
const retired = -1

// unchanged returns the fates under which every topic stays.
func (s *sampler) unchanged() []int {
	fates := make([]int, len(s.Topics))
	for k := range fates {
		fates[k] = k
	}
	return fates
}

// relabel gives topic k's tokens to topic fates[k], which must keep its own, or to none if that is
// retired. It reports whether any topic went.
func (s *sampler) relabel(fates []int) bool {
	var labels gibbs.Labels
	var remaining []column
	for k, fate := range fates {
		if fate == k {
			labels[k], remaining = uint16(len(remaining)), append(remaining, s.Topics[k])
		}
	}
	if len(remaining) == len(fates) {
		return false
	}
	labels[gibbs.None] = gibbs.None
	for k, fate := range fates {
		switch t := s.Topics[k]; fate {
		case k:
		case retired:
			if labels[k] = gibbs.None; t.ID != 0 {
				s.ended = append(s.ended, t)
			}
		default:
			heir := &remaining[labels[fate]]
			labels[k], heir.Alpha, heir.Pin = labels[fate], max(heir.Alpha, t.Alpha), cmp.Or(heir.Pin, t.Pin)
			if t.ID != 0 {
				if t.ID < heir.ID { // ids are not in the order of the columns
					heir.ID, heir.Core, t.ID = t.ID, t.Core, heir.ID
				}
				s.changes = append(s.changes, learn.Change{Kind: schemas.Merged, Topic: heir.ID, Parents: []int{heir.ID, t.ID}})
			}
		}
	}
	labels.Apply(s.Sample.Topics)
	old := s.Base
	s.Topics, s.Base = remaining, build(old.Len(), len(remaining), func(w int, row *accumulator) {
		topics, counts := old.Row(w)
		for i, k := range topics {
			if labels[k] != gibbs.None {
				row.add(int(labels[k]), counts[i])
			}
		}
	})
	// Relabelling the chain is quicker than loading it, but can't close a topic to some of its tokens.
	if s.loaded = s.loaded && len(remaining) > 0 && len(s.pins) == 0; s.loaded {
		s.gibbs.Relabel(&labels, s.chainTopics())
	}
	return true
}

// tokens is the size of all topics together.
func (s *sampler) tokens() float64 { return floats.Sum(s.chain().Totals) }
