package store

import (
	"errors"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"steradian.example/steradian/internal/problem"
	"steradian.example/steradian/internal/stream/bus"
	"steradian.example/steradian/internal/stream/wire"
	"steradian.example/steradian/schemas"
)

func TestRecoveryKeepsTheVersionsThatCanBeMadeAgain(t *testing.T) {
	// Versions 1 and 3 are checkpoints, 4 to 6 are not, and each case spoils one of them.
	for name, c := range map[string]struct {
		engine     string
		spoil      func(f *fixture, versions []*wire.Commit) error
		base, head uint64
	}{
		"nothing":        {base: 3, head: 6},
		"another engine": {engine: "other", base: 3, head: 4},
		"a model": {base: 3, head: 5, spoil: func(f *fixture, versions []*wire.Commit) error {
			return f.Versions.Blobs.Stream.DeleteMsg(f.ctx, versions[6].Model.Sequences[0])
		}},
		"the checkpoint": {base: 1, head: 2, spoil: func(f *fixture, versions []*wire.Commit) error {
			return f.Versions.Blobs.Stream.DeleteMsg(f.ctx, versions[3].Fusion.Sequences[0])
		}},
		"the model before the checkpoint": {base: 1, head: 1, spoil: func(f *fixture, versions []*wire.Commit) error {
			return f.Versions.Blobs.Stream.DeleteMsg(f.ctx, versions[2].Model.Sequences[0])
		}},
		"the last cut": {base: 3, head: 5, spoil: func(f *fixture, _ []*wire.Commit) error { return f.Cuts.DeleteMsg(f.ctx, 6) }},
		"every commit": {base: 3, head: 6, spoil: func(f *fixture, _ []*wire.Commit) error { return f.Versions.commits.Purge(f.ctx) }},
		"one commit": {base: 3, head: 6, spoil: func(f *fixture, _ []*wire.Commit) error {
			return f.Versions.commits.Purge(f.ctx, jetstream.WithPurgeSubject(f.Subject("commits.3")))
		}},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			engine := func(commit *wire.Commit) { commit.Engine = c.engine + commit.Engine }
			versions := []*wire.Commit{nil, f.commit(f.checkpoint), f.commit(), f.commit(f.checkpoint), f.commit(), f.commit(engine), f.commit()}
			if c.spoil != nil {
				f.check(c.spoil(f, versions))
			}
			base, err := f.Versions.Recover(f.ctx, quiet)
			if f.check(err); base.Version != c.base || f.head().Version != c.head {
				t.Fatalf("the checkpoint is %d and the head %d, want %d and %d", base.Version, f.head().Version, c.base, c.head)
			}
			if next := f.commit(); f.head().Version != next.Version {
				t.Errorf("version %d could not be made", next.Version)
			}
		})
	}
}

func TestASweepKeepsEveryModelThatARedoNeeds(t *testing.T) {
	f := newFixture(t)
	f.commit()
	f.commit(f.checkpoint)
	for range 2 * KeptModels {
		f.commit()
	}
	if base, err := f.Versions.Recover(f.ctx, quiet); err != nil || base.Version != 2 || f.head().Version != 2+2*KeptModels {
		t.Fatalf("recovery gave %+v and %v, and the head is %d", base, err, f.head().Version)
	}
	f.commit(f.checkpoint)
	if _, err := f.Versions.getWhole(f.ctx, 3); !errors.Is(err, wire.ErrDamaged) {
		t.Errorf("an old model is still there: %v", err)
	}
}

func TestOnlyTheHeadIsMadeACheckpointLater(t *testing.T) {
	f := newFixture(t)
	first, second := f.commit(), f.commit()
	for _, before := range []*wire.Commit{first, second} {
		saved := *before
		f.checkpoint(&saved)
		f.check(f.Versions.Commit(f.ctx, &saved, before))
	}
	if kept := f.commit().Checkpoints; len(kept) != 2 || kept[1].Version != 2 {
		t.Errorf("the checkpoints are %+v", kept)
	}
}

func TestAnIdleLogExpiresUpToTheNewestCheckpoint(t *testing.T) {
	f := newFixture(t)
	f.commit(f.checkpoint)
	f.commit(f.checkpoint, func(c *wire.Commit) { c.Time = c.Time.Add(-time.Minute) })
	f.commit()
	for _, c := range []struct {
		retain   time.Duration
		messages uint64
	}{{time.Hour, 3}, {time.Second, 1}} {
		f.check(f.Configure(f.ctx, func(stored *wire.Config) (wire.Config, error) {
			stored.Tuning.Retain = c.retain
			return *stored, nil
		}))
		f.await("the log to shrink", func() bool {
			f.check(f.Versions.Expire(f.ctx))
			log, err := Info(f.ctx, f.Log)
			f.check(err)
			return log.Msgs == c.messages
		})
	}
	if base, err := f.Versions.Recover(f.ctx, quiet); err != nil || base.Version != 2 || f.head().Version != 3 {
		t.Errorf("recovery gave %+v and %v", base, err)
	}
	// With the log trimmed, nothing can stand in for the one checkpoint.
	f.check(f.Versions.Blobs.Stream.Purge(f.ctx, jetstream.WithPurgeSubject(f.Versions.PartSubject(2, PartFusion))))
	if _, err := f.Versions.Recover(f.ctx, quiet); !errors.As(err, &Permanent{}) {
		t.Errorf("recovery without a checkpoint gave %v", err)
	}
}

func TestDocumentsThatTookTheSequencesOfLostOnesAreAppendedAgain(t *testing.T) {
	f := newFixture(t)
	for range 3 {
		f.commit(f.checkpoint)
	}
	log := f.Log.CachedInfo().Config
	f.check(f.JS.DeleteStream(f.ctx, log.Name))
	_, err := f.JS.CreateStream(f.ctx, log)
	f.check(err)
	_, err = f.JS.Publish(f.ctx, f.Pipeline.Subject(schemas.ChannelDocs), []byte("storm closes the harbour"), jetstream.WithMsgID("storm"))
	f.check(err)
	base, err := f.Versions.Recover(f.ctx, quiet)
	f.check(err)
	next, err := bus.At(f.ctx, f.Log, base.Position.Log+1)
	if f.check(err); string(next) != "storm closes the harbour" || !hasProblem("docs stream") {
		t.Errorf("the message after the checkpoint is %q, and the problems are %+v", next, problem.List())
	}
}

func TestABlobThatIsStoredAgainTakesNoMoreRoom(t *testing.T) {
	f := newFixture(t)
	subject, data := f.Versions.PartSubject(1, PartFusion), make([]byte, 8<<20)
	for i := range data {
		data[i] = byte(i / 4099)
	}
	sealed, err := wire.Encode(&data)
	f.check(err)
	var sizes []uint64
	for range 3 {
		ref, err := f.Versions.Blobs.Store(f.ctx, subject, sealed)
		f.check(errors.Join(err, f.Versions.Whole(f.ctx, &wire.Commit{Fusion: ref})))
		state, err := Info(f.ctx, f.Versions.Blobs.Stream)
		f.check(err)
		sizes = append(sizes, state.Bytes)
	}
	if sizes[2] != sizes[0] {
		t.Errorf("the stream's sizes were %v", sizes)
	}
}
