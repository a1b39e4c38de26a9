package refine

import (
	"cmp"
	"math"
	"slices"

	"steradian.example/steradian/internal/model/learn"
	"steradian.example/steradian/internal/model/topic"
	"steradian.example/steradian/schemas"
)

const (
	// coreWords is how many leading words say what a topic is about.
	coreWords = 15
	// A topic keeps its id while the cosine between its leading words and those it was born with is
	// over driftCosine. An id that has lost its topic passes to a new one on the [sameSubject].
	driftCosine = 0.4
)

// identify gives every topic of the model an id, and reports the ids that came and went. A faded topic
// is cheap room for a subject that has none, so an id follows the words and not the column. rows
// gives each column its topic in the model.
func (e *estimate) identify(m *topic.Model, rows []int) {
	leads, stopped := leadingWords(m), e.guidance.Stopped()
	// An id that a user's merger left on several columns has not ended while one of them lasts.
	ended := slices.DeleteFunc(e.ended, func(t column) bool { return e.columnOf(t.ID) >= 0 })
	cores, before := make([][]share, len(m.Topics)), make([]int, len(m.Topics))
	for row := range m.Topics {
		info, t := &m.Topics[row], e.Topics[slices.Index(rows, row)]
		cores[row] = slices.DeleteFunc(slices.Clone(t.Core), func(s share) bool { return stopped[s.Hash] || m.Ignores(s.Hash) })
		if len(cores[row]) == 0 {
			cores[row] = leads[row]
		} else if info.Pin == "" && !e.hidden(t) && cosine(cores[row], leads[row]) < driftCosine {
			ended, before[row], info.ID = append(ended, t), t.ID, 0
		}
	}
	slices.SortFunc(ended, func(a, b column) int { return cmp.Compare(a.ID, b.ID) })
	ended = slices.CompactFunc(ended, func(a, b column) bool { return a.ID == b.ID })

	var born []int
	for row := range m.Topics {
		if m.Topics[row].ID != 0 {
			continue
		}
		if i := slices.IndexFunc(ended, func(t column) bool { return cosine(t.Core, leads[row]) > sameSubject }); i >= 0 {
			m.Topics[row].ID, cores[row] = ended[i].ID, ended[i].Core
			ended = slices.Delete(ended, i, i+1)
			continue
		}
		e.learner.LastID++
		m.Topics[row].ID, cores[row], born = e.learner.LastID, leads[row], append(born, row)
	}
	for k, row := range rows {
		t := &e.Topics[k] // it is no longer a candidate, and keeps only what a checkpoint has
		*t = column{ID: m.Topics[row].ID, Alpha: t.Alpha, Pin: t.Pin, Core: cores[row]}
	}

	for _, t := range ended {
		change := learn.Change{Kind: schemas.Retired, Topic: t.ID}
		if row := slices.Index(before, t.ID); slices.Contains(born, row) {
			change.Successor = m.Topics[row].ID
		}
		e.changes = append(e.changes, change)
	}
	for _, row := range born {
		change := learn.Change{Kind: schemas.Born, Topic: m.Topics[row].ID}
		if before[row] != 0 && e.columnOf(before[row]) < 0 {
			change.Parents = []int{before[row]}
		}
		e.changes = append(e.changes, change)
	}
}

// leadingWords returns each topic's likeliest words, in order.
func leadingWords(m *topic.Model) [][]share {
	leads := make([][]share, len(m.Topics))
	for w, hash := range m.Hashes {
		rows, counts := m.Counts.Row(w)
		for i, row := range rows {
			lead, word := leads[row], share{hash, counts[i] * m.Scales[row]}
			at := len(lead)
			for at > 0 && lead[at-1].Part < word.Part {
				at--
			}
			if at < coreWords {
				leads[row] = slices.Insert(lead[:min(len(lead), coreWords-1)], at, word)
			}
		}
	}
	return leads
}

func cosine(a, b []share) float64 {
	dot := func(a, b []share) (sum float64) {
		for _, x := range a {
			for _, y := range b {
				if x.Hash == y.Hash {
					sum += float64(x.Part * y.Part)
				}
			}
		}
		return sum
	}
	return dot(a, b) / math.Sqrt(dot(a, a)*dot(b, b)+1e-60)
}
