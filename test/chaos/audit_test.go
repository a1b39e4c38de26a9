//go:build unix

package chaos

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"steradian.example/steradian/client"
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
	rejected, empty := posts/rejectedEvery, uint64(0)
	for number := uint64(1); number <= posts; number++ {
		if !ordinary(number) && number%rejectedEvery != 0 {
			empty++
		}
	}
	if status.Received != posts || status.Read() != posts || status.Covered != posts || status.Rejected != rejected || status.Empty != empty || status.Lost > 0 {
		s.t.Errorf("%d posts were acknowledged, %d of them empty and %d bad, but the status is %+v", posts, empty, rejected, status)
	}

	s.auditSearch(posts)

	events, stories := s.announced(schemas.ChannelEvents), s.announced(schemas.ChannelStories)
	s.Await("the last outputs", func() bool {
		b.mu.Lock()
		defer b.mu.Unlock()
		return b.through.Load() >= posts && b.version.Load() >= status.Version && uint64(len(b.rejected)) >= rejected &&
			len(b.stories) >= len(stories) && len(b.events) >= len(events)
	})
	b.mu.Lock()
	defer b.mu.Unlock()
	if !slices.EqualFunc(events, b.events, func(id string, e *schemas.Event) bool { return id == e.ID }) {
		s.t.Errorf("the subscriber got %d events, which are not the stream's %d", len(b.events), len(events))
	}
	if !slices.EqualFunc(stories, b.stories, func(id string, story *schemas.Story) bool { return id == story.Revision }) {
		s.t.Errorf("the subscriber got %d messages about stories, which are not the stream's %d", len(b.stories), len(stories))
	}
	s.Must(errors.Join(b.checkEvents(), b.checkStories()))
	s.announced(schemas.ChannelHistory)

	replay := s.Run("replay", "--nats", s.url)
	for version := uint64(1); version <= status.Version; version++ {
		if !strings.Contains(replay, fmt.Sprintf("version %d  same", version)) {
			s.t.Fatalf("replay did not confirm version %d of %d:\n%s", version, status.Version, replay)
		}
	}
	s.t.Logf("%d posts, %d deleted, %d versions, %d events, %d story messages, %d tag messages and %d repeats of them",
		posts, len(s.publisher.deleted), status.Version, len(events), len(stories), len(b.tags), b.repeats)
}

// auditSearch checks that every post is found and counted once, and that a deleted one is shown nowhere.
func (s *site) auditSearch(posts uint64) {
	ctx, deleted := s.Context(), s.publisher.deleted
	c, err := client.New(s.conn, schemas.DefaultPipeline)
	s.Must(err)
	found, total := map[string]int{}, 0
	for page, err := range c.Pages(ctx, schemas.DocumentsQuery{}) {
		s.Must(err)
		for _, document := range page.Documents {
			found[document.ID]++
		}
		total += len(page.Documents)
	}
	for number := uint64(1); number <= posts; number++ {
		if id := postID(number); deleted[id] && found[id] != 0 || !deleted[id] && ordinary(number) && found[id] != 1 {
			s.t.Fatalf("search finds %s %d times, and whether it is deleted is %t", id, found[id], deleted[id])
		}
	}
	for _, group := range []string{"topic", "story"} {
		volume, err := c.Volume(ctx, schemas.VolumeQuery{By: "all", Group: group})
		s.Must(err)
		counted := 0
		for _, row := range volume.Rows {
			counted += row.Documents
		}
		if counted != total {
			s.t.Errorf("search finds %d documents, and counts %d by %s", total, counted, group)
		}
	}
	s.Await("deleted examples to go", func() bool {
		update, err := c.Topics(ctx)
		s.Must(err)
		var examples []schemas.Example
		for _, topic := range update.Topics {
			examples = append(examples, topic.Examples...)
		}
		for event, err := range c.Events(ctx, client.Start) {
			s.Must(err)
			examples = append(examples, event.Value.Examples...)
		}
		for story, err := range c.StoryMessages(ctx, client.Start) {
			s.Must(err)
			examples = append(examples, story.Value.Examples...)
		}
		return !slices.ContainsFunc(examples, func(x schemas.Example) bool { return deleted[x.ID] })
	})
}

// checkStories finds a story that changes after its end, or that raises a second alert within a day.
func (b *subscriber) checkStories() error {
	over, alerted := map[int]bool{}, map[int]time.Time{}
	for _, story := range b.stories {
		if over[story.ID] {
			return fmt.Errorf("story %d changed after its end, in %s", story.ID, story.Revision)
		}
		over[story.ID] = story.Status == schemas.StoryEnded || story.Status == schemas.StoryMerged
	}
	for _, e := range b.events {
		if e.Kind != schemas.Emerging {
			continue
		}
		last, again := alerted[e.Story]
		if _, known := over[e.Story]; !known || again && e.Time.Sub(last).Abs() < 24*time.Hour {
			return fmt.Errorf("event %s is a second alert for story %d, or there is no such story", e.ID, e.Story)
		}
		alerted[e.Story] = e.Time
	}
	return nil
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
		id, before := strings.TrimSuffix(msg.Header.Get("Steradian-Id"), "+json"), ids[msg.Subject]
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

// checkEvents finds missing events: together they must explain
// every topic that any update had, or ceased to have.
func (b *subscriber) checkEvents() error {
	present, events := map[int]bool{}, slices.DeleteFunc(slices.Clone(b.events), func(e *schemas.Event) bool { return e.Kind == schemas.Emerging })
	for version := uint64(1); version <= b.version.Load(); version++ {
		for ; len(events) > 0 && events[0].Version == version; events = events[1:] {
			switch e := events[0]; e.Kind {
			case schemas.Born:
				present[e.Topic] = true
			case schemas.Merged:
				delete(present, e.Parents[1])
			case schemas.Retired:
				delete(present, e.Topic)
			}
		}
		if model := b.models[version]; model != nil {
			var shown []int
			for _, topic := range model.Topics {
				shown = append(shown, topic.ID)
			}
			slices.Sort(shown)
			if explained := slices.Sorted(maps.Keys(present)); !slices.Equal(shown, explained) {
				return fmt.Errorf("version %d has the topics %v, but the events so far leave %v", version, shown, explained)
			}
		}
	}
	return nil
}
