// Package doctor checks a home, and says what would keep it from working.
package doctor

import (
	"context"
	"fmt"

	"github.com/redactkit/redactkit/internal/home"
)

// A Level is how a [Finding] should be taken.
type Level string

// Only Fail stops anything from working.
const (
	OK   Level = "ok"
	Warn Level = "warn"
	Fail Level = "FAIL"
)

// A Finding is the outcome of one check.
type Finding struct {
	Level   Level
	Part    string
	Message string
}

// Options says what to check besides the home itself.
type Options struct {
	// Owner and Session name the session to open.
	Owner, Session string
	// ClientConfigs are MCP clients' files, whose servers should all be wrapped.
	ClientConfigs []string
}

// A checkup is one run of the checks.
type checkup struct {
	home     home.Home
	snapshot *home.Snapshot
	findings []Finding
}

func (c *checkup) add(level Level, part, format string, args ...any) {
	c.findings = append(c.findings, Finding{Level: level, Part: part, Message: fmt.Sprintf(format, args...)})
}

// Check runs every check, and returns the findings in the order to show them.
func Check(ctx context.Context, h home.Home, options Options) []Finding {
	c := &checkup{home: h, snapshot: h.Snapshot()}
	var warnings []string
	dry := h.NewRuntime(home.Options{Dry: true, Warn: func(message string) { warnings = append(warnings, message) }})
	defer func() { _ = dry.Close() }() // it has no file open

	if err := dry.Load(ctx); err != nil {
		c.add(Fail, "config", "%v", err)
	} else {
		c.checkConfig(warnings)
		c.checkStorage(ctx, options.Owner, options.Session)
		c.checkGateway()
	}
	c.checkDatabases(ctx, dry)
	c.checkFiles()
	c.checkModel(ctx, dry)
	c.checkOrg()
	for _, path := range options.ClientConfigs {
		c.checkClient(path)
	}
	return c.findings
}
