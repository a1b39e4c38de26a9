package story

import (
	"cmp"
	"slices"
	"strings"

	"steradian.example/steradian/internal/input/bag"
	"steradian.example/steradian/internal/input/text"
	"steradian.example/steradian/schemas"
)

// A story shows up to so many of each.
const labelWords, shownWords, shownSources, shownLinks = 3, 10, 5, 5

// report notes that the epoch in hand has changed a story.
func (t *Tracker) report(g *group) {
	if g.ID == 0 {
		return
	}
	g.Reported = reported{Documents: g.Documents, Latest: g.Latest}
	if g.change == nil {
		g.change, t.changed = &Change{}, append(t.changed, g)
	}
}

// conclude describes a story that has changed, as it now stands, in the result of the epoch in hand.
func (t *Tracker) conclude(g *group) {
	if g.change != nil {
		g.change.Story, g.change.Sample = g.describe()
		t.result.Changes, g.change = append(t.result.Changes, *g.change), nil
	}
}

// Current returns every living story as it stands, in order of id.
func (t *Tracker) Current() (changes []Change) {
	for _, g := range t.Groups {
		if g != nil && g.ID != 0 {
			var c Change
			c.Story, c.Sample = g.describe()
			changes = append(changes, c)
		}
	}
	slices.SortFunc(changes, func(a, b Change) int { return cmp.Compare(a.Story.ID, b.Story.ID) })
	return changes
}

// describe returns the story and the words of its examples. They share no memory with the group.
func (g *group) describe() (schemas.Story, bag.Set) {
	s := schemas.Story{
		Schema: schemas.Schema, ID: int(g.ID), Status: g.Status, MergedInto: int(g.mergedInto),
		Started: bag.Time(g.Started), Latest: bag.Time(g.Latest),
		Documents: g.Documents, Authors: g.Authors.count(), Importance: g.importance(),
		Words: g.words(), Sources: []schemas.SourceCount{}, Links: []schemas.LinkCount{}, Examples: []schemas.Example{},
	}
	for _, c := range g.Sources.leading(shownSources, 1) {
		s.Sources = append(s.Sources, schemas.SourceCount{Source: c.Name, Documents: c.N})
	}
	for _, c := range g.Links.leading(shownLinks, 2) {
		s.Links = append(s.Links, schemas.LinkCount{URL: c.Name, Documents: c.N})
	}
	var builder bag.Builder
	for i := range g.Examples {
		p := &g.Examples[i]
		s.Examples = append(s.Examples, p.example())
		for word := range p.words {
			builder.Add(word)
		}
		builder.End()
	}
	s.Label = strings.Join(s.Words[:min(len(s.Words), labelWords)], ", ")
	if len(g.Examples) > 0 {
		i := g.headlined()
		s.Headline, s.Examples[0], s.Examples[i] = g.Examples[i].headline, s.Examples[i], s.Examples[0]
	}
	s.Headline = cmp.Or(s.Headline, s.Label)
	return s, builder.Take()
}

// words returns the story's heaviest words, each once, as its examples spell them.
func (g *group) words() []string {
	lead := g.Vector.Keys[:min(len(g.Vector.Keys), 2*shownWords)]
	spellings := make([]string, len(lead))
	spell := func(word string) bool {
		if i := slices.Index(lead, keyOf(word)); i >= 0 && (spellings[i] == "" || isHashtag(spellings[i]) && !isHashtag(word)) {
			spellings[i] = word
		}
		return true
	}
	for i := range g.Examples {
		g.Examples[i].words(spell)
	}
	slices.Values(g.Spellings)(spell)
	words := []string{}
	for i, word := range spellings {
		bare := strings.TrimPrefix(word, "#")
		start := bare[:min(len(bare), 3)]
		shown := func(w string) bool { return strings.Contains(w, start) && text.SameWord(w, word) }
		if word != "" && g.Uses[i] > 1 && len(words) < shownWords && !slices.ContainsFunc(words, shown) {
			words = append(words, strings.Clone(word))
		}
	}
	return words
}
