package story

import (
	"cmp"
	"slices"
)

// A match must have a cosine over a bar. Bars fall as a match becomes less likely to be chance. Each
// slope is how far one falls when the odds double. All were fitted together, on headlines, articles
// and posts with known stories, alone and among chatter.
const (
	// For a document and a lone one. The slope is for the share of the stream that is in groups.
	pairBar   = 0.4
	pairSlope = 0.05
	// A lone document counts as only this near when a group is near too.
	pairHandicap = 0.55

	// For a document and a group that has a thousandth of the stream. The slopes are for the
	// group's share, for its size up to matureTexts, and for the share of the stream that is in groups.
	joinBar       = 0.3
	shareSlope    = 0.031
	youthSlope    = 0.02
	matureTexts   = 32
	coverageSlope = 0.022
	lowestBar     = 0.12
	highestBar    = 0.46
	// The lowest bar rises by articleSlope for each word that a document has beyond a post's.
	articleSlope = 0.02
	// A document that has stayed lone needs only this part of the bar.
	adoptFactor = 0.9

	// For two groups. It rises with the smaller one's size and the lag between them, and falls with
	// the share of the stream that is in groups, and by burstBonus if they burst together.
	mergeBar           = 0.21
	sizeSlope          = 0.023
	lagSlope           = 0.012
	mergeCoverageSlope = 0.009
	burstBonus         = 0.14
	// It rises by up to alertedRise if each was news by itself, in full if three hours apart.
	alertedRise = 0.1
)

// coverage is 0 in a stream where no document joins a group. It gains 1 as the share that don't is
// halved, up to 5.
func (t *Tracker) coverage() float32 { return -log2(1.03 - t.Joined) }

// bar is the cosine that a document needs to join the group.
func (t *Tracker) bar(g *group) float32 {
	bar := joinBar - shareSlope*log2(1000*g.share(t.Docs)+0.01) - coverageSlope*t.coverage() +
		youthSlope*max(0, log2(matureTexts/float32(g.Texts)))
	return min(highestBar, max(lowestBar, bar))
}

// lowestBar is the cosine that the post needs to join any group.
func (p *post) lowestBar() float32 { return lowestBar + p.chance() }

// chance is the cosine that the document's length may give it with any group. A post may only hint at
// its story, but an article tells it, and shares some common words with almost anything.
func (p *post) chance() float32 {
	const postWords = 16
	return articleSlope * float32(max(0, len(p.Vector.Keys)-postWords))
}

// nearest returns the slot of the group or lone document that the post belongs with, or -1.
func (t *Tracker) nearest(p *post) int {
	best, loneBar := match{slot: -1}, pairBar-pairSlope*t.coverage()
	for _, m := range t.index.near(&p.Vector, loneBar, p.lowestBar()) {
		if m.slot < maxLone {
			m.cosine *= pairHandicap
			if other := t.Lone[m.slot].At.Time; m.nearer(best) && within(p.At.Time, other, other, 1) {
				best = m
			}
		} else if g := t.Groups[m.slot-maxLone]; m.cosine > g.LastBar && m.nearer(best) && m.cosine > t.bar(g) &&
			g.lives(p.At.Time) && !t.rivals(p, g) {
			best = m
		}
	}
	return best.slot
}

// grow brings a group's vector up to date, and lets it take in the lone documents near it and merge
// with groups that are about the same event. It returns the group that then has its documents.
func (t *Tracker) grow(g *group) *group {
	for {
		t.reweigh(g)
		matches := t.index.near(&g.Vector, adoptFactor*t.bar(g), mergeBar-mergeCoverageSlope*t.coverage()-burstBonus*g.bursting())
		slices.SortFunc(matches, func(a, b match) int {
			return cmp.Or(cmp.Compare(b.cosine, a.cosine), cmp.Compare(a.slot, b.slot))
		})
		var same *group
		for _, m := range matches {
			if m.slot >= maxLone {
				if other := t.Groups[m.slot-maxLone]; same == nil && other != g && t.same(g, other, m.cosine) {
					same = other
				}
			} else if p := &t.Lone[m.slot]; m.cosine > adoptFactor*p.lowestBar() && g.lives(p.At.Time) && !t.rivals(p, g) {
				t.adopt(g, m.slot)
			}
		}
		if same == nil {
			return g
		}
		g = t.merge(g, same)
	}
}

// lag is log₂ of the ratio between the mean ages of two groups' texts, in documents. It is about 0
// for two strands of one event, and large for an event that follows another.
func (t *Tracker) lag(a, b *group) float32 {
	age := func(g *group) float32 { return log2(float32(t.Docs - g.Places/int64(g.Texts) + 100)) }
	return max(age(a)-age(b), age(b)-age(a))
}

// same reports whether two groups with this cosine are about one event.
func (t *Tracker) same(a, b *group, cosine float32) bool {
	smaller, lag := float32(min(a.Texts, b.Texts)), t.lag(a, b)
	bar := mergeBar - mergeCoverageSlope*t.coverage() + sizeSlope*log2(smaller/2) +
		lagSlope*lag*min(1, (smaller-2)/6) - // a group of two or three is always young
		burstBonus*min(a.bursting(), b.bursting())*max(0, 1-lag/2)
	if a.alerted() && b.alerted() {
		bar += alertedRise * float32(min(1, a.Alert.apart(b.Alert)/(3*hour)))
	}
	return cosine > bar && (a.lives(b.Started) || b.lives(a.Started)) && !t.namedApart(a, b)
}

// merge joins two groups and returns the one that remains: a story before a group that is none, one
// that has raised an alert before one that has not, and otherwise the larger.
func (t *Tracker) merge(a, b *group) *group {
	aKnown, bKnown := a.alerted() || a.Turned, b.alerted() || b.Turned
	if a.ID == 0 && b.ID != 0 || b.ID != 0 && (bKnown && !aKnown || bKnown == aKnown && b.Documents > a.Documents) {
		a, b = b, a
	}
	a.take(b)
	for _, position := range b.Waiting {
		t.assign(a, position)
	}
	if b.ID != 0 {
		t.report(a)
	}
	t.end(b, a.ID)
	return a
}
