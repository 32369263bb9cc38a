// Package probe reads the home's real databases and files through the tools that agents call, to show
// what a rule does to them. It stores nothing, and returns no value that it read.
package probe

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/redactkit/redactkit/cmd/internal/edit"
	"github.com/redactkit/redactkit/cmd/internal/sources"
	"github.com/redactkit/redactkit/dbconn"
	"github.com/redactkit/redactkit/delegation"
	"github.com/redactkit/redactkit/filesrc"
	"github.com/redactkit/redactkit/redact"
	"github.com/redactkit/redactkit/registry"
)

// The tools that return a table's rows.
const (
	selectTool = "db_select"
	csvTool    = "csv_read"
	bookTool   = "xlsx_read"
)

// A Prober reads as an agent that holds every database, and the folders that all agents share.
type Prober struct {
	editor *edit.Editor
	tools  []registry.Tool
}

// New returns the prober of an editor's home.
func New(editor *edit.Editor) *Prober {
	p := &Prober{editor: editor}
	catalog := everySource{sources.Catalog{Runtime: editor.Runtime}}
	p.tools = slices.Concat(dbconn.Tools(catalog), filesrc.Tools(p.fence))
	return p
}

// agent is a name that no real agent can have, so the prober gets no agent's own folder.
var agent = delegation.Dashboard.String()

func (p *Prober) fence(agent string) (filesrc.Fence, error) {
	return sources.Fence(p.editor.Home.Snapshot(), agent)
}

// everySource is the home's catalog, with every database granted.
type everySource struct{ sources.Catalog }

func (c everySource) Grants(ctx context.Context, _ string) ([]string, error) {
	all, err := sources.Databases(c.Runtime.Snapshot(ctx))
	return slices.Sorted(maps.Keys(all)), err
}

// An answer is a tool's result before redaction, with the call that it answers.
type answer struct {
	session *redact.Session
	call    *redact.ToolCall
	masking registry.Masking
	result  json.RawMessage
}

// call runs one of redactkit's own tools under a manager's rules.
func (p *Prober) call(ctx context.Context, m *redact.Manager, tool string, args map[string]any) (answer, error) {
	at := slices.IndexFunc(p.tools, func(t registry.Tool) bool { return t.Name == tool })
	if at < 0 {
		return answer{}, fmt.Errorf("%s is not one of redactkit's own tools", tool)
	}
	encoded, err := json.Marshal(args)
	if err != nil {
		return answer{}, err
	}
	a := answer{
		session: m.Session("operator", "probe"),
		call:    &redact.ToolCall{Tool: tool, Args: encoded, KeepTokens: true},
	}
	if err := a.session.BeforeCall(ctx, a.call); err != nil {
		return answer{}, err
	}
	a.masking, err = a.session.Masking(a.call)
	if err != nil {
		return answer{}, err
	}
	a.result, err = p.tools[at].Run(ctx, registry.Call{Args: encoded, Agent: agent, Masking: a.masking})
	return a, err
}

// withRules calls use with a manager that has only these rules, and the draft's data sources.
func (p *Prober) withRules(d *edit.Draft, rules map[string]redact.Rule, use func(*redact.Manager) error) error {
	saved := d.Config()
	cfg := redact.Config{
		Profiles: []string{}, Rules: rules, DataSources: saved.DataSources, Sources: saved.Sources, NER: saved.NER,
	}
	return p.editor.Try(d, cfg, use)
}

// A File is a table file in a shared folder.
type File struct {
	// Name is the file's path below its folder.
	Name string `json:"name"`
	Path string `json:"path"`

	// Tool is the one that reads it.
	Tool string `json:"tool"`
}

// maxListings bounds the pages of file_list that [Prober.Files] asks for.
const maxListings = 8

// Files lists the table files in the shared folders and below them, and reports whether there may be more.
func (p *Prober) Files(ctx context.Context, d *edit.Draft) (files []File, truncated bool, err error) {
	fence, err := p.fence(agent)
	if err != nil {
		return nil, false, err
	}
	err = p.withRules(d, nil, func(m *redact.Manager) error {
		offset := 0
		for range maxListings {
			a, err := p.call(ctx, m, "file_list", map[string]any{"recursive": true, "offset": offset})
			if err != nil {
				return err
			}
			var listing struct {
				Entries []struct {
					Path     string `json:"path"`
					ReadWith string `json:"read_with"`
				} `json:"entries"`
				Truncated bool `json:"truncated"`
			}
			if err := json.Unmarshal(a.result, &listing); err != nil {
				return err
			}
			for _, e := range listing.Entries {
				if e.ReadWith == csvTool || e.ReadWith == bookTool {
					files = append(files, File{Name: e.Path, Path: absolute(e.Path, fence.Roots), Tool: e.ReadWith})
				}
			}
			offset += len(listing.Entries)
			truncated = listing.Truncated
			if !truncated {
				break
			}
		}
		return nil
	})
	return files, truncated, err
}

// absolute returns a listed path in the first root that has it.
func absolute(path string, roots []string) string {
	for _, root := range roots {
		if _, err := os.Lstat(filepath.Join(root, path)); err == nil && !filepath.IsAbs(path) {
			return filepath.Join(root, path)
		}
	}
	return path
}

// Columns reads a file as it is read for an agent under the draft's rules, which decide
// where its header is. The result has the names of the table, its sheets and its columns, and no rows.
func (p *Prober) Columns(ctx context.Context, d *edit.Draft, q filesrc.TableQuery) (*filesrc.Table, error) {
	fence, err := p.fence(agent)
	if err != nil {
		return nil, err
	}
	q.Limit = 1
	var table *filesrc.Table
	err = p.editor.Try(d, d.Config(), func(m *redact.Manager) error {
		masking, err := m.Session("operator", "probe").Masking(&redact.ToolCall{Tool: csvTool})
		if err != nil {
			return err
		}
		table, err = fence.ReadTable(ctx, q, masking)
		return err
	})
	if err != nil {
		// A rule that names a column which is gone refuses the file, and the operator is here to mend that.
		table, err = fence.ReadTable(ctx, q, nil)
	}
	if err != nil {
		return nil, err
	}
	table.Rows = nil
	return table, nil
}
