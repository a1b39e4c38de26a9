package describe

import (
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"steradian.example/steradian/internal/input/bag"
	"steradian.example/steradian/schemas"
)

func TestPhrases(t *testing.T) {
	w := newWorld(
		append(numbered(1, 12, "a")[0], "New York", "Bank of England", "World Health Organization", "left, right"),
		append(numbered(1, 12, "b")[0], "東京|大学", "San Remo", "San Marino"),
	)
	all := posts(600, func(i int) post { return w.post(i % 2) })
	u := w.describe(all)
	words := append(texts(u.Topics[0].Words), texts(u.Topics[1].Words)...)
	for word, want := range map[string]bool{
		"new york": true, "bank of england": true, "world health organization": true, "東京大学": true, "san remo": true, "san marino": true,
		"york": false, "left": true,
	} {
		if slices.Contains(words, word) != want {
			t.Errorf("%q among %q is not %v", word, words, want)
		}
	}
	for i, p := range all {
		all[i].text = strings.Join(slices.Sorted(strings.FieldsSeq(strings.ReplaceAll(p.text, ",", ""))), " ")
	}
	if words := texts(w.describe(all).Topics[0].Words); strings.Contains(strings.Join(words, ""), " ") {
		t.Errorf("sorted words make phrases: %q", words)
	}
}

func TestLoneHanCharactersShowOnlyForWantOfWords(t *testing.T) {
	list := []word{{text: "图", probability: 0.5}}
	for _, text := range numbered(1, judgedWords, "市场")[0] {
		if got := terms(list, nil, nil); got[0].text != "图" {
			t.Errorf("among %d words, the first is %q", len(list), got[0].text)
		}
		list = append(list, word{text: text, probability: 0.01})
	}
	if got := terms(list, nil, nil); !reflect.DeepEqual(got, list[1:]) {
		t.Errorf("got %v", got)
	}
}

func TestLabelsAreShortAndDistinct(t *testing.T) {
	var list []word
	for i, text := range []string{"flood", "#floods", "river bank", "banks", "rain", "storm"} {
		list = append(list, word{text: text, probability: 1 / float64(i+2), exclusivity: 1})
	}
	taken := map[string]bool{}
	got := []string{label(list, taken), label(list, taken)}
	if want := []string{"flood, river bank, rain", "flood, river bank, rain, storm"}; !slices.Equal(got, want) {
		t.Errorf("labels %q, want %q", got, want)
	}
}

func TestAWordIsShownOnceUnderItsCommonestSpelling(t *testing.T) {
	for want, given := range map[string][]string{
		"floods river":     {"#flood", "floods", "river", "flood", "flooding"},
		"посылки карта":    {"посылки", "карта", "посылкой", "карты", "посылку"},
		"okul ışık":        {"okul", "ışık", "okulun", "ışıklar"},
		"lac-mégantic ペット": {"lac-mégantic", "ペット", "#lacmegantic"},
		"ペット ヘット":          {"ペット", "ヘット"},
		"news new":         {"news", "new"},
	} {
		var list []word
		var sum float64
		for i, text := range given {
			list, sum = append(list, word{text: text, probability: 1 / float64(i+5)}), sum+1/float64(i+5)
		}
		got := ranked(terms(list, nil, nil), 0, shownWords)
		if strings.Join(texts(got), " ") != want {
			t.Fatalf("%q are shown as %q", given, texts(got))
		}
		near(t, want, got[0].Weight+got[1].Weight, sum, 0.001)
	}
}

func TestASpellingStaysUntilAnotherIsClearlyCommoner(t *testing.T) {
	for rival, want := range map[float64]string{0.15: "floods", 0.5: "flood"} {
		list := []word{{text: "flood", probability: rival}, {text: "floods", probability: 0.1}}
		if got := terms(list, nil, []schemas.Word{{Word: "floods"}}); len(got) != 1 || got[0].text != want {
			t.Errorf("with flood at %g the terms are %+v", rival, got)
		}
	}
}

func TestBoilerplateIsNeverShownAndCostsNoExamples(t *testing.T) {
	w, footer := newWorld(numbered(1, 40, "w")...), numbered(1, 12, "footer")[0]
	for _, word := range footer {
		w.model.Ignored = append(w.model.Ignored, bag.Hash(word))
	}
	slices.Sort(w.model.Ignored)
	all := w.dated(500, 0, start, 1)
	for i := range all {
		all[i].text += " " + strings.Join(footer, " ")
	}
	if got := Describe(w.model, observed(time.Hour, all...)).Topics[0]; strings.Contains(got.Label, "footer") || len(got.Examples) != shownExamples {
		t.Errorf("%q has the examples %v", got.Label, got.Examples)
	}
}

func TestANameKeepsAFirstWordThatTheModelIgnores(t *testing.T) {
	w := newWorld([]string{"york", "mayor", "ferry", "bridge"})
	w.model.Ignored = slices.Sorted(slices.Values([]uint64{bag.Hash("new"), bag.Hash("la")}))
	w.subjects = [][]string{{"New York", "la mayor", "ferry", "bridge"}}
	got := texts(w.describe(w.dated(100, 0, 0, 0)).Topics[0].Words)
	if !slices.Contains(got, "new york") || !slices.Contains(got, "mayor") {
		t.Errorf("the words are %q", got)
	}
}

func TestALabelAndExamplesFollowWhatATopicHoldsNow(t *testing.T) {
	bombing, shooting := []string{"marathon", "bombing", "runners", "suspect", "police"}, []string{"airport", "terminal", "gunman", "suspect"}
	w := newWorld(slices.Concat(slices.Repeat(bombing, 40), shooting), numbered(1, 30, "w")[0])
	w.subjects = [][]string{bombing, w.subjects[1], shooting}
	before := slices.Concat(w.dated(2000, 0, start, 1), w.dated(6000, 1, start+2000, 10))
	for _, c := range []struct {
		shootings int
		halfLife  time.Duration
		changed   bool
	}{{2, 24 * time.Hour, false}, {60, 24 * time.Hour, true}, {60, 0, false}} {
		got := Describe(w.model, observed(c.halfLife, slices.Concat(before, w.dated(c.shootings, 2, start+62_000, 1))...)).Topics[0]
		for _, text := range []string{got.Label, got.Examples[0].Text} {
			says := func(word string) bool { return strings.Contains(text, word) }
			if slices.ContainsFunc(shooting[:3], says) != c.changed || slices.ContainsFunc(bombing[:3], says) == c.changed {
				t.Errorf("%+v: the topic shows %q", c, text)
			}
		}
		if !slices.Contains(bombing, got.Words[0].Word) {
			t.Errorf("%+v: the words %q are not the model's", c, texts(got.Words))
		}
	}
}

func TestOnlyATopicsOwnAnchorsAreShown(t *testing.T) {
	subjects := numbered(3, 30, "w")
	subjects[0] = slices.Concat(slices.Repeat(append(subjects[0], "coffee", "coffee", "coffees", "price", "price"), 5), []string{"honduras"})
	subjects[1], subjects[2] = append(subjects[1], "price", "price", "tesla"), append(subjects[2], "price", "price")
	w := newWorld(subjects...)
	for _, word := range []string{"honduras", "tesla", "price", "coffee", "coffees"} {
		w.model.Topics[0].Anchors = append(w.model.Topics[0].Anchors, schemas.Anchor{Word: word, Angle: 0.1})
	}
	if got := w.describe(nil).Topics[0].Anchors; !slices.Equal(got, []schemas.Anchor{{Word: "coffee", Angle: 0.1}}) {
		t.Errorf("the anchors are %v", got)
	}
}

func TestAnAnchorIsSpelledAsItsTopicShowsTheWord(t *testing.T) {
	w := newWorld([]string{"flood", "flood", "flood", "floods", "river"}, numbered(1, 10, "w")[0])
	w.model.Topics[0].Anchors = []schemas.Anchor{{Word: "floods", Angle: 0.2}, {Word: "flood", Angle: 0.1}}
	if got := w.describe(nil).Topics[0].Anchors; !slices.Equal(got, []schemas.Anchor{{Word: "flood", Angle: 0.2}}) {
		t.Errorf("the anchors are %v", got)
	}
}
