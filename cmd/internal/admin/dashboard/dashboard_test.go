package dashboard

import (
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/redactkit/redactkit/internal/testutil/testenv"
)

func TestTypes(t *testing.T) {
	tsc := testenv.Path(t, "node_modules/.bin/tsc", "npm ci --prefix cmd/internal/admin/dashboard")
	if out, err := exec.Command(tsc).CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}

func TestOnlyFilesAreServed(t *testing.T) {
	for path, want := range map[string]string{"/": "text/html", "/js/main.js": "text/javascript", "/js/": "text/plain", "/lost.js": "text/plain"} {
		w := httptest.NewRecorder()
		Handler().ServeHTTP(w, httptest.NewRequest(http.MethodGet, path, nil))
		if !strings.HasPrefix(w.Header().Get("Content-Type"), want) || (w.Code == http.StatusNotFound) != (want == "text/plain") {
			t.Errorf("%s: %d %v", path, w.Code, w.Header())
		}
	}
}

func TestEachTextIsInThreeLanguages(t *testing.T) {
	entry, placeholder := regexp.MustCompile(`^  '?([\w.]+)'?: \['([^']+)', '([^']+)', '([^']+)'\],$`), regexp.MustCompile(`\{\w+\}`)
	names := func(text string) []string {
		return slices.Compact(slices.Sorted(slices.Values(placeholder.FindAllString(text, -1))))
	}
	paths, _ := fs.Glob(files, "web/js/text/*.js")
	seen := map[string]bool{}
	for _, path := range paths {
		text, _ := files.ReadFile(path)
		for line := range strings.Lines(string(text)) {
			if !strings.HasPrefix(line, " ") {
				continue
			}
			m := entry.FindStringSubmatch(strings.TrimRight(line, "\r\n"))
			if m == nil || seen[m[1]] || !slices.Equal(names(m[2]), names(m[3])) || !slices.Equal(names(m[2]), names(m[4])) {
				t.Fatalf("%s: %s", path, line)
			}
			seen[m[1]] = true
		}
	}
	if !seen["save"] {
		t.Error("no texts were found")
	}
}
