package refine

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"steradian.example/steradian/internal/model/gibbs"
	"steradian.example/steradian/internal/model/learn"
)

const (
	// A function word is at least functionShare of the text, and its evenness is over clearEvenness.
	functionShare, clearEvenness = 0.001, 0.85
	// If such words are over unlistedShare of the text, its language has no stop list. Pronouns and the
	// like are then still there, and vary more with the subject, so unlistedEvenness is enough.
	unlistedShare, unlistedEvenness = 0.1, 0.66
)

// dropFunctionWords starts the chain again if the topics show other function words than it lacks, and
// reports whether they do.
func (e *estimate) dropFunctionWords() bool {
	if e.Tokenised || e.Sample.Len() == 0 || len(e.Topics) == 0 {
		return false
	}
	words := e.findFunctionWords(!e.young)
	if slices.Equal(words, e.FunctionWords) {
		return false
	}
	e.FunctionWords = words
	e.start(e.span.Topics)
	return true
}

// findFunctionWords returns the frequent words that every topic's documents use about as often. If
// settled, a word that is already one needs less evenness, so that it does not come and go.
func (c *corpus) findFunctionWords(settled bool) (hashes []uint64) {
	f := c.frequent(gibbs.MaxLength)
	evenness, clearShare := c.evenness(f), 0.0
	for rank, set := range f.sets {
		hash, share := c.Words.Hashes[f.words[rank]], float64(c.Usage.Lifetime[f.words[rank]])/c.Usage.Total
		if share < functionShare || set.common(set) < max(learn.MinDocuments, 2*float64(len(c.Topics))) {
			evenness[rank] = 0
		} else if settled && slices.Contains(c.FunctionWords, hash) {
			evenness[rank] /= clearEvenness
		}
		if evenness[rank] > clearEvenness && !slices.Contains(c.Boilerplate, hash) {
			clearShare += share
		}
	}
	found := make([]bool, len(f.words))
	for rank, even := range evenness {
		if found[rank] = even > clearEvenness || even > unlistedEvenness && clearShare > unlistedShare; found[rank] {
			hashes = append(hashes, c.Words.Hashes[f.words[rank]])
		}
	}
	// If no subjects are left without them, the text has only one, and these words are it.
	if len(hashes) == 0 || len(c.Topics) < 2 || !c.hasSubjects(f, func(int) bool { return true }, found) {
		return nil
	}
	slices.Sort(hashes)
	return hashes
}

// evenness measures each frequent word. With r_k its rate in the documents of topic k, that is the
// geometric mean of r over the arithmetic mean: 1 for "the", and near 0 for a word that some subjects never use.
func (c *corpus) evenness(f *frequent) []float64 {
	k := len(c.Topics)
	uses, all, mix := make([]float64, len(f.sets)*k), make([]float64, k), make([]float64, k)
	for _, d := range f.documents {
		words, topics := c.Sample.At(d)
		clear(mix)
		for _, t := range topics {
			if t != gibbs.None {
				mix[t]++
			}
		}
		main := floats.MaxIdx(mix)
		if mix[main] == 0 {
			continue
		}
		all[main] += float64(len(words))
		for _, w := range words {
			if rank := int(f.ranks[w]); rank < len(f.sets) {
				uses[rank*k+main]++
			}
		}
	}
	evenness := make([]float64, len(f.sets))
	for rank := range evenness {
		row := uses[rank*k:][:k]
		rate := floats.Sum(row) / (floats.Sum(all) + 1)
		var sum, logs float64
		for t, n := range row {
			r := (n + 1) / (rate*all[t] + 1)
			sum, logs = sum+r, logs+math.Log(r)
		}
		evenness[rank] = math.Exp(logs/float64(k)) / (sum / float64(k))
	}
	return evenness
}
