package bus

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"steradian.example/steradian/schemas/wire"
)

// Shelf is a stream that holds parcels. It must allow direct reads.
type Shelf struct {
	JS     jetstream.JetStream
	Stream jetstream.Stream
	// Inline is the size up to which a parcel holds its value itself.
	Inline int
}

// MessageSize is the most data to put in one message. It leaves room for headers and for the
// message around an inline parcel, which count towards the server's limit.
func MessageSize(conn *nats.Conn) int { return int(min(conn.MaxPayload(), 1<<20)) * 15 / 16 }

// Put seals a value and stores it under a subject of the shelf.
func Put[V any](ctx context.Context, s Shelf, subject string, value *V) (wire.Parcel, error) {
	data, err := wire.Encode(value)
	if err != nil {
		return wire.Parcel{}, err
	}
	return s.Store(ctx, subject, data)
}

// Get fetches a parcel's value. The error is [wire.ErrDamaged] if it is gone or changed.
func Get[V any](ctx context.Context, s Shelf, p wire.Parcel) (*V, error) {
	data, err := s.Fetch(ctx, p)
	if err != nil {
		return nil, err
	}
	return wire.Decode[V](data)
}

// Store is [Put] for a value that is already sealed.
func (s Shelf) Store(ctx context.Context, subject string, data []byte) (wire.Parcel, error) {
	p := wire.Parcel{Size: len(data), Digest: wire.Digest(data)}
	chunk := MessageSize(s.JS.Conn())
	if len(data) <= min(s.Inline, chunk) {
		p.Inline = data
		return p, nil
	}
	for part := range slices.Chunk(data, chunk) {
		ack, err := s.JS.Publish(ctx, subject, part)
		if err != nil {
			return p, fmt.Errorf("storing %s: %w", subject, err)
		}
		p.Sequences = append(p.Sequences, ack.Sequence)
	}
	return p, nil
}

// Fetch is [Get] without opening the seal.
func (s Shelf) Fetch(ctx context.Context, p wire.Parcel) ([]byte, error) {
	data := p.Inline
	for i, sequence := range p.Sequences {
		part, err := s.part(ctx, sequence)
		if err != nil {
			return nil, err
		}
		if i == 0 {
			data = slices.Grow(part, max(0, p.Size-len(part)))
		} else {
			data = append(data, part...)
		}
	}
	if len(data) != p.Size || p.Size < wire.MinSize || wire.Digest(data) != p.Digest {
		return nil, wire.ErrDamaged
	}
	return data, nil
}

// part reads one message. Any replica may answer, and one may be a moment behind.
func (s Shelf) part(ctx context.Context, sequence uint64) ([]byte, error) {
	config := s.Stream.CachedInfo().Config
	for pause := time.Millisecond; ; pause *= 2 {
		msg, err := s.Stream.GetMsg(ctx, sequence)
		switch {
		case err == nil:
			return msg.Data, nil
		case !errors.Is(err, jetstream.ErrMsgNotFound):
			return nil, fmt.Errorf("reading %s: %w", config.Name, err)
		case config.Replicas <= 1 || pause > time.Second:
			return nil, fmt.Errorf("message %d of %s: %w", sequence, config.Name, wire.ErrDamaged)
		}
		if err := Pause(ctx, pause); err != nil {
			return nil, err
		}
	}
}
