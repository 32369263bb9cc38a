package redact_test

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	"github.com/redactkit/redactkit/redact"
)

// A fileServer is a session in front of someone else's file server.
type fileServer struct {
	*testing.T
	session *redact.Session
}

func newFileServer(t *testing.T, fields ...string) fileServer {
	config := ""
	if fields != nil {
		config = `redaction.rules.r = { type = "db_field", source = "files", category = "X", fields = ["` +
			strings.Join(fields, `", "`) + `"] }`
	}
	cfg, err := redact.ParseConfig("test", []byte(config))
	if err != nil {
		t.Fatal(err)
	}
	m, err := redact.New(cfg, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = m.Close() })
	return fileServer{t, m.Session("o", "s")}
}

var tokenInFile = regexp.MustCompile(`<REDACT:(\w+):\w+>`)

// read returns a file's text as the LLM sees it, with each token as its category.
func (s fileServer) read(path, text string) string {
	s.Helper()
	args, _ := json.Marshal(map[string]string{"path": path})
	result, _ := json.Marshal(map[string]any{
		"content":           []any{map[string]string{"type": "text", "text": text}},
		"structuredContent": map[string]string{"content": text},
	})
	call := &redact.ToolCall{Server: "fs", Tool: "read_text_file", Args: args}
	if err := s.session.BeforeCall(s.Context(), call); err != nil {
		s.Fatal(err)
	}
	out, err := s.session.AfterCall(s.Context(), call, result)
	var seen struct {
		Content           []struct{ Text string }
		StructuredContent struct{ Content string }
	}
	if err != nil || json.Unmarshal(out, &seen) != nil || seen.Content[0].Text != seen.StructuredContent.Content {
		s.Fatalf("%s, %v", out, err)
	}
	return tokenInFile.ReplaceAllString(seen.Content[0].Text, "$1")
}

func (s fileServer) gives(path, text, want string) {
	s.Helper()
	if got := s.read(path, text); got != want {
		s.Errorf("%s: %q\n got %q\nwant %q", path, text, got, want)
	}
}

func TestARuleFollowsTheFileThatACallNames(t *testing.T) {
	for _, c := range [][3]string{
		{"/d/firms.csv", "id,Holder *,n\n1,\"Umbra, Ltd\",5\n2,Vantage,6\n", "id,Holder *,n\n1,\"X\",5\n2,X,6\n"},
		{`C:\d\Firms (1).csv`, "Export\n\nholder;n\nUmbra;5\n", "Export\n\nholder;n\nX;5\n"},
		{"cat 'firms.csv' | head", "     1\tid,holder\n     2\t1,Umbra\n", "     1\tid,holder\n     2\t1,X\n"},
		{"firms.csv", "holder\nUmbra\nVantage", "holder\nX\nX"},
		{"firms.csv", "holder,n\nUmbra, Ltd,5", "holder,n\nX, X,5"},
		{"firms.csv", "owner,count\nUmbra,5\n", "owner,count\nX,X\n"},
		{"file:///d/%66irms.xlsx", "## A\n| holder | n |\n| --- | --- |\n| Umbra | 5 |\n", "## A\n| holder | n |\n| --- | --- |\n| X | 5 |\n"},
		{"firms.jsonl", "{\"holder\":\"Umbra\",\"n\":5}\n{\"holder\":\"Vantage\"}", "{\"holder\":\"X\",\"n\":5}\n{\"holder\":\"X\"}"},
		{"all.tsv", "id\tcolor\n1\tred\n", "id\tcolor\n1\tX\n"},
		{"firms.csv", "Successfully wrote to firms.csv, as asked", "Successfully wrote to firms.csv, as asked"},
		{"other.csv", "id,holder\n1,red\n", "id,holder\n1,red\n"},
	} {
		newFileServer(t, "firms.csv.holder", "firms.xlsx.holder", "firms.jsonl.holder", "all.tsv.*").gives(c[0], c[1], c[2])
	}
}

func TestAFragmentOfATable(t *testing.T) {
	const (
		header = "id,first_name,country,postal_code,email,total\n"
		rows   = "58,Mirabel,India,110017,mo@larkmail.net,3.96\n59,Tobiah,Chile,560001,tl@larkmail.net,12\n"
	)
	newFileServer(t).gives("a.csv", rows, "58,CELL,CELL,CELL,EMAIL,3.96\n59,CELL,CELL,CELL,EMAIL,12\n")
	newFileServer(t).gives("a.csv", "7,bolt,4.50\n8,nut,0.20\n", "7,bolt,4.50\n8,nut,0.20\n")
	newFileServer(t, "a.csv.holder").gives("a.csv", "7,Umbra,4.50", "X,X,X")

	whole := strings.TrimPrefix(newFileServer(t, "a.csv.total").read("a.csv", header+rows), header)
	s := newFileServer(t, "a.csv.total")
	s.read("a.csv", header)
	s.gives("a.csv", rows, whole)
	if !strings.HasPrefix(whole, "58,PERSON,India,") || !strings.HasSuffix(whole, ",EMAIL,X\n") {
		t.Errorf("the whole file gives %q", whole)
	}
}

func TestBinaryContentPassedOffAsTextIsWithheld(t *testing.T) {
	for text, isBinary := range map[string]bool{
		"PAR1\x15\x04\x15\ufffd\x01\x06\x00\x00\x00Okafor\t\x00\x00\x00Lindqvist":     true,
		"%PDF-1.4\n1 0 obj\n<< /Filter /ASCII85Decode >>\nstream\nGapQh0E\nendobj\n":  true,
		"\ufffd\ufffdM\x00i\x00r\x00a\x00 \x00O\x00k\x00a\x00f\x00o\x00r\x00":         true,
		"From: a\nContent-Transfer-Encoding: base64\n\nTWlyYQ==\n":                    true,
		"const part = `\nContent-Transfer-Encoding: base64\n`":                        false,
		"./a.go\x00./b.go\x00./c.go\x00./d.go\x00./e.go\x00":                          false,
		"\x1b[1mN\bNA\bAM\bME\bE\x1b[0m\a caf\ufffd":                                  false,
		"A PDF starts with %PDF-1.7, and each of its objects ends with endobj.\nSee.": false,
	} {
		if got := newFileServer(t).read("a", text); strings.Contains(got, "binary content withheld") != isBinary {
			t.Errorf("%q gives %q", text, got)
		}
	}
}
