package learn

import (
	"cmp"
	"math"
	"slices"

	"steradian.example/steradian/internal/anchor"
	"steradian.example/steradian/internal/packed"
	"steradian.example/steradian/internal/vocab"
)

// corners is the geometry of the head words, and the anchors found in it.
type corners struct {
	// Hashes are the words, commonest first, and Points their coordinates.
	Hashes packed.Slice[uint64]
	Points anchor.Points
	// Angles are the solid angles of the first words, which were the candidates.
	Angles packed.Slice[float32]
	// Anchors are places among the words, by falling angle.
	Anchors []int
	// Rank is the number of topics if the spectrum shows it plainly, and otherwise 0.
	Rank int
}

// findCorners looks for more anchors than topics are wanted, as merging two topics is easy and
// finding one that was missed is not. It returns nil for an empty sketch.
func (census *Census) findCorners() *corners {
	s := census.Sketch.Pick(vocab.Rank(census.Sketch.Documents))
	spectrum := anchor.Decompose(s)
	if len(spectrum.Values) == 0 {
		return nil
	}
	c := &corners{Hashes: s.Words.Hashes, Rank: plainRank(spectrum)}
	if debug {
		println("spectrum", len(spectrum.Values), s.Words.Len(), c.Rank, int(spectrum.Floor))
	}
	census.aim(spectrum)
	topics := census.Topics
	if c.Rank > 0 {
		topics = min(topics, c.Rank)
	}
	wanted := topics + max(2, int(float64(topics)*surplus))
	dims := min(max(topics, int(float64(wanted)*dimScale)), s.Directions.P*3/4)
	if c.Rank > 0 {
		dims = min(dims, c.Rank)
	}
	c.Points = spectrum.Embed(s, dims)

	// Rare words are noisy, and noise lies outside the hull: with every word allowed, the anchors
	// are words seen five times.
	var total, covered float32
	for _, n := range s.Documents {
		total += n
	}
	candidates := 0
	for candidates < s.Words.Len() && (candidates < candidateScale*wanted || covered < total*float32(candidateCover)) {
		covered += s.Documents[candidates]
		candidates++
	}
	c.Angles = anchor.SolidAngles(c.Points.First(candidates), min(directionScale*wanted, maxDirections), census.Params.Seed)
	c.Anchors = anchor.Select(c.Points, c.Angles, wanted)
	if debug {
		println("anchors", len(c.Anchors), candidates, dims)
	}
	return c
}

// aim settles how many topics to look for. Left to the data, that is as many as the sketch has
// dimensions above its noise. Real text has ever more of those, down to single stock phrases, so the
// number is also held to the root of the text's size. It falls only by much, so as not to flap.
func (census *Census) aim(e anchor.Spectrum) {
	const perRootToken, perRootDocument, slack = 1.0 / 12, 1.5, 0.7
	if census.Params.Topics > 0 {
		census.Topics = census.Params.most()
		return
	}
	signal := slices.IndexFunc(append(slices.Clone(e.Values), 0), func(v float64) bool { return v <= e.Floor })
	size := min(perRootToken*math.Sqrt(census.Remembered), perRootDocument*math.Sqrt(census.Documents))
	n := min(cmp.Or(plainRank(e), max(2, min(signal, int(size)))), census.Params.most())
	if n > census.Topics || float64(n) < slack*float64(census.Topics) {
		census.Topics = n
	}
}

// plainRank is the number of eigenvalues above a cliff that falls to about the noise, or 0 if there is
// none. Text made of a few distinct topics has one; the spectrum of real text falls smoothly.
func plainRank(e anchor.Spectrum) int {
	const cliff = 4
	for k := len(e.Values) - 1; k > 1; k-- {
		if e.Values[k-1] > cliff*max(e.Values[k], e.Floor) {
			if next := k + k/4; next >= len(e.Values) || e.Values[next] < 3*e.Floor {
				return k
			}
			break
		}
	}
	return 0
}
