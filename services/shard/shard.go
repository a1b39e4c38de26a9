// Package shard tags documents and keeps the running sums of their projections.
//
// A job is one shard's part of one span: the epochs that fusion deals to it until the next
// estimate. The sums are whole numbers, so their total doesn't depend on how epochs were dealt.
// They live in memory, and a job that is taken over starts again from the span's first epoch.
package shard

import (
	"context"
	"fmt"
	"log/slog"
	"strconv"

	"steradian.example/steradian/internal/bus"
	"steradian.example/steradian/internal/learn"
	"steradian.example/steradian/internal/metrics"
	"steradian.example/steradian/internal/store"
	"steradian.example/steradian/internal/tags"
	"steradian.example/steradian/schemas/wire"
)

// Max is the most shards in a pipeline. One process can host them all.
const Max = 256

// Run serves until the context ends or NATS fails.
func Run(ctx context.Context, s *store.Store, log *slog.Logger) error {
	models := &store.Models{Store: s}
	// A job lasts as long as its span, and those of a term that has ended linger for a moment.
	return s.Serve(ctx, store.Shard, 2*Max, log, func(ctx context.Context, job *wire.Job) error {
		return (&shard{store: s, models: models, job: job, sums: learn.NewSums(s.Settings.Params)}).run(ctx)
	})
}

type shard struct {
	store  *store.Store
	models *store.Models
	job    *wire.Job
	sums   *learn.Sums
	// packed and text are buffers for outgoing tags.
	packed, text []byte
}

func (h *shard) run(ctx context.Context) error {
	index := 0
	for stored, err := range bus.Receive[wire.Plan](ctx, h.store.Conn, h.store.Work.Stream, bus.From(1, h.store.PlansSubject(h.job))) {
		plan := stored.Message
		switch {
		case err != nil:
			return err
		case plan == nil || plan.Index != index:
			return fmt.Errorf("plan %d of shard %d: %w", index, h.job.Shard, wire.ErrDamaged)
		case plan.End:
			return h.handOver(ctx)
		}
		if err := h.add(ctx, plan); err != nil {
			return err
		}
		index++
	}
	return ctx.Err()
}

// add sums and tags one epoch.
func (h *shard) add(ctx context.Context, plan *wire.Plan) error {
	model, err := h.models.Get(ctx, plan.Version)
	if err != nil {
		return err
	}
	bags, err := bus.Get[wire.Bags](ctx, h.store.Work, plan.Bags)
	if err != nil {
		return err
	}
	verdict, err := bus.Get[wire.Verdict](ctx, h.store.Work, plan.Verdict)
	if err != nil {
		return err
	}
	bags.Fates, bags.First, bags.Clock = verdict.Fates, verdict.First, verdict.Clock
	note := &wire.Note{Kind: wire.Tagged, Cut: plan.Cut}
	if h.store.Settings.Batch {
		h.sums.Add(&bags.Epoch, verdict.Head, model.Topics, nil)
	} else {
		list := tags.List{Epoch: &bags.Epoch, Model: model.Topics}
		h.sums.Add(&bags.Epoch, verdict.Head, model.Topics, &list.Mixtures)
		if err := h.publish(ctx, list, plan.Version, bags.Rejections()); err != nil {
			return err
		}
		note.Topics, note.Volumes = list.Volumes()
	}
	return h.store.Notify(ctx, h.job.Term, note)
}

// handOver sends the span's sums to fusion.
func (h *shard) handOver(ctx context.Context) error {
	h.sums.Seal()
	result, err := bus.Put(ctx, h.store.Work, h.store.ParcelsSubject(h.job.Term), h.sums)
	if err != nil {
		return err
	}
	metrics.ShardBytes.WithLabelValues(strconv.Itoa(h.job.Shard)).Add(float64(result.Size))
	return h.store.Notify(ctx, h.job.Term, &wire.Note{Kind: wire.Summed, Version: h.job.Version, Shard: h.job.Shard, Result: result})
}
