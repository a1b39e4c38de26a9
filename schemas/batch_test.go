package schemas

import (
	"strings"
	"testing"
	"time"
)

func TestAppendedBatchDecodesWithTheStockLibrary(t *testing.T) {
	docs := []Document{
		{},
		{
			ID: "7", Text: "river floods", Source: "wire", URL: "https://wire.example/7", Author: "user17",
			Language: "en", Time: time.Unix(-5, 42), Tokens: true, Deleted: true, Key: 1<<64 - 1,
		},
	}
	for _, n := range []int{31, 32, 255, 256, 65535, 65536} {
		docs = append(docs, Document{Text: strings.Repeat("x", n)})
	}
	b := AppendBatchHeader(nil, 0)
	for i := range docs {
		b = AppendDocument(b, &docs[i])
	}
	AppendBatchHeader(b[:0], uint32(len(docs)))

	batch, err := Unmarshal[Batch](b)
	if err != nil {
		t.Fatal(err)
	}
	if batch.Schema != Schema || len(batch.Documents) != len(docs) {
		t.Fatalf("schema %d with %d documents, want %d with %d", batch.Schema, len(batch.Documents), Schema, len(docs))
	}
	for i, got := range batch.Documents {
		if got != docs[i] {
			t.Errorf("document %d is %.80v, want %.80v", i, got, docs[i])
		}
	}
}
