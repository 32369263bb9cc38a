//go:build unix

package redact

import (
	"syscall"
	"time"

	"github.com/redactkit/redactkit/internal/testutil/must"
)

// cpuTime is the process's own time so far, which other work on the machine does not add to.
func cpuTime() time.Duration {
	var usage syscall.Rusage
	must.Do(syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
