package learn

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"steradian.example/steradian/internal/chain"
	"steradian.example/steradian/internal/packed"
	"steradian.example/steradian/internal/sparse"
	"steradian.example/steradian/internal/story"
	"steradian.example/steradian/internal/topic"
	"steradian.example/steradian/internal/vocab"
)

// minDocuments is the fewest documents that topics are made from.
const minDocuments = 10

// Learner is regress's state. Every remembered token is either in the sample, where its topic is
// redrawn at each estimate, or in the base, where it stays.
type Learner struct {
	Params Params
	// Topics are the columns of Base and the topics of Sample, oldest first.
	Topics []living
	LastID int

	// Words starts with the model's, commonest first. Usage counts their tokens.
	Words  vocab.Words
	Usage  usage
	Base   sparse.Matrix[float32]
	Sample sample

	// Corners are the words that last had a solid angle, largest first.
	Corners []share
	// Seen is all the text so far, and Age the logarithm of how much the first of it has faded.
	Seen      Extent
	Age       float64
	Estimates uint64
	// After a round of births in which none lasted, the next Wait surveys are searched only for
	// what is plainly new. Patience is the last such wait, which doubles.
	Wait, Patience int
}

// living is a topic as it is kept between estimates.
type living struct {
	// ID is 0 for a candidate, which gets one if it lasts to the end of the estimate.
	ID    int
	Alpha float32
	Pin   string
	// Core is its leading words when it got its id.
	Core []share
	// Story is set while the topic is held for one.
	Story *held
}

// share is a word's part of a topic, or of the sphere.
type share struct {
	Hash uint64
	Part float32
}

// sample is documents in the order of the log. Each stays while its key is above the learner's
// age, which keeps it with the probability that is its weight; when the sample is full, the
// lowest keys go to the base.
type sample struct {
	chain.Documents
	Keys packed.Slice[float64]
}

// NewLearner returns a learner that has seen no text.
func NewLearner(p Params) *Learner { return &Learner{Params: p} }

// estimate is the work of one call of [Learner.Estimate].
type estimate struct {
	*Learner
	survey  *Survey
	pins    []Pin
	stopped map[uint64]bool
	random  *rand.Rand
	// words is how many of the learner's words the model has, and fresh the first new document.
	words, fresh int
	// wanted is how many topics to keep, not counting those held for stories.
	wanted int
	chain  *chain.Chain
	// young is set while the first topics take shape.
	young   bool
	changes []Change
}

// Estimate takes in a span and returns the next model, with what changed since the last. The model
// is never nil and always finite: with too little data it has no topics, and a note that says so.
func (l *Learner) Estimate(s *Survey, stories []story.Story, g Guidance) (*topic.Model, []Change) {
	l.Estimates++
	e := &estimate{Learner: l, survey: s, pins: g.Pins[:min(len(g.Pins), TopicLimit)], random: rand.New(rand.NewPCG(l.Params.Seed, l.Estimates))}
	e.wanted = max(s.Topics, min(len(e.pins)+1, l.Params.most()))
	e.stopped = g.stopped()
	e.absorb()
	e.noteCorners()
	e.young = len(l.Topics) == 0
	if e.words >= 2 && l.Seen.Documents >= minDocuments && (!e.young || s.Corners != nil) {
		e.chain = chain.New(&l.Sample.Documents, e.words, e.wanted, e.random.Uint64())
		if m := e.refine(stories); m != nil {
			e.evict()
			return m, e.changes
		}
	}
	e.relabel(slices.Repeat([]int{retired}, len(l.Topics)))
	e.evict()
	return &topic.Model{Note: fmt.Sprintf("not enough data yet: %d documents, %d tokens and %d repeated words; topics need %d documents that share words",
		l.Seen.Documents, l.Seen.Tokens, e.words, minDocuments)}, e.changes
}

// refine runs the chain, with the births and mergers that are due. It returns nil if no topic is left.
func (e *estimate) refine(stories []story.Story) *topic.Model {
	sweeps := e.budget()
	part := func(share float64) int { return int(math.Ceil(share * float64(sweeps))) }
	var told []*held
	if !e.young {
		// Stories get their topics first, or an old topic would take their documents and change its meaning.
		e.load()
		told = e.holdStories(stories)
		e.chain.Sweep(settleSweeps, e.fresh)
		e.followStories()
	}
	born := false
	if c := e.survey.Corners; c != nil {
		e.Wait--
		born = e.propose(c)
		if len(e.Topics) == 0 {
			return nil
		}
		if born || e.Wait <= 0 {
			sweeps = max(sweeps, minBirthSweeps)
		}
		grow := part(growShare)
		if e.young {
			e.sweep(grow / 2)
			grow -= grow / 2
		}
		if born = e.Wait <= 0 && e.split(int(math.Ceil(splitShare*float64(e.wanted)))) || born; born {
			e.sweep(grow)
		}
	}
	if e.young {
		told = e.holdStories(stories)
	}
	e.holdPins()
	if e.retireEmpty(); len(e.Topics) == 0 {
		return nil
	}
	if born {
		e.mergeDown(part(mergeShare))
	} else {
		e.mergeDown(0)
	}
	if won := e.name(told); born && won {
		e.Wait, e.Patience = 0, 0
	} else if born {
		e.Patience = min(2*e.Patience+2, maxPatience)
		e.Wait = e.Patience
	}
	if e.young {
		e.young = false
		e.load()
	}
	if born {
		sweeps -= part(growShare) + part(mergeShare)
		e.sweep(sweeps - part(meanShare))
		sweeps = part(meanShare)
	} else {
		e.sweep(sweeps / 3)
		sweeps -= sweeps / 3
	}
	return e.model(e.chain.Mean(max(sweeps, 1), 0.02))
}

// settleSweeps is how often new documents are swept before the whole sample is.
const settleSweeps = 4

// budget is how many sweeps the estimate may take. It follows the amount of new text, so an
// estimate after a short span is cheap.
func (e *estimate) budget() int {
	if e.Sample.Len() == 0 {
		return 1
	}
	const documentCost = 10 // draws
	cost := float64(len(e.Sample.Words) + documentCost*e.Sample.Len())
	sweeps := min(maxDraws/cost, float64(maxSweeps))
	if !e.young {
		sweeps *= min(1, effort*float64(len(e.survey.Kept.Words))/e.Usage.Total)
	}
	return min(int(max(sweeps, minDraws/cost, 3)), maxSweeps)
}

// sweep runs the chain, and fits the documents' prior as it goes.
func (e *estimate) sweep(n int) {
	if e.Sample.Len() == 0 {
		return
	}
	for ; n > 0; n -= alphaEvery {
		e.chain.Sweep(min(n, alphaEvery), 0)
		if !e.young {
			e.chain.FitAlpha()
		}
	}
	for k, a := range e.chain.Alpha {
		e.Topics[k].Alpha = a
	}
}

// load starts the chain again, after the topics or the base have changed.
func (e *estimate) load() {
	alpha := make([]float32, len(e.Topics))
	for k, t := range e.Topics {
		alpha[k] = t.Alpha
	}
	prior := wordPrior
	if e.young {
		prior = youngWordPrior
	}
	e.chain.Load(e.seeded(), alpha, e.priors(prior, priorPower))
}
