// Package store is a pipeline as it lies in JetStream. Package wire lists the subjects.
//
// The settings, the log, the cuts and the commits are the truth, and are on disk. The leases and all
// work are in memory and may vanish at any moment: fusion then starts a new term from the newest
// checkpoint, and since all work is a pure function of the log and the cuts, it arrives at the same results.
//
// A [Store] has a part for each job: [Log], [Versions], [Jobs], [Leases] and [Outputs]. All are safe
// for concurrent use. After an error, open a new store.
package store

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"steradian.example/steradian/client"
	"steradian.example/steradian/internal/memory"
	"steradian.example/steradian/internal/stream/bus"
	"steradian.example/steradian/internal/stream/wire"
	"steradian.example/steradian/schemas"
)

// inlineBytes is the size up to which data travels in the message that would otherwise name it.
const inlineBytes = 32 << 10

// recent spans the work that can be waiting between two stages.
var recent = &bus.Recent{Limit: func() int64 { return min(24<<20, memory.Limit()/16) }}

// Store is an open pipeline.
type Store struct {
	Pipeline schemas.Pipeline
	// Config is as it was when the store was opened.
	wire.Config
	Conn *nats.Conn
	JS   jetstream.JetStream
	// Client is the pipeline as publishers and subscribers see it.
	Client *client.Client

	Log Log
	// Cuts divides the log into epochs.
	Cuts     jetstream.Stream
	Versions Versions
	Jobs     Jobs
	Leases   Leases
	Outputs  Outputs
	// Index holds what search keeps, under "index.".
	Index bus.Blobs

	streams map[schemas.Channel]jetstream.Stream
	// unflushed names the streams that [Store.Flush] is for.
	unflushed []string
}

// place is where a pipeline is, which every part of a store needs to know.
type place struct {
	js       jetstream.JetStream
	pipeline schemas.Pipeline
}

// subject is one of the services' own subjects.
func (p place) subject(format string, args ...any) string {
	return p.pipeline.Subject("_.") + fmt.Sprintf(format, args...)
}

// stream looks up one of the pipeline's streams, with its present state.
func (p place) stream(ctx context.Context, c schemas.Channel) (jetstream.Stream, error) {
	stream, err := bus.Ask(ctx, p.pipeline.Stream(c), p.js.Stream)
	return stream, p.explain(err)
}

// Open opens a pipeline. The error is [client.ErrNoPipeline] if it doesn't exist, or not yet,
// and [ErrAwaitsUpgrade] if an earlier release stored it.
func Open(ctx context.Context, conn *nats.Conn, p schemas.Pipeline, options ...client.Option) (*Store, error) {
	at, err := connect(conn, p, options)
	if err != nil {
		return nil, err
	}
	config, err := settingsStore{at}.current(ctx)
	if err != nil {
		return nil, err
	}
	return OpenAs(ctx, conn, p, *config, options...)
}

// OpenAs opens a pipeline's streams without reading its settings, as an upgrade must.
func OpenAs(ctx context.Context, conn *nats.Conn, p schemas.Pipeline, config wire.Config, options ...client.Option) (*Store, error) {
	at, err := connect(conn, p, options)
	if err != nil {
		return nil, err
	}
	s := &Store{Pipeline: p, Config: config, Conn: conn, JS: at.js, streams: map[schemas.Channel]jetstream.Stream{}}
	all := layout(at, config)
	transient := slices.DeleteFunc(slices.Clone(all), func(spec streamSpec) bool { return spec.kind != inMemory })
	if err := s.find(ctx, slices.DeleteFunc(all, func(spec streamSpec) bool { return spec.kind == inMemory })); err != nil {
		return nil, err
	}
	if err = s.find(ctx, transient); err == nil {
		_, err = bus.Ask(ctx, string(Regress), s.streams[jobs].Consumer)
	}
	// A lone server forgets its memory streams when it restarts.
	if errors.Is(at.explain(err), client.ErrNoPipeline) {
		if _, err = at.create(ctx, config, transient); err == nil {
			err = s.find(ctx, transient)
		}
	}
	if err != nil {
		return nil, err
	}
	workBlobs := bus.Blobs{JS: s.JS, Stream: s.streams[work], Inline: inlineBytes, Recent: recent}
	if config.Skip.Recovery {
		workBlobs.Local = &bus.Local{}
	}
	s.Log, s.Cuts = Log{Stream: s.streams[schemas.ChannelDocs], place: at, work: workBlobs}, s.streams[cuts]
	log := s.Log.CachedInfo()
	s.Log.id = logID{conn, log.Config.Name, log.Created.UnixNano()}
	s.Versions = Versions{
		place: at, Blobs: bus.Blobs{JS: s.JS, Stream: s.streams[state]},
		commits: s.streams[commits], log: s.Log.Stream, cuts: s.Cuts, private: config.Skip.Recovery,
	}
	if !config.Skip.Recovery {
		s.Versions.Blobs.Reuse, s.Versions.Blobs.Compress = true, true
	}
	s.Leases = Leases{place: at, leases: s.streams[lease], termWork: []jetstream.Stream{s.streams[jobs], s.streams[work]}}
	s.Jobs = Jobs{place: at, Blobs: workBlobs, queues: s.streams[jobs], leases: s.Leases, private: config.Skip.Recovery}
	s.Outputs = Outputs{at, s.streams}
	s.Index = bus.Blobs{JS: s.JS, Stream: s.streams[index]}
	s.Client, err = client.New(conn, p, options...)
	return s, err
}

func (s *Store) find(ctx context.Context, specs []streamSpec) (err error) {
	for _, spec := range specs {
		if s.streams[spec.channel], err = s.place().stream(ctx, spec.channel); err != nil {
			return err
		}
		if spec.kind == derived && s.streams[spec.channel].CachedInfo().Config.PersistMode == jetstream.AsyncPersistMode {
			s.unflushed = append(s.unflushed, spec.config.Name)
		}
	}
	return nil
}

// Exists checks that a pipeline takes documents. Unlike Open, it needs only a publisher's rights.
func Exists(ctx context.Context, conn *nats.Conn, p schemas.Pipeline, options ...client.Option) error {
	at, err := connect(conn, p, options)
	if err == nil {
		_, err = at.stream(ctx, schemas.ChannelDocs)
	}
	return err
}

// Create opens a pipeline after making it, or whatever it lacks.
// choose is given the stored configuration, or nil, and returns the one to use.
func Create(ctx context.Context, conn *nats.Conn, p schemas.Pipeline, choose func(*wire.Config) (wire.Config, error), options ...client.Option) (*Store, error) {
	at, err := connect(conn, p, options)
	if err == nil {
		err = settingsStore{at}.change(ctx, choose)
	}
	if err != nil {
		return nil, err
	}
	return Open(ctx, conn, p, options...)
}

// Configure changes the stored configuration, once the server has accepted the streams it needs.
func (s *Store) Configure(ctx context.Context, choose func(*wire.Config) (wire.Config, error)) error {
	return settingsStore{s.place()}.change(ctx, choose)
}

// LatestTuning reads the tuning afresh.
func (s *Store) LatestTuning(ctx context.Context) (wire.Tuning, error) {
	config, err := settingsStore{s.place()}.current(ctx)
	if err != nil {
		return s.Tuning, err
	}
	return config.Tuning, nil
}

// Flush returns once the tags, stories and index that have been stored would survive a power cut.
// Only on the embedded server do they not wait for the disk by themselves.
func (s *Store) Flush(ctx context.Context) error {
	if len(s.unflushed) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	reply, err := s.Conn.RequestWithContext(ctx, bus.FlushSubject, []byte(strings.Join(s.unflushed, " ")))
	if errors.Is(err, nats.ErrNoResponders) { // a private server, or the folder is now another server's
		return nil
	} else if err == nil && len(reply.Data) > 0 {
		return fmt.Errorf("flushing to disk: %s", reply.Data)
	}
	return err
}

// Subject is one of the services' own subjects.
func (s *Store) Subject(format string, args ...any) string { return s.place().subject(format, args...) }

func (s *Store) place() place { return place{s.JS, s.Pipeline} }

// Info reads a stream's present state.
func Info(ctx context.Context, stream jetstream.Stream) (jetstream.StreamState, error) {
	info, err := bus.Ask(ctx, stream, func(ctx context.Context, s jetstream.Stream) (*jetstream.StreamInfo, error) { return s.Info(ctx) })
	if err != nil {
		return jetstream.StreamState{}, err
	}
	return info.State, nil
}

// subjects lists those of a stream's subjects that match a filter and have messages.
func subjects(ctx context.Context, stream jetstream.Stream, filter string) (map[string]uint64, error) {
	info, err := bus.Ask(ctx, filter, func(ctx context.Context, filter string) (*jetstream.StreamInfo, error) {
		return stream.Info(ctx, jetstream.WithSubjectFilter(filter))
	})
	if err != nil {
		return nil, err
	}
	return info.State.Subjects, nil
}

// trim removes a stream's messages up to and including a sequence.
func trim(ctx context.Context, stream jetstream.Stream, through uint64, options ...jetstream.StreamPurgeOpt) error {
	if through == 0 {
		return nil
	}
	return stream.Purge(ctx, append(options, jetstream.WithPurgeSequence(through+1))...)
}
