package schemas_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"os"
	"testing"
	"time"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"steradian.example/steradian/schemas"
)

var update = flag.Bool("update", false, "make each golden msgpack message anew from its JSON twin")

// golden checks that testdata/NAME.json and NAME.msgpack are the same message, that each is what
// the Go type encodes to, and that the message satisfies its JSON Schema.
func golden[M any](t *testing.T, name string) {
	t.Run(name, func(t *testing.T) {
		check := func(err error) {
			t.Helper()
			if err != nil {
				t.Fatal(err)
			}
		}
		text, err := os.ReadFile("testdata/" + name + ".json")
		check(err)
		var message M
		check(json.Unmarshal(text, &message))
		encoded, err := schemas.Marshal(&message)
		check(err)
		if *update {
			check(os.WriteFile("testdata/"+name+".msgpack", encoded, 0o644))
		}
		packed, err := os.ReadFile("testdata/" + name + ".msgpack")
		check(err)
		if !bytes.Equal(encoded, packed) {
			t.Errorf("the msgpack encoding has changed:\n got %q\nwant %q", encoded, packed)
		}

		decoded, err := schemas.Unmarshal[M](packed)
		check(err)
		got, err := json.Marshal(decoded)
		check(err)
		var want bytes.Buffer
		check(json.Compact(&want, text))
		if !bytes.Equal(got, want.Bytes()) {
			t.Errorf("the JSON encoding has changed:\n got %s\nwant %s", got, &want)
		}

		schema, err := jsonschema.NewCompiler().Compile("json/" + name + ".json")
		check(err)
		value, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
		check(err)
		check(schema.Validate(value))
	})
}

func TestGoldenMessages(t *testing.T) {
	// A msgpack timestamp has no zone, and decodes into the local one.
	defer func(local *time.Location) { time.Local = local }(time.Local)
	time.Local = time.UTC

	golden[schemas.Document](t, "document")
	golden[schemas.Batch](t, "batch")
	golden[schemas.Update](t, "update")
	golden[schemas.Event](t, "event")
	golden[schemas.Snapshot](t, "snapshot")
	golden[schemas.Tags](t, "tags")
	golden[schemas.Rejections](t, "rejections")
	golden[schemas.Status](t, "status")
}
