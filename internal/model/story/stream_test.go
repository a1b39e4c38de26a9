package story

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"steradian.example/steradian/internal/input/bag"
	"steradian.example/steradian/internal/input/text"
	"steradian.example/steradian/schemas"
)

const newYear = 1_767_225_600 // the start of 2026

// document is a test document. Its label says what it is about, and is empty for chatter.
type document struct {
	schemas.Document
	label string
	fate  bag.Fate
}

// stream builds a test stream. If step is not 0, documents are that many seconds apart.
type stream struct {
	*rand.Rand
	docs      []document
	now, step float64
}

func newStream(seed uint64, step float64) *stream {
	return &stream{Rand: rand.New(rand.NewPCG(seed, 0)), now: newYear, step: step}
}

func (s *stream) add(d document) {
	if s.step != 0 && d.Time.IsZero() {
		s.now += s.step
		d.Time = bag.Time(int64(s.now))
	}
	if d.Author == "" {
		d.Author = "user" + strconv.Itoa(s.IntN(100_000))
	}
	d.ID = strconv.Itoa(len(s.docs))
	s.docs = append(s.docs, d)
}

// word spells the nth word of a vocabulary, whose name is two letters. It has a key of its own.
func word(vocabulary string, n int) string {
	spelling := []byte(vocabulary + "aaaak")
	for i := 2; i < 6; i, n = i+1, n/26 {
		spelling[i] += byte(n % 26)
	}
	return string(spelling)
}

func written(label string, words ...string) document {
	return document{label: label, Document: schemas.Document{Text: strings.Join(words, " ")}}
}

// common draws n words by Zipf's law. The word of rank r is about one in 8r, from rank 20 on.
func (s *stream) common(n int) (words []string) {
	for range n {
		words = append(words, word("qq", int(20*math.Exp(8*s.Float64()))))
	}
	return words
}

// some draws n of a vocabulary's twelve words from first on.
func (s *stream) some(n int, vocabulary string, first int) (words []string) {
	for _, i := range s.Perm(12)[:n] {
		words = append(words, word(vocabulary, first+i))
	}
	return words
}

// news returns a writer of posts with four words of their own, among others. The label is two letters.
func (s *stream) news(label string) func() document { return s.about(label, label, 0) }

func (s *stream) about(label, vocabulary string, first int) func() document {
	return func() document { return written(label, append(s.common(4), s.some(4, vocabulary, first)...)...) }
}

// run adds n posts, of which each writer has the given share and the rest are chatter.
func (s *stream) run(n int, share float64, writers ...func() document) {
	for range n {
		if i := int(s.Float64() / share); share > 0 && i < len(writers) {
			s.add(writers[i]())
		} else {
			s.add(written("", s.common(8)...))
		}
	}
}

func (s *stream) quiet(n int) { s.run(n, 0) }

// epochOf reads documents as ingest does. The first has the given position.
func epochOf(docs []document, first int) (*bag.Epoch, *Features) {
	e := &bag.Epoch{First: uint64(first), Snippet: func(d int) string { return text.Snippet(docs[d].Text) }}
	var builder bag.Builder
	features, splitter := &Features{}, text.NewSplitter(text.Options{})
	for _, d := range docs {
		if d.Deleted {
			e.Deleted.Add(&d.Document)
			features.Add(&d.Document, nil)
			d.fate = bag.Withheld
		} else {
			splitter.Split(&d.Document, &builder)
			features.Add(&d.Document, splitter)
		}
		builder.End()
		e.Fates, e.Times = append(e.Fates, d.fate), append(e.Times, bag.Seconds(d.Time))
		e.IDs.Append(d.ID)
		e.URLs.Append(d.URL)
		e.Sources.Append(d.Source)
		e.Authors.Append(d.Author)
	}
	e.Set = builder.Take()
	return e, features
}

// outcome is what a subscriber knows after a stream.
type outcome struct {
	tracker *Tracker
	docs    []document
	// given is the story that each document was given to, and stories each one's last state.
	given   []int
	stories map[int]schemas.Story
	alerts  []Change
}

func newOutcome() *outcome { return &outcome{tracker: NewTracker(), stories: map[int]schemas.Story{}} }

// observe gives documents to the tracker in epochs of a size, and checks what holds for any stream.
func (o *outcome) observe(t *testing.T, docs []document, size int) *outcome {
	t.Helper()
	for part := range slices.Chunk(docs, size) {
		r := o.tracker.Observe(epochOf(part, len(o.docs)))
		for i, position := range r.LatePositions {
			if o.given[position] != 0 {
				t.Fatalf("document %d is given a second story", position)
			}
			o.given[position] = int(r.LateStories[i])
		}
		for _, id := range r.Stories {
			o.given = append(o.given, int(id))
		}
		o.docs = append(o.docs, part...)
		for i, c := range r.Changes {
			was := o.stories[c.Story.ID].Status
			if was == schemas.StoryEnded || was == schemas.StoryMerged || slices.ContainsFunc(r.Changes[:i], func(b Change) bool { return b.Story.ID == c.Story.ID && !b.Alert }) {
				t.Fatalf("story %d, which was %s, changes again", c.Story.ID, was)
			}
			if o.stories[c.Story.ID] = c.Story; c.Alert {
				o.alerts = append(o.alerts, c)
			}
		}
	}
	for _, c := range o.tracker.Current() {
		o.stories[c.Story.ID] = c.Story
	}
	counts := map[int]int{}
	for d := range o.given {
		counts[o.story(d)]++
	}
	for id := 1; id <= int(o.tracker.Stories); id++ {
		if s := o.stories[id]; s.ID != id || s.MergedInto == 0 && s.Documents != counts[id] {
			t.Fatalf("story %d was given %d documents, and is %+v", id, counts[id], s)
		}
	}
	return o
}

func (s *stream) play(t *testing.T) *outcome {
	t.Helper()
	return newOutcome().observe(t, s.docs, 500)
}

// story is the one that document d finally belongs to, or 0.
func (o *outcome) story(d int) int {
	id := o.given[d]
	for o.stories[id].MergedInto != 0 {
		id = o.stories[id].MergedInto
	}
	return id
}

// holds checks that one story has most of a label's documents and few others, and returns it.
func (o *outcome) holds(t *testing.T, label string) schemas.Story {
	t.Helper()
	counts, all, best := map[int]int{}, 0, 0
	for d := range o.docs {
		if id := o.story(d); o.docs[d].label == label {
			if all++; id != 0 {
				if counts[id]++; counts[id] > counts[best] {
					best = id
				}
			}
		}
	}
	s := o.stories[best]
	if 100*counts[best] < 85*all || 100*counts[best] < 85*s.Documents {
		t.Errorf("of the %d documents about %s, story %d has %d among its %d", all, label, best, counts[best], s.Documents)
	}
	return s
}

// alertsOn checks that each label raised one alert, within so many of its posts, and nothing else did.
func (o *outcome) alertsOn(t *testing.T, within int, labels ...string) {
	t.Helper()
	var got []string
	for _, c := range o.alerts {
		d, _ := strconv.Atoi(c.Story.Examples[0].ID)
		label, delay := o.docs[d].label, 0
		for _, earlier := range o.docs[:c.Received] {
			if earlier.label == label {
				delay++
			}
		}
		if got = append(got, label); delay > within {
			t.Errorf("%q raised its alert after %d posts, want at most %d", label, delay, within)
		}
	}
	if slices.Sort(got); !slices.Equal(got, slices.Sorted(slices.Values(labels))) {
		t.Errorf("the alerts are on %q, want %q", got, labels)
	}
}
