package topic

import (
	"math"
	"slices"
	"strings"
	"testing"

	"steradian.example/steradian/internal/bag"
	"steradian.example/steradian/internal/kernel"
)

func pets(t *testing.T) *Model {
	m, err := FromRows([]string{"cat", "purr", "dog", "bark", "pet"}, []float32{0.4, 0.4, 0, 0, 0.2, 0, 0, 0.4, 0.4, 0.2}, []Info{{ID: 1}, {ID: 2}})
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func setOf(texts ...string) *bag.Set {
	var b bag.Builder
	for _, text := range texts {
		for word := range strings.FieldsSeq(text) {
			b.Add(word)
		}
		b.End()
	}
	set := b.Take()
	return &set
}

func TestTags(t *testing.T) {
	tags := pets(t).Tag(setOf("dog pet bark", "cat purr cat dog", "fish", ""))
	for d, want := range []struct {
		rows    []uint16
		weights []float32
	}{{[]uint16{1}, []float32{1}}, {[]uint16{0, 1}, []float32{0.75, 0.25}}, {}, {}} {
		rows, weights := tags.Of(d)
		if !slices.Equal(rows, want.rows) || !slices.EqualFunc(weights, want.weights, func(a, b float32) bool { return math.Abs(float64(a-b)) < 0.01 }) {
			t.Errorf("document %d has topics %v with weights %v", d, rows, weights)
		}
	}
}

func TestATagDoesNotDependOnOtherDocuments(t *testing.T) {
	const text = "pet dog cat pet purr"
	m := pets(t)
	_, alone := m.Tag(setOf(text)).Of(0)
	_, among := m.Tag(setOf(append(slices.Repeat([]string{"bark pet dog"}, 3*tagBatch), text)...)).Of(3 * tagBatch)
	if !slices.Equal(alone, among) {
		t.Errorf("the weights are %v alone, and %v among others", alone, among)
	}
}

func TestCountGivesAnUnknownWordItsDocumentsTopic(t *testing.T) {
	set := setOf("woof dog bark woof", "cat purr")
	tally := Tally{Table: make([]int32, 2*kernel.Lanes), Rows: []int32{0, 1, -1, 1, -1}, Unit: 100}
	pets(t).Count(set, []bool{true, false}, tally, nil)
	if woof, dog := tally.Table[:2], tally.Table[kernel.Lanes:][:2]; woof[0]+woof[1] != 200 || woof[1] < 190 || dog[0] != 0 || dog[1] != 100 {
		t.Errorf("the counts are %v and %v", woof, dog)
	}
}

func TestFromRowsRefusesWhatIsNoModel(t *testing.T) {
	for _, rows := range [][]float32{{1}, {0.5, float32(math.NaN())}, {2, -1}} {
		if _, err := FromRows([]string{"a", "b"}, rows, []Info{{}}); err == nil {
			t.Errorf("%v is taken", rows)
		}
	}
}
