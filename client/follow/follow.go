// Package follow reads a JetStream stream in order, through lost connections, elections and restarts.
// Package client and the services are built on it; a subscriber needs only package client.
//
// It uses a series of short-lived consumers, and makes a new one after any break. The NATS client's
// ordered consumer does much the same, but it resumes by sequence alone, so it goes deaf when a stream
// is made anew, and if its request meets an election it waits for ten seconds whatever its context says.
package follow

import (
	"context"
	"errors"
	"iter"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

const (
	heartbeat = time.Second
	// Linger is how long the server keeps the consumer of a reader that has gone quiet.
	Linger = 15 * time.Second
	// mostAhead is the most messages to ask for at once.
	mostAhead = 4096
)

// errBreak means that a consumer has lost a message, or may have.
var errBreak = errors.New("a break in the deliveries")

// Delivery is a message and where it stands in its stream. A consumer's first has a Sequence.Consumer of 1.
type Delivery struct {
	jetstream.Msg
	*jetstream.MsgMetadata
}

// Open makes the next consumer, from a configuration that has been through [Ephemeral]. last is the
// newest delivery so far, or nil.
type Open func(ctx context.Context, last *Delivery) (jetstream.Consumer, error)

// Ephemeral makes a configuration that of a consumer which costs the server nothing to lose.
func Ephemeral(config jetstream.ConsumerConfig) jetstream.ConsumerConfig {
	config.AckPolicy, config.MemoryStorage, config.Replicas, config.InactiveThreshold = jetstream.AckNonePolicy, true, 1, Linger
	return config
}

// Messages yields the deliveries of one consumer after another. It ends with an error: open's, or the context's.
func Messages(ctx context.Context, conn *nats.Conn, open Open) iter.Seq2[Delivery, error] {
	return func(yield func(Delivery, error) bool) {
		var last *Delivery
		err := errBreak
		for errors.Is(err, errBreak) {
			var consumer jetstream.Consumer
			if consumer, err = open(ctx, last); err == nil {
				err = consume(ctx, conn, consumer, func(d *Delivery) bool {
					last = d
					return yield(*d, nil)
				})
			}
		}
		if err != nil {
			yield(Delivery{}, err)
		}
	}
}

// Batch is the most messages to ask a consumer for. A server may limit it, and the NATS client takes
// the refusal of a larger request for an empty answer.
func Batch(consumer jetstream.Consumer) int {
	switch config := consumer.CachedInfo().Config; {
	case config.DeliverPolicy == jetstream.DeliverLastPerSubjectPolicy:
		return 1 // each message replaces the last, so one fetched early would be stale
	case config.MaxRequestBatch > 0:
		return min(mostAhead, config.MaxRequestBatch)
	}
	return mostAhead
}

// consume reads one consumer for as long as visit wants more.
func consume(ctx context.Context, conn *nats.Conn, consumer jetstream.Consumer, visit func(*Delivery) bool) error {
	connected, cancel := context.WithCancel(ctx)
	defer cancel()
	reconnected := conn.StatusChanged(nats.CONNECTED)
	defer conn.RemoveStatusListener(reconnected)
	go func() {
		select {
		case <-reconnected:
			cancel()
		case <-connected.Done():
		}
	}()
	// The bound on bytes exceeds the largest message, which could otherwise never be delivered. Behind
	// a leaf node that may be larger than this server's own limit.
	ahead := jetstream.PullMaxMessagesWithBytesLimit(Batch(consumer), int(max(conn.MaxPayload(), 8<<20))+64<<10)
	messages, err := consumer.Messages(ahead, jetstream.PullHeartbeat(heartbeat))
	if err != nil {
		return err
	}
	defer messages.Stop()
	for next, count := jetstream.NextContext(connected), uint64(1); ; count++ {
		d := new(Delivery)
		if d.Msg, err = messages.Next(next); err == nil {
			d.MsgMetadata, err = d.Metadata()
		}
		switch {
		case err != nil && ctx.Err() != nil:
			return ctx.Err()
		case errors.Is(err, jetstream.ErrBadRequest):
			return err
		case err != nil || d.Sequence.Consumer != count:
			return errBreak
		case !visit(d):
			return nil
		}
	}
}
