package learnt

import (
	"fmt"
	"strings"
	"testing"

	"github.com/redactkit/redactkit/redact/internal/rules"
)

func index(t testing.TB, values ...string) (x Index, asked map[int]bool) {
	b := NewBuilder()
	column, err := b.Column("code", &rules.Policy{Propagation: rules.PropagateAlways}, false)
	if err != nil {
		t.Fatal(err)
	}
	for _, value := range values {
		b.AddRow([]Column{column}, []string{value})
	}
	layout, shards, _ := b.Build()
	asked = map[int]bool{}
	return Index{Layout: layout, Shard: func(number int) (Shard, error) {
		asked[number] = true
		return shards[number], nil
	}}, asked
}

func matches(x Index, text string) string {
	var found []string
	_ = x.Each(text, func(start, end, _ int) { found = append(found, text[start:end]) })
	return strings.Join(found, "|")
}

func TestASearchReadsOnlyTheShardsThatItNeeds(t *testing.T) {
	var values []string
	for i := range 50_000 {
		values = append(values, fmt.Sprintf("user%d@example.com", i))
	}
	x, asked := index(t, values...)
	if got := matches(x, "USER77@example.com"); got != "USER77@example.com" || len(asked) > 4 || x.Shards() < 16 {
		t.Errorf("found %q in %d of %d shards", got, len(asked), x.Shards())
	}
	if got := matches(x, "user77@example.org xuser77@example.com user77     example.com"); got != "" {
		t.Errorf("found %q", got)
	}
}

func TestALongTermIsFound(t *testing.T) {
	const address = "東京都千代田区千代田一丁目一番一号皇居前マンション"
	x, _ := index(t, address)
	if got := matches(x, "住所は"+address+"です"); got != address {
		t.Errorf("found %q", got)
	}
}

// Stored shards are found by these numbers.
func TestTheHashIsAStoredFormat(t *testing.T) {
	layout := Layout{Seed: 1}
	if key := layout.keyOf(layout.appendWords(nil, "Zoë 王 7")); key != 0x587444d0ced40000 {
		t.Errorf("the key is %#x", key)
	}
}

func FuzzEach(f *testing.F) {
	f.Add("Zoë O'Hara", "to ZOE o hara, 王")
	f.Fuzz(func(t *testing.T, value, text string) {
		value = rules.Term(strings.ToValidUTF8(value, ""))
		x, _ := index(t, value)
		matches(x, text)
		words := x.appendWords(nil, value)
		isFindable := len(words) > 0 && len(words) <= maxWords && value == rules.Term(value)
		for i := 1; i < len(words); i++ {
			isFindable = isFindable && words[i].start-words[i-1].end <= maxGapBytes
		}
		if isFindable && matches(x, value) == "" {
			t.Errorf("%q is not found in itself", value)
		}
	})
}
