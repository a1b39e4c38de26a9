package describe

import (
	"slices"
	"time"

	"steradian.example/steradian/internal/input/bag"
)

// strayPace is the part of a topic's usual pace under which its earlier documents are taken for strays.
const strayPace = 0.05

// began returns when topic k's documents began, or the zero time if they have none.
//
// Its documents are those kept that have it as their first topic and hold a term of its label. A few
// such are found long before any subject begins, so this is not the earliest. It goes back from the
// first quartile for as long as that gains more documents than strays would account for in the time.
func (r *reading) began(k int, s subject) time.Time {
	var times []int64
	labelled, _ := r.labelled(k, s)
	for _, d := range labelled {
		if at := r.documents[d].time(); at != 0 {
			times = append(times, at)
		}
	}
	if len(times) == 0 {
		return time.Time{}
	}
	slices.Sort(times)
	low, high := len(times)/4, len(times)*3/4
	perSecond := strayPace * float64(high-low) / float64(max(1, times[high]-times[low]))
	first, most := low, 0.0
	for i := low - 1; i >= 0; i-- {
		if gain := float64(low-i) - perSecond*float64(times[low]-times[i]); gain > most {
			first, most = i, gain
		}
	}
	return bag.Time(times[first])
}
