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

// For calls task(i) for each i below n, and returns when all have.
func For(n int, task func(i int)) {
	With(n, func() struct{} { return struct{}{} }, func(_ struct{}, i int) { task(i) })
}

// With is [For] with scratch space, made once for each goroutine that takes part.
func With[S any](n int, scratch func() S, task func(s S, i int)) {
	var next atomic.Int64
	work := func() {
		i := int(next.Add(1)) - 1
		if i >= n {
			return
		}
		for s := scratch(); i < n; i = int(next.Add(1)) - 1 {
			task(s, i)
		}
	}
	var wg sync.WaitGroup
	for range min(n, runtime.GOMAXPROCS(0)) - 1 {
		wg.Go(work)
	}
	work()
	wg.Wait()
}

// Ranges cuts the numbers below n into runs of at most size, and calls task for each.
func Ranges(n, size int, task func(start, end int)) {
	For((n+size-1)/size, func(i int) { task(i*size, min(n, (i+1)*size)) })
}
