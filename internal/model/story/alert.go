package story

import (
	"math"
	"slices"
)

const (
	// A group is judged by its leadTerms heaviest words.
	leadTerms = 4

	// A group of enough voices is a story if it has had a burst of storyScore nats, or its texts
	// share storyBits of information. One that has neither by maxChatter voices is given up.
	storyScore = 6
	storyBits  = 6
	maxChatter = 10

	// swing is how many times its usual rate a known word may run at without that being news.
	swing = 3
	// fewUses are too few to give a word a usual rate.
	fewUses = 4
	// unseenHistory is the most that is added to a history longer than that, for a word that is new.
	unseenHistory = 1000
	// Words that go together are not separate evidence, so each counts for this part of the one before.
	nextWordWeight = 0.5
	// voiceScore is the most nats that a voice adds, so that three posts with an odd name are not news.
	voiceScore = 3.5
	// A group is a template if most of its texts have the same templateWords, and they share little else.
	templateWords = 5

	// An alert needs minScore nats, and twice that once there have been busyAlerts in about two days.
	// It never needs more than sureScore, as the biggest story may come on the busiest day.
	minScore   = 10
	busyAlerts = 5
	sureScore  = 150
	// It needs minScore more for each relatedCosine that it has with an alerted story of its own age.
	relatedCosine = 0.02
	// A story has taken a turn when its own pace rises by turnScore nats.
	turnScore = 15
)

// particular reports whether a group is about one thing, and is not just posts with common words.
// Its words count by their rarity outside it, beyond that of one document in 32. Posts that share
// nothing but mentions are a conversation.
func (t *Tracker) particular(g *group) bool {
	var bits float32
	for i, key := range g.Terms[:min(len(g.Terms), leadTerms)] {
		uses := float32(g.Uses[i])
		outside := max(0, float32(t.Words.count(key))-uses)
		bits += (uses - 1) / float32(g.Texts-1) * max(0, log2(float32(t.Words.History+4000)/(outside+1)/32))
	}
	return (bits >= storyBits-t.coverage()/2 || g.Burst >= storyScore) && len(g.words()) > 0
}

// burst is how surprising a group's latest voices are, in nats, given how common its words were
// before. It tries ever fewer of the voices, and so finds the stretch in which they came fastest.
// A young group misses about half of its documents, so not all of a word's other uses were earlier.
func (t *Tracker) burst(g *group) (score float64) {
	var shares, counts, scores [leadTerms]float64
	lead := min(len(g.Terms), leadTerms)
	for i, key := range g.Terms[:lead] {
		shares[i], counts[i] = float64(g.Uses[i])/float64(g.Texts), float64(t.Words.count(key))
	}
	for n := len(g.Recent); n >= minVoices && voiceScore*float64(n-1) > score; n = n * 2 / 3 {
		span := float64(t.Docs - g.Recent[len(g.Recent)-n] + 1)
		history := float64(t.Words.History)
		unseen := min(unseenHistory, max(0, history-span-unseenHistory))
		usual := swing * (1 + unseen/max(1, history-span))
		clear(scores[:])
		for i := range lead {
			within := shares[i] * float64(n)
			strays := min(counts[i]-float64(g.Uses[i]), max(0, within-fewUses)*max(0, 1-span/history))
			earlier := max(1, counts[i]-within-strays)
			scores[i] = surprise(within, earlier+(usual-1)*max(0, earlier-fewUses), span, history+unseen)
		}
		slices.Sort(scores[:])
		sum := 0.0
		for _, s := range scores {
			sum = s + nextWordWeight*sum
		}
		score = max(score, min(sum, voiceScore*float64(n-1)))
	}
	if score >= storyScore && !g.Turned && !g.tells() {
		return 0
	}
	return score
}

// surprise is how unlikely it is that n documents of a kind fall in the latest span of a history
// and only earlier of them before it. It is the log-likelihood ratio of the binomial,
//
//	n ln(n / Nf) + earlier ln(earlier / N(1-f))
//
// where N = n + earlier and f = span / history. Unlike a Poisson test against a known rate, it knows
// that a short history proves little.
func surprise(n, earlier, span, history float64) float64 {
	f, all := span/history, n+earlier
	if n <= f*all {
		return 0
	}
	return n*math.Log(n/(f*all)) + earlier*math.Log(earlier/((1-f)*all))
}

// tells reports whether the group's texts tell of something: they share a hashtag or three words,
// where a greeting shares two, and are not one sentence with blanks in it.
func (g *group) tells() bool {
	least := max(minVoices, min(g.Uses[0], g.Uses[min(1, len(g.Uses)-1)])/3+1)
	shared, fixed := 0, 0
	for _, uses := range g.Uses {
		if uses >= least {
			if shared++; 5*int(uses) >= 3*g.Texts {
				fixed++
			}
		}
	}
	if shared >= 3 {
		return fixed < templateWords || shared > fixed+1
	}
	for i := range g.Examples {
		for word := range g.Examples[i].words {
			if isHashtag(word) && keyOf(word) == g.Terms[0] {
				return true
			}
		}
	}
	return false
}

// bursting is the group's highest burst as a part of the least that is news, up to 1.
func (g *group) bursting() float32 { return float32(min(1, g.Burst/minScore)) }

// alerts knows how many alerts there have been lately.
type alerts struct {
	// Load is their number, each faded by its age at the moment At.
	Load float64 `msgpack:"Load"`
	At   moment  `msgpack:"At"`
}

// consider raises an alert if the story's burst, with its newest document, is news. The score asked
// for rises with the number of recent alerts, so that a desk gets the few biggest stories of a day.
func (t *Tracker) consider(g *group, newest *post, score float64) {
	if score < minScore || len(g.Examples) < minVoices || t.flurry(g, newest) {
		return
	}
	load := t.Alerts.Load * math.Exp(-newest.At.apart(t.Alerts.At)/(2*day))
	busy := load / busyAlerts
	if score < min(sureScore, minScore*(1+busy*busy*busy)) || score < minScore*(1+t.related(g, newest)/relatedCosine) {
		return
	}
	if t.routine(g) || len(g.words()) == 0 {
		return
	}
	g.Alert, t.Alerts = newest.At, alerts{Load: load + 1, At: newest.At}
	t.report(g)
	g.change.Alert, g.change.Score, g.change.Received, g.change.Time = true, score, newest.Position+1, newest.At.Time
}

// renew lets a story raise another alert if, a day or more after its last, it takes a far larger part of
// the stream than it has had since: the bank that was in trouble has failed. Its newest voice becomes its
// only example, so that the alert and the headline tell of what has just happened.
func (t *Tracker) renew(g *group, newest *post) {
	if !g.alerted() || newest.At.apart(g.Alert) < day || newest.At.Time < g.Alert.Time {
		return
	}
	history := float64(t.Docs - g.Alert.Doc)
	for n := len(g.Recent); voiceScore*float64(n) > turnScore; n = n * 2 / 3 {
		span := float64(t.Docs - g.Recent[len(g.Recent)-n] + 1)
		if surprise(float64(n), swing*float64(max(1, g.Voices-n)), span, history) < turnScore {
			continue
		}
		if g.change != nil && g.change.Alert { // one epoch of an archive may hold both
			t.conclude(g)
		}
		g.Spellings, g.Examples, g.Alert, g.Turned = g.words(), []post{newest.clone()}, moment{}, true
		return
	}
}

// fromOneOutlet reports whether a story's documents are unsigned items of one source, in a stream
// too slow to be a crowd's.
func (t *Tracker) fromOneOutlet(g *group) bool {
	const secondsEach = 2
	return g.Authors.count() <= 1 && len(g.Sources) <= 1 && g.Latest-g.Started > secondsEach*(t.Docs-g.Recent[0])
}

// flurry reports whether a story is so far just a few items from one outlet within the hour, such as
// the versions of a press release or the flashes from a speech. Later items change that only if they
// have its name.
func (t *Tracker) flurry(g *group, newest *post) bool {
	const fewVoices = 15
	return t.fromOneOutlet(g) && g.Voices < fewVoices &&
		(g.Latest-g.Started < hour || !slices.Contains(newest.Vector.Keys, g.Terms[0]))
}

// related is the story's highest cosine with one that has raised an alert and is about as old. It
// is then most likely the same event, under another hashtag or in another language. One that is
// near enough to merge, but for its name, is another event. What articles share by chance is left out.
func (t *Tracker) related(g *group, newest *post) float64 {
	var most float32
	for _, m := range t.index.near(&g.Vector, maxCosine, relatedCosine) {
		if other := t.Groups[m.slot-maxLone]; other.alerted() && (m.cosine < mergeBar || !t.namedApart(g, other)) {
			most = max(most, m.cosine*min(1, 2-t.lag(g, other)/1.5))
		}
	}
	return float64(max(0, most-newest.chance()))
}
