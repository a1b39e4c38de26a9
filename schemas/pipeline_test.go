package schemas_test

import (
	"bytes"
	"encoding/json"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"steradian.example/steradian/internal/demo"
	"steradian.example/steradian/internal/pipeline/pipelinetest"
	"steradian.example/steradian/schemas"
)

func TestAPipelineSendsWhatTheSchemasSay(t *testing.T) {
	conn, p := pipelinetest.Start(t), schemas.DefaultPipeline
	outputs := make(chan *nats.Msg, 1000)
	if _, err := conn.ChanSubscribe(p.JSONSubject("*"), outputs); err != nil {
		t.Fatal(err)
	}
	files := map[string]string{
		p.JSONSubject(schemas.ChannelTopics): "update", p.JSONSubject(schemas.ChannelEvents): "event", p.JSONSubject(schemas.ChannelTags): "tags",
		p.JSONSubject(schemas.ChannelHistory): "snapshot", p.JSONSubject(schemas.ChannelRejected): "rejections",
	}
	compiler, seen := jsonschema.NewCompiler(), map[string]bool{}
	// publish sends a message, and checks every output until each of those named has come.
	publish := func(message []byte, names ...string) {
		if _, err := conn.Request(p.Subject(schemas.ChannelDocs), message, time.Minute); err != nil {
			t.Fatal(err)
		}
		for _, name := range names {
			for !seen[name] {
				msg := <-outputs
				seen[files[msg.Subject]] = true
				value, _ := jsonschema.UnmarshalJSON(bytes.NewReader(msg.Data))
				if err := compiler.MustCompile("json/" + files[msg.Subject] + ".json").Validate(value); err != nil {
					t.Errorf("%s: %v", msg.Subject, err)
				}
			}
		}
	}

	// Too little for any topic, so that lists are empty: they must not be null.
	publish([]byte("{\"text\":\"a ferry in port\"}\n{\"text\":broken}"), "tags", "rejections", "update")
	stream, batch := demo.New(1), schemas.Batch{Schema: schemas.Schema}
	for range 2000 {
		batch.Documents = append(batch.Documents, stream.Next())
	}
	message, err := json.Marshal(batch)
	if err != nil {
		t.Fatal(err)
	}
	clear(seen)
	publish(message, "event", "update", "snapshot")
}
