package learn

import (
	"cmp"
	"math"
	"slices"

	"steradian.example/steradian/internal/chain"
	"steradian.example/steradian/schemas"
)

// retired stands, in a list of what becomes of each topic, for one that goes without an heir.
const retired = -1

// regular counts the topics that are not held for a story.
func (e *estimate) regular() (n int) {
	for _, t := range e.Topics {
		if t.Story == nil {
			n++
		}
	}
	return n
}

func (e *estimate) unchanged() []int {
	fates := make([]int, len(e.Topics))
	for k := range fates {
		fates[k] = k
	}
	return fates
}

// relabel gives topic k's tokens to topic fates[k], which must keep its own, or to none if that is
// retired. It reports what became of each topic that had an id, and whether any went.
func (e *estimate) relabel(fates []int) bool {
	var labels [chain.None + 1]uint16
	var remaining []living
	for k, fate := range fates {
		if fate == k {
			labels[k], remaining = uint16(len(remaining)), append(remaining, e.Topics[k])
		}
	}
	if len(remaining) == len(fates) {
		return false
	}
	labels[chain.None] = chain.None
	for k, fate := range fates {
		switch t := e.Topics[k]; fate {
		case k:
		case retired:
			if labels[k] = chain.None; t.ID != 0 {
				e.changes = append(e.changes, Change{Kind: schemas.Retired, Topic: t.ID})
			}
		default:
			heir := &remaining[labels[fate]]
			labels[k], heir.Alpha, heir.Pin = labels[fate], heir.Alpha+t.Alpha, cmp.Or(heir.Pin, t.Pin)
			if t.ID != 0 {
				e.changes = append(e.changes, Change{Kind: schemas.Merged, Topic: heir.ID, Parents: []int{heir.ID, t.ID}})
			}
		}
	}
	for i, k := range e.Sample.Topics {
		e.Sample.Topics[i] = labels[k]
	}
	old := e.Base
	e.Topics, e.Base = remaining, build(old.Len(), len(remaining), func(w int, row *accumulator) {
		topics, counts := old.Row(w)
		for i, k := range topics {
			if labels[k] != chain.None {
				row.add(int(labels[k]), counts[i])
			}
		}
	})
	return true
}

// retireEmpty retires the topics that have faded or been emptied.
func (e *estimate) retireEmpty() {
	const minShare, minTokens = 0.01, 2 // of the mean topic
	var total float64
	for _, n := range e.chain.Totals {
		total += n
	}
	fates := e.unchanged()
	for k, t := range e.Topics {
		if t.Story == nil && t.Pin == "" && e.chain.Totals[k] < max(minTokens, minShare*total/float64(len(fates))) {
			fates[k] = retired
		}
	}
	if e.relabel(fates) && len(e.Topics) > 0 {
		e.load()
	}
}

// mergeDown merges topics until no more remain than are wanted, sweeping between steps. After
// births it also merges those that the data do not tell apart.
func (e *estimate) mergeDown(born bool, sweeps int) {
	for step := 0; born && step < mergeSteps || e.regular() > e.Params.most(); step++ {
		excess := max(0, e.regular()-e.Params.most())
		left := 1
		if born {
			left = max(1, mergeSteps-step)
		}
		if !e.relabel(e.mergers((excess + left - 1) / left)) {
			return
		}
		if e.load(); born {
			e.sweep(sweeps)
		}
	}
}

// mergers picks the n cheapest pairs to merge, and any more that should be merged anyway.
func (e *estimate) mergers(n int) []int {
	type pair struct {
		older, newer int
		cost         float64
		needless     bool
	}
	compared, totals := e.chain.Compare(), e.chain.Totals
	var pairs []pair
	for b, newer := range e.Topics {
		for a, older := range e.Topics[:b] {
			established := older.ID != 0 && newer.ID != 0
			if older.Story != nil || newer.Story != nil || older.Pin != "" && newer.Pin != "" ||
				established && cmp.Or(older.Pin, newer.Pin) != "" {
				continue
			}
			loss := compared.WordLoss(a, b)
			if established {
				loss *= loyalty
			}
			pairs = append(pairs, pair{a, b, (loss - documentWeight*compared.DocumentGain(a, b)) / math.Pow(1/(1/totals[a]+1/totals[b])+1, sizePower), e.needless(compared, a, b, loss)})
		}
	}
	byCost := func(p, q pair) int { return cmp.Compare(p.cost, q.cost) }
	slices.SortStableFunc(pairs, byCost)
	if n > 0 {
		tried, coherence := make([]int, len(e.Topics)), e.chain.Coherence()
		var usual float64
		for _, t := range totals {
			usual += t / float64(min(len(totals), e.Params.most()))
		}
		usual = math.Pow(usual, 1-sizePower) * math.Pow(2, sizePower)
		own := make([]float64, len(totals))
		for k := range own {
			own[k] = coherence.Of(k, k)
		}
		pairs = slices.DeleteFunc(pairs, func(p pair) bool {
			tried[p.older]++
			tried[p.newer]++
			return !p.needless && min(tried[p.older], tried[p.newer]) > partners
		})
		for i, p := range pairs {
			pairs[i].cost += coherenceWeight * usual * (own[p.older] + own[p.newer] - coherence.Of(p.older, p.newer))
		}
		slices.SortStableFunc(pairs, byCost)
	}

	// A topic's costs are out of date once it has merged, unless its partner was much the smaller.
	fates, spent := e.unchanged(), make([]bool, len(e.Topics))
	for _, p := range pairs {
		a, b := p.older, p.newer
		if n <= 0 && !p.needless || spent[a] || spent[b] {
			continue
		}
		n--
		small, large := a, b
		if totals[a] > totals[b] {
			small, large = b, a
		}
		lopsided := totals[small] < totals[large]/4
		// A faded topic is cheap to merge with anything, but it is no parent of the result.
		if e.Topics[small].ID != 0 && e.Topics[small].Pin == "" && (lopsided || e.Topics[large].ID == 0) && compared.Cosine(a, b) < unrelated {
			fates[small], spent[small] = retired, true
			continue
		}
		fates[b], spent[b], spent[a] = a, true, true
	}
	return fates
}

var proof = 1.0
var partners = 4

// unrelated is the cosine under which two topics have nothing to do with each other.
const unrelated = 0.2

// needless reports whether two topics should be one, however few there are.
func (e *estimate) needless(compared *chain.Pairs, a, b int, loss float64) bool {
	if compared.Cosine(a, b) > 0.95 {
		return true
	}
	if e.Topics[b].ID == 0 && e.Topics[0].ID != 0 && loss < proof*compared.DocumentGain(a, b) {
		return true
	}
	if c := e.survey.Corners; c == nil || e.Params.Topics > 0 && c.Rank == 0 {
		return false
	}
	return loss < compared.DocumentGain(a, b)*occam+0*math.Pi
}
