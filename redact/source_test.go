package redact

import (
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/redactkit/redactkit/internal/testutil/must"
)

var sourceDir = flag.String("source", "", "a `folder` for BenchmarkFindingsInSource, with a subfolder for each language")

// BenchmarkFindingsInSource redacts all the files under -source in one session, so that values that spread
// count too. With -v it prints each finding in its line, to be read and judged.
func BenchmarkFindingsInSource(b *testing.B) {
	if *sourceDir == "" {
		b.Skip("it needs -source")
	}
	s := newManager(b, Config{}, nil).Transient("alice")
	for _, language := range must.Get(os.ReadDir(*sourceDir)) {
		b.Run(language.Name(), func(b *testing.B) {
			size := 0
			findings := 0
			root := filepath.Join(*sourceDir, language.Name())
			must.Do(filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
				if err == nil && !entry.IsDir() {
					text := strings.ToValidUTF8(string(must.Get(os.ReadFile(path))), "")
					size += len(text)
					findings += countFindings(b, s, language.Name(), text)
				}
				return err
			}))
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(size)/1e6, "MB")
			b.ReportMetric(float64(findings), "findings")
		})
	}
}

func countFindings(b *testing.B, s *Session, language, text string) int {
	edits := must.Get(s.newRedaction(must.Get(s.engine()), text, false).preview(b.Context()))
	for _, e := range edits {
		if testing.Verbose() {
			before := text[max(e.Start-60, 0):e.Start]
			after, _, _ := strings.Cut(text[e.End:min(int(e.End)+30, len(text))], "\n")
			line := before[strings.LastIndexByte(before, '\n')+1:] + "«" + text[e.Start:e.End] + "»" + after
			fmt.Printf("%s\t%s\t%v\t%v\t%q\n", language, e.By.Rule, e.Basis.Tier, e.Basis.Reason, strings.TrimSpace(line))
		}
	}
	if len(edits) > 0 {
		redacted(b, s, text)
	}
	return len(edits)
}

func TestOwnRulesDoNotGiveWayToSource(t *testing.T) {
	const source = "package probe\n\nvar resolver = \"8.8.8.8\"\n"
	equal(t, marked(t, newManager(t, Config{}, nil), source), source)
	own := Config{Rules: map[string]Rule{"resolver": {Type: "regex", Category: "HOST", Pattern: `8\.8\.8\.8`}}}
	equal(t, marked(t, newManager(t, own, nil), source), strings.Replace(source, "8.8.8.8", "«8.8.8.8»", 1))
}
