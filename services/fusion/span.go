package fusion

import (
	"math"
	"time"

	"steradian.example/steradian/internal/model/learn"
)

// These bound a span, and so the work that is redone after a fault.
const (
	spanBytes    = 96 << 20
	spanMessages = 400_000
	spanEpochs   = 4000
	spanTime     = 30 * time.Minute
)

// lull is the longest pause in an archive's arrival that is not taken for its end.
const lull = 3 * tick

// extent is an amount of the log.
type extent struct{ epochs, messages, bytes int }

func (x *extent) add(e epoch) {
	x.epochs, x.messages, x.bytes = x.epochs+1, x.messages+len(e.messages), x.bytes+e.bytes
}

func (x extent) full() bool {
	return x.bytes >= spanBytes || x.messages >= spanMessages || x.epochs >= spanEpochs
}

// span is the epochs since the last estimate. Its times decide when the cutter orders the next.
type span struct {
	extent
	tokens int
	start  time.Time
	// wait is how long after its start the span is worth an estimate.
	wait time.Duration
	// behind is when an epoch was last planned whose documents were not current.
	behind time.Time
	// urgent is set if an alert about current documents waits for the first topics.
	urgent bool
	// archive is set if the span has one, and so ends as soon as it stops arriving. Other [early] tags, which
	// wait for the first topics, don't shorten it.
	archive bool
}

// add counts an epoch. An estimate costs about the same however little is new, so a span ends sooner
// the more new text it holds: after 25 s if it is as large as the text that the model rests on, after
// 250 s if it is a tenth. A young pipeline's estimates are cheap and change much, so there the 25 s
// are as little as 1 s.
func (s *span) add(e epoch, tokens int, remembered float64, now time.Time) {
	if s.epochs == 0 {
		s.start = now
	}
	s.extent.add(e)
	s.tokens += tokens
	rests := min(remembered+float64(s.tokens+1), learn.DefaultSample)
	share, filled := min(1, float64(s.tokens+1)/rests), rests/learn.DefaultSample
	s.wait = min(spanTime, time.Duration((1+24*math.Sqrt(filled))/share*float64(time.Second)))
}

// due reports whether the clock should end the span. While the pipeline is behind, spans end by their
// size alone, unless this one holds so much of the log that it stands in the way of trimming.
// For the same reason no span lasts more than a quarter of the retention.
func (s *span) due(now time.Time, logLimit int64, retain time.Duration) bool {
	crowds := logLimit > 0 && int64(s.bytes) > logLimit/8
	return s.urgent || crowds || s.epochs > 0 && (s.archive || now.Sub(s.start) >= min(s.wait, retain/4)) && now.Sub(s.behind) > lull
}
