package providers

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/tiktoken-go/tokenizer"

	"github.com/redactkit/redactkit/internal/testutil/must"
	"github.com/redactkit/redactkit/redact"
)

// customers returns a table of 200 rows, with a name, a mail address and a phone number in each.
func customers(random *rand.Rand) (rows []object) {
	pick := func(words string) string {
		list := strings.Fields(words)
		return list[random.IntN(len(list))]
	}
	for i := range 200 {
		given := pick("Amara Bruno Chloe Daniel Elena Farid Grace Hiro Ines Jonas Karin Liam Maya Noah Olga Priya")
		family := pick("Okafor Lindqvist Moreau Tanaka Petrov Alvarez Nguyen Schmidt Rossi Haddad Novak Chen")
		rows = append(rows, object{
			"id":            1000 + i,
			"customer_name": given + " " + family,
			"email":         strings.ToLower(given+"."+family) + "@" + pick("example.com example.org example.net"),
			"phone":         fmt.Sprintf("+1 415 555 %04d", random.IntN(10000)),
			"plan":          pick("free team enterprise"),
			"created":       fmt.Sprintf("2025-%02d-%02d", 1+random.IntN(12), 1+random.IntN(28)),
		})
	}
	return rows
}

// Run with -v to see the figures, which are in OpenAI's o200k tokens.
func TestWhatATokenCostsTheLLM(t *testing.T) {
	t.Parallel()
	codec := must.Get(tokenizer.Get(tokenizer.O200kBase))
	cost := func(text string) int { return must.Get(codec.Count(text)) }
	table := encode(customers(rand.New(rand.NewPCG(1, 2))))
	for _, style := range []string{"tag", "compact"} {
		manager := must.Get(redact.New(redact.Config{TokenStyle: style}, nil))
		t.Cleanup(func() { _ = manager.Close() })
		session := manager.Session("alice", "chat")
		most := 0
		for i := range 200 {
			token := must.Get(session.Redact(t.Context(), fmt.Sprintf("user%d@example.org", i)))
			most = max(most, cost(token), cost(" "+token))
		}
		masked := string(must.Get(session.RedactJSON(t.Context(), table)))
		ratio := float64(cost(masked)) / float64(cost(string(table)))
		t.Logf("%s: at most %d for a mail address, and %.2f times the table", style, most, ratio)
		if strings.Contains(masked, "Okafor") || style == "compact" && (most > 11 || ratio > 1.5) {
			t.Errorf("%s costs too much, or leaves a name", style)
		}
	}
}
