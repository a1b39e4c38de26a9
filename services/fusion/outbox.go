package fusion

import (
	"context"
	"errors"
	"time"

	"steradian.example/steradian/internal/metrics"
	"steradian.example/steradian/internal/stream/keys"
	"steradian.example/steradian/internal/stream/store"
	"steradian.example/steradian/internal/stream/wire"
)

// A checkpoint is several times the size of a model, so not every version is one. These bound what a
// new term has to redo instead.
const (
	redoVersions = 20
	// Larger estimates take longer, so fewer of them: their states may add up to redoStates bytes.
	redoStates = 100 << 20
	redoEpochs = 3000
	redoBytes  = 64 << 20
	// redoTime, or an eighth of the retention if that is less, also bounds how late the log is trimmed.
	redoTime = 6 * time.Hour
)

// outbox publishes and stores what the planner has finished, in order, while the planner goes on. So
// a version is never made before the stories of its span are out.
type outbox struct {
	*term
	tasks  chan func(context.Context) error
	models *store.Models
	// saved is the newest checkpoint. unsaved is the newest version if that could be one and isn't.
	saved   wire.Checkpoint
	unsaved *spanEnd
}

// spanEnd is a span's result on its way to regress.
type spanEnd struct {
	version  uint64
	position wire.Position
	// result is a sealed [wire.SpanResult], and state a sealed [state] if the version can be a checkpoint.
	result, state []byte
	chunks        keys.Chunks
	// wanted is set if someone asked for this version. It is then a checkpoint, which any release can start from.
	wanted bool
	// spent is how much of the work stream is no longer needed. leftovers are the span's bags and sums
	// after that, which lie among the next span's work.
	spent     uint64
	leftovers []uint64
}

func newOutbox(t *term, base *wire.Commit) *outbox {
	return &outbox{
		term: t, tasks: make(chan func(context.Context) error, window(t.store.Tuning)), models: &store.Models{Store: t.store},
		saved: wire.Checkpoint{Version: base.Version, Position: base.Position, Time: base.Time},
	}
}

// queue has a task done after those before it.
func (o *outbox) queue(ctx context.Context, task func(context.Context) error) error {
	select {
	case o.tasks <- task:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (o *outbox) run(ctx context.Context) (err error) {
	for ticks := time.Tick(time.Second); err == nil; {
		select {
		case task := <-o.tasks:
			err = task(ctx)
		case <-ticks:
			err = o.saveLate(ctx)
		case <-ctx.Done():
			err = ctx.Err()
		}
	}
	return err
}

// order stores a span's result, and queues regress's job.
func (o *outbox) order(ctx context.Context, end spanEnd) (err error) {
	defer o.progress.work()()
	if err := o.store.Jobs.TrimSpans(ctx, o.name, end.spent); err != nil {
		return err
	}
	o.store.Jobs.Blobs.Remove(ctx, end.leftovers)
	// No later term publishes this span's tags and stories again, so they must outlast a power cut.
	if err := errors.Join(o.store.Flush(ctx), end.chunks.Save(ctx, o.store)); err != nil {
		return err
	}
	job := &wire.Job{Term: o.name, Version: end.version}
	if job.Input, err = o.store.Jobs.Blobs.Store(ctx, o.store.Jobs.SummarySubject(job), end.result); err != nil {
		return err
	}
	metrics.Bytes.WithLabelValues("brief").Add(float64(len(end.result)))
	if o.offer(end); o.saveDue() {
		if job.Fusion, err = o.save(ctx); err != nil {
			return err
		}
	}
	return o.store.Jobs.Order(ctx, store.Regress, job)
}

// offer notes that a version could be a checkpoint. Only the head can be made one.
func (o *outbox) offer(end spanEnd) {
	if end.result, end.chunks, o.unsaved = nil, nil, nil; end.state != nil && end.version >= o.redone {
		o.unsaved = &end
	}
}

// finishEarly waits for the tags of the epochs up to a cut, which have waited for this version.
func (o *outbox) finishEarly(ctx context.Context, end spanEnd, cut uint64) error {
	err := o.progress.await(ctx, func(p *progress) bool {
		for waiting := range p.untagged {
			if waiting <= cut {
				return false
			}
		}
		return true
	})
	if err == nil {
		err = o.store.Flush(ctx)
	}
	if err != nil {
		return err
	}
	o.offer(end)
	if err := o.saveLate(ctx); err != nil {
		return err
	}
	o.markTagged(end.version)
	return nil
}

func (o *outbox) markTagged(version uint64) {
	o.progress.update(func(p *progress) { p.tagged = max(p.tagged, version) })
}

// saveDue reports whether the newest version is to be a checkpoint.
func (o *outbox) saveDue() bool {
	var retain time.Duration
	o.progress.read(func(p *progress) { retain = p.tuning.Retain })
	end, saved := o.unsaved, o.saved
	return end != nil && (end.wanted || end.version-saved.Version >= uint64(min(redoVersions, redoStates/len(end.state))) ||
		end.position.Cut-saved.Position.Cut >= redoEpochs ||
		end.position.Bytes-saved.Position.Bytes >= o.redoLimit() || time.Since(saved.Time) >= min(redoTime, retain/8))
}

// redoLimit is less than redoBytes if the log is small, since it is trimmed only up to a checkpoint.
func (o *outbox) redoLimit() (limit uint64) {
	o.progress.read(func(p *progress) { limit = min(redoBytes, uint64(store.LogLimit(p.tuning))/16) })
	return limit
}

// save stores the newest version's state, for regress to name in its commit.
func (o *outbox) save(ctx context.Context) (wire.BlobRef, error) {
	end := o.unsaved
	o.saved, o.unsaved = wire.Checkpoint{Version: end.version, Position: end.position, Time: time.Now()}, nil
	metrics.Bytes.WithLabelValues("checkpoint").Add(float64(len(end.state)))
	var head *wire.Commit
	if o.progress.read(func(p *progress) { head = p.head }); head.Version > 0 && o.History == nil {
		if err := keys.Trim(ctx, o.store, head.Checkpoints[0].Position); err != nil {
			return wire.BlobRef{}, err
		}
	}
	return o.store.Versions.Blobs.Store(ctx, o.store.Versions.PartSubject(end.version, store.PartFusion), end.state)
}

// saveNow makes a checkpoint of the newest version, if it can be one and isn't.
func (o *outbox) saveNow(ctx context.Context) error {
	if o.unsaved != nil {
		o.unsaved.wanted = true
	}
	return o.saveLate(ctx)
}

// saveLate makes a checkpoint of a version that has already been ordered, if that is due.
func (o *outbox) saveLate(ctx context.Context) (err error) {
	if !o.saveDue() {
		return nil
	}
	defer o.progress.work()()
	job := &wire.Job{Term: o.name, Version: o.unsaved.version}
	if job.Fusion, err = o.save(ctx); err != nil {
		return err
	}
	return o.store.Jobs.Order(ctx, store.Regress, job)
}
