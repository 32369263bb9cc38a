package history

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/redactkit/redactkit/internal/shape"
)

func drawFindings(t *rapid.T, text string) (found []Finding) {
	for at := 0; ; {
		start := at + rapid.IntRange(0, 4).Draw(t, "gap")
		at = start + rapid.IntRange(1, 6).Draw(t, "length")
		if at > len(text) {
			return found
		}
		found = append(found, Finding{Edit: Edit{int32(start), int32(at), rapid.StringMatching(`[A-Z]{0,5}`).Draw(t, "text")}})
	}
}

func applied(text string, found []Finding) string {
	w := &writer{text: text}
	for _, f := range found {
		w.apply(f.Edit)
	}
	w.copyUpTo(int32(len(text)))
	return string(w.out)
}

func TestComposedPassesGiveTheSameText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		input := rapid.StringMatching(`[a-z]{0,40}`).Draw(t, "input")
		first := drawFindings(t, input)
		middle := applied(input, first)
		second := drawFindings(t, middle)
		if got, want := applied(input, Compose(first, middle, second)), applied(middle, second); got != want {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}

func TestARecordIsReadBack(t *testing.T) {
	part := &Part{Range: shape.Range{Start: 10, End: 60}}
	edits := []Edit{{3, 9, "<T>"}, {9, 50, ""}}
	record := &Record{Edits: edits, Digest: digest(edits), DropsReasoning: true}
	stored := record.Encode()
	if got := part.Decode(stored); !record.SameAs(got) || !slices.Equal(got.Edits, edits) {
		t.Errorf("got %v", got)
	}
	if want := "\x01\x01\x03\x06\x03<T>\x00\x29\x00"; string(stored) != want {
		t.Errorf("the format has changed: %q", stored)
	}
}

func FuzzDecode(f *testing.F) {
	f.Add([]byte("\x01\x01\x03\x06\x03<T>\x00\x29\x00"))
	f.Add([]byte("\x01\x00\x03\x7f\x00"))
	f.Fuzz(func(t *testing.T, stored []byte) {
		record := (&Part{Range: shape.Range{End: 50}}).Decode(stored)
		if record != nil && slices.ContainsFunc(record.Edits, func(e Edit) bool { return e.Start < 0 || e.End > 50 }) {
			t.Error("an edit lies outside its part:", record.Edits)
		}
	})
}
