package store

import (
	"bytes"
	"context"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/zeebo/xxh3"

	"steradian.example/steradian/internal/stream/bus"
	"steradian.example/steradian/internal/stream/wire"
	"steradian.example/steradian/schemas"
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

// Log is the stream of documents.
type Log struct {
	jetstream.Stream
	place
	// work holds the slices that jobs for ingest name.
	work bus.Blobs
	id   logID
}

// Entries yields the log from a sequence on, for ever.
func (l Log) Entries(ctx context.Context, from uint64) iter.Seq2[Entry, error] {
	return l.EntriesOf(ctx, l.Stream, bus.From(from))
}

// EntriesOf yields any stream's messages as entries.
func (l Log) EntriesOf(ctx context.Context, stream jetstream.Stream, from jetstream.ConsumerConfig) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		for d, err := range bus.Follow(ctx, l.js.Conn(), stream, from) {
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

	// long lists the messages that can be left in the log.
	long []int
	// arrival is that of the last entry.
	arrival time.Time
}

// Add appends an entry, and may keep its data.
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
	// The client can't get a message whose headers it can't parse, and delivers it as one without any.
	data := e.Data
	if len(data) <= inlineBytes {
		data = bytes.Clone(data) // it shares its memory with its headers, which may be far longer
	} else if e.Header != nil {
		s.long = append(s.long, len(s.Messages))
	}
	s.Messages, s.Digests = append(s.Messages, data), append(s.Digests, 0)
	s.Sources.Append(source)
	s.Sequences, s.Arrivals = append(s.Sequences, e.Sequence), append(s.Arrivals, arrival.Unix())
	s.Keys, s.Forms = append(s.Keys, key), append(s.Forms, form)
	s.Documents += documents
	s.Bytes += e.Size()
	s.arrival = e.Arrival
}

// clone returns the slice in memory that [Slicer.Reset] won't use again.
func (s *Slicer) clone() wire.Slice {
	c := s.Slice
	c.Sequences, c.Digests, c.Arrivals = slices.Clone(c.Sequences), slices.Clone(c.Digests), slices.Clone(c.Arrivals)
	c.Keys, c.Forms = slices.Clone(c.Keys), slices.Clone(c.Forms)
	c.Sources.Data, c.Sources.Ends = slices.Clone(c.Sources.Data), slices.Clone(c.Sources.Ends)
	return c
}

// Reset starts a new slice. Only the list of messages outlives it.
func (s *Slicer) Reset() {
	s.Messages, s.long, s.Documents, s.Bytes = make([][]byte, 0, len(s.Messages)), nil, 0, 0
	s.Sequences, s.Digests, s.Arrivals, s.Keys, s.Forms = s.Sequences[:0], s.Digests[:0], s.Arrivals[:0], s.Keys[:0], s.Forms[:0]
	s.Sources.Data, s.Sources.Ends = s.Sources.Data[:0], s.Sources.Ends[:0]
}

// Abridge returns a slice of this pipeline's log without its long messages, which [Log.Slice]
// reads from there.
func (l Log) Abridge(whole *Slicer) wire.Slice {
	slice := whole.Slice
	slice.Messages, slice.Digests = slices.Clone(slice.Messages), slices.Clone(slice.Digests)
	for _, m := range whole.long {
		if data := slice.Messages[m]; len(data) <= bus.MessageSize(l.js.Conn()) {
			slice.Messages[m], slice.Digests[m] = nil, l.blobs().Mark(slice.Sequences[m], data)
		}
	}
	return slice
}

// Slice returns the whole input of a job for ingest.
func (l Log) Slice(ctx context.Context, job *wire.Job) (*wire.Slice, error) {
	slice, err := bus.Get[wire.Slice](ctx, l.work, job.Input)
	for m := 0; err == nil && m < len(slice.Messages); m++ {
		if slice.Digests[m] != 0 {
			slice.Messages[m], err = l.blobs().Marked(ctx, slice.Sequences[m], slice.Digests[m])
		}
	}
	return slice, err
}

func (l Log) blobs() bus.Blobs { return bus.Blobs{JS: l.js, Stream: l.Stream, Recent: recent} }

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
