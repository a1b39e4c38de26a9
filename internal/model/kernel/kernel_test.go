package kernel

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

var strides = []int{16, 64, 112, 528}

func floats(r *rand.Rand, n int, low float32) []float32 {
	v := Table[float32](n)
	for i := range v {
		v[i] = low + r.Float32()
	}
	return v
}

func below[T uint16 | uint32](r *rand.Rand, n, limit int) []T {
	v := make([]T, n)
	for i := range v {
		v[i] = T(r.IntN(limit))
	}
	return v
}

func noise(r *rand.Rand, tokens, stride int) []float32 {
	v := Table[float32](tokens*Lanes + stride)
	for i := range v {
		v[i] = float32(1 / r.ExpFloat64())
	}
	return v
}

func scales(r *rand.Rand, stride int) []float32 { return floats(r, MaxTopics, 0)[:stride] }

// agree runs f on the same random input in each set, and compares it with the portable one.
func agree[T float32 | int32 | uint16 | int](t *testing.T, tolerance float64, f func(r *rand.Rand, stride int) []T) {
	t.Helper()
	defer func(s set) { active = s }(active)
	for _, stride := range strides {
		run := func(s set) []T {
			active = s
			return f(rand.New(rand.NewPCG(1, uint64(stride))), stride)
		}
		want := run(portable)
		for _, s := range supported() {
			for i, got := range run(s) {
				if !(math.Abs(float64(got)-float64(want[i])) <= tolerance*math.Abs(float64(want[i]))) {
					t.Fatalf("%s, stride %d: value %d is %v, want %v", s.name, stride, i, got, want[i])
				}
			}
		}
	}
}

func TestDrawAgrees(t *testing.T) {
	agree(t, 0, func(r *rand.Rand, stride int) []uint16 {
		tokens := Tokens{below[uint32](r, 999, 50), below[uint16](r, 999, 9), below[uint16](r, 999, stride)}
		tokens.Topics[3] = MaxTopics - 1
		for _, m := range Draw(make([][2]uint16, 999), tokens, floats(r, 50*stride, 1), floats(r, 9*stride, 1), scales(r, stride), noise(r, 999, stride)) {
			if tokens.Topics[m[0]] == m[1] {
				t.Errorf("%s: token %d moves to where it is", Name(), m[0])
			}
			tokens.Topics[m[0]] = m[1]
		}
		return tokens.Topics
	})
}

func TestDrawFollowsTheWeights(t *testing.T) {
	const n = 40000
	r := rand.New(rand.NewPCG(1, 2))
	word, doc, scale := make([]float32, Lanes), make([]float32, Lanes), make([]float32, Lanes, MaxTopics)
	copy(word, []float32{3, 1, 4, 9})
	copy(doc, []float32{1, 3, 1.5, 0})
	copy(scale, []float32{0.5, 1, 3, 0})
	got := [Lanes]float64{1}
	for _, m := range Draw(make([][2]uint16, n), Tokens{make([]uint32, n), make([]uint16, n), make([]uint16, n)}, word, doc, scale, noise(r, n, Lanes)) {
		got[0] -= 1.0 / n
		got[m[1]] += 1.0 / n
	}
	for k, want := range [Lanes]float64{0.1, 0.3, 0.6} {
		if math.Abs(got[k]-want) > 0.05*want {
			t.Errorf("topic %d was drawn %.3f of the time, want %.3f", k, got[k], want)
		}
	}
}

func TestRefineAgrees(t *testing.T) {
	agree(t, 1e-4, func(r *rand.Rand, stride int) []float32 {
		mix, part, weights, norms := floats(r, stride, 3), floats(r, stride, 0), floats(r, 21*stride, 0), floats(r, 21, 0)
		table := floats(r, 9*stride, 0)
		clear(table[:stride]) // a word that no topic has
		Refine(mix, part, weights, norms, table, below[uint32](r, 21, 9), floats(r, 21, 1))
		return slices.Concat(mix, part, weights, norms)
	})
}

func TestAddSignsAgrees(t *testing.T) {
	agree(t, 0, func(r *rand.Rand, stride int) []float32 {
		sum := floats(r, 4*stride, 0)
		AddSigns(sum, below[uint32](r, 9*stride/8, 1<<32), below[uint32](r, 21, 9), below[uint32](r, 21, 1000))
		return sum
	})
}

func TestScatterAgrees(t *testing.T) {
	agree(t, 0, func(r *rand.Rand, stride int) []int32 {
		table := Table[int32](9 * stride)
		for range 2 {
			Scatter(table, below[uint32](r, 21, 9), floats(r, 21, 200), floats(r, stride, -0.5))
		}
		Scatter(table, []uint32{0}, []float32{2.5}, slices.Repeat([]float32{1}, stride)) // a tie
		return table
	})
}

func TestProductAgrees(t *testing.T) {
	agree(t, 1e-4, func(r *rand.Rand, stride int) []float32 {
		c := floats(r, TileRows*2*stride, 0)
		Product(c, floats(r, TileRows*13, 0), floats(r, 13*2*stride, 0))
		return c
	})
}

func TestArgMaxAgrees(t *testing.T) {
	agree(t, 0, func(r *rand.Rand, stride int) (places []int) {
		v := floats(r, stride, -2)
		for range 50 {
			v[r.IntN(stride)] = slices.Max(v) + float32(r.IntN(2))
			places = append(places, ArgMax(v), ArgMin(v))
		}
		return places
	})
}

func TestAboveAgrees(t *testing.T) {
	agree(t, 0, func(r *rand.Rand, stride int) (all []uint16) {
		v := floats(r, stride, 0)
		for _, floor := range []float32{-1, v[3], 0.95, 1} {
			places := Above(make([]uint16, stride), v, floor)
			all = append(append(all, uint16(len(places))), places...)
		}
		return all
	})
}

func TestRowOutsideTheTablePanics(t *testing.T) {
	defer func() {
		if recover() == nil {
			t.Error("no panic")
		}
	}()
	Scatter(make([]int32, Lanes), []uint32{1}, []float32{1}, make([]float32, Lanes))
}

func BenchmarkKernels(b *testing.B) {
	defer func(s set) { active = s }(active)
	const n, words, stride = 1024, 2048, 64
	r := rand.New(rand.NewPCG(1, 2))
	tokens := Tokens{below[uint32](r, n, words), below[uint16](r, n, 64), below[uint16](r, n, stride)}
	table, mix, race, out := floats(r, words*stride, 1), floats(r, stride, 2), noise(r, n, stride), make([][2]uint16, n)
	part, norms, shares, weights, y := floats(r, stride, 0), floats(r, n, 0), floats(r, n*stride, 0), floats(r, n, 0), floats(r, 256, 0)
	scale, signs, sums := scales(r, stride), below[uint32](r, words*8, 1<<32), Table[int32](words*256)
	// As in a chain that has settled, a word or a document has a few topics, among them its tokens' own.
	wordCounts, docCounts := floats(r, words*stride, 0), floats(r, 64*stride, 0)
	for i, w := range tokens.Words {
		tokens.Topics[i] = (tokens.Docs[i] + tokens.Topics[i]%4) % stride
		wordCounts[int(w)*stride+int(tokens.Topics[i])] += 100
		docCounts[int(tokens.Docs[i])*stride+int(tokens.Topics[i])] += 2
	}
	for _, s := range supported() {
		active = s
		for name, f := range map[string]func(){
			"Draw": func() { Draw(out, tokens, wordCounts, docCounts, scale, race) },
			"Refine": func() {
				for i := 0; i < n; i += 16 {
					Refine(mix, part, shares, norms, table, tokens.Words[i:], weights[:16])
				}
			},
			"AddSigns": func() { AddSigns(y, signs, tokens.Words, tokens.Words) },
			"Scatter":  func() { Scatter(sums, tokens.Words, weights, y) },
			"Product":  func() { Product(shares[:TileRows*n], table[:TileRows*stride], table) },
		} {
			b.Run(fmt.Sprint(name, "/", s.name), func(b *testing.B) {
				for b.Loop() {
					f()
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*n), "ns/item")
			})
		}
	}
}
