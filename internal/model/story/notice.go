package story

import (
	"slices"
	"strings"
)

// A wire is full of notices that are alike without being about one event: prices, results, dividends.
// They come in bursts, by the calendar or the market's clock, so only their form tells them from news.
const (
	// A table has at least tableFigures numbers, and a filled-in form formFigures. A headline has fewer,
	// and so has a text without spaces.
	tableFigures, formFigures = 6, 3
	// A text's subject is among its first subjectWords.
	subjectWords = 2
)

// routine reports whether most of a story's examples are notices.
func (t *Tracker) routine(g *group) bool {
	notices := 0
	for i := range g.Examples {
		if p := &g.Examples[i]; g.isForm(p) || t.hasOwnSubject(g, p) {
			notices++
		}
	}
	return 2*notices > len(g.Examples)
}

// isForm reports whether an example is there for its figures: they are over a quarter of its words,
// or two thirds of its other words are those of another example.
func (g *group) isForm(p *post) bool {
	words, figures := 0, 0
	for word := range strings.FieldsSeq(p.Fields.At(textField)) {
		if word[0] != '@' && word[0] != '#' && !strings.Contains(word, "://") {
			if words++; strings.ContainsAny(word, "0123456789") {
				figures++
			}
		}
	}
	return figures >= tableFigures && 4*figures > words || figures >= formFigures && slices.ContainsFunc(g.Examples, func(other post) bool {
		return other.Position != p.Position && 3*p.shared(&other) >= 2*len(p.Vector.Keys)
	})
}

// hasOwnSubject reports whether an example is about someone whom the rest of the group is not about, as
// in "Acme declares quarterly dividend". It opens with none of the group's usual words, and with one that is
// far rarer than the most used. An outlet's items open with their subject. People's posts may open with
// anything, so for them the group must also lack a word that is mostly its own.
func (t *Tracker) hasOwnSubject(g *group, p *post) bool {
	lead := g.Uses[:min(len(g.Uses), leadTerms)]
	uses := slices.Max(lead)
	common, rare := t.Words.count(g.Terms[slices.Index(lead, uses)]), false
	for i := firstWordField; i < min(p.Fields.Len(), firstWordField+subjectWords); i++ {
		key := keyOf(p.Fields.At(i))
		if 3*int(g.uses(key)) > g.Texts {
			return false
		}
		rare = rare || 2*t.Words.count(key) < common
	}
	return rare && (t.fromOneOutlet(g) || 2*uses < common)
}
