// Package bus has the few ways in which Steradian uses JetStream: sealed messages, parcels larger
// than a message, ordered reading, work queues, and fenced publishing. It knows nothing of topics.
package bus

import (
	"context"
	"errors"
	"iter"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"steradian.example/steradian/schemas/wire"
)

// Send seals a message and returns its sequence once the stream has it.
func Send[M any](ctx context.Context, js jetstream.JetStream, subject string, message *M, options ...jetstream.PublishOpt) (uint64, error) {
	data, err := wire.Encode(message)
	if err != nil {
		return 0, err
	}
	ack, err := js.Publish(ctx, subject, data, options...)
	if err != nil {
		return 0, err
	}
	return ack.Sequence, nil
}

// Last returns the newest sealed message on a subject and its sequence: nil and 0 if there is none.
// Unless the stream allows direct reads, its leader answers, so the answer is never stale.
func Last[M any](ctx context.Context, stream jetstream.Stream, subject string) (*M, uint64, error) {
	raw, err := stream.GetLastMsgForSubject(ctx, subject)
	if errors.Is(err, jetstream.ErrMsgNotFound) {
		return nil, 0, nil
	} else if err != nil {
		return nil, 0, err
	}
	message, err := wire.Decode[M](raw.Data)
	return message, raw.Sequence, err
}

// Conflict reports whether a publish failed because the sequence it expected was not the last.
// The code depends on whether the stream is replicated.
func Conflict(err error) bool {
	var api *jetstream.APIError
	return errors.As(err, &api) && (api.ErrorCode == jetstream.JSErrCodeStreamWrongLastSequence ||
		api.ErrorCode == jetstream.JSErrCodeStreamWrongLastSequenceConstant)
}

// Follow yields a stream's messages in order, for ever. An error, such as the context's, is last.
// It fetches up to 500 messages ahead, unless options say otherwise.
func Follow(ctx context.Context, stream jetstream.Stream, config jetstream.OrderedConsumerConfig, options ...jetstream.PullMessagesOpt) iter.Seq2[jetstream.Msg, error] {
	return func(yield func(jetstream.Msg, error) bool) {
		// The client's own retries back off for up to ten seconds; the caller starts afresh sooner.
		config.MaxResetAttempts, config.InactiveThreshold = 1, time.Minute
		consumer, err := stream.OrderedConsumer(ctx, config)
		if err != nil {
			yield(nil, err)
			return
		}
		messages, err := consumer.Messages(append(options, jetstream.PullHeartbeat(time.Second))...)
		if err != nil {
			yield(nil, err)
			return
		}
		defer messages.Stop()
		for next := jetstream.NextContext(ctx); ; {
			if msg, err := messages.Next(next); !yield(msg, err) || err != nil {
				return
			}
		}
	}
}

// ByBytes makes [Follow] bound what it fetches ahead by size, for streams of large messages.
// The bound exceeds the largest message, which could otherwise never be delivered.
func ByBytes(conn *nats.Conn) jetstream.PullMessagesOpt {
	return jetstream.PullMaxBytes(conn.MaxPayload() + 4<<20)
}

// From configures [Follow] to start at a sequence, on the given subjects or on all.
func From(sequence uint64, subjects ...string) jetstream.OrderedConsumerConfig {
	return jetstream.OrderedConsumerConfig{
		DeliverPolicy: jetstream.DeliverByStartSequencePolicy, OptStartSeq: max(sequence, 1), FilterSubjects: subjects,
	}
}

// Stored is a message with its place in a stream.
type Stored[M any] struct {
	Message  *M
	Sequence uint64
}

// Receive is [Follow] for sealed messages. One with a broken seal has a nil Message.
func Receive[M any](ctx context.Context, stream jetstream.Stream, config jetstream.OrderedConsumerConfig) iter.Seq2[Stored[M], error] {
	return func(yield func(Stored[M], error) bool) {
		for msg, err := range Follow(ctx, stream, config) {
			var stored Stored[M]
			if err == nil {
				stored, err = open[M](msg)
			}
			if !yield(stored, err) || err != nil {
				return
			}
		}
	}
}

func open[M any](msg jetstream.Msg) (Stored[M], error) {
	meta, err := msg.Metadata()
	if err != nil {
		return Stored[M]{}, err
	}
	message, err := wire.Decode[M](msg.Data())
	if errors.Is(err, wire.ErrDamaged) {
		err = nil
	}
	return Stored[M]{message, meta.Sequence.Stream}, err
}

// Pause waits for d, or returns the cause of the context's end.
func Pause(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
