// Package score measures topic models.
//
// Words are places in one vocabulary. A topic is a row of probabilities over it, and a document is
// the list of its tokens. Every function is pure.
package score

import (
	"cmp"
	"slices"
)

// Top returns a topic's n likeliest words, likeliest first. Ties go to the earlier word, and a
// word of probability zero is never among them.
func Top(topic []float32, n int) []int {
	top := make([]int, 0, n+1)
	var least float32
	for w, p := range topic {
		if p <= least {
			continue
		}
		at, _ := slices.BinarySearchFunc(top, w, func(a, b int) int {
			return cmp.Or(cmp.Compare(topic[b], topic[a]), cmp.Compare(a, b))
		})
		top = slices.Insert(top, at, w)
		if top = top[:min(n, len(top))]; n > 0 && len(top) == n {
			least = topic[top[n-1]]
		}
	}
	return top
}

// Tops returns the [Top] words of each topic.
func Tops(topics [][]float32, n int) [][]int {
	tops := make([][]int, len(topics))
	for k, topic := range topics {
		tops[k] = Top(topic, n)
	}
	return tops
}

// Diversity is the share of distinct words among all the topics' top words: 1 when no two topics
// share a word, and 1/K when K topics are all alike.
func Diversity(tops [][]int) float64 {
	words := slices.Concat(tops...)
	if len(words) == 0 {
		return 0
	}
	slices.Sort(words)
	return float64(len(slices.Compact(words))) / float64(len(words))
}

// Mean is the average of the values, or 0 if there are none.
func Mean(values []float64) (mean float64) {
	for _, v := range values {
		mean += v / float64(len(values))
	}
	return mean
}
