//go:build unix

package chaos

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/nats-io/nats.go/jetstream"

	"steradian.example/steradian/schemas"
)

// audit stops the publisher and checks the promises that only the whole history can show.
func (s *site) audit() {
	s.recover() // from the last mending
	s.publisher.stopping.Store(true)
	s.Await("the publisher to stop", s.publisher.stopped.Load)
	posts, b := s.publisher.acknowledged.Load(), s.subscriber
	var status schemas.Status
	s.Must(json.Unmarshal([]byte(s.insist("status", "--wait", "--json", "--log-level", "error")), &status))
	rejected := posts / rejectedEvery
	empty := posts/emptyEvery - rejected/emptyEvery
	if status.Received != posts || status.Read() != posts || status.Covered != posts || status.Rejected != rejected || status.Empty != empty {
		s.t.Errorf("%d posts were acknowledged, %d of them empty and %d bad, but the status is %+v", posts, empty, rejected, status)
	}

	events := s.announced(schemas.ChannelEvents)
	s.Await("the last outputs", func() bool {
		b.mu.Lock()
		defer b.mu.Unlock()
		return b.through.Load() >= posts && b.version >= status.Version && uint64(len(b.rejected)) >= rejected && len(b.events) >= len(events)
	})
	b.mu.Lock()
	defer b.mu.Unlock()
	if !slices.EqualFunc(events, b.events, func(id string, e *schemas.Event) bool { return id == e.ID }) {
		s.t.Errorf("the subscriber got %d events, which are not the stream's %d", len(b.events), len(events))
	}
	s.Must(b.checkEvents())
	s.announced(schemas.ChannelHistory)

	replay := s.Run("replay", "--nats", s.url)
	for version := uint64(1); version <= status.Version; version++ {
		if !strings.Contains(replay, fmt.Sprintf("version %d  same", version)) {
			s.t.Fatalf("replay did not confirm version %d of %d:\n%s", version, status.Version, replay)
		}
	}
	s.t.Logf("%d posts, %d versions, %d events, %d tag messages and %d repeats of them", posts, status.Version, len(events), len(b.tags), b.repeats)
}

// announced returns the ids in a channel's stream. The client hides repeats, so this reads the
// stream itself, where each id must come once and in order, in both encodings.
func (s *site) announced(channel schemas.Channel) []string {
	ctx, p := s.Context(), schemas.DefaultPipeline
	js, err := jetstream.New(s.conn)
	s.Must(err)
	var stream jetstream.Stream
	s.Await("the stream", func() bool { stream, err = js.Stream(ctx, p.Stream(channel)); return err == nil })
	ids := map[string][]string{}
	for at := uint64(1); at <= stream.CachedInfo().State.LastSeq; at++ {
		var msg *jetstream.RawStreamMsg
		if msg, err = stream.GetMsg(ctx, at); err != nil {
			s.Await("a stored message", func() bool { msg, err = stream.GetMsg(ctx, at); return err == nil })
		}
		id, before := msg.Header.Get("Steradian-Id"), ids[msg.Subject]
		if len(before) > 0 && id <= before[len(before)-1] {
			s.t.Errorf("on %s, %s follows %s", msg.Subject, id, before[len(before)-1])
		}
		ids[msg.Subject] = append(before, id)
	}
	packed, text := ids[p.Subject(channel)], ids[p.JSONSubject(channel)]
	if !slices.Equal(packed, text) {
		s.t.Errorf("%s has %d messages in msgpack, and other %d in JSON", channel, len(packed), len(text))
	}
	return packed
}

// checkEvents finds missing events: each version's are numbered from 0, and together they must
// explain every topic that any update had, or ceased to have.
func (b *subscriber) checkEvents() error {
	living, events := map[int]bool{}, b.events
	for version := uint64(1); version <= b.version; version++ {
		for i := 0; len(events) > 0 && events[0].Version == version; i, events = i+1, events[1:] {
			e := events[0]
			if e.ID != fmt.Sprintf("%012d-%012d", version, i) {
				return fmt.Errorf("event %d of version %d is missing: the next is %s", i, version, e.ID)
			}
			switch e.Kind {
			case schemas.Born:
				living[e.Topic] = true
			case schemas.Merged:
				delete(living, e.Parents[1])
			case schemas.Retired:
				delete(living, e.Topic)
			}
		}
		if model := b.models[version]; model != nil {
			var shown []int
			for _, topic := range model.Topics {
				shown = append(shown, topic.ID)
			}
			slices.Sort(shown)
			if told := slices.Sorted(maps.Keys(living)); !slices.Equal(shown, told) {
				return fmt.Errorf("version %d has the topics %v, but the events so far leave %v", version, shown, told)
			}
		}
	}
	return nil
}
