package memory

import (
	"runtime"
	"testing"
	"time"
)

func TestAHeapOfNumbersGrowsLessThanOneOfPointers(t *testing.T) {
	t.Setenv("GOGC", "")
	growth := func() int64 {
		runtime.GC()
		Pace()
		return read("/gc/gogc:percent")
	}
	numbers := make([]uint64, 16<<20)
	if percent := growth(); percent > 25 {
		t.Errorf("128 MB of numbers may grow by %d%%", percent)
	}
	pointers := make([]*uint64, 4<<20)
	if percent := growth(); percent < 75 {
		t.Errorf("with 32 MB of pointers, they may grow by only %d%%", percent)
	}
	busy := read("/gc/gogc:percent")
	if pace(time.Now().Add(-time.Minute), read("/gc/heap/allocs:bytes")); read("/gc/gogc:percent") > busy/2 {
		t.Errorf("after a quiet minute they may grow by %d%%, against %d%%", read("/gc/gogc:percent"), busy)
	}
	runtime.KeepAlive(numbers)
	runtime.KeepAlive(pointers)
}
