package client

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"steradian.example/steradian/schemas"
)

const (
	followRetry     = 250 * time.Millisecond
	followHeartbeat = time.Second
	// followLinger is how long the server keeps the consumer of a subscriber that has gone quiet.
	followLinger = 15 * time.Second
)

var (
	errFollowed      = errors.New("nothing more is wanted")
	errUnreadable    = errors.New("unreadable message")
	errDeliveryBreak = errors.New("a delivery was lost")
)

// A follower reads one channel through a series of short-lived consumers, making a new one at
// its own position after any mishap.
//
// JetStream's ordered consumer does much the same, but it resumes by sequence number alone, so it
// goes deaf when a restart makes a memory stream anew and the numbers start again.
type follower[M any] struct {
	client  *Client
	channel schemas.Channel
	after   Position
	// end, if not 0, is the last position wanted.
	end Position
	// newest starts every consumer at the newest message, whatever was read before.
	newest bool
	// sortedID, on a channel whose IDs ascend, lets the follower drop repeats.
	sortedID func(*M) string

	started bool
	gap     bool
	lastID  string
}

func (f follower[M]) messages(ctx context.Context) iter.Seq2[Message[M], error] {
	return func(yield func(Message[M], error) bool) {
		f := f
		for {
			err := f.read(ctx, yield)
			switch {
			case errors.Is(err, errFollowed):
				return
			case ctx.Err() != nil:
				err = ctx.Err()
			case f.client.conn.IsClosed():
				err = nats.ErrConnectionClosed
			case f.started && !errors.Is(err, errUnreadable):
				select {
				case <-ctx.Done():
				case <-time.After(followRetry):
				}
				continue
			}
			yield(Message[M]{}, err)
			return
		}
	}
}

// read yields messages from one consumer until that fails or the connection is made anew.
func (f *follower[M]) read(ctx context.Context, yield func(Message[M], error) bool) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	conn := f.client.conn
	reconnected := conn.StatusChanged(nats.CONNECTED)
	defer conn.RemoveStatusListener(reconnected)
	go func() {
		select {
		case <-reconnected:
			cancel()
		case <-ctx.Done():
		}
	}()

	consumer, err := f.consumer(ctx)
	if err != nil {
		return err
	}
	// The read-ahead must exceed the largest message, which could otherwise never be delivered.
	var ahead jetstream.PullMessagesOpt = jetstream.PullMaxBytes(2 * conn.MaxPayload())
	if f.newest {
		ahead = jetstream.PullMaxMessages(1)
	}
	messages, err := consumer.Messages(ahead, jetstream.PullHeartbeat(followHeartbeat))
	if err != nil {
		return err
	}
	defer messages.Stop()
	f.started = true

	for delivery := uint64(1); ; delivery++ {
		msg, err := messages.Next(jetstream.NextContext(ctx))
		if err != nil {
			return err
		}
		meta, err := msg.Metadata()
		if err != nil {
			return err
		}
		if meta.Sequence.Consumer != delivery {
			return errDeliveryBreak
		}
		value, err := decodeOutput[M](f.channel, msg.Data())
		if err != nil {
			return err
		}
		m := Message[M]{Value: value, Position: Position(meta.Sequence.Stream)}
		if f.advance(&m, delivery == 1) && !yield(m, nil) || f.end > 0 && m.Position >= f.end {
			return errFollowed
		}
	}
}

// consumer starts at the message last seen, not the one after it: its presence shows that
// nothing has expired since, and its ID tells which of those that follow are repeats.
func (f *follower[M]) consumer(ctx context.Context) (jetstream.Consumer, error) {
	config := jetstream.ConsumerConfig{
		FilterSubject:     f.client.pipeline.Subject(f.channel),
		AckPolicy:         jetstream.AckNonePolicy,
		InactiveThreshold: followLinger,
		MemoryStorage:     true,
		Replicas:          1,
	}
	stream, err := f.client.output(ctx, f.channel)
	if err != nil {
		return nil, err
	}
	if f.newest {
		config.DeliverPolicy, f.after = jetstream.DeliverLastPerSubjectPolicy, Start
	} else if f.after == Now {
		newest, err := f.client.Position(ctx, f.channel)
		if err != nil {
			return nil, err
		}
		f.after = newest
	} else if uint64(f.after) > stream.CachedInfo().State.LastSeq {
		f.after, f.lastID, f.gap = Start, "", true
	}
	if f.after != Start {
		config.DeliverPolicy, config.OptStartSeq = jetstream.DeliverByStartSequencePolicy, uint64(f.after)
	}
	return stream.CreateConsumer(ctx, config)
}

// advance moves past m and reports whether it is new.
func (f *follower[M]) advance(m *Message[M], first bool) bool {
	fresh := m.Position != f.after
	if first && fresh && f.after != Start {
		f.lastID, f.gap = "", true
	}
	f.after = m.Position
	if f.sortedID != nil {
		id := f.sortedID(m.Value)
		fresh = fresh && id > f.lastID
		f.lastID = max(f.lastID, id)
	}
	if fresh {
		m.Gap, f.gap = f.gap, false
	}
	return fresh
}

func decodeOutput[M any](channel schemas.Channel, data []byte) (*M, error) {
	value, err := schemas.Unmarshal[M](data)
	if err != nil {
		return nil, fmt.Errorf("%w on %s: %w", errUnreadable, channel, err)
	}
	return value, nil
}
