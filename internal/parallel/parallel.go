// Package parallel spreads independent tasks over all cores.
//
// Results stay the same for any number of cores as long as the caller fixes the tasks in advance
// and each task writes only to memory of its own.
package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// Team keeps scratch space for each core from one loop to the next. It runs one loop at a time.
type Team[S any] struct{ scratch []func() S }

// NewTeam returns a team that calls scratch once for each core that comes to take part.
func NewTeam[S any](scratch func() S) Team[S] {
	t := Team[S]{make([]func() S, runtime.GOMAXPROCS(0))}
	for i := range t.scratch {
		t.scratch[i] = sync.OnceValue(scratch)
	}
	return t
}

// For calls task for each i below n, and returns when all have. The caller works too, and waits
// for tasks rather than for goroutines, so a core that is busy elsewhere delays nothing.
func (t Team[S]) For(n int, task func(s S, i int)) {
	var next atomic.Int64
	var done sync.WaitGroup
	done.Add(n)
	work := func(scratch func() S) {
		for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
			task(scratch(), i)
			done.Done()
		}
	}
	for i := 1; i < min(n, len(t.scratch)); i++ {
		go work(t.scratch[i])
	}
	work(t.scratch[0])
	done.Wait()
}

// With is [Team.For] on a new team.
func With[S any](n int, scratch func() S, task func(s S, i int)) { NewTeam(scratch).For(n, task) }

// For is [With] without scratch space.
func For(n int, task func(i int)) {
	With(n, func() struct{} { return struct{}{} }, func(_ struct{}, i int) { task(i) })
}

// Ranges cuts the numbers below n into runs of at most size, and calls task for each.
func Ranges(n, size int, task func(start, end int)) {
	For((n+size-1)/size, func(i int) { task(i*size, min(n, (i+1)*size)) })
}
