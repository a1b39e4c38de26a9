package search_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"steradian.example/steradian/client"
	"steradian.example/steradian/internal/pipeline"
	"steradian.example/steradian/internal/pipeline/pipelinetest"
	"steradian.example/steradian/internal/stream/broker/brokertest"
	"steradian.example/steradian/internal/stream/store"
	"steradian.example/steradian/schemas"
)

// settle publishes documents and waits as `status --wait` does.
func settle(t *testing.T, s *store.Store, docs []schemas.Document) {
	t.Helper()
	publisher := s.Client.NewPublisher(client.PublishOptions{BatchSize: 200})
	for _, doc := range docs {
		check(t, publisher.Add(t.Context(), &doc))
	}
	check(t, publisher.Flush(t.Context()))
	_, err := s.Settle(t.Context())
	check(t, err)
}

// chatter is a text on one of four subjects.
func chatter(r *rand.Rand) string {
	subject, words := 'a'+r.IntN(4), make([]string, 8)
	for i := range words {
		words[i] = fmt.Sprintf("w%c%c%co", subject, 'a'+r.IntN(6), 'a'+r.IntN(6))
	}
	return strings.Join(words, " ")
}

func TestAWholePipelineAgreesWithAPlainScan(t *testing.T) {
	t.Parallel()
	s := pipelinetest.Create(t, brokertest.Connect(t), schemas.DefaultPipeline, pipelinetest.Config())
	r, start := rand.New(rand.NewPCG(1, 1)), time.Now().Add(-24*time.Hour).Truncate(time.Hour).UTC()
	var sent []schemas.Document
	alive := map[string]schemas.Document{}
	for round := range 3 {
		stop := pipelinetest.Serve(t, s, pipeline.Stages...)
		var docs []schemas.Document
		for i := range 500 {
			doc := schemas.Document{ID: fmt.Sprint(round, "-", i), Text: chatter(r), Time: start.Add(time.Duration(r.IntN(86400)) * time.Second)}
			switch n := r.IntN(20); {
			case n == 0 && len(sent) > 0: // a resend
				docs = append(docs, sent[r.IntN(len(sent))])
				continue
			case n == 1 && len(sent) > 0:
				gone := sent[r.IntN(len(sent))].ID
				docs = append(docs, schemas.Document{ID: gone, Deleted: true})
				delete(alive, gone)
				continue
			case n == 2 && len(sent) > 0: // a copy
				doc.Text = sent[r.IntN(len(sent))].Text
			}
			docs, sent, alive[doc.ID] = append(docs, doc), append(sent, doc), doc
		}
		settle(t, s, docs)
		for _, word := range []string{"", "waaao", "wdfbo"} {
			want, got := map[time.Time]int{}, map[time.Time]int{}
			for _, doc := range alive {
				if strings.Contains(doc.Text, word) {
					want[doc.Time.Truncate(time.Hour)]++
				}
			}
			volume, err := s.Client.Volume(t.Context(), schemas.VolumeQuery{Filter: schemas.Filter{Query: word}, By: "hour", Group: "topic"})
			check(t, err)
			for _, row := range volume.Rows {
				got[row.Start] += row.Documents
			}
			if !maps.Equal(got, want) {
				t.Fatalf("round %d, %q: got %v, want %v", round, word, got, want)
			}
		}
		stop()
	}
}

func TestASpikeIsRaisedOnceAndLosesADeletedExample(t *testing.T) {
	t.Parallel()
	config := pipelinetest.Config()
	config.Tuning.Watches = []schemas.Watch{{Name: "cars", Query: `tesla OR "elon musk"`}, {Name: "never", Query: "unicorn"}}
	s := pipelinetest.Create(t, brokertest.Connect(t), schemas.DefaultPipeline, config)
	r, now := rand.New(rand.NewPCG(1, 1)), time.Now().Truncate(time.Minute).UTC()
	posts := func(from, to, step time.Duration, every int) (docs []schemas.Document) {
		for ago := from; ago > to; ago -= step {
			doc := schemas.Document{ID: ago.String(), Text: chatter(r), Time: now.Add(-ago), Source: "wire"}
			if len(docs)%every == 0 {
				doc.Text += " Tesla"
			}
			docs = append(docs, doc)
		}
		return docs
	}
	spikes := func() (list []schemas.Event) {
		// The answer waits until the documents have been indexed, and so their spikes raised.
		_, err := s.Client.Volume(t.Context(), schemas.VolumeQuery{})
		check(t, err)
		for m, err := range s.Client.Events(t.Context(), client.Start) {
			if check(t, err); m.Value.Kind == schemas.Spike {
				list = append(list, *m.Value)
			}
		}
		return list
	}
	stop := pipelinetest.Serve(t, s, pipeline.Stages...)
	if settle(t, s, posts(50*time.Hour, 20*time.Minute, 5*time.Minute, 6)); len(spikes()) > 0 {
		t.Fatalf("the usual rate raised %+v", spikes())
	}
	settle(t, s, posts(20*time.Minute, 15*time.Minute, 5*time.Second, 1))
	stop()
	pipelinetest.Serve(t, s, pipeline.Stages...)
	settle(t, s, posts(15*time.Minute, 10*time.Minute, 5*time.Second, 1))
	list := spikes()
	if len(list) != 1 || list[0].Watch.Name != "cars" || list[0].Documents < 12 || list[0].Expected > 3 || len(list[0].Examples) != 3 ||
		!slices.Equal(list[0].Sources, []schemas.SourceCount{{Source: "wire", Documents: list[0].Documents}}) || now.Sub(list[0].Time) < 18*time.Minute {
		t.Fatalf("got %+v, want one spike at the start of the burst", list)
	}
	settle(t, s, []schemas.Document{{ID: list[0].Examples[0].ID, Deleted: true}})
	eventually(t, "the example is withdrawn", func() bool { return len(spikes()[0].Examples) == 2 })
}

func TestBesideFusionTheLogIsDeliveredOnce(t *testing.T) {
	t.Parallel()
	s := pipelinetest.Create(t, brokertest.Connect(t), schemas.DefaultPipeline, pipelinetest.Config())
	pipelinetest.Serve(t, s, pipeline.Stages...)
	ask := func() int {
		answer, err := s.Client.Documents(t.Context(), schemas.DocumentsQuery{})
		check(t, err)
		return answer.Total
	}
	ask() // waits for search to start
	r, docs := rand.New(rand.NewPCG(1, 1)), make([]schemas.Document, 500)
	for i := range docs {
		docs[i] = schemas.Document{ID: fmt.Sprint(i), Text: chatter(r)}
	}
	settle(t, s, docs)
	found := ask()
	log, err := store.Info(t.Context(), s.Log.Stream)
	if check(t, err); found != len(docs) || log.Consumers != 1 {
		t.Errorf("search finds %d documents, and the log has %d consumers", found, log.Consumers)
	}
}
