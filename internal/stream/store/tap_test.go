package store

import (
	"reflect"
	"testing"
)

func TestATapGivesOnlyTheWholeEpochThatIsAskedFor(t *testing.T) {
	f := newFixture(t)
	tap := f.Log.Tap(2)
	defer tap.Close()
	var slicer Slicer
	offer := func(log Log, text string, sequences ...uint64) {
		for _, sequence := range sequences {
			slicer.Add(&Entry{Sequence: sequence, Subject: "posts", Data: []byte(text)})
		}
		log.Offer(&slicer, len(sequences) > 0)
		slicer.Reset()
	}
	offer(f.Log, "with a gap", 5, 7)
	offer(f.Log, "already read", 1, 2)
	offer(f.Log, "of the last term", 3, 4)
	offer(f.Log, "storm", 3, 4)
	offer(f.Log, "cut otherwise", 8, 9)
	offer(newFixture(t).Log, "of another server", 10)

	e, found := tap.Take(2, 4)
	if !found || !reflect.DeepEqual([]uint64(e.Slice.Sequences), []uint64{3, 4}) || string(e.Slice.Messages[1]) != "storm" || e.Slice.Sources.At(1) != "posts" {
		t.Errorf("the epoch is %+v", e)
	}
	for _, stretch := range [][2]uint64{{0, 2}, {2, 4}, {4, 7}, {7, 8}, {9, 10}} {
		if e, found := tap.Take(stretch[0], stretch[1]); found {
			t.Errorf("for %v it gives %q", stretch, e.Slice.Messages)
		}
	}
	for i, left := range [][]uint64{{11, 13}, {}} {
		last := uint64(13 + 3*i)
		offer(f.Log, "before the loss", last-2, last-1, last)
		offer(f.Log, "after it", left...)
		if e, found := tap.Take(last-3, last); found {
			t.Errorf("for an epoch that has lost messages it gives %q", e.Slice.Messages)
		}
	}
	for sequence := range uint64(40) {
		offer(f.Log, string(make([]byte, 1<<20)), 17+sequence)
	}
	if _, found := tap.Take(16, 17); found {
		t.Error("it keeps 40 MiB for a reader that lags")
	}
}
