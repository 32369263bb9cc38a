package doctor

import (
	"context"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/redactkit/redactkit/cmd/internal/doctor/dbcheck"
	"github.com/redactkit/redactkit/cmd/internal/sources"
	"github.com/redactkit/redactkit/internal/home"
)

// checkDatabases connects to each database, and checks the rules against its columns.
func (c *checkup) checkDatabases(ctx context.Context, dry *home.Runtime) {
	all, err := sources.Databases(c.snapshot)
	if err != nil {
		c.add(Fail, "database", "%v", err)
		return
	}
	for _, name := range slices.Sorted(maps.Keys(all)) {
		warnings, err := c.connect(ctx, all[name])
		if err != nil {
			c.add(Fail, "database", "%s: %v", name, err)
			continue
		}
		c.add(OK, "database", "%s answers", name)
		for _, warning := range warnings {
			c.add(Warn, "database", "%s: %s", name, warning)
		}
		c.checkColumnRules(ctx, dry, name)
	}
}

func (c *checkup) checkColumnRules(ctx context.Context, dry *home.Runtime, name string) {
	snapshot, manager, err := dry.Current(ctx)
	if err != nil { // the config's own check has said why
		return
	}
	problems, err := dbcheck.Unmatched(ctx, snapshot, manager.Session("doctor", "doctor"), name)
	if err != nil {
		c.add(Fail, "database", "%s: %v", name, err)
	}
	for _, problem := range problems {
		if !slices.Contains(c.findings, Finding{Level: Fail, Part: "database", Message: problem}) {
			c.add(Fail, "database", "%s", problem)
		}
	}
}

func (c *checkup) connect(ctx context.Context, d sources.Database) (warnings []string, err error) {
	source, err := sources.Resolve(c.snapshot, d)
	if err != nil {
		return nil, err
	}
	warnings, err = source.Warnings(ctx)
	if source.UnmaskedSQL {
		warnings = append(warnings, "unmasked_sql lets db_query past field rules")
	}
	return warnings, err
}

// checkFiles checks [files], and that its roots exist.
func (c *checkup) checkFiles() {
	files, err := sources.Files(c.snapshot)
	if err != nil {
		c.add(Fail, "files", "%v", err)
		return
	}
	for _, root := range files.AllowedRoots {
		if info, err := os.Stat(root); err != nil || !info.IsDir() {
			c.add(Warn, "files", "allowed_roots: %s is not a folder", root)
		}
	}
	readable := append([]string{c.home.Path("agents", "<id>"), c.home.Path("attachments")}, files.AllowedRoots...)
	c.add(OK, "files", "agents can read %s", strings.Join(readable, ", "))
}
