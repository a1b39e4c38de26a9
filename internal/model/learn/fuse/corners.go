package fuse

import (
	"cmp"
	"math"
	"sort"

	"steradian.example/steradian/internal/model/anchor"
	"steradian.example/steradian/internal/model/vocab"
	"steradian.example/steradian/internal/packed"
)

// Corners is the geometry of the head words, and the anchors found in it.
type Corners struct {
	// Hashes are the words, commonest first, and Points their coordinates.
	Hashes packed.Slice[uint64]
	Points anchor.Points
	// Angles are the solid angles of the first words, which were the candidates.
	Angles packed.Slice[float32]
	// Anchors are places among the words, by falling angle.
	Anchors []int
	// Rank is the number of topics if the spectrum shows it plainly, and otherwise 0.
	Rank int
	// Signal is how many eigenvalues are clear of the noise.
	Signal int
}

const (
	// For each anchor that is looked for, there are so many dimensions, candidates and directions.
	dimScale, candidateScale, directionScale = 0.65, 15, 100
	maxCandidates, maxDirections             = 8000, 20_000
	// The candidates make up at least candidateCover of the sketch's text.
	candidateCover = 0.6
)

// findCorners looks for twice as many anchors as topics are wanted, as merging two topics is easy and
// finding one that was missed is not. It returns nil for an empty sketch.
func (s *Stats) findCorners() *Corners {
	rows := s.Sketch.Pick(vocab.Rank(s.Sketch.Documents))
	spectrum := anchor.Decompose(rows)
	if len(spectrum.Values) == 0 {
		return nil
	}
	found := &Corners{Hashes: rows.Words.Hashes, Rank: plainRank(spectrum), Signal: above(spectrum, 1.2)}
	s.aim(found, spectrum)
	topics := s.Topics
	if found.Rank > 0 {
		topics = min(topics, found.Rank)
	}
	wanted := topics + max(2, topics)
	dims := min(max(topics, int(float64(wanted)*dimScale)), rows.Directions.P*3/4)
	if found.Rank > 0 {
		dims = min(dims, found.Rank)
	}
	found.Points = spectrum.Embed(rows, dims)

	// Rare words are noisy, and noise lies outside the hull: with every word allowed, the anchors
	// are words seen five times.
	var total, covered float32
	for _, n := range rows.Documents {
		total += n
	}
	candidates := 0
	for candidates < rows.Words.Len() && (candidates < min(candidateScale*wanted, maxCandidates) || covered < total*candidateCover) {
		covered += rows.Documents[candidates]
		candidates++
	}
	found.Angles = anchor.SolidAngles(found.Points.First(candidates), min(directionScale*wanted, maxDirections), s.Params.Seed)
	found.Anchors = anchor.Select(found.Points, found.Angles, wanted)
	return found
}

// aim settles how many topics to look for. Left to the data, that is as many as the sketch has
// dimensions above its noise. Real text has ever more of those, down to single stock phrases, so the
// number is also held to the root of the text's size, unless more than that stand out. It falls only by
// much, so as not to flap.
func (s *Stats) aim(found *Corners, spectrum anchor.Spectrum) {
	const perRootToken, perRootDocument, slack = 1.0 / 8, 1.5, 0.7
	// A steep step settles the number, unless the signal has over leftover times as many dimensions.
	const leftover = 5
	if s.Params.Topics > 0 {
		s.Topics = s.Params.Most()
		return
	}
	size := min(perRootToken*math.Sqrt(s.Remembered), perRootDocument*math.Sqrt(s.Documents))
	few, stepped := outstanding(spectrum)
	n := max(2, min(found.Signal, int(size)), min(few, int(math.Sqrt(s.Documents))))
	if stepped && found.Signal <= leftover*few {
		n = few
	}
	n = min(cmp.Or(found.Rank, n), s.Params.Most())
	if n > s.Topics || float64(n) < slack*float64(s.Topics) {
		s.Topics = n
	}
}

// above counts the eigenvalues that are over so many times the noise.
func above(e anchor.Spectrum, times float64) int {
	return sort.Search(len(e.Values), func(k int) bool { return e.Values[k] <= times*e.Floor })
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

// outstanding is how many topics even a small text shows: the few eigenvalues that are well above the
// noise or, if there is a steep step among those, the ones above the highest.
func outstanding(e anchor.Spectrum) (n int, stepped bool) {
	const few, well, steep = 20, 1.8, 2
	n, highest := min(above(e, well), few, len(e.Values)-1), float64(steep)
	for k := n; k > 2; k-- {
		if step := e.Values[k-1] / e.Values[k]; step > highest {
			n, highest = k, step
		}
	}
	return n, highest > steep
}
