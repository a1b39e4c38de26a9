// Package memory holds the limit that the process stays within. Caches and queues size themselves
// by it, which changes their speed and never a result.
package memory

import (
	"context"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

// Least is the smallest limit that a pipeline can work in.
const Least = 256_000_000

// SetLimit makes the collector keep the whole process within a size. With 0, it is the container's
// limit, if there is one and GOMEMLIMIT isn't set.
func SetLimit(bytes int64) {
	if bytes == 0 && os.Getenv("GOMEMLIMIT") == "" {
		container, _ := memlimit.FromCgroup() // 0 outside a container
		bytes = int64(min(container, 1<<62))
	}
	if bytes > 0 {
		// The runtime doesn't count the program's code, and the heap overshoots while the collector runs.
		debug.SetMemoryLimit(max(bytes/2, bytes/10*9-48<<20))
	}
}

// Limit is the most that the Go heap should take. Without a limit it is the largest int64.
func Limit() int64 { return debug.SetMemoryLimit(-1) }

// Pace makes the collector run sooner than Go's default, which lets the heap double, unless GOGC is set.
// A collection costs as much as the memory that has pointers, and ours is mostly numbers. So the heap may
// grow by six times that memory, a sixty-fourth of the whole, and 2 MB. A quiet process, which would take
// many seconds to fill that room, gets as little as a third of it.
func Pace() {
	if os.Getenv("GOGC") == "" {
		pace(time.Now(), 0)
	}
}

// pace sets the room until the next collection, given the time of the last and the bytes allocated by then.
func pace(then time.Time, before int64) {
	const often = 4 * time.Second
	now, allocated, live := time.Now(), read("/gc/heap/allocs:bytes"), max(read(liveHeap), 4<<20)
	room := float64(6*read("/gc/scan/heap:bytes") + live/64 + 2<<20)
	if elapsed := now.Sub(then); elapsed > time.Second {
		room = min(room, max(room/3, float64(allocated-before)*float64(often)/float64(elapsed)))
	}
	debug.SetGCPercent(int(min(300, 100*room/float64(live))))
	runtime.AddCleanup(new([32]byte), func(struct{}) { pace(now, allocated) }, struct{}{}) // after the next collection
}

// Await waits, for at most so long, until three tenths of the limit are free: about what an estimate and
// a checkpoint need. Work in progress drains meanwhile, and so does NATS's cache, which holds all that was
// written in the last ten seconds.
func Await(ctx context.Context, most time.Duration) {
	const poll = 100 * time.Millisecond
	for ; most >= poll && ctx.Err() == nil && read(liveHeap) > Limit()/10*7; most -= poll {
		time.Sleep(poll)
		runtime.GC()
	}
}

// liveHeap is the heap that the last collection left.
const liveHeap = "/gc/heap/live:bytes"

func read(metric string) int64 {
	samples := []metrics.Sample{{Name: metric}}
	metrics.Read(samples)
	return int64(samples[0].Value.Uint64())
}
