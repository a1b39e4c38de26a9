package fusion

import (
	"context"
	"errors"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"steradian.example/steradian/internal/metrics"
	"steradian.example/steradian/internal/model/learn/sums"
	"steradian.example/steradian/internal/stream/bus"
	"steradian.example/steradian/internal/stream/keys"
	"steradian.example/steradian/internal/stream/store"
	"steradian.example/steradian/internal/stream/wire"
)

// closeSpan gathers the shards' parts, finds the anchors, and orders the next version.
func (p *planner) closeSpan(ctx context.Context, last epoch) error {
	parts, err := p.gather(ctx)
	if err != nil {
		return err
	}
	start, done := time.Now(), p.progress.work()
	result, err := wire.Encode(&wire.SpanResult{
		Summary: p.Stats.Close(parts, p.Guidance), Traffic: p.Traffic, Guidance: p.Guidance, Position: p.position, Clock: p.Clock,
	})
	if done(); err != nil {
		return err
	}
	metrics.Estimates.WithLabelValues(string(store.Fusion)).Observe(time.Since(start).Seconds())
	end := spanEnd{version: p.ordered + 1, position: p.position, result: result, wanted: last.Wanted}
	if chunks := keys.Take(p.Repeats); !p.redoing() && !p.store.Skip.Recovery {
		end.chunks = chunks
	}
	bags := p.bags
	p.ordered, p.span, p.dealt, p.bags = end.version, span{}, nil, nil
	p.progress.update(func(now *progress) {
		for _, ref := range now.summed {
			end.leftovers = append(end.leftovers, ref.Sequences...)
		}
		now.ordered = p.ordered
		clear(now.summed)
	})
	if len(p.early.plans)+len(p.early.stories) > 0 {
		return p.closeEarlySpan(ctx, end, last.Overdue)
	}
	end.spent = last.noted
	end.leftovers = append(end.leftovers, slices.DeleteFunc(bags, func(sequence uint64) bool { return sequence <= end.spent })...)
	if end.state, err = p.encodeState(); err != nil {
		return err
	}
	return p.outbox.queue(ctx, func(ctx context.Context) error {
		defer p.outbox.markTagged(end.version)
		return p.outbox.order(ctx, end)
	})
}

// closeEarlySpan orders a version that some epochs have waited for, and waits for it too. If it has
// topics, it tags those epochs. Only then can the version be a checkpoint, since a term that starts
// from it will not see those epochs again.
//
// Stories don't wait for a later version, and tags stop waiting when they are overdue or fill a span.
func (p *planner) closeEarlySpan(ctx context.Context, end spanEnd, overdue bool) error {
	if err := p.outbox.queue(ctx, func(ctx context.Context) error { return p.outbox.order(ctx, end) }); err != nil {
		return err
	}
	if err := p.progress.await(ctx, func(now *progress) bool { return now.head.Version >= end.version }); err != nil {
		return err
	}
	commit, err := p.store.Versions.Get(ctx, end.version)
	if commit == nil {
		return errors.Join(err, wire.ErrDamaged)
	}
	end.wanted = end.wanted || !p.HasTopics
	p.HasTopics, p.Tagging = commit.Topics > 0, end.version
	for _, news := range p.early.stories {
		if err := p.tell(ctx, news, end.version); err != nil {
			return err
		}
	}
	var lastCut uint64
	if p.early.stories = nil; p.HasTopics || overdue || p.early.full() {
		for _, plan := range p.early.plans {
			plan.Version, plan.Early, plan.Again, lastCut = end.version, false, true, plan.Cut
			if err := p.dealEpoch(ctx, plan, 0); err != nil {
				return err
			}
		}
		p.early = early{}
		if end.state, err = p.encodeState(); err != nil {
			return err
		}
	}
	return p.outbox.queue(ctx, func(ctx context.Context) error { return p.outbox.finishEarly(ctx, end, lastCut) })
}

// encodeState returns nil if the pipeline keeps no checkpoints.
func (p *planner) encodeState() ([]byte, error) {
	if p.store.Skip.Recovery {
		return nil, nil
	}
	defer p.progress.work()()
	return wire.Encode(p.state)
}

// gather ends the span for each shard that had a part in it, and waits for their sums.
func (p *planner) gather(ctx context.Context) ([]*sums.Sums, error) {
	var shards []int
	for shard, plans := range p.dealt {
		if plans > 0 {
			shards = append(shards, shard)
			if err := p.deal(ctx, shard, wire.Plan{End: true}); err != nil {
				return nil, err
			}
		}
	}
	parts := make([]*sums.Sums, len(shards))
	group, ctx := errgroup.WithContext(ctx)
	for i, shard := range shards {
		group.Go(func() error {
			var ref wire.BlobRef
			err := p.progress.await(ctx, func(now *progress) (ready bool) {
				ref, ready = now.summed[shard]
				return ready
			})
			if err == nil {
				parts[i], err = bus.Get[sums.Sums](ctx, p.store.Jobs.Blobs, ref)
			}
			return err
		})
	}
	return parts, group.Wait()
}
