package refine

import (
	"cmp"
	"math"
	"slices"

	"steradian.example/steradian/internal/model/learn/fuse"
	"steradian.example/steradian/internal/model/topic"
)

const (
	// An estimate draws between minDraws and maxDraws tokens, in at most maxSweeps.
	minDraws, maxDraws, maxSweeps = 4e6, 8e7, 80
	// With candidates, there are at least minBirthSweeps. A stageShare of them is for the candidates
	// to grow, another for between mergers and a third for the topics to settle. The rest are averaged.
	minBirthSweeps, stageShare = 8, 0.18
	// settleSweeps is how often new documents are swept before the whole sample is.
	settleSweeps = 4
	// maxPatience is the longest [Learner.Wait].
	maxPatience = 8
)

// estimate is the work of one call of [Learner.Estimate].
type estimate struct {
	*sampler
	learner *Learner
	span    *fuse.Summary
	// moving is set if older topics have just been joined by new ones.
	moving bool
}

// refine runs the chain, with the births and mergers that are due. It returns nil if no topic is left.
func (e *estimate) refine() *topic.Model {
	if !e.young {
		e.settle()
	}
	sweeps := e.budget()
	born := e.tryBirths(part(max(sweeps, minBirthSweeps), stageShare))
	if born {
		sweeps = max(sweeps, minBirthSweeps)
	}
	pinned := e.addPins()
	if pinned {
		e.sweep(alphaSweeps)
	}
	m := merging{e.sampler, e.wanted(), e.span.Corners}
	if m.retireEmpty(); len(e.Topics) == 0 {
		return nil
	}

	// The last sweeps are averaged. After a change, some others come first.
	before, averaged := 0, sweeps
	grouped, passes := born && e.span.Corners != nil && e.groups(), max(1, sweeps/sweepsPerPass)
	switch {
	case grouped:
		e.regroup(passes)
		m.mergeDown(sweeps, func(int) { e.regroup(passes) })
		averaged = groupSweeps
	case born || pinned:
		before = part(sweeps, stageShare)
		m.mergeDown(before, e.sweep)
		averaged = max(1, sweeps-3*before)
	default:
		m.mergeDown(0, nil)
	}
	if e.span.Corners != nil && e.dropFunctionWords() {
		m.retireEmpty()
	}
	if len(e.Topics) == 0 || e.words < 2 {
		return nil
	}
	if grouped {
		e.regroup(3 * passes)
	}
	if born && e.span.Corners != nil {
		e.countBirths()
	}
	e.endow()
	e.young = false
	e.sweep(before)
	return e.model(e.chain().Mean(averaged, minCount))
}

// wanted is how many topics to keep. A pin is one of those asked for once its terms have been seen,
// and however many pins there are, one topic is left for all other text. If the data decide, a new
// subject needs no other's place until fusion has counted the topics again.
func (e *estimate) wanted() int {
	n := max(e.span.Topics+e.emptyPins(), len(e.pins)+1)
	if e.Params.Topics == 0 && e.span.Corners == nil {
		n = max(n, min(len(e.Topics), e.Params.Most()))
	}
	return n
}

// part is a share of n, rounded up.
func part(n int, share float64) int { return int(math.Ceil(share * float64(n))) }

// tryBirths adds candidates and gives them the sweeps in which to win tokens. It reports whether there are any.
func (e *estimate) tryBirths(sweeps int) bool {
	b, before := births{sampler: e.sampler, wanted: e.wanted()}, len(e.Topics)
	surging := b.surges()
	if corners := e.span.Corners; corners != nil {
		e.learner.Wait--
		b.cautious = e.learner.Wait > 0
		if b.propose(corners); e.young && len(e.Topics) > 0 { // only a topic that has taken shape shows where to split it
			e.sweep(sweeps / 2)
			sweeps -= sweeps / 2
			e.dropFunctionWords()
		}
		if !b.cautious {
			b.split()
		}
	}
	for _, documents := range surging {
		e.add(column{Alpha: e.usualAlpha()})
		e.gather(documents, len(e.Topics)-1)
	}
	if len(e.Topics) == before {
		return false
	}
	e.sweep(sweeps)
	return true
}

// countBirths notes whether any candidate has lasted.
func (e *estimate) countBirths() {
	if l := e.learner; e.columnOf(0) >= 0 {
		l.Wait, l.Patience, e.moving = 0, 0, !e.young
	} else {
		l.Patience = min(2*l.Patience+2, maxPatience)
		l.Wait = l.Patience
	}
}

// settle gives the span's documents their first topics.
func (e *estimate) settle() {
	for k, t := range e.Topics {
		if p := e.pins[t.Pin]; p != nil {
			first, _ := slices.BinarySearch(p.seeded, uint32(e.fresh))
			e.gather(p.seeded[first:], k)
		}
	}
	e.chain().Sweep(settleSweeps, e.fresh)
}

// budget is how many sweeps the estimate may take. It grows as the root of the new text's share,
// so an estimate after a short span is cheap.
func (e *estimate) budget() int {
	if e.Sample.Len() == 0 {
		return 1
	}
	// A document costs as much as ten draws, and a draw among over manyTopics counts as more than one.
	const documentCost = 10
	cost := float64(len(e.Sample.Words)+documentCost*e.Sample.Len()) * max(1, float64(e.span.Topics)/manyTopics)
	sweeps := min(maxDraws/cost, maxSweeps)
	if !e.young {
		sweeps *= math.Sqrt(min(1, float64(len(e.span.Kept.Words))/e.Usage.Total))
	}
	return part(min(int(max(sweeps, minDraws/cost, 3)), maxSweeps), cmp.Or(e.learner.Effort, 1))
}
