package schemas

import "slices"

// Without returns the event less the examples that an update lists as Withdrawn.
func (e Event) Without(withdrawn []string) Event {
	e.Examples = slices.DeleteFunc(append([]Example{}, e.Examples...), func(x Example) bool {
		return slices.Contains(withdrawn, x.ID)
	})
	return e
}
