// Package search keeps a pipeline's index up to date, and answers questions from it.
//
// One process leads, and the others stand by. It indexes an epoch after the shards have recorded
// what they made of it, so no other service ever waits for it. It takes the epoch's messages from fusion
// if that is in the same process, and otherwise reads the log a second time. The index is saved from
// time to time; a successor opens that, and reads the records and the log since.
package search

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"steradian.example/steradian/internal/memory"
	"steradian.example/steradian/internal/output/search"
	"steradian.example/steradian/internal/output/search/searchstore"
	"steradian.example/steradian/internal/stream/bus"
	"steradian.example/steradian/internal/stream/store"
	"steradian.example/steradian/internal/stream/wire"
	"steradian.example/steradian/schemas"
)

// Role names the service's lease.
const Role store.Stage = "search"

// usualMemory holds what most questions need of ten million posts.
const usualMemory = 192 << 20

// relatedDocuments keeps the topics' relations recent, and cheap to work out for each version.
const relatedDocuments = 200_000

// Options are what the service needs beside the pipeline.
type Options struct {
	// Holder names the process.
	Holder string
	Log    *slog.Logger
	// Reassign records assignments anew for the log's messages after one sequence, up to and
	// including another. It is called for those that were lost.
	Reassign func(ctx context.Context, after, last uint64) error
	// Memory is the most bytes of the saved index to keep at hand, or 0 for the default:
	// 192 MiB, or an eighth of the process's limit if that is less.
	Memory int64
}

// Run serves until the context ends or NATS fails.
func Run(ctx context.Context, s *store.Store, o Options) error {
	lease := wire.Lease{Term: o.Holder, Holder: o.Holder}
	return s.Leases.Lead(ctx, Role, o.Log, func() wire.Lease { return lease }, func(ctx context.Context) error {
		return (&service{Options: o, store: s, damaged: make(chan error, 1)}).lead(ctx)
	})
}

// service is one spell of leadership.
type service struct {
	Options
	store   *store.Store
	index   *search.Index
	archive *archive
	spikes  spikes

	// covered is the last message of the log that is indexed or gone. The others are the last
	// messages of their streams that have been taken in.
	covered, records, stories, events atomic.Uint64
	// logStart is the log's first message, as last seen.
	logStart atomic.Uint64
	// arrival is that of the log's last message, in Unix seconds.
	arrival atomic.Int64
	// damaged takes the error of a question that found the saved index damaged.
	damaged chan error
}

func (s *service) lead(ctx context.Context) (err error) {
	s.archive = &archive{store: s.store, log: s.Log}
	s.index, err = s.archive.open(ctx, search.Options{
		Words: true, Log: searchstore.Log(s.store), Memory: cmp.Or(s.Memory, min(usualMemory, memory.Limit()/8)), Story: s.story, RelatedDocuments: relatedDocuments,
		Idle: func() time.Duration { return max(0, time.Since(time.Unix(s.arrival.Load(), 0))) },
	})
	if err != nil {
		return err
	}
	s.covered.Store(s.index.Progress().Covered)
	s.records.Store(s.archive.Records)
	tap := s.store.Log.Tap(s.covered.Load())
	defer tap.Close()
	group, running := errgroup.WithContext(ctx)
	start := func(task func(context.Context) error) {
		group.Go(func() error { return store.Guard(func() error { return task(running) }) })
	}
	start(func(ctx context.Context) error {
		return observeAll(ctx, s.store, schemas.ChannelStories, &s.stories, s.index.SetStoredStory)
	})
	start(func(ctx context.Context) error {
		return observeAll(ctx, s.store, schemas.ChannelEvents, &s.events, func(e schemas.Event, _ uint64) {
			s.index.Observe(e)
			s.spikes.observe(e)
		})
	})
	start((&indexer{service: s, start: start, tap: tap}).run)
	start(s.serve)
	if err = group.Wait(); errors.Is(err, wire.ErrDamaged) && s.index.Repair() {
		// The next spell finds that a stretch of the log is missing, and indexes it again.
		failed := s.archive.save(ctx, s.index, s.archive.Records, 0)
		for errors.Is(failed, wire.ErrDamaged) && s.index.Repair() {
			failed = s.archive.save(ctx, s.index, s.archive.Records, 0)
		}
		return errors.Join(fmt.Errorf("a part of the index is made again from the log: %v", err), failed) //nolint:errorlint // it has been mended
	}
	return err
}

// observeAll reads a channel from its start, for ever, and notes each sequence once it has been visited.
func observeAll[M any](ctx context.Context, s *store.Store, c schemas.Channel, visited *atomic.Uint64, visit func(M, uint64)) error {
	for d, err := range bus.Follow(ctx, s.Conn, s.Outputs.Stream(c), bus.From(1, s.Pipeline.Subject(c))) {
		if err != nil {
			return fmt.Errorf("reading %s: %w", c, err)
		}
		if message, err := schemas.Unmarshal[M](d.Data()); err == nil {
			visit(*message, d.Sequence.Stream)
		}
		visited.Store(d.Sequence.Stream)
	}
	return nil
}

// story reads one again from its channel.
func (s *service) story(ctx context.Context, sequence uint64) (*schemas.Story, error) {
	data, err := bus.At(ctx, s.store.Outputs.Stream(schemas.ChannelStories), sequence)
	if errors.Is(err, wire.ErrDamaged) {
		return nil, nil //nolint:nilnil // it has gone
	} else if err != nil {
		return nil, err
	}
	return schemas.Unmarshal[schemas.Story](data)
}

// marks are how far the streams reach at one moment.
type marks struct {
	// The log runs from logStart to logEnd, and a model covers it up to committed.
	logStart, logEnd, committed uint64
	records, stories, events    uint64
	version                     uint64
}

// look reads the marks, and tells the index where the log starts.
func (s *service) look(ctx context.Context) (m marks, err error) {
	// An epoch is recorded before it is committed, so the records are read after the commit.
	head, err := s.store.Versions.Head(ctx)
	if err != nil {
		return m, err
	}
	log, err := store.Info(ctx, s.store.Log.Stream)
	if err != nil {
		return m, err
	}
	m = marks{logStart: max(1, log.FirstSeq), logEnd: log.LastSeq, committed: head.Position.Log, version: head.Version}
	s.logStart.Store(m.logStart)
	s.index.Trim(m.logStart)
	if log.LastSeq > 0 {
		s.arrival.Store(log.LastTime.Unix())
	}
	last := func(c schemas.Channel) (uint64, error) {
		return searchstore.Last(ctx, s.store.Outputs.Stream(c), s.store.Pipeline.Subject(c))
	}
	var failures [3]error
	m.records, failures[0] = searchstore.Last(ctx, s.store.Index.Stream, s.store.Subject(searchstore.Epochs))
	m.stories, failures[1] = last(schemas.ChannelStories)
	m.events, failures[2] = last(schemas.ChannelEvents)
	return m, cmp.Or(failures[:]...)
}

// reached reports whether all up to the marks has been taken in.
func (s *service) reached(m marks) bool {
	return s.covered.Load() >= m.committed && s.records.Load() >= m.records && s.stories.Load() >= m.stories && s.events.Load() >= m.events
}

// await waits for a condition, and reports whether it came true in time.
func await(ctx context.Context, patience time.Duration, done func() bool) bool {
	for deadline := time.Now().Add(patience); !done(); {
		if time.Now().After(deadline) || bus.Pause(ctx, 5*time.Millisecond) != nil {
			return false
		}
	}
	return true
}
