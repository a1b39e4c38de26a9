package refine

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"steradian.example/steradian/internal/model/gibbs"
	"steradian.example/steradian/internal/parallel"
)

// merger is two topics that could become one.
type merger struct {
	older, newer int
	cost, cosine float64
	// needless says that they should, however few topics there are.
	needless bool
}

const (
	// partners is how many mergers are considered for each topic.
	partners = 4
	// loyalty multiplies the loss in merging a topic that has an id.
	loyalty = 1.3
	// gainWeight multiplies the documents' gain. A topic of odds and ends, which is in every document,
	// loses less than it seems to, as its words go on to other homes.
	gainWeight = 1.5
	// coherenceWeight is the cost of losing a unit of NPMI, and overlapWeight the gain in no longer
	// showing the same leading words twice.
	coherenceWeight, overlapWeight = 0.75, 0.5
	// Coherence counts from narrowTopics on. Ten words say little of a broader topic: two whole subjects
	// would seem as coherent as the larger of them.
	narrowTopics = 30
	// By their cosine, two topics are unrelated under the first of these, about one subject over the
	// second, and no different over the third.
	unrelated, sameSubject, alike = 0.2, 0.5, 0.95
	// A candidate under this share of the mean topic is a scrap.
	scrap = 0.3
	// Two topics are lopsided if one is this many times the size of the other.
	lopsidedRatio = 4
)

// mergers lists the likely mergers, cheapest first. A merger costs the log-likelihood that the
// words lose, over the root of the smaller topic's size so that small, distinct topics are not
// always the first to go, and, if weighed, the coherence that is lost. If the sketch shows hardly more
// topics than are wanted, there is no choosing among them by taste: only the net likelihood counts.
func (m *merging) mergers(weighed bool) (all []merger) {
	exhausted := m.corners != nil && 4*m.corners.Signal <= 5*m.wanted
	weighed = weighed && !exhausted
	var compared *gibbs.Pairs
	var coherence *gibbs.Coherence
	chain := m.chain()
	parallel.Do(func() { compared = chain.Compare() }, func() {
		if weighed {
			coherence = chain.Coherence()
		}
	})
	all = make([]merger, 0, len(m.Topics)*len(m.Topics)/2)
	sizes, usual := compared.Sizes, 1+floats.Sum(compared.Sizes)/float64(min(len(m.Topics), m.wanted))
	curated := make([]bool, len(m.Topics))
	for b, newer := range m.Topics {
		curated[b] = m.curated(newer)
		for a := range b {
			// The smaller of the two may be retired, so an id is at stake unless that is a candidate.
			// While the subjects are changing, an old topic has no claim to its place.
			established := m.steady && (newer.ID != 0 || m.Topics[a].ID != 0 && sizes[a] < sizes[b])
			if curated[a] || curated[b] {
				if m.absorbs(a, b, compared) || m.absorbs(b, a, compared) {
					all = append(all, merger{older: a, newer: b, cost: -1, cosine: 1, needless: true})
				}
				continue
			}
			loss, smaller := compared.WordLoss(a, b), 2/(1/(sizes[a]+1)+1/(sizes[b]+1))
			if established {
				loss *= loyalty
			}
			p := merger{older: a, newer: b, cost: loss / usual * math.Sqrt(usual/smaller), cosine: compared.Cosine(a, b)}
			if exhausted {
				p.cost = (loss - gainWeight*compared.DocumentGain(a, b)) / usual
			}
			// If the documents gain more than the words lose, the two were one topic cut at random.
			if loss < compared.DocumentGain(a, b) {
				p.cost--
				p.needless = m.free(newer)
			}
			p.needless = p.needless || p.cosine > alike
			all = append(all, p)
		}
	}
	byCost := func(p, q merger) int { return cmp.Compare(p.cost, q.cost) }
	slices.SortFunc(all, byCost)
	tried := make([]int, len(m.Topics))
	all = slices.DeleteFunc(all, func(p merger) bool {
		// Among many topics, a few tiny ones would be every other's partners, and a step would merge only those.
		if m.many() && !p.needless && max(tried[p.older], tried[p.newer]) >= partners {
			return true
		}
		tried[p.older]++
		tried[p.newer]++
		return !p.needless && min(tried[p.older], tried[p.newer]) > partners
	})
	if weighed {
		weight := coherenceWeight
		if !m.young { // likelihood now favours the older topics, which have had many more sweeps
			weight *= 2
		}
		for i, p := range all {
			if m.wanted >= narrowTopics {
				all[i].cost += weight * (coherence.Of(p.older, p.older) + coherence.Of(p.newer, p.newer) - coherence.Of(p.older, p.newer))
			}
			all[i].cost -= overlapWeight * coherence.Overlap(p.older, p.newer)
		}
		slices.SortStableFunc(all, byCost)
	}
	return all
}

// absorbs reports whether curated topic a should take in topic b, which is its subject under another
// name. A pin takes the place of such a topic, unless the pin is only a small part of it. A topic
// that a user knows by its id takes in only candidates, which would otherwise draw its documents away.
func (m *merging) absorbs(a, b int, compared *gibbs.Pairs) bool {
	taker, taken := m.Topics[a], m.Topics[b]
	switch {
	case taken.Pin != "" || m.hidden(taken) || compared.Cosine(a, b) < sameSubject:
		return false
	case m.known[taker.ID] || m.known[taken.ID] && taker.ID != 0:
		return taken.ID == 0
	}
	return taker.Pin != "" && compared.Sizes[a] >= compared.Sizes[b]/lopsidedRatio
}

// free reports whether a topic may go although no more remain than are wanted: if it is a candidate
// to join established topics, if the number of topics is the data's to decide, or if far more are
// wanted than the sketch has dimensions. Topics that depend on each other have somewhat fewer.
func (m *merging) free(t column) bool {
	c := m.corners
	return m.Params.Topics == 0 || !m.young && t.ID == 0 || c != nil && c.Rank > 0 && 3*m.wanted > 4*c.Rank
}
