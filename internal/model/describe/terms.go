package describe

import (
	"slices"
	"strings"

	"steradian.example/steradian/internal/input/text"
	"steradian.example/steradian/schemas"
)

// terms returns a topic's words as they are shown: with its phrases among them, and each word once.
//
// A phrase has the probability of its least likely word. A word gives up that of its likeliest phrase
// only, so that one which is in many ("oil", in "crude oil" and "oil prices") keeps its place. An
// absorbed word leaves the list, and so do lone Han characters if enough else is left.
func terms(words []word, phrases []phrase, shown []schemas.Word) []word {
	list := slices.Clone(words)
	for _, p := range phrases {
		term := word{text: p.text, probability: 1, forms: words[p.parts[0]].forms}
		for _, rank := range p.parts {
			term.probability = min(term.probability, words[rank].probability)
			term.exclusivity = max(term.exclusivity, words[rank].exclusivity)
		}
		for _, rank := range p.parts {
			list[rank].probability = min(list[rank].probability, words[rank].probability-term.probability)
		}
		for _, rank := range p.absorbed {
			list[rank].probability = 0
		}
		list, words = append(list, term), append(slices.Clip(words), term)
	}
	list = slices.DeleteFunc(joinForms(list, words, shown), func(w word) bool { return w.probability <= 0 })
	if whole := slices.DeleteFunc(slices.Clone(list), word.isLoneHan); len(whole) >= judgedWords {
		return whole
	}
	return list
}

// joinForms makes one term of the forms of a word, with the sum of their probabilities. It is spelled
// as the form that is commonest in whole, which is the same list before phrases took their part. A form
// that was shown before gives way only to one that is clearly commoner, so that labels don't flicker.
func joinForms(list, whole []word, shown []schemas.Word) (joined []word) {
	const clearly = 3
	type group struct {
		forms []form
		uses  float64 // of its commonest form
	}
	var groups []group
	for i, w := range list {
		f, uses := formOf(w.text), whole[i].probability
		if strings.HasPrefix(w.text, "#") {
			uses /= 2 // a hashtag is counted twice
		}
		if slices.ContainsFunc(shown, func(s schemas.Word) bool { return s.Word == w.text }) {
			uses *= clearly
		}
		at := slices.IndexFunc(groups, func(g group) bool { return slices.ContainsFunc(g.forms, f.isSame) })
		if at < 0 {
			joined, groups = append(joined, w), append(groups, group{[]form{f}, uses})
			continue
		}
		g, term := &groups[at], &joined[at]
		if g.forms = append(g.forms, f); uses > g.uses {
			term.text, g.uses = w.text, uses
		}
		if sum := term.probability + w.probability; w.probability > 0 {
			term.exclusivity = (term.exclusivity*term.probability + w.exclusivity*w.probability) / sum
			term.probability = sum
		}
		term.forms = slices.Concat(term.forms, w.forms)
	}
	return joined
}

// A form is one way to write a word. It is bare of what a hashtag leaves out, and its stem also of
// the accents of Latin letters, which a hurried writer does.
type form struct{ bare, stem string }

var joiner = strings.NewReplacer(" ", "", "-", "")

func formOf(term string) form {
	term = joiner.Replace(strings.TrimPrefix(term, "#"))
	return form{term, text.WithoutAccents(text.Stem(term))}
}

// isSame reports whether two of one topic's terms are forms of one word. It asks the stemmers, which
// are slow, only about words of letters whose stems begin alike for most of the shorter one's length.
func (f form) isSame(other form) bool {
	alike := (2*min(len(f.stem), len(other.stem)) + 2) / 3
	return f.stem == other.stem ||
		f.stem[:alike] == other.stem[:alike] && isLetter(f.bare) && isLetter(other.bare) && text.SameWord(f.bare, other.bare)
}
