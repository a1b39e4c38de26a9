// Package describe says what a model's topics are, in the terms that people read.
//
// A [Traffic] follows the stream and keeps a bounded sample of it. [Describe] tags that sample with
// a model, and takes from it all that the model alone can't tell: volume and trend, phrases, labels,
// coherence and examples. Both are deterministic. A Traffic that has been encoded and decoded behaves
// like the original, and describing changes neither the model nor the Traffic.
//
// An update's Timeline, Shares and Related are not made here: they come from exact counts.
package describe

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"steradian.example/steradian/internal/model/learn"
	"steradian.example/steradian/internal/model/topic"
	"steradian.example/steradian/schemas"
)

// Describe fills in an update's Topics, in the order of the model's rows, and its Note. As JSON the
// result is under 900 KB for up to 1,000 topics, whatever the documents hold.
func Describe(m *topic.Model, t *Traffic) schemas.Update {
	u, _ := Guided(m, t, learn.Guidance{}, &schemas.Update{})
	return u
}

// Guided is [Describe] with a user's names for topics, and with those that are hidden set apart. For
// the topics that the update before lacked, it also says when their documents began, if they have times.
func Guided(m *topic.Model, t *Traffic, g learn.Guidance, before *schemas.Update) (u schemas.Update, began map[int]time.Time) {
	u, began = schemas.Update{Note: m.Note, Topics: []schemas.Topic{}}, map[int]time.Time{}
	if len(m.Topics) == 0 {
		return u, began
	}
	d := newDescriber(read(m, t), g)
	for k, info := range m.Topics {
		was, existed := before.Topic(info.ID)
		modelled := d.subject(k, d.words[k], was.Words)
		now := d.present(k, modelled)
		if !existed {
			began[info.ID] = d.began(k, now)
		}
		if described := d.topic(k, modelled, now); described.Hidden {
			u.Hidden = append(u.Hidden, described)
		} else {
			u.Topics = append(u.Topics, described)
		}
	}
	if thin := thinNote(d.evidence, u.Topics); thin != "" {
		u.Note = strings.TrimPrefix(u.Note+"; "+thin, "; ")
	}
	shrink(&u)
	return u, began
}

// A describer holds what is worked out for all topics together. Its lists are by the model's rows.
type describer struct {
	*reading
	guidance                   learn.Guidance
	words                      [][]word
	weights, recent, coherence []float64
	places                     []complex128
	hidden                     []bool
	// evidence is how many documents the model rests on, and 0 if it came without its traffic.
	evidence float64
	// labels are those given so far.
	labels map[string]bool
}

func newDescriber(r *reading, g learn.Guidance) *describer {
	d := &describer{reading: r, guidance: g, words: r.topWords(), weights: r.weights(), evidence: r.evidence(), labels: map[string]bool{}}
	d.recent, d.coherence, d.places = r.recent(d.weights), r.coherence(d.words), layOut(r.model, d.words, r.correlations())
	for _, info := range r.model.Topics {
		d.hidden = append(d.hidden, slices.Contains(g.Hidden, info.ID))
	}
	return d
}

// topic describes row k. Its words are those of the model, and its label, anchors, examples
// and whether it is background are those of what it is about now.
func (d *describer) topic(k int, modelled, now subject) schemas.Topic {
	info := d.model.Topics[k]
	t := schemas.Topic{
		ID: info.ID, Pin: info.Pin, Hidden: d.hidden[k],
		Weight: d.weights[k], Recent: d.recent[k], Trend: Trend(d.recent[k], d.weights[k]),
		X: float32(round(real(d.places[k]))), Y: float32(round(imag(d.places[k]))),
		// In JSON an empty list is not the same as none.
		Words: []schemas.Word{}, Distinctive: []schemas.Word{}, Anchors: []schemas.Anchor{},
		Examples: []schemas.Example{}, Related: []schemas.Relation{},
	}
	if t.Label, t.Named = nameOf(d.guidance, info); t.Label == "" {
		t.Label = cmp.Or(label(now.terms, d.labels), fmt.Sprint("topic ", info.ID))
	}
	switch {
	case t.Hidden:
		return t
	case isEmptyPin(info):
		t.Words = pinnedTerms(d.guidance, info.Pin)
		return t
	}
	t.Words, t.Distinctive = ranked(modelled.terms, 0, shownWords), ranked(modelled.terms, distinctivePower, shownDistinctive)
	t.Coherence, t.Examples = round(d.coherence[k]), d.examples(k, now.words, d.hidden)
	t.Thin = d.evidence > 0 && isThin(d.evidence*info.Mass, d.coherence[k])
	// A topic that a user has named or pinned is a subject to them.
	t.Background = t.Pin == "" && !t.Named && d.isFiller(k, now, d.coherence[k])
	if !t.Background {
		t.Anchors = anchors(info.Anchors, now)
	}
	return t
}

// round keeps four significant digits. More would be noise, and double the size of the JSON.
func round(x float64) float64 {
	if math.Abs(x) < 1e-15 {
		return 0
	}
	scale := math.Pow10(3 - int(math.Floor(math.Log10(math.Abs(x)))))
	return math.Round(x*scale) / scale
}
