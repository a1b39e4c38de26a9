package story

import (
	"math"
	"slices"
	"strconv"
	"testing"

	"steradian.example/steradian/internal/input/bag"
)

func TestSteadySubjectsRaiseNothing(t *testing.T) {
	s := newStream(1, 0)
	s.run(20_000, 0.05, s.news("sh"), s.news("tr"))
	o := s.play(t)
	o.alertsOn(t, 0)
	o.holds(t, "sh")
}

func TestStoriesInNewWords(t *testing.T) {
	for share, within := range map[float64]int{0.02: 12, 0.002: 30} {
		s := newStream(2, 1)
		s.quiet(15_000)
		s.run(int(40/share), share, s.news("fl"), s.news("st"))
		o := s.play(t)
		o.alertsOn(t, within, "fl", "st")
		o.holds(t, "fl")
	}
}

// The name is in one headline in 200 on any day, and the other words in one in 500.
func TestABigStoryAboutACommonName(t *testing.T) {
	s := newStream(4, 30)
	s.run(15_000, 0.005, func() document { return written("", append(s.common(7), "Meridian")...) })
	fails := s.about("ba", "qq", 500)
	s.run(1000, 0.05, func() document {
		d := fails()
		d.Text = "Meridian " + d.Text
		return d
	})
	s.play(t).alertsOn(t, 20, "ba")
}

func TestFloodsRaiseNothing(t *testing.T) {
	slogan := []string{"claim", "bonus", "tokens", "limited", "airdrop", "wallet"}
	for name, flood := range map[string]func(*stream) document{
		"copies":           func(*stream) document { d := written("", slogan...); d.fate = bag.Copy; return d },
		"a code each":      func(s *stream) document { return written("", append(slogan, word("co", s.IntN(1e5)))...) },
		"blanks filled in": func(s *stream) document { return written("", append(s.common(6), slogan...)...) },
		"a word changed": func(s *stream) document {
			words := append(s.common(1), slogan...)
			words[1+s.IntN(len(slogan))] = word("sp", s.IntN(30))
			return written("", words...)
		},
		"price lists": func(s *stream) document {
			d := s.news("pr")()
			for range 6 {
				d.Text += " " + strconv.Itoa(s.IntN(900)) + ".50"
			}
			return d
		},
		"a form with figures": func(s *stream) document {
			words := append(s.some(10, "fo", 0), s.common(2)...)
			for i := range 3 {
				words[3*i] += " " + strconv.Itoa(s.IntN(900))
			}
			return written("", words...)
		},
		"a greeting": func(s *stream) document { return written("", append(s.common(5), "lovely", "sunrise")...) },
		"one author": func(s *stream) document {
			d := s.news("ra")()
			d.Author = "user17"
			return d
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStream(7, 1)
			s.quiet(5000)
			s.run(2000, 0.3, func() document { return flood(s) })
			s.run(2000, 0.02, s.news("fl"))
			s.play(t).alertsOn(t, 15, "fl")
		})
	}
}

// Twenty small stories a day use up the day's alerts, and the one big story still gets its own.
func TestABusyWireHasFewAlertsAndMissesNoBigStory(t *testing.T) {
	const days, perDay, storiesPerDay = 12, 2000, 20
	s := newStream(13, float64(day)/perDay)
	s.quiet(perDay)
	for i := range days * storiesPerDay {
		s.run(perDay/storiesPerDay, 0.05+0.05*s.Float64(), s.about("sm", "sm", 12*i))
	}
	s.run(300, 0.1, s.news("bi"))
	o := s.play(t)
	if n := len(o.alerts); n < days || n > 4*days || o.alerts[n-1].Story.ID != o.holds(t, "bi").ID {
		t.Errorf("there are %d alerts in %d days, of which the last is on %q", n, days, o.alerts[n-1].Story.Label)
	}
}

func TestFeedsBesideAFirehose(t *testing.T) {
	s := newStream(9, 0.1)
	for i := range 3 {
		d := written("fe", "Harbour", "bridge", "collapses", "Velmora", word("fe", i), word("fe", 10+i))
		d.Source = "feed" + strconv.Itoa(i)
		s.add(d)
		s.quiet(2 * maxLone)
	}
	if got := s.play(t).holds(t, "fe"); len(got.Sources) != 3 {
		t.Errorf("its sources are %v", got.Sources)
	}
}

func TestSurprise(t *testing.T) {
	// Five in the last hundredth of the history, and one before.
	want := 5*math.Log(5/0.06) + math.Log(1/5.94)
	if got := surprise(5, 1, 10, 1000); math.Abs(got-want) > 1e-9 {
		t.Errorf("got %v, want %v", got, want)
	}
	if usual, whole := surprise(5, 495, 10, 1000), surprise(5, 1, 1000, 1000); usual != 0 || whole != 0 {
		t.Errorf("a usual rate has %v, and a span of all history %v", usual, whole)
	}
}

func TestOneOutletsFlurryIsNoAlert(t *testing.T) {
	for every, want := range map[int][]string{2: nil, 60: {"pr"}} {
		s := newStream(3, 30)
		s.quiet(5000)
		for range 10 {
			s.add(s.about("pr", "pr", 0)())
			s.docs[len(s.docs)-1].Text += " Velmora Holdings"
			s.quiet(every)
		}
		for d := range s.docs {
			s.docs[d].Author = ""
		}
		s.play(t).alertsOn(t, 10, want...)
	}
}

func TestArticlesThatShareOrdinaryWordsAreNotOneEvent(t *testing.T) {
	s := newStream(5, 5*minute)
	s.run(5000, 0.02, func() document { return written("", append(s.common(7), "officials")...) })
	for i := range 16 {
		label := []string{"ai", "qu"}[i/8]
		words := slices.Concat(s.some(8, label, 0), s.common(9), []string{"officials"})
		s.add(written(label, words...))
		s.quiet(3)
	}
	s.play(t).alertsOn(t, 8, "ai", "qu")
}

// The words of the notices are in one post in 50 on any day. Real news in the same words has a common subject.
func TestNoticesFromManyFirmsAreNoAlert(t *testing.T) {
	for name, c := range map[string]struct {
		opening func(*stream) string
		want    []string
	}{
		"each its own firm": {func(s *stream) string { return word("fi", s.IntN(1e5)) + " " + word("fj", s.IntN(1e5)) }, nil},
		"one firm":          {func(*stream) string { return "Velmora Holdings" }, []string{"no"}},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStream(6, 30)
			s.run(15_000, 0.02, func() document { return written("", append(s.common(7), s.some(1, "no", 0)...)...) })
			s.run(300, 0.1, func() document {
				return written("no", slices.Concat([]string{c.opening(s)}, s.some(6, "no", 0), s.common(1))...)
			})
			for d := range s.docs {
				s.docs[d].Author = ""
			}
			s.play(t).alertsOn(t, 20, c.want...)
		})
	}
}

func TestAConversationIsNoStory(t *testing.T) {
	s := newStream(8, 1)
	s.quiet(5000)
	s.run(300, 0.03, func() document {
		return written("", "@marlow @quillon @tessaly", word("ta", s.IntN(1e5)), word("tb", s.IntN(1e5)))
	})
	for _, story := range s.play(t).stories {
		if story.Label == "" {
			t.Errorf("a story has no words: %+v", story)
		}
	}
}

// A bank is in one headline in 100 for three days. Then it is in one in four, and they have new words.
func TestAStoryThatTakesABigTurnAlertsAgain(t *testing.T) {
	s := newStream(10, 30)
	s.quiet(10_000)
	bank := func(label string) func() document {
		return func() document {
			return written(label, slices.Concat([]string{"Meridian Brothers"}, s.some(3, label, 0), s.common(3))...)
		}
	}
	s.run(100, 0.2, bank("tr"))
	s.run(9000, 0.01, bank("tr"))
	s.play(t).alertsOn(t, 15, "tr")
	s.run(600, 0.25, bank("fa"))
	s.play(t).alertsOn(t, 45, "tr", "fa")
	newOutcome().observe(t, s.docs, len(s.docs)).alertsOn(t, 45, "tr", "fa")
}

func TestABackdatedPostIsNoTurn(t *testing.T) {
	s := newStream(11, 1)
	s.quiet(10_000)
	s.run(100, 0.2, s.news("fl"))
	s.run(5000, 0.01, s.news("fl"))
	s.run(300, 0.5, s.news("fl"))
	late := s.news("fl")()
	late.Time = bag.Time(newYear - day)
	s.add(late)
	s.run(100, 0.5, s.news("fl"))
	s.play(t).alertsOn(t, 15, "fl")
}
