// Package webhook posts alerts to a URL, in a form that chat tools accept.
//
// Alerts are posted one at a time, and the position of each is saved in JetStream once it is
// accepted. So none is lost while it is current, and one is posted twice only if its answer never
// arrives or the process is killed just then. The URL is a secret: no part of it is logged, stored or
// returned.
package webhook

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"log/slog"
	"net/url"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/errgroup"

	"steradian.example/steradian/client"
	"steradian.example/steradian/schemas"
)

const (
	// resumeDelay is the pause after the pipeline could not be reached.
	resumeDelay = 5 * time.Second
	// followUpGrowth is how many times larger a story must become to be posted a second time.
	followUpGrowth = 10
	// saveEvery is how many stream positions may go unsaved while their stories change nothing.
	saveEvery = 1000
)

// Options say where alerts go, and which.
type Options struct {
	URL string
	// Format is by default the one that the URL's path suggests.
	Format Format
	// Page is the address of the pipeline's page, if known.
	Page string
	Filter
	// MaxAge is how far from now an alert's time may be. The default, 0, sets no limit.
	MaxAge time.Duration
	// NoHistory leaves out alerts whose time is before the URL's first run.
	NoHistory bool
	// NoFollowUps doesn't post a story again for having grown.
	NoFollowUps bool
}

// Check reports whether the options can be used.
func (o *Options) Check() error {
	switch {
	case !isWebAddress(o.URL):
		return errors.New("the webhook must be an http:// or https:// URL")
	case o.Page != "" && !isWebAddress(o.Page):
		return errors.New("the page's address must be an http:// or https:// URL")
	case o.MaxAge < 0 || o.MinDocuments < 0:
		return errors.New("a webhook's greatest age and least size can't be negative")
	}
	return o.check()
}

func isWebAddress(address string) bool {
	u, err := url.Parse(address)
	return err == nil && u.Host != "" && (u.Scheme == "http" || u.Scheme == "https")
}

// Forward posts alerts until the context is done, and then returns nil. A URL's first run starts with
// the next alert, and each later run where the last stopped. Run one process for each URL.
func Forward(ctx context.Context, c *client.Client, js jetstream.JetStream, p schemas.Pipeline, o Options, log *slog.Logger) error {
	if err := o.Check(); err != nil {
		return err
	}
	for {
		err := (&hook{Options: o, client: c, log: log}).forward(ctx, js, p)
		if ctx.Err() != nil {
			return nil
		}
		if js.Conn().IsClosed() {
			return fmt.Errorf("webhook: %w", err)
		}
		log.Warn("webhook can't follow the pipeline's events; trying again", "error", err)
		select {
		case <-ctx.Done():
		case <-time.After(resumeDelay):
		}
	}
}

// hook follows the events, for alerts, and the stories, to see those that it has been alerted to grow.
type hook struct {
	Options
	client *client.Client
	log    *slog.Logger
	// mu is held while a message of either channel is handled.
	mu   sync.Mutex
	mark *bookmark
}

func (h *hook) forward(ctx context.Context, js jetstream.JetStream, p schemas.Pipeline) (err error) {
	if h.mark, err = openBookmark(ctx, h.client, js, p, h.URL); err != nil {
		return err
	}
	h.log.Info("webhook is following events", "position", h.mark.Events)
	group, ctx := errgroup.WithContext(ctx)
	events, stories := h.client.WatchEvents(ctx, h.mark.Events), h.client.WatchStories(ctx, h.mark.Stories)
	group.Go(func() error { return follow(ctx, h, events, h.event) })
	group.Go(func() error { return follow(ctx, h, stories, h.story) })
	return group.Wait()
}

// follow gives each message to handle, and saves the bookmark if that asks for it.
func follow[M any](
	ctx context.Context, h *hook, messages iter.Seq2[client.Message[M], error],
	handle func(context.Context, client.Message[M]) (save bool, err error),
) error {
	one := func(m client.Message[M]) error {
		h.mu.Lock()
		defer h.mu.Unlock()
		save, err := handle(ctx, m)
		if err == nil && save {
			// A failure to save is made good by the next save, whereas starting over would post again.
			if err := h.mark.save(context.WithoutCancel(ctx)); err != nil {
				h.log.Warn("webhook can't save its position", "error", err)
			}
		}
		return err
	}
	for m, err := range messages {
		if err == nil {
			err = one(m)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// event posts a spike or an emerging story. A story that the filter doesn't yet pass is watched,
// as most are small when they emerge.
func (h *hook) event(ctx context.Context, m client.Message[schemas.Event]) (save bool, err error) {
	e := m.Value
	if e.Kind != schemas.Emerging && e.Kind != schemas.Spike || !h.current(e.Time) {
		return false, nil
	}
	posted := 0
	if e.Kind == schemas.Spike || h.passes(e) {
		if err := h.post(ctx, alert{Event: *e}); err != nil {
			return false, err
		}
		posted = max(1, e.Documents)
	}
	if e.Story != 0 && e.Kind == schemas.Emerging && (posted == 0 || !h.NoFollowUps) {
		h.mark.watch(e.Story, watched{Event: e.ID, Posted: posted})
	}
	h.mark.Events = m.Position
	return true, nil
}

// story posts a watched story that now passes the filter, or has grown tenfold since it was posted.
func (h *hook) story(ctx context.Context, m client.Message[schemas.Story]) (save bool, err error) {
	s := m.Value
	w, isWatched := h.mark.Watched[s.ID]
	if !isWatched && m.Position < h.mark.Stories+saveEvery {
		return false, nil
	}
	switch a := alertOf(s, w); {
	case !isWatched:
	case s.Status == schemas.StoryMerged:
		delete(h.mark.Watched, s.ID)
		if heir := h.mark.Watched[s.MergedInto]; heir.Event != "" && w.Posted > heir.Posted || heir.Event == "" && w.Posted == 0 {
			h.mark.watch(s.MergedInto, w)
		}
	case s.Status == schemas.StoryEnded:
		delete(h.mark.Watched, s.ID)
	case s.Documents >= followUpGrowth*w.Posted && h.current(s.Latest) && (a.FollowUp || h.passes(&a.Event)):
		if err := h.post(ctx, a); err != nil {
			return false, err
		}
		delete(h.mark.Watched, s.ID)
		if !a.FollowUp && !h.NoFollowUps {
			h.mark.watch(s.ID, watched{Event: w.Event, Posted: s.Documents})
		}
	}
	h.mark.Stories = m.Position
	return true, nil
}

// current reports whether an alert of this time is still news. One without a time is.
func (h *hook) current(t time.Time) bool {
	return t.IsZero() || (h.MaxAge == 0 || time.Since(t).Abs() <= h.MaxAge) && (!h.NoHistory || !t.Before(h.mark.Began))
}

// alertOf tells a watched story as it now stands.
func alertOf(s *schemas.Story, w watched) alert {
	return alert{FollowUp: w.Posted > 0, Event: schemas.Event{
		Schema: schemas.Schema, ID: w.Event, Kind: schemas.Emerging, Time: s.Latest,
		Story: s.ID, Topic: s.Topic, Headline: s.Headline, Label: s.Label, Words: s.Words,
		Documents: s.Documents, Authors: s.Authors, Sources: s.Sources, Examples: s.Examples,
	}}
}
