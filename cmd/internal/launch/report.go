package launch

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"

	"golang.org/x/term"

	"github.com/redactkit/redactkit/internal/shape"
	"github.com/redactkit/redactkit/internal/token"
)

// maxNotes bounds what a long run keeps to say at its end.
const maxNotes = 100

// A report is what the user is told: each note once, and at the end what was masked.
type report struct {
	out io.Writer

	mu sync.Mutex
	// isHolding is set while the command draws on the terminal that out writes to.
	isHolding bool
	held      []string
	said      map[string]bool
	requests  int
	tokens    map[token.Token]bool
}

func newReport(out io.Writer) *report {
	return &report{out: out, said: map[string]bool{}, tokens: map[token.Token]bool{}}
}

// Write takes one note.
func (r *report) Write(p []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	note := string(p)
	switch {
	case r.said[note]:
	case !r.isHolding:
		_, _ = io.WriteString(r.out, note) // there is nowhere else to say it
	case len(r.held) < maxNotes:
		r.held = append(r.held, note)
	}
	if len(r.said) < maxNotes {
		r.said[note] = true
	}
	return len(p), nil
}

func (r *report) holdNotes() {
	file, ok := r.out.(*os.File)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.isHolding = ok && term.IsTerminal(int(file.Fd()))
}

func (r *report) flush() {
	r.mu.Lock()
	defer r.mu.Unlock()
	_, _ = io.WriteString(r.out, strings.Join(r.held, "")) // there is nowhere else to say it
	r.held = nil
	r.isHolding = false
}

func (r *report) withheld(part *shape.Unsupported) {
	note := "redactkit: the LLM got a notice in place of " + part.What + ", which cannot be inspected"
	switch part.Kind {
	case shape.KindImage:
		note = "redactkit: the LLM got a notice in place of an image, which cannot be inspected; --allow-images sends images"
	case "":
	default:
		note += fmt.Sprintf("; allow = [%q] under [gateway] sends it", part.Kind)
	}
	_, _ = fmt.Fprintln(r, note)
}

// count notes the tokens in a masked request.
func (r *report) count(body string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.requests++
	for _, match := range token.Exact(body) {
		if !r.tokens[match.Token] {
			match.Category = strings.Clone(match.Category)
			r.tokens[match.Token] = true
		}
	}
}

func (r *report) sumUp() {
	r.flush()
	_, _ = fmt.Fprintln(r, "redactkit:", r.summary())
}

func (r *report) summary() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case r.requests == 0:
		return "masked nothing, since no request came through the gateway"
	case len(r.tokens) == 0:
		return "masked 0 values"
	}
	counts := map[string]int{}
	for t := range r.tokens {
		counts[t.Category]++
	}
	mostFirst := func(a, b string) int { return cmp.Or(counts[b]-counts[a], strings.Compare(a, b)) }
	var parts []string
	for _, category := range slices.SortedFunc(maps.Keys(counts), mostFirst) {
		parts = append(parts, fmt.Sprint(counts[category], " ", category))
	}
	noun := "values"
	if len(r.tokens) == 1 {
		noun = "value"
	}
	return fmt.Sprintf("masked %d %s: %s", len(r.tokens), noun, strings.Join(parts, ", "))
}

// A counter stands between masking and the provider.
type counter struct {
	next   http.RoundTripper
	report *report
}

func (c counter) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.ContentLength > 0 {
		body, err := request.GetBody()
		if err != nil {
			return nil, err
		}
		var text strings.Builder
		if _, err := io.Copy(&text, body); err != nil {
			return nil, err
		}
		c.report.count(text.String())
	}
	return c.next.RoundTrip(request)
}
