package cli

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
	debug.SetGCPercent(int(min(max(100*(16<<20)/max(live[0].Value.Uint64(), 1), 20), 400)))
	runtime.AddCleanup(new([32]byte), func(struct{}) { paceGC() }, struct{}{})
}
