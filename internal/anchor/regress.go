package anchor

import (
	"gonum.org/v1/gonum/blas/gonum"

	"steradian.example/steradian/internal/parallel"
)

// Mix sets x to the non-negative vector that minimises |Aᵀx - v|², given the Gram matrix A Aᵀ and
// b = A v, which it overwrites. It is coordinate descent, and stops when a sweep moves x by under
// tolerance times its sum. Most coordinates stay at zero, and cost one comparison a sweep.
func Mix(x []float32, gram Points, b []float32, tolerance float32) {
	const maxSweeps = 200
	clear(x)
	for range maxSweeps {
		var moved, sum float32
		for k, old := range x {
			row := gram.At(k)
			if old == 0 && b[k] <= 0 || row[k] <= 0 {
				continue
			}
			x[k] = max(0, old+b[k]/row[k])
			step := x[k] - old
			gonum.Implementation{}.Saxpy(len(x), -step, row, 1, b, 1)
			moved, sum = moved+max(step, -step), sum+x[k]
		}
		if moved <= tolerance*sum {
			return
		}
	}
}

// Regress writes each point as a non-negative mix of the anchors, scaled to sum to 1: for a word,
// p(topic | word). A point that no anchor helps to explain gets zeros.
func Regress(points, anchors Points) Points {
	const tolerance = 0.01
	gram, mixes := Dots(anchors, anchors), Dots(points, anchors)
	parallel.Ranges(mixes.Len(), 64, func(start, end int) {
		b := make([]float32, mixes.Dims)
		for i := start; i < end; i++ {
			x, sum := mixes.At(i), float32(0)
			copy(b, x)
			Mix(x, gram, b, tolerance)
			for _, v := range x {
				sum += v
			}
			for k := 0; sum > 0 && k < len(x); k++ {
				x[k] /= sum
			}
		}
	})
	return mixes
}
