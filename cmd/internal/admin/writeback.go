package admin

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/redactkit/redactkit/cmd/internal/edit"
	"github.com/redactkit/redactkit/internal/names"
	"github.com/redactkit/redactkit/redact"
)

// A writeBack is what one tool gets when its arguments hold tokens.
type writeBack struct {
	// Key is the entry of tool_egress that decides, or "" if none does.
	Key         string   `json:"key"`
	Mode        string   `json:"restore_args"`
	AuditReveal bool     `json:"audit_reveal"`
	Categories  []string `json:"categories"`
	// Exceptions are the entries that give real values to some of the calls that the tool's name stands for.
	Exceptions []string `json:"exceptions"`
	// Sources are those that list the tool.
	Sources []string `json:"sources"`
}

const (
	modeDeny    = "deny"
	modeRestore = "restore"
)

func modeOf(rule redact.Egress) string {
	if rule.RestoreArgs == "" {
		return modeDeny
	}
	return rule.RestoreArgs
}

// writeBackOf picks the entry that decides in the way that the engine does.
func writeBackOf(cfg redact.Config, tool string) writeBack {
	key := names.BestGlob(cfg.ToolEgress, tool)
	rule := cfg.ToolEgress[key]
	w := writeBack{
		Key: key, Mode: modeOf(rule), AuditReveal: rule.AuditReveal, Categories: rule.Categories,
		Exceptions: []string{}, Sources: sourcesWith(cfg, tool),
	}
	for _, other := range slices.Sorted(maps.Keys(cfg.ToolEgress)) {
		if w.Mode != modeRestore && modeOf(cfg.ToolEgress[other]) == modeRestore && isException(other, tool) {
			w.Exceptions = append(w.Exceptions, other)
		}
	}
	return w
}

// isException reports whether an entry decides for some calls of a source's tool: "crm.find" does for
// "crm.*", and "crm.*" for a plain "find", which a source takes to be on any server.
func isException(key, tool string) bool {
	if key != tool && names.Glob(tool, key) {
		return true
	}
	_, onServer, hasServer := strings.Cut(key, ".")
	return hasServer && !strings.Contains(tool, ".") && (names.Glob(onServer, tool) || names.Glob(tool, onServer))
}

func sourcesWith(cfg redact.Config, tool string) []string {
	return orEmpty(slices.DeleteFunc(slices.Sorted(maps.Keys(cfg.DataSources)), func(name string) bool {
		return !slices.Contains(cfg.DataSources[name].Tools, tool)
	}))
}

func (s *Server) getWriteBack(ctx context.Context, p struct{ Tools []string }) (object, error) {
	cfg, err := s.store.Runtime.Snapshot(ctx).Redaction()
	tools := map[string]writeBack{}
	for _, tool := range p.Tools {
		tools[tool] = writeBackOf(cfg, tool)
	}
	return object{"tools": tools}, err
}

// serverKeys returns the entry "<server>.*" for each server that has one of the tools.
func serverKeys(tools []string) (keys []string) {
	for _, tool := range tools {
		if server, _, ok := strings.Cut(tool, "."); ok {
			keys = append(keys, server+".*")
		}
	}
	return keys
}

// orphanedKeys returns the entries of tool_egress that served these tools, and serve no source of cfg.
func orphanedKeys(cfg redact.Config, tools []string) []string {
	var inUse []string
	for _, source := range cfg.DataSources {
		inUse = slices.Concat(inUse, source.Tools, serverKeys(source.Tools))
	}
	served := slices.Concat(tools, serverKeys(tools))
	return slices.DeleteFunc(slices.Sorted(maps.Keys(cfg.ToolEgress)), func(key string) bool {
		return !slices.Contains(served, key) || slices.Contains(inUse, key)
	})
}

// setWriteBack gives a tool an entry of its own. The entry starts from the one that decided for
// the tool in before, so that a limit on categories is never lost.
func setWriteBack(d *edit.Draft, before redact.Config, tool string, change object) error {
	was := writeBackOf(before, tool)
	entry := object{"restore_args": was.Mode}
	if was.AuditReveal {
		entry["audit_reveal"] = true
	}
	if was.Categories != nil {
		entry["categories"] = was.Categories
	}
	maps.Copy(entry, change)
	return d.Set(entry, "redaction", "tool_egress", tool)
}

// checkNotShared refuses to change, unasked, what another source's tool gets.
func checkNotShared(before, after redact.Config, source, tool string) error {
	was := writeBackOf(before, tool)
	others := slices.DeleteFunc(was.Sources, func(name string) bool { return name == source })
	if len(others) == 0 || was.Mode == writeBackOf(after, tool).Mode {
		return nil
	}
	return fmt.Errorf("%s is also a tool of the source %s, with restore_args = %q; to change it for both, "+
		"name it in write_back_tools", tool, others[0], was.Mode)
}
