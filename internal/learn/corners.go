package learn

import (
	"steradian.example/steradian/internal/anchor"
	"steradian.example/steradian/internal/packed"
	"steradian.example/steradian/internal/sketch"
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
func findCorners(all *sketch.Sketch, p Params) *corners {
	s := all.Pick(vocab.Rank(all.Documents))
	spectrum := anchor.Decompose(s)
	if len(spectrum.Values) == 0 {
		return nil
	}
	c := &corners{Hashes: s.Words.Hashes, Rank: plainRank(spectrum)}
	if debug {
		println("spectrum", len(spectrum.Values), s.Words.Len(), c.Rank, int(spectrum.Floor))
		dump(spectrum.Values)
	}
	topics := p.most()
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
	c.Angles = anchor.SolidAngles(c.Points.First(candidates), min(directionScale*wanted, maxDirections), p.Seed)
	c.Anchors = anchor.Select(c.Points, c.Angles, wanted)
	if debug {
		println("anchors", len(c.Anchors), candidates, dims)
	}
	return c
}

// plainRank is the number of eigenvalues above a cliff that falls to the noise, or 0 if there is
// none. Text made of a few distinct topics has one; the spectrum of real text falls smoothly.
func plainRank(e anchor.Spectrum) int {
	const cliff = 4
	for k := len(e.Values) - 1; k > 0; k-- {
		if e.Values[k-1] > cliff*max(e.Values[k], e.Floor) {
			if e.Values[k] < 2*e.Floor {
				return k
			}
			break
		}
	}
	return 0
}
