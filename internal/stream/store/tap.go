package store

import (
	"slices"
	"sync"
	"time"

	"github.com/nats-io/nats.go"

	"steradian.example/steradian/internal/memory"
	"steradian.example/steradian/internal/stream/wire"
)

// Tap passes the epochs that fusion reads to a second reader in the same process, so that the server
// need not deliver their messages again. It may lack any epoch, which is then read from the log.
// It is safe for concurrent use.
type Tap struct {
	log logID

	mu     sync.Mutex
	epochs []TappedEpoch
	// taken is the sequence up to which the reader needs nothing more.
	taken uint64
}

// TappedEpoch is a stretch of the log that lacks no message. The messages must not be changed.
type TappedEpoch struct {
	Slice wire.Slice
	// Arrival is that of its last message.
	Arrival time.Time

	after, last uint64
	bytes       int
}

// logID tells a log from those of other pipelines and servers, and from an earlier one of the same name.
type logID struct {
	conn    *nats.Conn
	name    string
	created int64
}

// taps has the open [Tap] of each [logID].
var taps sync.Map

// Tap starts collecting the epochs after a sequence, until [Tap.Close].
func (l Log) Tap(after uint64) *Tap {
	t := &Tap{log: l.id, taken: after}
	taps.Store(t.log, t)
	return t
}

// Close stops the collecting.
func (t *Tap) Close() { taps.CompareAndDelete(t.log, t) }

// Offer gives an epoch to the log's tap, if it has one. An epoch that is not whole, as it has lost
// messages, empties the tap: that may hold the same stretch as an earlier term read it.
func (l Log) Offer(s *Slicer, whole bool) {
	open, found := taps.Load(l.id)
	n := len(s.Sequences)
	if !found || n == 0 && whole {
		return
	}
	t := open.(*Tap)
	t.mu.Lock()
	defer t.mu.Unlock()
	if !whole || s.Sequences[n-1]-s.Sequences[0] != uint64(n-1) {
		t.epochs = nil
		return
	}
	e := TappedEpoch{Slice: s.clone(), Arrival: s.arrival, after: s.Sequences[0] - 1, last: s.Sequences[n-1], bytes: s.Bytes}
	// A new term offers the same stretch again.
	t.epochs = slices.DeleteFunc(t.epochs, func(held TappedEpoch) bool { return held.last > e.after })
	size := e.bytes
	for _, held := range t.epochs {
		size += held.bytes
	}
	// All go at once, so that a reader that lags doesn't turn from tap to log at every epoch.
	if int64(size) > min(32<<20, memory.Limit()/16) {
		t.epochs = nil
	}
	if e.last > t.taken {
		t.epochs = append(t.epochs, e)
	}
}

// Take returns the epoch that follows one sequence and ends at another. It forgets all up to there.
func (t *Tap) Take(after, last uint64) (e TappedEpoch, found bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.taken, t.epochs = last, slices.DeleteFunc(t.epochs, func(held TappedEpoch) bool {
		if held.after == after && held.last == last {
			e, found = held, true
		}
		return held.last <= last
	})
	return e, found
}
