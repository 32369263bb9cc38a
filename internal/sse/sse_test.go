package sse

import (
	"bytes"
	"errors"
	"strings"
	"testing"
	"testing/iotest"
)

func TestALineOverTheLimitIsSkipped(t *testing.T) {
	const limit = 100_000
	lines := NewLines(strings.NewReader("head"+strings.Repeat("x", 3*limit)+"tail\n"+strings.Repeat("y", limit)+"\r\nlast"), limit)
	_, err := lines.Next()
	if edges, ok := errors.AsType[*TooLong](err); !ok || !bytes.HasPrefix(edges.Head, []byte("head")) || !bytes.HasSuffix(edges.Tail, []byte("tail")) {
		t.Fatal(err)
	}
	for _, want := range []int{limit, len("last")} {
		if line, err := lines.Next(); len(line) != want {
			t.Fatal(len(line), err)
		}
	}
}

func TestEachLineEndingEndsAnEvent(t *testing.T) {
	events := NewReader(iotest.OneByteReader(strings.NewReader("data: a\rdata: b\r\rdata: c\r\n\r\ndata: d\n\n")), 64)
	for _, want := range []string{"a\nb", "c", "d"} {
		if event, err := events.Next(); string(event.Data) != want {
			t.Fatalf("%q, %v", event.Data, err)
		}
	}
}

func FuzzEventsSurviveBeingWritten(f *testing.F) {
	f.Add("\ufeff: c\r\nevent: a\nid: 1\nretry: 5\ndata: x\ndata:  y\n\ndata\n\ndata: " + strings.Repeat("z", 80) + "\n\ndata: cut")
	f.Fuzz(func(t *testing.T, stream string) {
		for events := NewReader(strings.NewReader(stream), 64); ; {
			event, err := events.Next()
			if _, tooLong := errors.AsType[*TooLong](err); tooLong || bytes.Contains(event.Data, []byte("\r")) {
				continue
			} else if err != nil {
				return
			}
			var written bytes.Buffer
			if err := Write(&written, event); err != nil || len(event.Data) > 64 {
				t.Fatal(err, len(event.Data))
			}
			if again, err := NewReader(&written, 128).Next(); !bytes.Equal(again.Data, event.Data) {
				t.Fatalf("%q came back as %q, %v", event.Data, again.Data, err)
			}
		}
	})
}
