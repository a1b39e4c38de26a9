package anchor

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/blas/blas32"

	"steradian.example/steradian/internal/kernel"
	"steradian.example/steradian/internal/parallel"
	"steradian.example/steradian/internal/vocab"
)

// Gaussian returns n directions with independent standard normal coordinates.
func Gaussian(n, dims int, seed uint64) Points {
	directions := NewPoints(n, dims)
	parallel.Ranges(len(directions.Values), 1<<16, func(start, end int) {
		random := rand.New(rand.NewPCG(seed, uint64(start)))
		for i := start; i < end; i++ {
			directions.Values[i] = float32(random.NormFloat64())
		}
	})
	return directions
}

// Maximisers returns, for each direction, the first of the points that lie furthest along it.
func Maximisers(points, directions Points) []int {
	best := make([]int, directions.Len())
	dots(directions, points, func(i int, v []float32) { best[i] = kernel.ArgMax(v) })
	return best
}

// SolidAngles estimates each point's solid angle, as a share of the sphere, from n random directions.
func SolidAngles(points Points, n int, seed uint64) []float32 {
	angles := make([]float32, points.Len())
	if len(angles) == 0 {
		return nil
	}
	for _, i := range Maximisers(points, Gaussian(n, points.Dims, seed)) {
		angles[i]++
	}
	for i := range angles {
		angles[i] /= float32(n)
	}
	return angles
}

// sameCorner is the cosine above which two words are taken to mark one topic.
const sameCorner = 0.5

// Select takes up to k corners by falling angle, skipping any that points the way of one already taken.
func Select(points Points, angles []float32, k int) (corners []int) {
	vector := func(i int) blas32.Vector { return blas32.Vector{N: points.Dims, Inc: 1, Data: points.At(i)} }
	norm := func(i int) float32 { return float32(math.Sqrt(float64(blas32.Dot(vector(i), vector(i))))) }
	var norms []float32
next:
	for _, place := range vocab.Rank(angles) {
		i := int(place)
		if len(corners) == k || angles[i] == 0 {
			break
		}
		length := norm(i)
		for c, corner := range corners {
			if blas32.Dot(vector(i), vector(corner)) >= sameCorner*length*norms[c] {
				continue next
			}
		}
		corners, norms = append(corners, i), append(norms, length)
	}
	return corners
}
