package e2e

import (
	"encoding/base64"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"unicode/utf16"

	"golang.org/x/text/unicode/norm"
	"golang.org/x/text/width"

	"github.com/redactkit/redactkit/internal/testutil/sheettest"
	"github.com/redactkit/redactkit/internal/testutil/testdb"
	"github.com/redactkit/redactkit/redact"
	"github.com/redactkit/redactkit/redact/llmhttp"
)

// A seed is a value in one spelling, in a sentence that gives it away. Each has
// a core of its own, so that none is masked just for being known from another.
type seed struct{ text, core string }

type sower struct {
	*rand.Rand
	seeds []seed
}

func (s *sower) pick(alphabet string, n int) (text string) {
	for runes := []rune(alphabet); n > 0; n-- {
		text += string(runes[s.IntN(len(runes))])
	}
	return text
}

func (s *sower) card() string {
	digits, sum := "41"+s.pick("0123456789", 13), 0
	for i, c := range digits {
		n := int(c-'0') * (2 - i%2)
		sum += n/10 + n%10
	}
	return digits + fmt.Sprint((10-sum%10)%10)
}

var spellings = []func(string) string{
	strings.Clone, width.Widen.String,
	func(v string) string {
		return strings.Join(strings.Split(strings.ReplaceAll(v, "-", "‑"), ""), "\u200b")
	},
}

// sow returns a new seed for each kind of value, in each spelling.
func (s *sower) sow() (texts []string) {
	add := func(format, value, core string) {
		texts = append(texts, fmt.Sprintf(format, value))
		s.seeds = append(s.seeds, seed{texts[len(texts)-1], core})
	}
	const digits, letters = "0123456789", "bcdghjkmnpqrstvwxz"
	for _, spell := range spellings {
		mail, tel, id, card, key := s.pick(letters, 9), s.pick(digits, 8), s.pick(digits, 8), s.card(), s.pick(letters+digits+"QWZK", 36)
		add("請寄給%s謝謝", spell(mail+"@example.org"), mail)
		add("携帯は%sです", spell("090-"+tel[:4]+"-"+tel[4:]), tel)
		add("身分證%s號", spell("A1"+id), id)
		add("paid with %s today", spell(card), card)
		add("金鑰是%s請保密", spell("ghp_"+key), key)
		en, ja, zh := s.pick("aeiou", 1)+s.pick(letters, 7), s.pick("彦也哉翔斗輝樹悠颯朔", 2)+s.pick("郎介助平", 1), s.pick("雅婷怡萱筱瑜珮綺蓁芸", 2)
		add("Ask Mrs. %s about it", spell("H"+en), en)
		add("契約者名：%s", spell("佐藤"+ja), "佐藤"+ja)
		add("我是%s，你好", spell("林"+zh), "林"+zh)
	}
	mail := s.pick(letters, 9)
	add("https://example.org/?to=%s", url.QueryEscape(mail+"@example.org"), mail)
	mail = s.pick(letters, 9)
	add("<td>%s</td>", mail+"&#64;example.org", mail)
	return texts
}

func asciiJSON(text string) string {
	out := `"`
	for _, unit := range utf16.Encode([]rune(text)) {
		out += fmt.Sprintf(`\u%04x`, unit)
	}
	return out + `"`
}

// document has seeds in every position of JSON.
func (s *sower) document() string {
	keys, escaped := object{}, []string{}
	for _, text := range s.sow() {
		keys[text] = 1
	}
	for _, text := range s.sow() {
		escaped = append(escaped, asciiJSON(text))
	}
	card := s.card()
	s.seeds = append(s.seeds, seed{card, card})
	return Encode(object{
		"list": s.sow(), "keys": keys, "escaped": json.RawMessage("[" + strings.Join(escaped, ",") + "]"), "n": json.Number(card),
		"prose": strings.Join(s.sow(), "\n"), "wrapped": Encode(object{"twice": "rows: " + Encode(s.sow())}),
	})
}

// rows has a name that only a column rule can find, and that turns up in a note too.
func (s *sower) rows() (rows [][]string) {
	for _, text := range s.sow() {
		nick := "Q" + s.pick("bcdghjkmnpqrstvwxz", 9)
		s.seeds = append(s.seeds, seed{nick, nick})
		rows = append(rows, []string{nick, text, "see " + nick})
	}
	return rows
}

var (
	escape = regexp.MustCompile(`\\+u[0-9a-fA-F]{4}`)
	filler = regexp.MustCompile(`[\p{Cf}\p{Pd}]`)
	blob   = regexp.MustCompile(`"blob":"([^"]*)"`)
)

// lacksAll undoes every spelling, and looks for every seed so far.
func (s *sower) lacksAll(t *testing.T, where, text string) {
	t.Helper()
	for _, match := range blob.FindAllStringSubmatch(text, -1) {
		text += string(must(base64.StdEncoding.DecodeString(match[1])))
	}
	text = escape.ReplaceAllStringFunc(text, func(e string) (r string) {
		must(0, json.Unmarshal([]byte(`"\`+strings.TrimLeft(e, `\`)+`"`), &r))
		return r
	})
	text = filler.ReplaceAllString(norm.NFKC.String(text), "")
	for _, seed := range s.seeds {
		if at := strings.Index(text, seed.core); at >= 0 {
			t.Errorf("%s has %q: …%.120s", where, seed.text, text[max(at-60, 0):])
		}
	}
}

const leakRules = `
[redaction.rules.db]
type = "db_field"
source = "db"
fields = ["people.nick"]
category = "NICK"
[redaction.rules.files]
type = "db_field"
source = "files"
fields = ["people.csv.nick", "people.xlsx.nick"]
category = "NICK"
[db_sources.crm]
driver = "postgres"
url = "secret://env/CRM"
allowed_tables = ["*"]
`

func TestNoRouteLeaks(t *testing.T) {
	t.Parallel()
	s := &sower{Rand: rand.New(rand.NewPCG(1, 2))}
	pg, files := testdb.Postgres(t), t.TempDir()
	g := NewGateway(t, leakRules+fmt.Sprintf("[files]\nallowed_roots = [%q]\n", files), "CRM="+pg.URL)
	masked := func(where, text string) {
		t.Helper()
		if s.lacksAll(t, where, text); !strings.Contains(text, "REDACT:") && !strings.Contains(text, "[氏名]") {
			t.Errorf("%s has nothing masked: %.300s", where, text)
		}
	}

	var audit strings.Builder
	m := must(redact.New(redact.Config{}, &redact.Options{Audit: &audit}))
	defer func() { _ = m.Close() }()
	session := m.Session("alice", "chat")
	masked("Redact", must(session.Redact(t.Context(), strings.Join(s.sow(), "\n"))))
	masked("RedactJSON", string(must(session.RedactJSON(t.Context(), []byte(s.document())))))
	out, stderr := g.Run(s.document(), RedactkitPath, "redact")
	masked("redactkit redact", out+stderr)

	upstream, _ := g.Listen(ownServer("puppet", "http")...)
	for name, argv := range map[string][]string{"the stdio proxy": proxyFor("s", ownServer("puppet")), "the proxy of a URL": proxy("s", "--url", upstream+"/mcp")} {
		p := g.Pipe(argv...)
		p.Initialize()
		resource := object{"uri": "file:///a", "blob": []byte(strings.Join(s.sow(), "\n"))}
		masked(name, p.Call("echo", s.document())+p.Call("echo", Encode(resource))+p.Stderr.String())
	}
	listener, log := g.Listen(proxy("s", append([]string{"--listen", "127.0.0.1:0", "--"}, ownServer("puppet")...)...)...)
	masked("the HTTP proxy", statelessEcho(listener, s.document())+log.String())

	pg.Exec("CREATE TABLE people (nick text, fact text, note text, doc jsonb); CREATE VIEW folk AS SELECT nick AS n, fact FROM people")
	for _, row := range s.rows() {
		must(pg.DB.Exec("INSERT INTO people VALUES ($1, $2, $3, $4)", row[0], row[1], row[2], Encode(s.sow()[:8])))
	}
	var table strings.Builder
	must(0, csv.NewWriter(&table).WriteAll(append([][]string{{"nick", "fact", "note"}}, s.rows()...)))
	must(0, os.WriteFile(filepath.Join(files, "people.csv"), []byte(table.String()), 0o600))
	must(0, os.WriteFile(filepath.Join(files, "notes.txt"), []byte(strings.Join(s.sow(), "\n")+s.document()), 0o600))
	sheet := "nick|fact|note\n"
	for _, row := range s.rows() {
		sheet += strings.Join(row, "|") + "\n"
	}
	must(0, os.WriteFile(filepath.Join(files, "people.xlsx"), []byte(sheettest.XLSX(sheet)), 0o600))
	g.Write("[capabilities]\ndb_sources = [\"crm\"]\n", "agents", "ann", "agent.toml")
	for i, call := range [][2]string{
		{"db_select", `{"source":"crm","table":"people"}`}, {"db_select", `{"source":"crm","table":"folk"}`},
		{"db_query", `{"source":"crm","sql":"SELECT nick AS x, note, doc FROM people"}`},
		{"csv_read", `{"path":"people.csv"}`}, {"xlsx_read", `{"path":"people.xlsx"}`}, {"file_read", `{"path":"notes.txt"}`},
	} {
		p := g.Pipe(RedactkitPath, "mcp-server", "--agent", "ann", "--session", fmt.Sprint(i))
		p.Initialize()
		errs := p.Call("db_query", `{"source":"crm","sql":"SELECT note::int FROM people"}`) + p.Call("csv_read", `{"path":"people.csv","aggregates":[{"fn":"sum","column":"note"}]}`)
		masked(call[0], errs+p.Call(call[0], call[1])+p.Stderr.String())
	}

	histories := func() map[string]string {
		text, doc := func() string { return Encode(strings.Join(s.sow(), "\n")) }, func() string { return Encode(s.document()) }
		return map[string]string{
			"/v1/chat/completions": `{"metadata":` + s.document() + `,"messages":[{"role":"system","content":` + text() + `},{"role":"tool","content":` + doc() + `}]}`,
			"/v1/responses":        `{"instructions":` + text() + `,"input":[{"type":"function_call","arguments":` + doc() + `}]}`,
			"/v1/messages":         `{"messages":[{"role":"assistant","content":[{"type":"tool_use","input":` + s.document() + `}]}]}`,
			"/v1/embeddings":       `{"input":` + Encode(s.sow()) + `}`,
			"/agent/run":           `{"state":` + s.document() + `,"messages":[{"role":"activity","content":` + s.document() + `}]}`,
		}
	}
	for path, body := range histories() {
		Contains(t, send(llmhttp.NewClient(session), must(http.NewRequest(http.MethodPost, g.Provider.URL+path, strings.NewReader(body)))), "200 ")
		masked("llmhttp "+path, g.Provider.Body())
	}
	for _, policy := range []string{"pii-reversible", "pii-standard"} {
		for path, body := range histories() {
			Contains(t, request(http.MethodPost, g.URL+path, body, "X-Redaction-Policy", policy, "X-Redaction-Session", "chat"), "200 ")
			masked("the gateway "+path, g.Provider.Body())
			s.lacksAll(t, "a refusal", request(http.MethodPost, g.URL+path, body[1:])+request(http.MethodPost, g.URL+"/v1/"+s.seeds[0].core, body))
		}
	}

	s.lacksAll(t, "a log or a metric", audit.String()+g.Stderr.String()+request(http.MethodGet, g.URL+"/metrics", ""))
	must(0, filepath.WalkDir(g.Dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			s.lacksAll(t, entry.Name(), string(must(os.ReadFile(path))))
		}
		return err
	}))
	t.Log(len(s.seeds), "values")
}

func statelessEcho(url, args string) string {
	return request(http.MethodPost, url+"/mcp",
		`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"echo","_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28"},"arguments":`+args+`}}`,
		"Content-Type", "application/json", "Accept", "application/json, text/event-stream",
		"MCP-Protocol-Version", "2026-07-28", "Mcp-Method", "tools/call", "Mcp-Name", "echo")
}
