package parallel

import (
	"runtime"
	"slices"
	"testing"
)

func TestEachStepSeesAllOfTheOneBefore(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(8))
	const width, depth = 13, 300
	var rows [depth + 1][width]int
	var steps []Step[*int]
	for s := range depth {
		steps = append(steps, Step[*int]{}, Step[*int]{width, func(least *int, i int) {
			*least = slices.Min(rows[s][:])
			runtime.Gosched()
			rows[s+1][i] = *least + 1
		}})
	}
	Steps(func() *int { return new(int) }, steps...)
	if got := slices.Min(rows[depth][:]); got != depth {
		t.Errorf("counted %d steps, want %d", got, depth)
	}
}
