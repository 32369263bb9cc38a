package tablemask

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/redactkit/redactkit/internal/testutil/must"
	"github.com/redactkit/redactkit/redact"
)

// BenchmarkNewValues masks a CSV in which every name and address is new, with the vault in memory.
func BenchmarkNewValues(b *testing.B) {
	var text strings.Builder
	text.WriteString("id,name,email,city,joined,amount,note\n")
	for i := 0; text.Len() < 12<<20; i++ {
		fmt.Fprintf(&text, "%d,Orla Quill%[1]d,user%[1]d@example.org,Tainan,2025-03-15,%d.50,paid\n", i, i%900)
	}
	b.SetBytes(int64(text.Len()))
	for b.Loop() {
		m := must.Get(redact.New(redact.Config{}, nil))
		call := &redact.ToolCall{Tool: "csv_read"}
		must.Do(Redact(b.Context(), m.Session("o", "s"), call, file("a.csv", text.String()), io.Discard, nil))
		must.Do(m.Close())
	}
}
