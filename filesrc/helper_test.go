package filesrc

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/redactkit/redactkit/internal/rawjson"
	"github.com/redactkit/redactkit/internal/testutil/must"
	"github.com/redactkit/redactkit/redact"
	"github.com/redactkit/redactkit/registry"
)

// A desk is a folder behind the tools and a session.
type desk struct {
	testing.TB
	dir     string
	fence   Fence
	session *redact.Session
}

// newDesk has one rule, on the fields given, and no profiles.
func newDesk(t testing.TB, fields ...string) *desk {
	config := "[redaction]\nprofiles = []\n"
	if fields != nil {
		config += "[redaction.rules.r]\ntype = 'db_field'\nsource = 'files'\ncategory = 'X'\nfields = " + string(must.Get(json.Marshal(fields)))
	}
	return deskWith(t, config)
}

func deskWith(t testing.TB, config string) *desk {
	m := must.Get(redact.New(must.Get(redact.ParseConfig("test", []byte(config))), nil))
	t.Cleanup(func() { _ = m.Close() })
	dir := t.TempDir()
	return &desk{t, dir, Fence{Roots: []string{dir}}, m.Session("o", "s")}
}

func (d *desk) write(name, content string) *desk {
	path := filepath.Join(d.dir, name)
	must.Do(os.MkdirAll(filepath.Dir(path), 0o700))
	must.Do(os.WriteFile(path, []byte(content), 0o600))
	return d
}

// call returns what the model would see. The arguments are JSON members.
func (d *desk) call(tool, path string, args ...string) ([]byte, error) {
	ctx := context.Background()
	members := append([]string{`"path":` + string(rawjson.Quote(path))}, slices.DeleteFunc(args, func(s string) bool { return s == "" })...)
	call := &redact.ToolCall{Tool: tool, Args: []byte("{" + strings.Join(members, ",") + "}"), KeepTokens: true}
	must.Do(d.session.BeforeCall(ctx, call))
	tools := Tools(func(string) (Fence, error) { return d.fence, nil })
	run := tools[slices.IndexFunc(tools, func(t registry.Tool) bool { return t.Name == tool })].Run
	out, err := run(ctx, registry.Call{Args: call.Args, Masking: must.Get(d.session.Masking(call))})
	if err != nil {
		return nil, err
	}
	return d.session.AfterCall(ctx, call, out)
}

func (d *desk) table(path string, args ...string) ([]byte, error) {
	if strings.Contains(Hint(path), "xlsx_read") {
		return d.call("xlsx_read", path, args...)
	}
	return d.call("csv_read", path, args...)
}

var anyToken = regexp.MustCompile(`<REDACT:\w+:\w+>`)

// brief spells JSON without quotes, and each token as its value in <>.
func (d *desk) brief(raw []byte) string {
	return strings.ReplaceAll(anyToken.ReplaceAllStringFunc(string(raw), func(token string) string {
		return "<" + must.Get(d.session.Restore(context.Background(), token, redact.Recipient{ID: "o"})) + ">"
	}), `"`, "")
}

// gives checks a table's rows or, if want starts with "!", a part of the refusal.
func (d *desk) gives(want, path string, args ...string) []byte {
	d.Helper()
	out, err := d.table(path, args...)
	if refusal, ok := strings.CutPrefix(want, "!"); ok {
		d.refuses(refusal, out, err)
	} else if got := d.brief(rawjson.Get(out, "rows")); err != nil || got != want {
		d.Errorf("%s %s\n got %s, %v\nwant %s", path, args, got, err, want)
	}
	return out
}

func (d *desk) refuses(want string, out []byte, err error) {
	d.Helper()
	if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "Mira") {
		d.Errorf("got %.300s, %v\nwant a refusal with %q", out, err, want)
	}
}

func (d *desk) has(out []byte, key, want string) {
	d.Helper()
	if got := d.brief(rawjson.Get(out, key)); !strings.Contains(got, want) {
		d.Errorf("%s is %.300s, without %s", key, got, want)
	}
}
