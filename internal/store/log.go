package store

import (
	"context"
	"fmt"
	"iter"
	"strconv"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/zeebo/xxh3"

	"steradian.example/steradian/internal/bus"
	"steradian.example/steradian/schemas"
	"steradian.example/steradian/schemas/wire"
)

// Entry is one message of the log.
type Entry struct {
	Sequence uint64
	Arrival  time.Time
	Subject  string
	Header   nats.Header
	Data     []byte
	// Behind is how many messages followed it when it was read.
	Behind uint64
}

// Size is the room that the entry takes in a file store, apart from its headers.
func (e *Entry) Size() int { return 30 + len(e.Subject) + len(e.Data) }

// Entries yields the log from a sequence on, for ever.
func (s *Store) Entries(ctx context.Context, from uint64) iter.Seq2[Entry, error] {
	return s.EntriesOf(ctx, s.Log, bus.From(from))
}

// EntriesOf yields any stream's messages as entries.
func (s *Store) EntriesOf(ctx context.Context, stream jetstream.Stream, from jetstream.ConsumerConfig) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		for d, err := range bus.Follow(ctx, s.Conn, stream, from, bus.ByBytes(s.Conn)) {
			if err != nil {
				yield(Entry{}, fmt.Errorf("reading %s: %w", stream.CachedInfo().Config.Name, err))
				return
			}
			if !yield(Entry{d.Sequence.Stream, d.Timestamp, d.Subject(), d.Headers(), d.Data(), d.NumPending}, nil) {
				return
			}
		}
	}
}

// Slicer collects entries into a slice.
type Slicer struct {
	wire.Slice
	// Documents is how many the entries claim to hold, and Bytes is their size.
	Documents, Bytes int

	batch bool
}

// NewSlicer returns an empty slicer for this pipeline's entries.
func (s *Store) NewSlicer() *Slicer {
	return &Slicer{batch: s.Settings.Batch}
}

// Add appends an entry.
func (s *Slicer) Add(e *Entry) {
	form, source, documents := wire.FormAny, sourceOf(e.Subject), 1
	if source == schemas.BatchToken {
		form, source, documents = wire.FormBatch, "", count(e.Header)
	}
	arrival, key := e.Arrival, uint64(0)
	if e.Header != nil {
		if strings.EqualFold(e.Header.Get(schemas.HeaderFormat), "tokens") {
			form = wire.FormTokens
		}
		if t, err := time.Parse(time.RFC3339, e.Header.Get(schemas.HeaderTime)); err == nil && t.Before(arrival) {
			arrival = t
		}
		if name := e.Header.Get(schemas.HeaderKey); name != "" {
			key = xxh3.HashString(name)
		}
	}
	if s.batch {
		arrival = time.Unix(0, 0)
	}
	s.Messages.Data = append(s.Messages.Data, e.Data...)
	s.Messages.Ends = append(s.Messages.Ends, uint32(len(s.Messages.Data)))
	s.Sources.Append(source)
	s.Sequences, s.Arrivals = append(s.Sequences, e.Sequence), append(s.Arrivals, arrival.Unix())
	s.Keys, s.Forms = append(s.Keys, key), append(s.Forms, form)
	s.Documents += documents
	s.Bytes += e.Size()
}

// Reset empties the slicer, and reuses its largest buffer.
func (s *Slicer) Reset() {
	data := s.Messages.Data[:0]
	s.Slice, s.Documents, s.Bytes = wire.Slice{}, 0, 0
	s.Messages.Data = data
}

// sourceOf is what follows "docs." in the subject of any pipeline, or else the whole subject.
func sourceOf(subject string) string {
	if rest, ok := strings.CutPrefix(subject, "steradian."); ok {
		_, channel, _ := strings.Cut(rest, ".")
		if name, source, _ := strings.Cut(channel, "."); name == string(schemas.ChannelDocs) {
			return source
		}
	}
	return subject
}

// count is how many documents a batch claims to hold.
func count(header nats.Header) int {
	n, _ := strconv.ParseUint(header.Get(schemas.HeaderCount), 10, 24)
	return max(1, int(n))
}
