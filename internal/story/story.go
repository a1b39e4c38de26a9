// Package story finds emerging stories in a stream of documents.
package story

import (
	"steradian.example/steradian/internal/bag"
	"steradian.example/steradian/schemas"
)

// Story is a burst of related documents, as it stood when it was raised.
type Story struct {
	// Words are the most telling first.
	Words []string
	// Received is how many documents had been read, up to the one that raised the story.
	Received uint64
	// Time is the stream's time then, in Unix seconds, or 0 if it has none.
	Time int64
	// Score is how surprising the burst is, in nats.
	Score float64
	// Authors is how many distinct authors had told the story, where documents name them.
	Authors int
	// Examples are distinct, and the most typical first.
	Examples []schemas.Example
	// Documents are the story's documents so far.
	Documents bag.Set
}
