package bus

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/zeebo/xxh3"

	"steradian.example/steradian/internal/stream/wire"
)

// Blobs is a stream that holds blobs, or messages that are read one by one. It must allow direct reads.
type Blobs struct {
	JS     jetstream.JetStream
	Stream jetstream.Stream
	// Inline is the size up to which a blob holds its value itself.
	Inline int
	Recent *Recent
	Local  *Local
	// Reuse makes a blob that is stored again take the messages that its subject already has. Work that
	// is redone gives the same bytes, so however often it fails, it adds nothing to the stream.
	Reuse bool
	// Compress stores each of a blob's messages as a Zstandard frame.
	Compress bool
}

// MessageSize is the most data to put in one message. It leaves room for headers and for the
// message around an inline blob, which count towards the server's limit.
func MessageSize(conn *nats.Conn) int { return int(min(conn.MaxPayload(), 1<<20)) * 15 / 16 }

// Put seals a value and stores it under a subject of the stream.
func Put[V any](ctx context.Context, s Blobs, subject string, value *V) (wire.BlobRef, error) {
	data, err := wire.Encode(value)
	if err != nil {
		return wire.BlobRef{}, err
	}
	return s.Store(ctx, subject, data)
}

// Get fetches a blob's value. The error is [wire.ErrDamaged] if it is gone or changed. If the stream
// has a [Recent] or a [Local], others may get the same memory, so the value's columns must not be written to.
func Get[V any](ctx context.Context, s Blobs, p wire.BlobRef) (*V, error) {
	data, err := s.Fetch(ctx, p)
	if err != nil {
		return nil, err
	}
	return Open[V](data)
}

// Store is [Put] for a value that is already sealed.
func (s Blobs) Store(ctx context.Context, subject string, data []byte) (wire.BlobRef, error) {
	p := wire.BlobRef{Size: len(data), Digest: wire.Digest(data)}
	chunk := MessageSize(s.JS.Conn())
	if len(data) <= min(s.Inline, chunk) {
		p.Inline = data
		return p, nil
	}
	if s.Local != nil {
		ack, err := s.JS.Publish(ctx, subject, nil)
		if err == nil {
			p.Sequences = []uint64{ack.Sequence}
			s.Local.keep(ack.Sequence, subject, data)
		}
		return p, err
	}
	pack := func(part []byte) []byte { return part }
	if s.Compress {
		pack = newCompressor()
	}
	searching, from := s.Reuse, uint64(1)
	for part := range slices.Chunk(data, chunk) {
		part = pack(part)
		if searching {
			if from, searching = s.find(ctx, subject, from, part); searching {
				p.Sequences = append(p.Sequences, from)
				from++
				continue
			}
		}
		ack, err := s.JS.Publish(ctx, subject, part)
		if err != nil {
			return p, fmt.Errorf("storing %s: %w", subject, err)
		}
		p.Sequences = append(p.Sequences, ack.Sequence)
	}
	s.Recent.keep(p, data)
	return p, nil
}

// Trim removes the messages on some subjects, up to and including a sequence.
func (s Blobs) Trim(ctx context.Context, filter string, through uint64) error {
	if through == 0 {
		return nil
	}
	s.Local.drop(filter, through)
	return s.Stream.Purge(ctx, jetstream.WithPurgeSubject(filter), jetstream.WithPurgeSequence(through+1))
}

// Remove deletes some messages, unless they have gone.
func (s Blobs) Remove(ctx context.Context, sequences []uint64) {
	s.Local.remove(sequences)
	for _, sequence := range sequences {
		_ = s.Stream.DeleteMsg(ctx, sequence) // otherwise a later trim does it
	}
}

// find looks for a message of a subject, at or after a sequence, that has the given data. Missing one
// only costs room, so it gives up at any error.
func (s Blobs) find(ctx context.Context, subject string, from uint64, data []byte) (sequence uint64, found bool) {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	for {
		msg, err := s.Stream.GetMsg(ctx, from, jetstream.WithGetMsgSubject(subject))
		if err != nil {
			return 0, false
		} else if bytes.Equal(msg.Data, data) {
			return msg.Sequence, true
		}
		from = msg.Sequence + 1
	}
}

// Fetch is [Get] without opening the seal. The result must not be changed.
func (s Blobs) Fetch(ctx context.Context, p wire.BlobRef) ([]byte, error) {
	if data := s.Recent.find(p, false); data != nil {
		return data, nil
	} else if data := s.Local.find(p.Sequences); data != nil {
		return data, nil
	}
	data := p.Inline
	for i, sequence := range p.Sequences {
		part, err := s.part(ctx, sequence)
		if err != nil {
			return nil, err
		}
		if i == 0 {
			data = slices.Grow(part, max(0, min(p.Size, len(p.Sequences)*len(part))-len(part)))
		} else {
			data = append(data, part...)
		}
	}
	if data = expand(data, p.Size); len(data) != p.Size || p.Size < wire.MinSize || wire.Digest(data) != p.Digest {
		return nil, wire.ErrDamaged
	}
	return data, nil
}

// Mark returns the digest, never 0, by which [Blobs.Marked] finds a message that the stream has.
func (s Blobs) Mark(sequence uint64, data []byte) uint64 {
	p := wire.BlobRef{Sequences: []uint64{sequence}, Size: len(data), Digest: xxh3.Hash(data) | 1}
	s.Recent.keep(p, data)
	return p.Digest
}

// Marked returns a message's data, which must not be changed, or [wire.ErrDamaged].
func (s Blobs) Marked(ctx context.Context, sequence, digest uint64) ([]byte, error) {
	if data := s.Recent.find(wire.BlobRef{Sequences: []uint64{sequence}, Digest: digest}, true); data != nil {
		return data, nil
	}
	data, err := s.part(ctx, sequence)
	if err == nil && xxh3.Hash(data)|1 != digest {
		return nil, wire.ErrDamaged
	}
	return data, err
}

// doubted is when a replica last failed to answer, in Unix seconds. A server that has frozen keeps
// its share of the direct reads for a minute or two, until the others give it up.
var doubted atomic.Int64

// part reads one message. A direct read is the cheapest, but any replica may get it, and one may be
// behind or silent. The stream's leader then has the last word.
func (s Blobs) part(ctx context.Context, sequence uint64) ([]byte, error) {
	config := s.Stream.CachedInfo().Config
	if config.Replicas <= 1 || time.Now().Unix() > doubted.Load()+120 {
		attempt, cancel := context.WithTimeout(ctx, time.Second)
		msg, err := s.Stream.GetMsg(attempt, sequence)
		if cancel(); err == nil {
			return msg.Data, nil
		} else if errors.Is(err, context.DeadlineExceeded) {
			doubted.Store(time.Now().Unix())
		}
	}
	leader, err := Ask(ctx, config.Name, s.JS.Stream)
	var data []byte
	if err == nil {
		leader.CachedInfo().Config.AllowDirect = false // the handle is ours alone
		data, err = At(ctx, leader, sequence)
	}
	if err != nil {
		return nil, fmt.Errorf("message %d of %s: %w", sequence, config.Name, err)
	}
	return data, nil
}
