package admin

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/redactkit/redactkit/internal/audit"
	"github.com/redactkit/redactkit/internal/token"
)

const (
	maxEvents    = 100
	maxHours     = 90 * 24
	maxAuditLine = 256 << 20
)

// A logLine is one of the audit log's, or of the delegation logs'.
type logLine struct {
	TS, Timestamp                time.Time
	Event, Category, Token, Tool string
	Caller, Target, Reason       string
	Tokens                       []string
	EventType                    string `json:"event_type"`
	Agent                        string `json:"agent_id"`
	Source                       string `json:"source_detail"`
	Scope                        string `json:"required_scope"`
	Restored                     int    `json:"tokens_restored"`
	Details                      audit.Details
}

// An event is a reveal or a denial, or several alike in one instant.
type event struct {
	Time     time.Time `json:"ts"`
	Event    string    `json:"event"`
	Who      string    `json:"who"`
	Target   string    `json:"target"`
	Category string    `json:"category"`
	Reason   string    `json:"reason"`
	Count    int       `json:"count"`
}

type activity struct {
	// Series counts new tokens in steps of StepHours from Since.
	Since      time.Time      `json:"since"`
	StepHours  int            `json:"step_hours"`
	Series     []int          `json:"series"`
	Hits       int            `json:"hits"`
	ByCategory map[string]int `json:"by_category"`
	ByTool     map[string]int `json:"by_tool"`
	// The counts cover the whole period, and the lists its newest events.
	RevealCount int     `json:"reveal_count"`
	DenialCount int     `json:"denial_count"`
	Reveals     []event `json:"reveals"`
	Denials     []event `json:"denials"`
	Damaged     int     `json:"damaged_lines"`
}

func (s *Server) activity(ctx context.Context, p struct{ Hours int }) (*activity, error) {
	hours := cmp.Or(p.Hours, 24)
	if hours < 1 || hours > maxHours {
		return nil, badParams("hours must be from 1 to %d", maxHours)
	}
	h := s.store.Home
	cfg, _ := h.LoadConfig() // the log is worth most while the config is broken
	if cfg.Audit == "stderr" {
		return nil, errors.New(`redaction.audit is "stderr", so there is no file to read`)
	}
	a := newActivity(time.Now(), hours)
	for _, log := range []string{h.AuditPath(cfg.Audit), h.Path(audit.ToolCallLog), h.Path(audit.DispatchLog)} {
		for n, path := 1, log; ; n, path = n+1, fmt.Sprintf("%s.%d", log, n) {
			if err := a.read(ctx, path); errors.Is(err, fs.ErrNotExist) && n > 1 {
				break
			} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
				return nil, err
			}
		}
	}
	a.Reveals, a.Denials = newest(a.Reveals), newest(a.Denials)
	return a, nil
}

func newActivity(now time.Time, hours int) *activity {
	step := (hours + 29) / 30
	steps := (hours + step - 1) / step
	return &activity{
		Since: now.UTC().Truncate(time.Hour).Add(time.Duration(1-steps*step) * time.Hour), StepHours: step, Series: make([]int, steps),
		ByCategory: map[string]int{}, ByTool: map[string]int{},
	}
}

func (a *activity) read(ctx context.Context, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	if info, err := file.Stat(); err != nil || info.ModTime().Before(a.Since) {
		return err
	}
	lines := bufio.NewScanner(file)
	lines.Buffer(nil, maxAuditLine)
	for lines.Scan() && ctx.Err() == nil {
		a.add(lines.Bytes())
	}
	return cmp.Or(lines.Err(), ctx.Err())
}

func (a *activity) add(text []byte) {
	var line logLine
	if len(text) > 0 && json.Unmarshal(text, &line) != nil {
		a.Damaged++
		return
	}
	e := event{
		Time: cmp.Or(line.TS, line.Timestamp), Event: cmp.Or(line.Event, line.EventType), Who: cmp.Or(line.Agent, line.Caller),
		Target: cmp.Or(line.Tool, line.Details.Target, strings.TrimPrefix(line.Target, "tool:")),
		Reason: cmp.Or(line.Reason, line.Details.Reason, line.Scope), Category: categoriesOf(append(line.Tokens, line.Token)), Count: max(line.Restored, 1),
	}
	if e.Time.Before(a.Since) {
		return
	}
	switch e.Event {
	case "redact":
		a.Hits++
		a.ByCategory[line.Category]++
		a.ByTool[line.Source]++
		a.Series[min(int(e.Time.Sub(a.Since).Hours())/a.StepHours, len(a.Series)-1)]++
	case "egress_allow", "restore_ok":
		if !strings.HasPrefix(line.Target, "tool:") { // egress_allow has counted those
			a.RevealCount, a.Reveals = a.RevealCount+e.Count, appendEvent(a.Reveals, e)
		}
	case "egress_deny", "restore_denied", "result_denied", audit.EventDelegationDenied, audit.EventPlacementDenied, audit.EventAccessDenied:
		a.DenialCount, a.Denials = a.DenialCount+1, appendEvent(a.Denials, e)
	case "config_broken", "config_mended":
		a.Denials = appendEvent(a.Denials, e)
	}
}

func categoriesOf(tokens []string) string {
	var categories []string
	for _, text := range tokens {
		if m, status := token.Read(text); status == token.Found && !slices.Contains(categories, m.Category) {
			categories = append(categories, m.Category)
		}
	}
	return strings.Join(categories, ",")
}

func appendEvent(events []event, e event) []event {
	if n := len(events); n > 0 {
		last := events[n-1]
		if last.Count = e.Count; last == e {
			events[n-1].Count += e.Count
			return events
		}
	}
	if len(events) >= 10*maxEvents {
		events = newest(events)
	}
	return append(events, e)
}

func newest(events []event) []event {
	slices.SortStableFunc(events, func(a, b event) int { return b.Time.Compare(a.Time) })
	return orEmpty(events[:min(len(events), maxEvents)])
}
