//go:build unix

package filesrc

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/redactkit/redactkit/internal/testutil/must"
)

func TestFence(t *testing.T) {
	d := newDesk(t, "people.csv.name").write("in/people.csv", clean).write("in/a.txt", "open").write("inner/b.txt", "Mira")
	d.write("in/home/key.txt", "Mira").write("in/home/drop/c.txt", "open").write("in/secret.txt", "Mira")
	at := func(path string) string { return filepath.Join(d.dir, path) }
	d.fence = Fence{Roots: []string{at("in"), at("in/home"), at("in/home/drop")}, Private: []string{at("in/home"), at("in/secret.txt")}}
	for link, target := range map[string]string{
		"out.txt": "inner/b.txt", "dir": "inner", "lost.txt": "none", "key.txt": "in/home/key.txt",
		"same.txt": "in/a.txt", "alias.txt": "in/people.csv", "alias.csv": "in/people.csv",
	} {
		must.Do(os.Symlink(at(target), at("in/"+link)))
	}
	must.Do(os.Link(at("in/secret.txt"), at("in/hard.txt")))
	must.Do(syscall.Mkfifo(at("in/pipe.txt"), 0o600))
	for path, want := range map[string]string{
		"": "required", "../inner/b.txt": `".."`, at("in") + "/../in/a.txt": `".."`, `..\a.txt`: `".."`,
		at("inner/b.txt"): "is outside", at("inner/none.txt"): "is outside",
		"home/key.txt": "is outside", "secret.txt": "is outside", "hard.txt": "is outside", "key.txt": "symlink",
		"out.txt": "symlink", "dir/b.txt": "symlink", at("in/dir/none.txt"): "symlink", "lost.txt": "symlink",
		"none.txt": "no such file", at("in/none.txt"): "no such file",
		"pipe.txt": "not a regular file", at("in"): "not a regular file", "alias.txt": "use csv_read",
	} {
		out, err := d.call("file_read", path)
		d.refuses(want, out, err)
	}
	for _, path := range []string{"a.txt", at("in/a.txt"), "same.txt", "c.txt"} {
		d.has(must.Get(d.call("file_read", path)), "text", "open")
	}
	d.gives(cleanRows, "alias.csv")
}

func TestFilesOverTheirCaps(t *testing.T) {
	d := newDesk(t)
	for name, c := range map[string]struct {
		size int64
		want string
	}{"a.csv": {64<<20 + 1, "!larger than 64 MiB"}, "a.xlsx": {32<<20 + 1, "!larger than 32 MiB"}} {
		must.Do(os.Truncate(filepath.Join(d.write(name, "").dir, name), c.size))
		d.gives(c.want, name)
	}
}

func TestAPathMayHoldAToken(t *testing.T) {
	d := deskWith(t, "").write("mei@example.com/a.txt", "open")
	out := must.Get(d.call("file_read", must.Get(d.session.Redact(t.Context(), "mei@example.com"))+"/a.txt"))
	d.has(out, "text", "open")
	d.has(out, "path", "<mei@example.com>/a.txt")
}
