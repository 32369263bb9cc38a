package jsontape

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestPackedNodesAreThePlainOnes(t *testing.T) {
	usual := shortestPacked
	t.Cleanup(func() { shortestPacked = usual })
	pieces := []string{
		`0`, `-1.5`, `null`, `NaN`, `""`, `"a\n"`, `[]`, `[1,2]`, `{"k":[true,{"j":"v"}]}`,
		`"` + strings.Repeat("x", 511) + `"`, `"` + strings.Repeat("x", 512) + `"`, strings.Repeat(" ", 4090) + "1",
		"[" + strings.Repeat("1,", 126) + "1]", "[" + strings.Repeat("1,", 127) + "1]",
	}
	random := rand.New(rand.NewPCG(1, 2))
	packed := 0
	for range 500 {
		var text strings.Builder
		text.WriteString([]string{"[", "see [1] and ["}[random.IntN(2)])
		for range random.IntN(100) {
			text.WriteString(pieces[random.IntN(len(pieces))] + ",")
		}
		text.WriteString([]string{"1]", `"cut`, `2] [3] "k": 4`}[random.IntN(3)])

		shortestPacked = usual
		want, _ := Find(text.String())
		shortestPacked = 0
		got, _ := Find(text.String())
		if got.packed != nil {
			packed++
		}
		if got.Len() != want.Len() || got.Pure != want.Pure {
			t.Fatalf("%d nodes, want %d, in %s", got.Len(), want.Len(), text.String())
		}
		for n := range want.Len() {
			if got.Node(n) != want.Node(n) {
				t.Fatalf("node %d is %+v, want %+v, in %s", n, got.Node(n), want.Node(n), text.String())
			}
		}
	}
	if packed < 250 {
		t.Errorf("only %d tapes were packed", packed)
	}
}
