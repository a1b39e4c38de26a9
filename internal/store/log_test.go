package store

import (
	"bytes"
	"errors"
	"slices"
	"testing"

	"steradian.example/steradian/internal/broker/brokertest"
	"steradian.example/steradian/internal/bus"
	"steradian.example/steradian/schemas"
	"steradian.example/steradian/schemas/wire"
)

func TestAnotherProcessReadsLongMessagesFromTheLog(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	defer func(own *bus.Recent) { recent = own }(recent)
	recent = nil
	s, err := Create(t.Context(), brokertest.Connect(t), schemas.DefaultPipeline, func(*wire.Config) (wire.Config, error) {
		return wire.Config{Tuning: wire.Tuning{Shards: 1, Replicas: 1}}, nil
	})
	must(err)
	slicer := s.NewSlicer()
	for _, size := range []int{10, 100_000, 0, 2 << 20} {
		data := bytes.Repeat([]byte{byte('a' + len(slicer.Messages))}, size)
		ack, err := s.JS.Publish(t.Context(), s.Pipeline.Subject(schemas.ChannelDocs), data)
		must(err)
		slicer.Add(&Entry{Sequence: ack.Sequence, Data: data})
	}
	abridged := s.Abridge(slicer.Slice)
	if abridged.Messages[1] != nil {
		t.Error("a long message was copied")
	}
	input, err := bus.Put(t.Context(), s.Work, s.ParcelsSubject("term"), &abridged)
	must(err)
	whole, err := s.Slice(t.Context(), &wire.Job{Input: input})
	must(err)
	if !slices.EqualFunc(whole.Messages, slicer.Messages, bytes.Equal) {
		t.Error("the messages have changed")
	}
	must(s.Log.Purge(t.Context()))
	if _, err := s.Slice(t.Context(), &wire.Job{Input: input}); !errors.Is(err, wire.ErrDamaged) {
		t.Errorf("reading a trimmed log: %v", err)
	}
}
