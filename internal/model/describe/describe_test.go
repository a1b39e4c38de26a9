package describe

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"steradian.example/steradian/internal/input/bag"
	"steradian.example/steradian/internal/model/learn"
	"steradian.example/steradian/internal/model/topic"
	"steradian.example/steradian/schemas"
)

// A post is a document whose words stand between spaces or bars. A bar is not shown, and "of" and
// commas are not counted.
type post struct {
	text, id, url, source, author string
	fate                          bag.Fate
	time                          int64
}

func epoch(first uint64, posts []post) *bag.Epoch {
	e := &bag.Epoch{First: first}
	e.Snippet = func(d int) string { return clip(strings.ReplaceAll(posts[d].text, "|", ""), bag.MaxSnippet) }
	var b bag.Builder
	for _, p := range posts {
		for word := range strings.FieldsFuncSeq(strings.ToLower(p.text), func(r rune) bool { return r == ' ' || r == '|' || r == ',' }) {
			if word != "of" {
				b.Add(word)
			}
		}
		b.End()
		e.Fates, e.Times = append(e.Fates, p.fate), append(e.Times, p.time)
		e.IDs.Append(p.id)
		e.URLs.Append(p.url)
		e.Sources.Append(p.source)
		e.Authors.Append(p.author)
	}
	e.Set = b.Take()
	return e
}

// A world is subjects, each a list of expressions, and the model that has a topic for each.
type world struct {
	subjects [][]string
	model    *topic.Model
	random   *rand.Rand
}

func newWorld(subjects ...[]string) *world {
	var all []post
	for _, s := range subjects {
		all = append(all, post{text: strings.Join(s, " ")})
	}
	e := epoch(0, all)
	words, infos := make([]string, len(e.Hashes)), make([]topic.Info, len(subjects))
	for w := range words {
		words[w] = e.Spellings.At(w)
	}
	rows := make([]float32, len(subjects)*len(words))
	for k := range subjects {
		infos[k] = topic.Info{ID: k + 1, Mass: 1 / float64(len(subjects))}
		places, counts := e.Bag(k)
		for i, w := range places {
			rows[k*len(words)+int(w)] = float32(counts[i]) / float32(e.Tokens(k))
		}
	}
	m, err := topic.FromRows(words, rows, infos)
	if err != nil {
		panic(err)
	}
	return &world{subjects, m, rand.New(rand.NewPCG(1, 1))}
}

// numbered makes k subjects of n words each.
func numbered(k, n int, prefix string) (subjects [][]string) {
	for s := range k {
		subjects = append(subjects, make([]string, n))
		for w := range n {
			subjects[s][w] = fmt.Sprintf("%s%dx%d", prefix, s, w)
		}
	}
	return subjects
}

// post has six expressions, from each of the subjects in turn.
func (w *world) post(subjects ...int) post {
	parts := make([]string, 6)
	for i := range parts {
		s := w.subjects[subjects[i%len(subjects)]]
		parts[i] = s[w.random.IntN(len(s))]
	}
	return post{text: strings.Join(parts, ", ")}
}

func posts(n int, one func(i int) post) (all []post) {
	for i := range n {
		all = append(all, one(i))
	}
	return all
}

// observed returns the traffic of some posts, taken in epochs of several sizes.
func observed(halfLife time.Duration, all ...post) *Traffic {
	t := TrafficFor(learn.Params{Seed: 1, HalfLife: halfLife})
	for at, size := 0, 70; at < len(all); at, size = at+size, size*7%4001 {
		t.Observe(epoch(uint64(at), all[at:min(at+size, len(all))]))
	}
	return t
}

func (w *world) describe(all []post) schemas.Update { return Describe(w.model, observed(0, all...)) }

// dated returns n posts on a subject, so many seconds apart.
func (w *world) dated(n, subject int, from, step int64) []post {
	return posts(n, func(i int) post {
		p := w.post(subject)
		p.time = from + int64(i)*step
		return p
	})
}

const start, day = 1_700_000_000, 24 * 60 * 60

func near(t *testing.T, name string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s = %v, want %v ± %v", name, got, want, tolerance)
	}
}

func texts(words []schemas.Word) (list []string) {
	for _, w := range words {
		list = append(list, w.Word)
	}
	return list
}

func TestCopiesAddWeightAndResendsDoNot(t *testing.T) {
	w := newWorld(numbered(3, 20, "w")...)
	w.model.Topics[0].Mass, w.model.Topics[1].Mass, w.model.Topics[2].Mass = 0.5, 0.5, 0
	u := w.describe(posts(4000, func(i int) post {
		p := w.post(i % 2)
		p.fate = []bag.Fate{bag.Counted, bag.Counted, bag.Resend, bag.Copy}[i%4]
		return p
	}))
	near(t, "copied topic", u.Topics[1].Weight, 2.0/3, 0.001)
	near(t, "sum", u.Topics[0].Weight+u.Topics[1].Weight+u.Topics[2].Weight, 1, 1e-12)
	near(t, "steady trend", u.Topics[1].Trend, 0, 0.02)
	if u.Topics[2].Weight <= 0 {
		t.Error("a new topic has no weight")
	}
}

func TestATopicOfEveryonesWordsIsBackground(t *testing.T) {
	subjects, filler := numbered(10, 15, "w"), numbered(1, 60, "filler")[0]
	for k, s := range subjects {
		subjects[k] = append(slices.Repeat(s, 4), filler...)
	}
	w := newWorld(append(subjects, filler)...)
	for k, got := range w.describe(posts(2000, func(i int) post { return w.post(i % 11) })).Topics {
		if got.Background != (k == 10) {
			t.Errorf("%q: background is %v", got.Label, got.Background)
		}
	}
}

// A mixed bag is many small subjects: its words do meet, but no three of them describe it.
func TestAMixedBagIsBackgroundUntilASubjectFillsIt(t *testing.T) {
	scraps, subjects := numbered(60, 4, "scrap"), numbered(10, 15, "w")
	mixed := slices.Concat(scraps...)
	for k, s := range subjects {
		subjects[k] = append(slices.Repeat(s, 100), mixed...)
	}
	for _, s := range scraps[:15] { // so that its leading words are of different scraps
		mixed = append(mixed, s[0], s[0], s[1])
	}
	w := newWorld(append(subjects, mixed)...)
	w.subjects = append(subjects, scraps...)
	before := posts(3000, func(i int) post {
		p := w.post(i % 10)
		if i%5 == 0 {
			p = w.post(10 + i/5%len(scraps))
		}
		p.time = start + int64(i)
		return p
	})
	if got := w.describe(before).Topics[10]; !got.Background {
		t.Errorf("%q is not background", got.Label)
	}
	after := slices.Concat(before, w.dated(100, 40, start+3000, 1))
	if got := Describe(w.model, observed(24*time.Hour, after...)).Topics[10]; got.Background || !strings.HasPrefix(got.Label, "scrap30x") {
		t.Errorf("%q: background is %v", got.Label, got.Background)
	}
}

func TestExamplesAreTypicalDistinctAndNotDeleted(t *testing.T) {
	w := newWorld(numbered(2, 20, "w")...)
	s := w.subjects[0]
	all := posts(50, func(int) post { return w.post(0, 1) })
	for i, words := range [][]string{s[:10], s[:9], s[1:10], s[10:17], s[15:20], s[5:15]} {
		all = append(all, post{text: strings.Join(words, " "), id: fmt.Sprint("id", i), url: fmt.Sprint("https://example.org/", i)})
	}
	traffic := observed(0)
	traffic.Observe(epoch(0, all))
	check := func(deleted string, want ...string) {
		e := epoch(uint64(len(all)), nil)
		e.Deleted.Add(&schemas.Document{ID: deleted})
		traffic.Observe(e)
		got := Describe(w.model, traffic).Topics[0].Examples
		if !slices.EqualFunc(got, want, func(e schemas.Example, id string) bool { return e.ID == id }) {
			t.Errorf("examples %v, want %v", got, want)
		}
	}
	check("unknown", "id0", "id5", "id4")
	check("id0", "id5", "id1", "id4")
	if state, _ := schemas.Marshal(traffic); strings.Contains(string(state), all[50].text) || strings.Contains(string(state), all[50].url) {
		t.Error("the deleted post is still kept")
	}
}

func TestTopicsThatShareDocumentsAreClose(t *testing.T) {
	const k = 20
	w := newWorld(numbered(k, 20, "w")...)
	describe := func() []schemas.Topic {
		return w.describe(posts(3000, func(i int) post { return w.post(i%k, i%k^i/k%2) })).Topics
	}
	apart := func(a, b schemas.Topic) float64 { return math.Hypot(float64(a.X-b.X), float64(a.Y-b.Y)) }
	topics, again := describe(), describe()
	var pairs, others float64
	for i, a := range topics {
		if a.Coherence < 0.2 {
			t.Errorf("topic %d: coherence %v", a.ID, a.Coherence)
		}
		near(t, "move on a new sample", apart(a, again[i]), 0, 0.05)
		pairs += apart(a, topics[i^1])
		for _, b := range topics {
			others += apart(a, b) / (k - 1)
		}
	}
	if pairs > others/2 {
		t.Errorf("related topics are %v apart and others %v", pairs/k, others/k)
	}
}

func TestThinEvidenceIsSaid(t *testing.T) {
	w := newWorld(numbered(2, 20, "w")...)
	for n, thin := range map[int]bool{16: true, 70: true, 400: false} {
		u := w.describe(posts(n, func(i int) post { return w.post(i % 2) }))
		if strings.Contains(u.Note, "thin") != thin || n == 16 && !u.Topics[0].Thin || !thin && u.Topics[0].Thin {
			t.Errorf("%d documents: the note is %q, and thin %v", n, u.Note, u.Topics[0].Thin)
		}
	}
}

func TestNamesHidingAndEmptyPins(t *testing.T) {
	w := newWorld(numbered(4, 20, "w")...)
	w.model.Topics[3].Pin, w.model.Topics[3].Mass = "floods", 0
	g := learn.Guidance{
		Names: []learn.Name{{Topic: 1, Name: "Weather"}}, Hidden: []int{2}, Pins: []learn.Pin{{Name: "floods", Terms: []string{"heavy rain"}}},
	}
	// The third topic is only ever the lesser part of the hidden one's documents.
	u, _ := Guided(w.model, observed(0, posts(400, func(i int) post { return w.post([][]int{{0}, {1, 1, 2}}[i%2]...) })...), g, &schemas.Update{})
	if len(u.Topics) != 3 || len(u.Hidden) != 1 || len(u.Hidden[0].Words)+len(u.Hidden[0].Examples) > 0 || u.Hidden[0].Weight == 0 {
		t.Fatalf("%d topics are shown, and hidden are %+v", len(u.Topics), u.Hidden)
	}
	if named := u.Topics[0]; named.Label != "Weather" || !named.Named || len(u.Topics[1].Examples) > 0 {
		t.Errorf("the label is %q, and the examples of a hidden topic's neighbour %v", named.Label, u.Topics[1].Examples)
	}
	if pin := u.Topics[2]; pin.Label != "floods" || pin.Weight != 0 || len(pin.Examples) > 0 || !slices.Equal(texts(pin.Words), []string{"heavy rain"}) {
		t.Errorf("the empty pin is %+v", pin)
	}
}

func TestAnUpdateFitsAMessage(t *testing.T) {
	for _, k := range []int{500, 1000} {
		w := newWorld(numbered(k, 8, strings.Repeat("<", 70))...)
		u := w.describe(posts(3*k, func(i int) post {
			p := w.post(i % k)
			p.id, p.url = strings.Repeat("\x01", maxField), strings.Repeat("&", maxField)
			return p
		}))
		if encoded, err := json.Marshal(u); err != nil || len(encoded)+k*countedBytes > 900_000 || len(u.Topics) != k {
			t.Errorf("%d topics: %d bytes, error %v", k, len(encoded), err)
		}
	}
}

func TestNothingIsNullWithoutTrafficOrTopics(t *testing.T) {
	for _, m := range []*topic.Model{{}, newWorld(numbered(1, 1, "w")...).model, newWorld(numbered(3, 5, "w")...).model} {
		if encoded, err := json.Marshal(Describe(m, observed(time.Hour))); err != nil || strings.Contains(string(encoded), "null") {
			t.Errorf("%s, error %v", encoded, err)
		}
	}
}

func BenchmarkDescribe(b *testing.B) {
	w := newWorld(numbered(50, 2000, "word")...)
	traffic := observed(0)
	traffic.Observe(epoch(0, posts(50_000, func(i int) post { return w.post(i % 50) })))
	for b.Loop() {
		Describe(w.model, traffic)
	}
}
