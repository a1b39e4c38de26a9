package describe

import (
	"slices"
	"strings"
	"unicode/utf8"

	"steradian.example/steradian/internal/model/learn"
	"steradian.example/steradian/internal/model/topic"
	"steradian.example/steradian/schemas"
)

const (
	labelTerms = 3
	labelRunes = 36

	shownAnchors = 5
	// anchorShare is the least part of a word's uses that a topic must have, to show it as its anchor.
	anchorShare = 0.5
)

// nameOf returns what a user calls a topic: the name that it was given, or else that of its pin.
func nameOf(g learn.Guidance, info topic.Info) (name string, renamed bool) {
	if i := slices.IndexFunc(g.Names, func(n learn.Name) bool { return n.Topic == info.ID }); i >= 0 {
		return g.Names[i].Name, true
	}
	return info.Pin, false
}

// pinnedTerms stand in for the words of a pin that has no documents yet. They have no weight.
func pinnedTerms(g learn.Guidance, name string) []schemas.Word {
	words := []schemas.Word{}
	if i := slices.IndexFunc(g.Pins, func(p learn.Pin) bool { return p.Name == name }); i >= 0 {
		for _, term := range head(g.Pins[i].Terms, shownWords) {
			words = append(words, schemas.Word{Word: clip(term, maxWordBytes)})
		}
	}
	return words
}

// leading returns the terms that may be in a label, best first.
func leading(terms []word) []word {
	terms = slices.Clone(terms)
	for i, t := range terms {
		terms[i].probability *= t.clarity()
	}
	return best(terms, labelPower, judgedWords)
}

// labelled returns the documents that have topic k first and hold a term of its label, and how many have it first.
func (r *reading) labelled(k int, s subject) (documents []int, all int) {
	terms := head(leading(s.terms), labelTerms)
	for _, m := range r.members[k] {
		if d := m.document; r.first(d) == k {
			if all++; slices.ContainsFunc(terms, func(t word) bool { return r.holds(d, t) }) {
				documents = append(documents, d)
			}
		}
	}
	return documents, all
}

// label names a topic by a few terms that don't repeat one another. It takes more terms while the
// label is one of those taken, to which it adds the result.
func label(terms []word, taken map[string]bool) (name string) {
	var chosen []string
	for _, t := range leading(terms) {
		enough := len(chosen) >= labelTerms || len(chosen) >= 2 && utf8.RuneCountInString(name+", "+t.text) > labelRunes
		if enough && !taken[name] {
			break
		}
		if !slices.ContainsFunc(chosen, func(c string) bool { return repeats(c, t.text) }) {
			chosen = append(chosen, t.text)
			name = strings.Join(chosen, ", ")
		}
	}
	taken[name] = true
	return name
}

// repeats reports whether two terms have a word in common, or one has a word within one of the
// other's: "company" and "oil companies", "quake" and "earthquake".
func repeats(a, b string) bool {
	within := func(part, whole form) bool {
		return len(part.stem) >= 4 && isLetter(part.stem) && strings.Contains(whole.stem, part.stem)
	}
	for x := range strings.FieldsSeq(a) {
		for y := range strings.FieldsSeq(b) {
			if f, g := formOf(strings.TrimPrefix(x, "$")), formOf(strings.TrimPrefix(y, "$")); f.isSame(g) || within(f, g) || within(g, f) {
				return true
			}
		}
	}
	return false
}

// anchors returns those of a topic's anchors that belong to it, each word once and spelled as among its terms.
// Such a word is one of its likeliest or most distinctive, and is used more here than in all other topics together.
func anchors(all []schemas.Anchor, s subject) []schemas.Anchor {
	shown, own := []schemas.Anchor{}, slices.Concat(best(s.terms, 0, judgedWords), best(s.terms, distinctivePower, shownDistinctive))
	for _, a := range all {
		a.Word, a.Angle = clip(a.Word, maxWordBytes), round(a.Angle)
		if !slices.ContainsFunc(s.words, func(w word) bool { return w.text == a.Word && w.exclusivity > anchorShare }) ||
			!slices.ContainsFunc(own, func(t word) bool { return repeats(t.text, a.Word) }) {
			continue
		}
		isSame := func(text string) bool { return formOf(a.Word).isSame(formOf(text)) }
		if i := slices.IndexFunc(own, func(t word) bool { return isSame(t.text) }); i >= 0 {
			a.Word = own[i].text
		}
		if !slices.ContainsFunc(shown, func(b schemas.Anchor) bool { return isSame(b.Word) }) {
			shown = append(shown, a)
		}
	}
	return head(shown, shownAnchors)
}
