package fusion

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"steradian.example/steradian/internal/metrics"
	"steradian.example/steradian/internal/model/story"
	"steradian.example/steradian/internal/stream/bus"
	"steradian.example/steradian/internal/stream/store"
	"steradian.example/steradian/internal/stream/wire"
	"steradian.example/steradian/schemas"
)

// takeOverBytes is the size up to which a span's bags are kept until it ends, so that one shard can take
// over from another. In a larger span they go once they are summed, and losing a shard takes a new term.
const takeOverBytes = 8 << 20

// archiveDocuments is the fewest old documents in an epoch that are taken for an archive. Its subjects may be
// new and will soon be past, so it is tagged by the version that has learnt from it.
const archiveDocuments = 500

// planner takes the epochs in order, as ingest finishes them, and deals them to the shards.
type planner struct {
	*term
	*state
	outbox   *outbox
	position wire.Position
	// ordered is the newest version whose span has ended. The rest is about the open span.
	ordered uint64
	span    span
	// dealt is how many plans each shard has had, and turn is the shard to get the next.
	dealt []int
	turn  int
	// bags are the sequences of the blobs that the plans name.
	bags  []uint64
	early early
}

// early is what has to wait for the open span's own version: the tags of an archive, and until there
// are topics, all tags and stories.
type early struct {
	extent
	// since is when the first of the plans' epochs arrived.
	since   time.Time
	plans   []wire.Plan
	stories []storyNews
}

func newPlanner(t *term, base *wire.Commit, s *state, out *outbox) *planner {
	return &planner{term: t, state: s, outbox: out, position: base.Position, ordered: base.Version}
}

func (p *planner) run(ctx context.Context, epochs <-chan epoch) error {
	for {
		if len(epochs) == 0 {
			metrics.Lag.Set(0)
		}
		select {
		case e := <-epochs:
			if err := p.plan(ctx, e); err != nil {
				return err
			}
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (p *planner) plan(ctx context.Context, e epoch) error {
	var bags wire.BlobRef
	err := p.progress.await(ctx, func(now *progress) (ready bool) {
		metrics.Lag.Set(time.Since(e.arrival).Seconds())
		bags, ready = now.bagged[e.sequence]
		return ready && len(now.untagged) < window(now.tuning)
	})
	if err != nil {
		return err
	}
	if e.Guidance != nil {
		p.Guidance = *e.Guidance
	}
	if len(e.messages) > 0 {
		if err := p.observe(ctx, e, bags); err != nil {
			return err
		}
	}
	p.position.Cut, p.position.Log, p.position.Bytes = e.sequence, e.Last, p.position.Bytes+uint64(e.bytes)
	p.position.Ledger.Empty -= min(uint64(e.blanks), p.position.Ledger.Empty)
	p.position.Ledger.Lost += uint64(e.lost + e.blanks)
	changed := p.span.messages > 0 || e.lost > 0 || e.Overdue || e.Guidance != nil && p.ordered > 0
	if changed && (e.Estimate || p.Stats.Due() || p.span.full()) {
		if err := p.closeSpan(ctx, e); err != nil {
			return err
		}
	} else if e.Wanted {
		if err := p.outbox.queue(ctx, p.outbox.saveNow); err != nil {
			return err
		}
	}
	p.progress.update(func(now *progress) {
		delete(now.bagged, e.sequence)
		now.position, now.span, now.clock, now.early = p.position, p.span, p.Clock, p.early.since
	})
	return nil
}

// observe reads an epoch into fusion's state, and sends it on to a shard and its stories to the outbox.
func (p *planner) observe(ctx context.Context, e epoch, ref wire.BlobRef) error {
	bags, err := bus.Get[wire.Bags](ctx, p.store.Jobs.Blobs, ref)
	if err != nil {
		return err
	}
	bags.Quote(e.messages)
	done, before := p.progress.work(), p.position.Ledger
	verdict, isCurrent := p.judge(e, bags, &p.position)
	var found story.Result
	if !p.store.Skip.Stories {
		found = p.Stories.Observe(&bags.Epoch, &bags.Features)
		verdict.Stories, verdict.LatePositions, verdict.LateStories = found.Stories, found.LatePositions, found.LateStories
	}
	done()
	measure(before, p.position.Ledger)

	archive := !isCurrent && bags.Len() >= archiveDocuments && !p.store.Skip.Tags
	plan := wire.Plan{Cut: e.sequence, Bags: ref, Version: p.chooseModel(e.Version, p.ordered, isCurrent), Early: archive || !p.HasTopics}
	if plan.Verdict, err = bus.Put(ctx, p.store.Jobs.Blobs, p.store.Jobs.BlobsSubject(p.name), &verdict); err != nil {
		return err
	}
	if err := p.dealEpoch(ctx, plan, e.noted); err != nil {
		return err
	}
	if p.span.add(e, len(bags.Words), p.Stats.Remembered, time.Now()); !isCurrent || e.Version == wire.Newest {
		p.span.behind = time.Now()
	}
	if p.span.archive = p.span.archive || archive; plan.Early && !p.store.Skip.Tags {
		p.early.add(e)
		p.early.plans, p.early.since = append(p.early.plans, plan), cmp.Or(p.early.since, e.arrival)
	}
	news := storyNews{cut: e.sequence, received: p.position.Ledger.Read(), changes: found.Changes}
	if p.HasTopics {
		return p.tell(ctx, news, plan.Version)
	}
	if len(news.changes) > 0 {
		p.early.stories = append(p.early.stories, news)
		p.span.urgent = p.span.urgent || isCurrent && slices.ContainsFunc(news.changes, func(c story.Change) bool { return c.Alert })
	}
	return nil
}

// redoing reports whether an earlier term has published all there is to say of the open span.
func (p *planner) redoing() bool { return p.ordered < p.redone }

// tell has an epoch's stories published, with their topics in the given version.
func (p *planner) tell(ctx context.Context, news storyNews, version uint64) error {
	if len(news.changes) == 0 || p.redoing() {
		return nil
	}
	return p.outbox.queue(ctx, func(ctx context.Context) error { return p.outbox.announceStories(ctx, news, version) })
}

// dealEpoch gives an epoch to the shard whose turn it is. noted is the epoch's [epoch.noted].
func (p *planner) dealEpoch(ctx context.Context, plan wire.Plan, noted uint64) error {
	var spent uint64
	p.progress.update(func(now *progress) {
		now.untagged[plan.Cut] = noted
		spent = slices.Min(slices.Collect(maps.Values(now.untagged)))
		if p.dealt == nil {
			p.dealt = make([]int, now.tuning.Shards)
		}
	})
	p.bags = append(p.bags, plan.Bags.Sequences...)
	p.turn, plan.Redone = (p.turn+1)%len(p.dealt), p.redoing()
	if err := p.deal(ctx, p.turn, plan); err != nil || p.span.bytes < takeOverBytes || len(p.early.plans) > 0 {
		return err
	}
	return p.store.Jobs.TrimBlobs(ctx, p.name, spent)
}

// deal sends a shard its next plan. Its job is ordered with the first.
func (p *planner) deal(ctx context.Context, shard int, plan wire.Plan) error {
	job := &wire.Job{Term: p.name, Version: p.ordered + 1, Shard: shard}
	plan.Index = p.dealt[shard]
	p.dealt[shard]++
	if _, err := bus.Send(ctx, p.store.JS, p.store.Jobs.PlansSubject(job), &plan); err != nil || plan.Index > 0 {
		return err
	}
	return p.store.Jobs.Order(ctx, store.Shard, job)
}

func measure(before, after schemas.Ledger) {
	metrics.Documents.WithLabelValues("counted").Add(float64(after.Counted - before.Counted))
	metrics.Documents.WithLabelValues("duplicate").Add(float64(after.Duplicates - before.Duplicates))
	metrics.Documents.WithLabelValues("empty").Add(float64(after.Empty - before.Empty))
	metrics.Documents.WithLabelValues("rejected").Add(float64(after.Rejected - before.Rejected))
}
