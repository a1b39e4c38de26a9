package story

import "steradian.example/steradian/internal/bag"

// Detector watches a stream for stories.
type Detector struct {
	// Read is how many documents it has seen.
	Read uint64
}

// NewDetector returns a detector that has seen nothing.
func NewDetector() *Detector { return &Detector{} }

// Observe reads the next epoch of the log and returns the stories that it raises, in order.
func (t *Detector) Observe(e *bag.Epoch) []Story {
	t.Read += uint64(e.Len())
	return nil
}
