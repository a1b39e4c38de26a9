package arora

import (
	"slices"
	"testing"

	"steradian.example/steradian/internal/method/methodtest"
	"steradian.example/steradian/internal/method/moment"
)

func TestExactMoments(t *testing.T) {
	c := moment.NewCorpus(methodtest.Set(), methodtest.Words)
	q, mean := c.Pairs(), c.Mean()
	anchors := Anchors(q, mean, len(c.Words), 3, 100, 1)
	if got := slices.Sorted(slices.Values(anchors)); !slices.Equal(got, []uint32{0, 1, 2}) {
		t.Fatalf("anchors %v", got)
	}
	methodtest.Check(t, RecoverL2(q, mean, anchors))
	joint, err := Recover(q, mean, anchors)
	if err != nil {
		t.Fatal(err)
	}
	methodtest.Check(t, joint)
}

// The fourth corner of a square is in the span of the other three. Swimmer's limbs are like that.
func TestFarthestStopsWhenTheSpanIsFull(t *testing.T) {
	square := moment.Widen([]float32{0, 0, 1, 0, 1, 1, 1, 0, 1, 1, 1, 1, 0.5, 0.5, 1}, 5)
	if taken := farthest(square, 4); len(taken) != 3 || slices.Contains(taken, 4) {
		t.Errorf("took %v", taken)
	}
}
