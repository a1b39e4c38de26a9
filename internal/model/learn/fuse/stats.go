// Package fuse is fusion's mathematics: it weighs the documents, follows how common each word is,
// adds up the shards' sums, and finds the anchors.
package fuse

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"steradian.example/steradian/internal/input/bag"
	"steradian.example/steradian/internal/model/decay"
	"steradian.example/steradian/internal/model/gibbs"
	"steradian.example/steradian/internal/model/learn"
	"steradian.example/steradian/internal/model/learn/sums"
	"steradian.example/steradian/internal/model/sketch"
	"steradian.example/steradian/internal/model/vocab"
	"steradian.example/steradian/internal/parallel"
)

const (
	// keptWords is how many words [Stats] keeps when it evicts, which it does at twice as many.
	keptWords = 1 << 17
	// A word must be in this many documents to be common, and to be in the head.
	minCommon, minHead = 2, 3
	// A full span has as many tokens as the sample, between minSpan and the default sample. Later it has
	// as many as are remembered, up to maxSpan.
	minSpan, maxSpan = 1 << 15, 4_000_000
	// Corners are looked for again once the text has grown by searchGrowth.
	searchGrowth = 0.1
)

// Stats is fusion's state: how common each word is, the sketch of all text, and the clock.
type Stats struct {
	Params learn.Params `msgpack:"Params"`
	Words  vocab.List   `msgpack:"Words"`
	// Usage counts the documents that have each word.
	Usage  vocab.Usage    `msgpack:"Usage"`
	Sketch *sketch.Sketch `msgpack:"Sketch"`
	Clock  decay.Clock    `msgpack:"Decay"`

	// Remembered and Documents are the weight of the closed spans, in tokens and in documents.
	Remembered float64 `msgpack:"Remembered"`
	Documents  float64 `msgpack:"Documents"`
	// Topics is how many to look for.
	Topics int `msgpack:"Topics"`
	// Unsearched is the tokens since corners were last looked for.
	Unsearched float64  `msgpack:"Unsurveyed"`
	Span       openSpan `msgpack:"Span"`
}

// openSpan is the epochs since the last [Stats.Close].
type openSpan struct {
	learn.Extent
	// TokenWeight and DocumentWeight are what their ages leave of the extent.
	TokenWeight    float64 `msgpack:"TokenWeight"`
	DocumentWeight float64 `msgpack:"DocumentWeight"`
	// Faded and PartFaded are as in [sums.Plan].
	Faded     float64 `msgpack:"Faded"`
	PartFaded float64 `msgpack:"PartFaded"`
	Tokenised bool    `msgpack:"Tokenised"`
}

// New returns the statistics of no text.
func New(p learn.Params) *Stats {
	return &Stats{Params: p, Sketch: &sketch.Sketch{Directions: p.Directions()}}
}

// Observe counts an epoch, and returns the plan for [sums.Sums.Add]. The words' roles take this epoch
// into account, or a subject that came and went within it would never be seen.
func (s *Stats) Observe(e *bag.Epoch) sums.Plan {
	plan := s.weigh(e)
	documents, scale := make([]float32, len(e.Hashes)), plan.Scale()
	for d, fate := range e.Fates {
		if fate != bag.Counted {
			continue
		}
		// A book counts as many documents, or all its common words would have the same count.
		words, counts := e.Bag(d)
		tokens, weight := e.Tokens(d), plan.Weight(d)
		pieces := uint32((tokens + gibbs.MaxLength - 1) / gibbs.MaxLength)
		for j, w := range words {
			documents[w] += float32(min(counts[j], pieces)) * float32(weight*scale)
		}
		s.Span.Add(learn.Extent{Documents: 1, Tokens: int64(tokens)})
		s.Span.DocumentWeight += weight
		s.Span.TokenWeight += weight * float64(tokens)
	}
	s.Span.Tokenised = s.Span.Tokenised || e.Tokenised
	plan.Roles = s.countWords(e.Hashes, documents)
	return plan
}

// weigh moves the clock on by an epoch, and returns a plan with its weights. An undated document is
// as old as the epoch.
func (s *Stats) weigh(e *bag.Epoch) sums.Plan {
	halfLife, span := s.Params.HalfLife, &s.Span
	if halfLife <= 0 {
		return sums.Plan{}
	}
	var times []int64
	tokens := s.Remembered + span.TokenWeight
	for d, fate := range e.Fates {
		if fate == bag.Counted {
			times, tokens = append(times, cmp.Or(e.Times[d], e.Clock)), tokens+float64(e.Tokens(d))
		}
	}
	held := 0
	if s.Params.SlowHalfLife && tokens > 0 {
		documents := s.Documents + span.DocumentWeight + float64(len(times))
		held = int(float64(cmp.Or(s.Params.Sample, learn.DefaultSample)) * documents / tokens)
	}
	fade := max(s.Clock.Advance(times, halfLife, held), math.SmallestNonzeroFloat32)
	span.TokenWeight, span.DocumentWeight, span.Faded = span.TokenWeight*fade, span.DocumentWeight*fade, span.Faded-math.Log(fade)
	if span.Faded-span.PartFaded >= math.Ln2 {
		s.Usage.Fade(math.Exp(span.PartFaded-span.Faded), 0)
		span.PartFaded = span.Faded
	}
	plan := sums.Plan{Weights: make([]float32, e.Len()), Faded: span.Faded, PartFaded: span.PartFaded}
	for d, t := range e.Times {
		plan.Weights[d] = float32(s.Clock.Weight(cmp.Or(t, e.Clock), halfLife))
	}
	return plan
}

// countWords adds the documents that have each word, and returns the words' roles.
func (s *Stats) countWords(hashes []uint64, documents []float32) []sums.Role {
	for _, n := range documents {
		s.Usage.Grow(float64(n))
	}
	roles, boost := make([]sums.Role, len(hashes)), s.Usage.Boost()
	headScore, commonScore := float32(s.Usage.Total)/float32(s.Params.HeadWords()), float32(s.Usage.Total)/float32(16*s.Params.ModelWords())
	places := s.Words.FindAll(hashes)
	for i, n := range documents {
		if n == 0 {
			continue
		}
		w := int(places[i])
		if w < 0 {
			w, _ = s.Words.Place(hashes[i])
		}
		s.Usage.Add(w, n)
		switch seen, score := s.Usage.Lifetime[w]+0.5, s.Usage.Score(w, boost); {
		case seen >= minHead && score >= headScore:
			roles[i] = sums.Head
		case seen >= minCommon && score >= commonScore:
			roles[i] = sums.Common
		}
	}
	if s.Words.Len() > 2*keptWords {
		kept := s.Usage.Top(keptWords)
		s.Words, s.Usage = vocab.List{Hashes: vocab.Pick(s.Words.Hashes, kept)}, s.Usage.Pick(kept)
	}
	return roles
}

// Due reports whether the open span is long enough to end: when it is full, or has filled the sample.
func (s *Stats) Due() bool {
	free := s.shortestSpan() - learn.Extent{Documents: int64(s.Documents), Tokens: int64(s.Remembered)}.Room()
	return float64(s.Span.Tokens) >= s.spanTokens() || s.Params.Sample > 0 && 2*free > s.shortestSpan() && s.Span.Room() >= free
}

// spanTokens is the length of a full span. Spans grow with the stream, as each changes the model
// less. Without a sample the model learns only from span to span, so there are more of them.
func (s *Stats) spanTokens() float64 {
	grown := s.Remembered
	if s.Params.Sample == 0 {
		grown /= 4
	}
	return min(max(float64(s.shortestSpan()), grown), maxSpan)
}

func (s *Stats) shortestSpan() int64 {
	return int64(min(max(s.Params.Sample, minSpan), learn.DefaultSample))
}

// Close ends the span, given the sums of all its epochs.
func (s *Stats) Close(shards []*sums.Sums, g learn.Guidance) *Summary {
	var parts []*sums.Part
	for _, shard := range shards {
		shard.Seal()
		parts = append(parts, shard.Parts...)
	}
	parts = slices.DeleteFunc(parts, func(p *sums.Part) bool { return s.Span.Faded-p.Faded > sums.Forgotten })
	summary, full := &Summary{Span: s.Span.Extent, Next: float64(s.Span.Tokens), Faded: s.Span.Faded, Tokenised: s.Span.Tokenised}, s.Due()
	parallel.Do(func() { summary.gather(parts) }, func() {
		s.addSketches(parts)
		s.trimSketch(g.Stopped())
		if s.addWeight() {
			summary.Corners, s.Unsearched = s.findCorners(), 0
		}
	})
	if full {
		summary.Next = s.spanTokens()
	}
	summary.Topics, s.Span = s.Topics, openSpan{}
	return summary
}

// addSketches adds the parts' sketches, oldest first, and fades the whole between them.
func (s *Stats) addSketches(parts []*sums.Part) {
	byAge := map[float64][]*sketch.Sums{s.Span.Faded: nil}
	for _, p := range parts {
		byAge[p.Faded] = append(byAge[p.Faded], &p.Sketch)
	}
	last := 0.0
	for _, faded := range slices.Sorted(maps.Keys(byAge)) {
		if faded > last {
			s.Sketch.Fade(float32(math.Exp(last - faded)))
		}
		s.Sketch.Add(byAge[faded])
		last = faded
	}
}

// addWeight adds the span's weight to what is remembered, and reports whether corners are due.
func (s *Stats) addWeight() bool {
	span, fade := s.Span, math.Exp(-s.Span.Faded)
	s.Usage.Fade(math.Exp(span.PartFaded-span.Faded), span.TokenWeight)
	few := s.Documents < learn.MinDocuments // regress has not yet been able to use any corners
	s.Remembered = s.Remembered*fade + span.TokenWeight
	s.Documents = s.Documents*fade + span.DocumentWeight
	s.Unsearched += span.TokenWeight
	return span.Tokens > 0 && (few || s.Remembered < minSpan || s.Unsearched >= min(s.Remembered*searchGrowth, maxSpan))
}

// trimSketch drops the rows of stop words and, once there are too many, of the least used words.
func (s *Stats) trimSketch(stopped map[uint64]bool) {
	scores, boost := make([]float32, s.Sketch.Words.Len()), s.Usage.Boost()
	kept := 0
	for r, hash := range s.Sketch.Words.Hashes {
		if w, ok := s.Words.Find(hash); ok && !stopped[hash] && s.Sketch.Tokens[r] > 0.5 {
			scores[r] = s.Usage.Score(w, boost) + 1
			kept++
		}
	}
	if limit := s.Params.HeadWords() / 3; kept > limit+limit/4 {
		kept = limit
	}
	if kept < len(scores) {
		rows := vocab.Rank(scores)[:kept]
		slices.Sort(rows)
		s.Sketch = s.Sketch.Pick(rows)
	}
}
