// Package story groups the documents of a stream by the event that they are about.
//
// A document is a sparse vector of its words, weighted by their rarity. It joins the nearest group
// that is near enough, or pairs with a lone document, or waits among the lone ones. A group is the
// sum of its documents. As it grows it takes in lone documents and merges with its neighbours. With
// three voices and words of its own it is a story and has an id, and if those words are bursting it
// raises an alert. docs/stories.md has the rules as users see them.
//
// Documents are handled one by one, so the stories depend on their order and not on where epochs
// end, except that a deletion applies from the start of its epoch. A [Tracker] is bounded, and one
// restored from its encoding behaves as the original.
package story

import (
	"steradian.example/steradian/internal/input/bag"
	"steradian.example/steradian/internal/packed"
	"steradian.example/steradian/schemas"
)

// Result is what one epoch did to the stories. A document is given to a story at most once, and
// that story may have merged since, even within the epoch.
type Result struct {
	// Stories has the id of each document's story, or 0.
	Stories packed.Slice[uint32] `msgpack:"Stories"`
	// LatePositions are documents of earlier epochs that have now joined the LateStories.
	LatePositions packed.Slice[uint64] `msgpack:"LatePositions"`
	LateStories   packed.Slice[uint32] `msgpack:"LateStories"`
	// Changes has one entry for each story that changed, in the order in which they first did. Before
	// those come the alerts of any that have taken a turn since.
	Changes []Change `msgpack:"Changes"`
}

// Change reports that a story began, grew notably, changed its status, merged or ended.
type Change struct {
	// Story is as it stood at the end of the epoch or before its turn, without its Topic and Revision.
	Story schemas.Story `msgpack:"Story"`
	// Sample has the words of the story's examples.
	Sample bag.Set `msgpack:"Sample"`
	// Alert says that the story became news in this epoch, and Score how surprising it was, in nats.
	// The document that made it so was the last of Received in the log, and has this Time, or 0.
	Alert    bool    `msgpack:"Alert"`
	Score    float64 `msgpack:"Score"`
	Received uint64  `msgpack:"Received"`
	Time     int64   `msgpack:"Time"`
}
