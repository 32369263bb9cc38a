package clikit

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// paceGC lets the heap grow between collections by 16 MiB or a fifth, whichever
// is more. Go's default is to let it double, which for a small heap is too
// often and around a 64 MiB message is too much.
func paceGC() {
	if os.Getenv("GOGC") != "" {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	liveBytes := max(live[0].Value.Uint64(), 1)
	percent := 100 * (16 << 20) / liveBytes
	debug.SetGCPercent(int(min(max(percent, 20), 400)))
	// The next collection frees this array, and so sets the pace again.
	runtime.AddCleanup(new([32]byte), func(struct{}) { paceGC() }, struct{}{})
}
