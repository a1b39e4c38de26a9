package fusion

import (
	"context"
	"fmt"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/time/rate"

	"steradian.example/steradian/internal/memory"
	"steradian.example/steradian/internal/metrics"
	"steradian.example/steradian/internal/model/learn"
	"steradian.example/steradian/internal/stream/bus"
	"steradian.example/steradian/internal/stream/store"
	"steradian.example/steradian/internal/stream/wire"
)

const (
	// tick is how often an epoch is cut, unless it is full before or the stream is thin.
	tick = 100 * time.Millisecond
	// Each cut is a write to the disk. So after thinBurst epochs of under thinDocuments in quick succession,
	// such an epoch is cut only every thinTick.
	thinTick, thinBurst, thinDocuments = 2 * time.Second, 30, 20
	// An epoch that has waited this long in the log shows that the pipeline is behind.
	late = time.Second
	// The first epochs end at epochBytes, a little under a publisher's full batch, so that a small input
	// uses every core. Later ones grow to maxGrowth times as much, since much of their cost is for each
	// distinct word.
	epochBytes, maxGrowth = 448 << 10, 4
	// While memory is short, the log is read at as few as slowestBytes a second.
	slowestBytes = 2 << 20
)

// epoch is a cut whose slice has gone to ingest.
type epoch struct {
	wire.Cut
	// sequence is the cut's own.
	sequence uint64
	messages [][]byte
	bytes    int
	// noted is a sequence of the work stream that all work on this and later epochs comes after.
	noted uint64
	// arrival is when its first message reached the log. stamp is the time, in Unix seconds, that the
	// message gives to undated documents, or 0.
	arrival time.Time
	stamp   int64
	// lost is how many of its documents the server has lost, and blanks how many blank messages stand in for others.
	lost, blanks int
}

// cutter reads the log and sends it to ingest an epoch at a time: first as the recorded cuts say,
// and then as it decides itself.
type cutter struct {
	*term
	epochs   chan<- epoch
	slicer   *store.Slicer
	guidance learn.Guidance
	// sequence is that of the last cut, and read that of the last message taken from the log.
	sequence, read uint64
	// arrival is that of the open epoch's first message, and behind says that it was taken late.
	arrival time.Time
	behind  bool
	// estimate is the last cut that ordered an estimate.
	estimate epoch
	// wanted is a sequence of the log for which someone has asked for a version, or 0.
	wanted uint64
	// missing and blanks count the open epoch's messages that are not in the log, and that stand in for lost ones.
	missing, blanks int
	// thin rations the cuts of few documents.
	thin *rate.Limiter
}

func newCutter(t *term, from wire.Position, guidance learn.Guidance, epochs chan<- epoch) *cutter {
	c := &cutter{term: t, epochs: epochs, slicer: new(store.Slicer), guidance: guidance, sequence: from.Cut, read: from.Log}
	c.estimate.Last, c.thin = from.Log, rate.NewLimiter(rate.Every(thinTick), thinBurst)
	return c
}

func (c *cutter) run(ctx context.Context) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	nudges := make(chan *nats.Msg, 16)
	subscription, err := c.store.Conn.ChanSubscribe(c.store.Subject("nudge"), nudges)
	if err != nil {
		return err
	}
	defer subscription.Unsubscribe() //nolint:errcheck // fails only on a closed connection
	entries := make(chan store.Entry, 16)
	go func(from uint64) {
		for entry, err := range c.source.Log.Entries(ctx, from) {
			if err != nil {
				cancel(err)
				return
			}
			select {
			case entries <- entry:
			case <-ctx.Done():
			}
		}
	}(c.read + 1)
	next, err := c.redo(ctx, entries)
	if err == nil && c.History == nil && next != nil {
		err = c.fill(ctx, next)
	}
	if err == nil && c.History == nil {
		err = c.lead(ctx, entries, nudges)
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

// lead makes new cuts.
func (c *cutter) lead(ctx context.Context, entries <-chan store.Entry, nudges <-chan *nats.Msg) error {
	ticker, resting := time.NewTicker(tick), false
	if c.Timeless {
		ticker.Stop()
	}
	for err := c.guide(ctx); ; {
		if err != nil {
			return err
		}
		if c.wanted > 0 && c.read >= c.wanted {
			// The estimate has an epoch of its own, so a timeless run is cut alike whenever this comes.
			if err = c.flush(ctx); err == nil && (c.estimate.Last < c.wanted || !c.estimate.Wanted) {
				err = c.cut(ctx, wire.Cut{Estimate: true, Wanted: true})
			}
			c.wanted = 0
			continue
		}
		select {
		case entry := <-entries:
			if resting {
				ticker.Reset(tick)
				resting = false
			}
			err = c.fill(ctx, &entry)
			for waiting := len(entries); err == nil && waiting > 0; waiting-- { // a select costs more than a short message
				entry = <-entries
				err = c.fill(ctx, &entry)
			}
		case <-ticker.C:
			if c.slicer.Bytes == 0 && c.estimate.Last == c.read && !resting {
				ticker.Reset(time.Second) // only the guidance can change
				resting = true
			}
			err = c.guide(ctx)
			if cut := c.due(); err == nil && cut.Estimate {
				err = c.cut(ctx, cut)
			} else if err == nil && c.slicer.Bytes > 0 && (c.slicer.Documents >= thinDocuments || c.thin.Allow()) {
				err = c.flush(ctx)
			}
		case msg := <-nudges:
			if nudge, fault := bus.Open[wire.Nudge](msg.Data); fault == nil {
				c.wanted = nudge.Log
				if err = c.retune(ctx); err == nil {
					err = c.guide(ctx)
				}
				if err == nil && len(entries) == 0 {
					err = c.skipLostEnd(ctx)
				}
			}
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// fill takes a message, and cuts the epoch if that makes it full.
func (c *cutter) fill(ctx context.Context, entry *store.Entry) error {
	full, most := epochBytes, c.store.Settings.EpochDocuments
	if most == 0 { // two batches together could have far more documents than were asked for
		full *= int(min(1+c.sequence/8, maxGrowth))
	}
	if err := c.take(ctx, entry); err != nil || c.slicer.Bytes < full && (most == 0 || c.slicer.Documents < most) {
		return err
	}
	return c.cut(ctx, wire.Cut{})
}

// guide records a change of guidance, which is also worth an estimate.
func (c *cutter) guide(ctx context.Context) error {
	var guidance learn.Guidance
	c.progress.read(func(p *progress) { guidance = p.tuning.Guidance })
	if wire.GuidanceDigest(guidance) == wire.GuidanceDigest(c.guidance) {
		return nil
	}
	return c.cut(ctx, wire.Cut{Guidance: &guidance, Estimate: true})
}

// due returns a cut that orders an estimate, if it is time for one. The clock orders none while another
// is under way. Documents that wait for the first topics keep the log from being trimmed, so they
// wait for at most a quarter of the retention.
func (c *cutter) due() (cut wire.Cut) {
	c.progress.read(func(p *progress) {
		idle := p.position.Cut >= c.estimate.sequence && p.ordered <= p.head.Version
		cut.Overdue = idle && !p.early.IsZero() && time.Since(p.early) >= p.tuning.Retain/4
		cut.Estimate = cut.Overdue || idle && p.span.due(time.Now(), store.LogLimit(p.tuning), p.tuning.Retain)
	})
	return cut
}

// flush cuts the messages taken so far, if there are any.
func (c *cutter) flush(ctx context.Context) error {
	if c.slicer.Bytes == 0 {
		return nil
	}
	return c.cut(ctx, wire.Cut{})
}

// cut records a cut after the last message taken. It fails if another process has made one.
func (c *cutter) cut(ctx context.Context, cut wire.Cut) (err error) {
	cut.Last, cut.Documents, cut.Lost = c.read, c.slicer.Documents, c.missing
	c.progress.read(func(p *progress) {
		if cut.Version = p.head.Version; cut.Version > 0 && !c.store.Skip.Recovery {
			cut.Trimmed = p.head.Checkpoints[0].Position.Log
		}
	})
	if c.Timeless || c.slicer.Bytes > 0 && c.behind {
		cut.Version = wire.Newest
	}
	c.sequence, err = bus.Send(ctx, c.store.JS, c.store.Subject("cuts.log"), &cut, jetstream.WithExpectLastSequence(c.sequence))
	if err != nil {
		return fmt.Errorf("recording a cut: %w", err)
	}
	return c.dispatch(ctx, cut)
}

// dispatch sends the messages taken so far to ingest, and the epoch to the planner.
func (c *cutter) dispatch(ctx context.Context, cut wire.Cut) error {
	if cut.Guidance != nil {
		c.guidance = *cut.Guidance
	}
	e := epoch{Cut: cut, sequence: c.sequence, messages: c.slicer.Messages, bytes: c.slicer.Bytes, arrival: c.arrival}
	if len(e.messages) > 0 {
		e.stamp = c.slicer.Arrivals[0]
	}
	if e.lost, e.blanks = cut.Lost, c.blanks; c.missing > cut.Lost || c.blanks > 0 { // more has gone since it was cut
		e.lost += max(c.missing-cut.Lost, cut.Documents-c.slicer.Documents)
	}
	if c.History == nil {
		c.store.Log.Offer(c.slicer, c.missing == 0 && c.blanks == 0)
	}
	if c.missing, c.blanks = 0, 0; cut.Estimate {
		c.estimate = e
	}
	c.progress.update(func(p *progress) { p.cut, e.noted = e.sequence, p.noted })
	metrics.Bytes.WithLabelValues("log").Add(float64(e.bytes))
	c.slicer.StopWords = c.guidance.StopWords
	slice := c.slicer.Slice
	if c.History == nil {
		slice = c.store.Log.Abridge(c.slicer)
	}
	input, err := bus.Put(ctx, c.store.Jobs.Blobs, c.store.Jobs.BlobsSubject(c.name), &slice)
	if err != nil {
		return err
	}
	c.slicer.Reset()
	if err := c.store.Jobs.Order(ctx, store.Ingest, &wire.Job{Term: c.name, Cut: e.sequence, Input: input}); err != nil {
		return err
	}
	select {
	case c.epochs <- e:
		memory.Await(ctx, min(time.Duration(e.bytes)*time.Second/slowestBytes, time.Second))
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// take adds a message to the open epoch.
func (c *cutter) take(ctx context.Context, entry *store.Entry) error {
	if err := c.skipTo(ctx, entry.Sequence-1); err != nil {
		return err
	}
	if entry.Header.Get(store.HeaderBlank) != "" {
		c.blanks++
	}
	if c.slicer.Bytes == 0 {
		c.arrival, c.behind = entry.Arrival, time.Since(entry.Arrival) > late
	}
	c.read = entry.Sequence
	c.slicer.Add(entry)
	return nil
}
