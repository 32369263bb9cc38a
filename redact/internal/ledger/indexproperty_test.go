package ledger_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/redactkit/redactkit/internal/testutil/must"
	"github.com/redactkit/redactkit/redact"
	"github.com/redactkit/redactkit/redact/internal/ledger"
)

var (
	// Few parts make many names share each, which is where the order of storing matters.
	givenNames  = strings.Fields("Ondrel Will Ann José Li Tessaly Mark Quenby Ysolde O'Dara")
	familyNames = strings.Fields("Varrow Baker Smith Müller Zendrake Wu Fielding Okonkwo-Hale")
	cjkFamily   = strings.Fields("山田 佐藤 勅使河原 陳 歐陽 ゼンドウ")
	cjkGiven    = strings.Fields("太郎 花子 美玲 志豪 ミナコ さくらこ")
	anyToken    = regexp.MustCompile(`<REDACT:\w+:[0-9a-f]{16}>`)
)

// A chooser makes up values, and texts that mention them.
type chooser struct {
	*rand.Rand
	used []string
}

func (c *chooser) pick(list ...string) string { return list[c.IntN(len(list))] }

func (c *chooser) value() string {
	switch c.IntN(10) {
	case 0, 1, 2:
		return c.pick(givenNames...) + " " + c.pick(familyNames...)
	case 3:
		return c.pick(c.pick(givenNames...), c.pick(familyNames...)+", "+c.pick(givenNames...))
	case 4, 5:
		return c.pick(cjkFamily...) + c.pick("", " ", "・") + c.pick(cjkGiven...) + c.pick("", "", "(ヤマダ タロウ)")
	case 6:
		return fmt.Sprintf(c.pick("u%d.a@example.org", "Bearer tk%dzz9", " ＡＢ-%d-x ", "%d", `{"id":"v%d"}`, "a b c d e f g h %d i j"), c.IntN(40))
	case 7:
		return fmt.Sprint(1_000_000 + c.IntN(300))
	}
	return c.known()
}

// known returns a value that has been stored, though perhaps in another session or long ago.
func (c *chooser) known() string {
	if c.used == nil {
		return "nothing yet"
	}
	return c.pick(c.used...)
}

func (c *chooser) mention() string {
	given := c.pick(givenNames...)
	family := c.pick(familyNames...)
	return c.pick(
		c.known(), c.known(), c.known(), c.value(), strings.ToUpper(c.known()), strings.ReplaceAll(c.known(), " ", "%20"),
		given, family, strings.ToLower(given+family), strings.ToLower(given[:1]+family), strings.ToLower(family+given[:1]),
		strings.ToLower(given+"."+family), "invoice"+given+family, strings.ToUpper(family)+", "+given, "Jose Muller",
		c.pick(cjkFamily...), c.pick(cjkGiven...), c.pick(cjkFamily...)+" "+c.pick(cjkGiven...), "やまだたろう", "みなこ", "the order",
	)
}

func (c *chooser) text() string {
	var text strings.Builder
	for range 12 {
		text.WriteString(c.mention() + c.pick(" and ", "; ", " ", "\n", "の", "x", "/"))
	}
	return text.String()
}

func (c *chooser) document(keys []string) []byte {
	values := make([]any, 1+c.IntN(14))
	for i := range values {
		value := c.value()
		c.used = append(c.used, value)
		values[i] = value
		if number, err := strconv.Atoi(value); err == nil && c.IntN(2) == 0 {
			values[i] = number
		}
	}
	return must.Get(json.Marshal(map[string]any{c.pick(keys...): values, "note": c.text(), "cell": c.known()}))
}

// A twin is one of two vaults that get the same calls.
type twin struct {
	*site
	restart   func() *redact.Manager
	processes [2]*redact.Manager
	// tokens are those that it gave out, in order. Erasing draws a random salt, so only their numbers can be compared.
	tokens  []string
	numbers map[string]int
}

func (w *twin) restartProcess(i int) {
	if w.processes[i] != nil {
		check(w.t, w.processes[i].Close())
	}
	w.processes[i] = w.restart()
}

// numbered replaces the hash in each token with the token's number.
func (w *twin) numbered(text string) string {
	return anyToken.ReplaceAllStringFunc(text, func(token string) string {
		if _, isKnown := w.numbers[token]; !isKnown {
			w.numbers[token] = len(w.tokens)
			w.tokens = append(w.tokens, token)
		}
		return fmt.Sprint(token[:len(token)-17], w.numbers[token], ">")
	})
}

func TestAnIndexedSessionAnswersAsOneThatIsLoadedWhole(t *testing.T) {
	ledger.IndexSmallLogs(t)
	seeds := 2
	if more, err := strconv.Atoi(os.Getenv("INDEX_SEEDS")); err == nil {
		seeds = more
	}
	for seed := range uint64(seeds) {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) { compareTwins(t, seed) })
		})
	}
}

func compareTwins(t *testing.T, seed uint64) {
	c := &chooser{Rand: rand.New(rand.NewPCG(seed, 21))}
	indexed := &twin{site: newSite(t), numbers: map[string]int{}}
	whole := &twin{site: newSite(t), numbers: map[string]int{}}
	indexed.restart = indexed.start
	whole.restart = whole.startWhole
	keys := []string{"name", "name", "patient", "code", "quiet"}
	for _, w := range []*twin{indexed, whole} {
		if seed%2 == 1 { // these turn off the shortcut for a cell that is wholly known
			w.rules = `pay = { type = "json_path", paths = ["$.pay"], category = "PAY", restore_scope = { kind = "any_scope", scope = "hr" } }
				staff = { type = "json_path", paths = ["$.staff"], category = "EMPLOYEE_NAME", cross_session_stable = true }`
			keys = append(keys, "pay", "staff")
		}
		w.restartProcess(0)
		w.restartProcess(1)
	}

	stepsWithIndex := 0
	const steps = 250
	for step := range steps {
		process := c.IntN(2)
		both := func(what string, call func(w *twin, m *redact.Manager) string) {
			got := indexed.numbered(call(indexed, indexed.processes[process]))
			want := whole.numbered(call(whole, whole.processes[0]))
			if got != want {
				t.Fatalf("step %d, %s\nindexed: %s\n  whole: %s", step, what, got, want)
			}
		}
		switch choice := c.IntN(100); {
		case choice < 35:
			doc := c.document(keys)
			both(string(doc), func(_ *twin, m *redact.Manager) string { return string(must.Get(chat(m).RedactJSON(t.Context(), doc))) })
		case choice < 60:
			text := c.text()
			both(text, func(_ *twin, m *redact.Manager) string { return must.Get(chat(m).Redact(t.Context(), text)) })
		case choice < 72 && len(whole.tokens) > 0:
			picks := c.Perm(len(whole.tokens))[:min(8, len(whole.tokens))]
			both("restoring, and masking the reply", func(w *twin, m *redact.Manager) string {
				reply := ""
				for _, number := range picks {
					reply += w.tokens[number] + " | "
				}
				reply = must.Get(chat(m).Restore(t.Context(), reply, alice))
				return reply + must.Get(chat(m).Redact(t.Context(), reply))
			})
		case choice < 88:
			indexed.restartProcess(process)
		case choice < 98:
			// A sweep reorders a ledger's names, so every process starts again and only the log's order counts.
			time.Sleep(time.Duration(c.IntN(80)) * 30 * time.Second)
			synctest.Wait()
			indexed.restartProcess(0)
			indexed.restartProcess(1)
			whole.restartProcess(0)
		case choice == 98:
			value := c.known()
			both("erasing "+value, func(_ *twin, m *redact.Manager) string { return fmt.Sprint(m.Erase(t.Context(), "alice", value)) })
		default:
			both("counting", func(_ *twin, m *redact.Manager) string {
				size, _, err := chat(m).Size(t.Context())
				return fmt.Sprint(size, err, len(must.Get(chat(m).KnownValues(t.Context()))))
			})
		}
		if indexed.indexRows() > 0 {
			stepsWithIndex++
		}
	}
	if stepsWithIndex < steps/2 || whole.indexRows() > 0 {
		t.Errorf("%d steps had an index, and the other vault has %d rows of one", stepsWithIndex, whole.indexRows())
	}
}
