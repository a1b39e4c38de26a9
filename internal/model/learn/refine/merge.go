package refine

import (
	"cmp"
	"slices"

	"steradian.example/steradian/internal/model/learn/fuse"
)

// merging brings the topics down to the number that is wanted.
type merging struct {
	*sampler
	wanted int
	// corners is nil unless the sketch has just been searched.
	corners *fuse.Corners
}

// manyTopics is the number above which an estimate gives up some care for speed.
const manyTopics = 256

// mergeSteps is the most steps that are planned for one estimate's mergers.
const mergeSteps = 4

func (m *merging) many() bool { return m.wanted > manyTopics }

// retireEmpty retires the topics that have faded or been emptied. While there are more topics to
// merge away than planned steps, it also retires the candidates that have won next to nothing.
func (m *merging) retireEmpty() {
	const minShare, starved, minTokens = 0.01, 0.1, 2 // the shares are of the mean topic
	fates, total, excess := m.unchanged(), m.tokens(), len(m.Topics)-m.wanted
	mean := total / float64(min(len(fates), m.wanted))
	bySize := m.unchanged()
	slices.SortStableFunc(bySize, func(a, b int) int { return cmp.Compare(m.chain().Totals[a], m.chain().Totals[b]) })
	for _, k := range bySize {
		t, size := m.Topics[k], m.chain().Totals[k]
		if m.hidden(t) && size > 0 {
			continue
		}
		if t.Pin == "" && (size < max(minTokens, minShare*mean) || t.ID == 0 && excess > mergeSteps && size < starved*mean) {
			fates[k], excess = retired, excess-1
		}
	}
	m.relabel(fates)
}

// mergeDown merges topics until no more remain than are wanted, in a few steps with the given
// sweeps shared out between them. If there are any, it also merges topics that the data do not tell apart.
func (m *merging) mergeDown(sweeps int, between func(sweeps int)) {
	steps := min((sweeps+2)/3, mergeSteps)
	for step := 0; step < steps || len(m.Topics) > m.wanted || steps > 0 && len(m.Topics) < m.wanted; step++ {
		excess, left := max(0, len(m.Topics)-m.wanted), max(1, steps-step)
		if !m.relabel(m.choose(m.mergers(excess > 0), (excess+left-1)/left)) {
			return
		}
		if step < steps-1 {
			between(sweeps / (steps - 1))
		}
	}
}

// choose says what becomes of each topic if the n cheapest mergers are made, and the needless
// ones. A merger whose cost an earlier one has put out of date is left for the next step, but
// counts towards n: passing on to a dearer one would merge topics that should stay apart. Among
// many topics the next is hardly dearer, and steps are costly, so it does not count.
func (m *merging) choose(mergers []merger, n int) []int {
	fates, groups, sizes := m.unchanged(), m.unchanged(), m.chain().Totals
	spent, heirs := make([]bool, len(fates)), make([]bool, len(fates))
	spare := len(m.Topics)
	if c := m.corners; c != nil {
		spare -= c.Rank
	}
	group := func(k int) int {
		for groups[k] != k {
			k = groups[k]
		}
		return k
	}
	for _, p := range mergers {
		a, b := p.older, p.newer
		if n <= 0 && (!p.needless || spare <= 0) || group(a) == group(b) {
			continue
		}
		stale := spent[a] || spent[b] || heirs[b]
		if !stale || !m.many() {
			groups[group(b)], n, spare = group(a), n-1, spare-1
		}
		if stale {
			continue
		}
		small, large := a, b
		if sizes[a] > sizes[b] {
			small, large = b, a
		}
		lopsided := sizes[small] < sizes[large]/lopsidedRatio
		// A faded topic or a scrap is cheap to merge with anything, but it is no parent of the result.
		negligible := sizes[small] < scrap*m.tokens()/float64(m.wanted)
		if m.Topics[small].ID != 0 {
			negligible = lopsided || m.Topics[large].ID == 0
		}
		if negligible && !heirs[small] && p.cosine < unrelated {
			fates[small], spent[small] = retired, true
			continue
		}
		fates[b], spent[b], heirs[a] = a, true, true
		spent[a] = m.curated(m.Topics[b]) || small == a || !lopsided && (m.Topics[a].ID == 0 || m.Topics[b].ID != 0)
	}
	return fates
}
