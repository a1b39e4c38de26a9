package bus

import (
	"context"
	"errors"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// HeaderID holds an announcement's id. It is not Nats-Msg-Id, with which a replicated stream
// reports a fenced-off write as stored.
const HeaderID = "Steradian-Id"

// Announce publishes on a subject only if id sorts after that of the subject's newest message.
// The check and the write are one compare-and-set, so neither a redo nor a process that wakes from
// a long pause can repeat a message or put an old one last.
func Announce(ctx context.Context, js jetstream.JetStream, stream jetstream.Stream, subject, id string, data []byte) error {
	for {
		var sequence uint64
		switch last, err := Ask(ctx, subject, stream.GetLastMsgForSubject); {
		case errors.Is(err, jetstream.ErrMsgNotFound):
		case err != nil:
			return err
		case last.Header.Get(HeaderID) >= id:
			return nil
		default:
			sequence = last.Sequence
		}
		msg := &nats.Msg{Subject: subject, Data: data, Header: nats.Header{HeaderID: {id}}}
		if _, err := js.PublishMsg(ctx, msg, jetstream.WithExpectLastSequencePerSubject(sequence)); !Conflict(err) {
			return err
		}
	}
}
