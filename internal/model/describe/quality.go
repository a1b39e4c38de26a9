package describe

import (
	"fmt"
	"math"

	"steradian.example/steradian/internal/model/score"
	"steradian.example/steradian/schemas"
)

const (
	// The top words of filler make up less than fillerMass of it, have less than fillerShare of their
	// uses in it, and a coherence under fillerCoherence.
	fillerMass, fillerShare, fillerCoherence = 0.2, 0.75, 0.04
	// Either less than fillerCover of its documents have a term of its label, or its candidates meet less
	// than fillerMeetings times as often as chance has them, where that gives fewestMeetings to judge by.
	fillerCover, fillerMeetings, fewestMeetings = 0.25, 1.4, 100

	// A topic is thin with under fewDocuments, or with under enoughDocuments unless its coherence is at
	// least plainCoherence. A whole model is thin with under enoughDocuments.
	fewDocuments, enoughDocuments = 10, 100
	plainCoherence                = 0.1
)

// coherence returns each topic's NPMI in the sample.
func (r *reading) coherence(words [][]word) []float64 {
	tops := make([][]int, len(words))
	for k := range words {
		for _, w := range head(words[k], judgedWords) {
			place := w.place
			if place < 0 {
				place = len(r.bags.Hashes)
			}
			tops[k] = append(tops[k], place)
		}
	}
	c := score.NewCoherence(tops)
	var tokens []int
	for d, doc := range r.documents {
		if !doc.sampled || doc.is(copied) {
			continue
		}
		bag, _ := r.bags.Bag(d)
		tokens = tokens[:0]
		for _, w := range bag {
			tokens = append(tokens, int(w))
		}
		c.Add(tokens)
	}
	return c.NPMI(0.5)
}

// isFiller reports whether topic k is of words that go with any subject, or of odds and ends that no
// label describes. Each sign alone also fits real topics, and a real topic is a worse thing to play down
// than filler is to show. None of them needs to know the language.
func (r *reading) isFiller(k int, s subject, coherence float64) bool {
	top := head(s.words, judgedWords)
	var mass, share float64
	for _, w := range top {
		mass += w.probability
		share += w.exclusivity / float64(len(top))
	}
	if mass >= fillerMass || share >= fillerShare || coherence >= fillerCoherence {
		return false
	}
	if labelled, all := r.labelled(k, s); all >= fewDocuments && float64(len(labelled)) < fillerCover*float64(all) {
		return true
	}
	met, byChance := r.meetings(s.words)
	return byChance >= fewestMeetings && met < fillerMeetings*byChance
}

// meetings counts the pairs of these words that share a sampled document, and those that would if
// words were dealt to documents at random. It is the test for short posts, where the coherence of a
// real topic can be low too, since most pairs of its words never meet in the sample.
func (r *reading) meetings(words []word) (met, byChance float64) {
	defer r.ranking(words)()
	var uses [candidates + 1]float64 // by rank, and first those of all other words
	var tokens, pairs float64
	for d, doc := range r.documents {
		if !doc.sampled || doc.is(copied) {
			continue
		}
		bag, _ := r.bags.Bag(d)
		others := uses[0]
		for _, w := range bag {
			uses[r.ranks[w]]++
		}
		n := float64(len(bag))
		hits := n - (uses[0] - others)
		met, pairs, tokens = met+hits*(hits-1)/2, pairs+n*(n-1)/2, tokens+n
	}
	for _, n := range uses[1:] {
		byChance += n * (tokens - uses[0] - n)
	}
	return met, pairs * byChance / max(1, tokens*tokens)
}

// evidence estimates how many distinct documents the model rests on. Where they have faded to weights
// w, that is their effective number, (Σ w)² / Σ w².
func (r *reading) evidence() float64 {
	var sum, squares float64
	for _, doc := range r.documents {
		if !doc.is(copied) {
			sum, squares = sum+doc.weight, squares+doc.weight*math.Exp2(-doc.halfLives)
		}
	}
	if squares == 0 {
		return 0
	}
	return sum * sum / squares
}

// isThin reports whether a topic of so many documents may owe its words to chance.
func isThin(documents, coherence float64) bool {
	return documents < fewDocuments || documents < enoughDocuments && coherence < plainCoherence
}

// thinNote warns if the model as a whole rests on too few documents, or most of its topics do.
func thinNote(documents float64, topics []schemas.Topic) string {
	thin := 0
	for _, t := range topics {
		if t.Thin {
			thin++
		}
	}
	switch {
	case documents == 0: // a model that came without its traffic
		return ""
	case documents < enoughDocuments:
		return fmt.Sprintf("the evidence is thin: these topics rest on only about %.0f distinct documents, so their words may be chance", documents)
	case 2*thin > len(topics):
		return fmt.Sprintf("the evidence is thin: %d of the %d topics rest on so few documents that their words may be chance", thin, len(topics))
	}
	return ""
}
