//go:build !unix

package redact

import "time"

var processStart = time.Now()

// cpuTime is the time on the clock, where the process's own is not to be had.
func cpuTime() time.Duration { return time.Since(processStart) }
