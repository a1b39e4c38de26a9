package schemas

import "time"

// Kind says what an [Event] reports.
type Kind string

// The kinds of event. Born, Merged and Retired explain every change in the set of topic ids.
const (
	// Emerging reports a new story. Topic is the topic that holds it.
	Emerging Kind = "emerging"
	// Born reports a topic id's first appearance.
	Born Kind = "born"
	// Merged reports that the two Parents are now Topic, the older of them.
	Merged Kind = "merged"
	// Retired reports that Topic has faded away.
	Retired Kind = "retired"
)

// Event reports a change in the topics.
type Event struct {
	Schema int `json:"schema"`
	// ID is the same for a repeat of this event, and sorts after the IDs of earlier ones.
	ID    string `json:"id"`
	Kind  Kind   `json:"kind"`
	Topic int    `json:"topic"`
	// Version is the first model that shows the change.
	Version uint64   `json:"version"`
	Label   string   `json:"label"`
	Words   []string `json:"words"`
	// Received is how many documents the pipeline had read when the event was raised.
	Received uint64    `json:"received"`
	Time     time.Time `json:"time,omitzero"`
	Parents  []int     `json:"parents,omitempty"`
	// Score is how surprising an emerging story is, in nats.
	Score float64 `json:"score,omitempty"`
	// Authors is how many distinct authors had told an emerging story, where documents name them.
	Authors  int       `json:"authors,omitempty"`
	Examples []Example `json:"examples"`
}
