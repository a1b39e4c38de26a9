package search

import (
	"context"
	"iter"
	"sync/atomic"
	"time"

	"steradian.example/steradian/client/follow"
	"steradian.example/steradian/internal/output/search/searchstore"
	"steradian.example/steradian/internal/stream/store"
	"steradian.example/steradian/internal/stream/wire"
)

// rowBytes is a generous guess at a document's room in the index stream.
const rowBytes = 100

// indexer adds the recorded epochs to the index in the order of the log.
type indexer struct {
	*service
	// start runs a task until the service ends.
	start func(func(context.Context) error)

	// taken is the sequence of the last record that was read.
	taken uint64
	// early has the records that wait for an earlier epoch, by their After.
	early map[uint64]searchstore.Recorded
	// tap has the epochs that fusion has read in this process. For any other, entries is the log, from
	// when it is opened until stopReading is called.
	tap         *store.Tap
	entries     <-chan store.Entry
	opened      time.Time
	stopReading context.CancelFunc
	// received is the sequence of the last message taken from entries, and next is that message if it
	// belongs to a later epoch. slicer has the epoch in hand.
	received uint64
	next     store.Entry
	slicer   store.Slicer
	watches  watches

	tuning     wire.Tuning
	tuningRead time.Time
	// unsavedSince is when the first unsaved epoch was added, and unsavedAfter where that begins.
	unsavedSince time.Time
	unsavedAfter uint64
	// reassigning is set while a stretch is being assigned again. attempts counts the tries at the
	// one that starts after gap.
	reassigning atomic.Bool
	gap         uint64
	attempts    int
}

// channel runs an endless sequence in a task of the service, until the context ends.
func channel[T any](ctx context.Context, x *indexer, sequence iter.Seq2[T, error]) <-chan T {
	values := make(chan T, 4)
	x.start(func(context.Context) error {
		for value, err := range sequence {
			if ctx.Err() != nil {
				break
			} else if err != nil {
				return err
			}
			select {
			case values <- value:
			case <-ctx.Done():
			}
		}
		return nil
	})
	return values
}

func (x *indexer) run(ctx context.Context) error {
	x.taken, x.early, x.watches.service = x.archive.Records, map[uint64]searchstore.Recorded{}, x.service
	// Earlier spikes must be known before any is raised.
	m, err := x.look(ctx)
	if err != nil {
		return err
	}
	await(ctx, time.Minute, func() bool { return x.events.Load() >= m.events })
	records := channel(ctx, x, searchstore.Follow(ctx, x.store, x.taken+1))
	ticks := time.NewTicker(time.Second)
	defer ticks.Stop()
	for err = x.tend(ctx); err == nil; {
		select {
		case r := <-records:
			err = x.take(ctx, r)
		case <-ticks.C:
			err = x.tend(ctx)
		case err = <-x.damaged:
		case <-ctx.Done():
			err = ctx.Err()
		}
	}
	return err
}

// take adds a record, and those that were waiting for it.
func (x *indexer) take(ctx context.Context, r searchstore.Recorded) (err error) {
	switch x.taken = r.Sequence; {
	case r.Assignments == nil || r.After == r.Last:
	case r.Last <= x.covered.Load():
		if p := x.index.Progress(); r.First < p.Next && r.Last <= p.Covered {
			err = x.index.Add(ctx, r.Assignments, nil)
		}
	case x.early[r.After].Assignments == nil || x.early[r.After].Version == 0:
		x.early[r.After] = r
	}
	if err == nil {
		err = x.advance(ctx)
	}
	x.records.Store(r.Sequence)
	return err
}

// advance adds the waiting records for as long as the next is among them.
func (x *indexer) advance(ctx context.Context) error {
	for {
		r, found := x.early[x.covered.Load()]
		if !found {
			return nil
		}
		if err := x.add(ctx, r.Assignments); err != nil {
			return err
		}
		delete(x.early, r.After)
		x.covered.Store(r.Last)
		if p := x.index.Progress(); p.Full || x.archive.limit > 0 && int64(p.Unsaved)*rowBytes > x.archive.limit/8 {
			if err := x.save(ctx); err != nil {
				return err
			}
		}
	}
}

// add indexes an epoch.
func (x *indexer) add(ctx context.Context, a *wire.Assignments) error {
	defer x.slicer.Reset()
	arrival, whole, err := x.read(ctx, a)
	if err == nil {
		err = x.tune(ctx)
	}
	if err != nil {
		return err
	}
	docs := searchstore.Documents(&x.slicer.Slice, x.store.Settings.Fields)
	// If messages have been lost since the record was made, it can't be told which documents are left.
	if !whole && count(docs) != len(a.Fates) {
		x.Log.Warn("the log lost an epoch before search had read it", "documents", len(a.Fates))
		x.slicer.Reset()
	}
	before := x.index.Progress()
	if before.Unsaved == 0 {
		x.unsavedSince, x.unsavedAfter = time.Now(), a.After
	}
	if err := x.index.Add(ctx, a, docs); err != nil {
		return err
	}
	return x.watches.count(ctx, before.Clock, arrival)
}

func count[K, V any](sequence iter.Seq2[K, V]) (n int) {
	for range sequence {
		n++
	}
	return n
}

// read fills the slicer with those of an epoch's messages that the log has, and says when the last came.
func (x *indexer) read(ctx context.Context, a *wire.Assignments) (arrival time.Time, whole bool, err error) {
	// The server keeps a consumer for some seconds after its last use, so the log is not left sooner than that.
	if e, found := x.tap.Take(a.After, a.Last); found && time.Since(x.opened) > follow.Linger {
		if x.entries != nil {
			x.stopReading()
		}
		x.entries, x.slicer.Slice = nil, e.Slice
		return e.Arrival, true, nil
	} else if x.entries == nil {
		reading, stop := context.WithCancel(ctx)
		x.entries, x.stopReading = channel(reading, x, x.store.Log.Entries(reading, a.After+1)), stop
		x.received, x.next, x.opened = a.After, store.Entry{}, time.Now()
	}
	missing := a.Last - a.After
	for ; x.next.Sequence <= a.Last; x.next.Sequence = 0 {
		if x.next.Sequence == 0 {
			if x.next, err = x.entry(ctx, a.Last); x.next.Sequence == 0 || x.next.Sequence > a.Last {
				break
			}
		}
		if x.next.Sequence > a.After {
			x.slicer.Add(&x.next)
			if arrival = x.next.Arrival; x.next.Header.Get(store.HeaderBlank) == "" {
				missing--
			}
		}
	}
	return arrival, missing == 0, err
}

// entry returns the log's next message, or none if there can be no other up to a given sequence.
func (x *indexer) entry(ctx context.Context, last uint64) (store.Entry, error) {
	for x.received < last && (len(x.entries) > 0 || x.logStart.Load() <= last) {
		var patience <-chan time.Time
		if len(x.entries) == 0 {
			patience = time.After(time.Second)
		}
		select {
		case entry := <-x.entries:
			x.received = entry.Sequence
			return entry, nil
		case <-patience:
			if readable, err := searchstore.LastReadable(ctx, x.store); err != nil || readable <= x.received {
				return store.Entry{}, err
			}
		case <-ctx.Done():
			return store.Entry{}, ctx.Err()
		}
	}
	return store.Entry{}, nil
}

// tune follows the saved searches. It runs before an epoch is added, so that one which was saved
// just before its documents were published misses none.
func (x *indexer) tune(ctx context.Context) (err error) {
	if time.Since(x.tuningRead) < 100*time.Millisecond {
		return nil
	}
	if x.tuning, err = x.store.LatestTuning(ctx); err != nil {
		return err
	}
	x.tuningRead = time.Now()
	return x.watches.set(ctx, x.tuning.Watches)
}
