package admin

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/redactkit/redactkit/internal/audit"
)

const (
	maxHours   = 90 * 24
	pageEvents = 100
	maxOffset  = 100_000
	chartSteps = 30
)

// A period is the hours before Until, which is now by default.
type period struct {
	Hours int       `json:"hours"`
	Until time.Time `json:"until"`
}

func (p *period) setDefaults() error {
	p.Hours = cmp.Or(p.Hours, 24)
	if p.Until.IsZero() {
		p.Until = time.Now().UTC()
	}
	if p.Hours < 1 || p.Hours > maxHours {
		return badParams("hours must be from 1 to %d", maxHours)
	}
	return nil
}

func (p period) since() time.Time { return p.Until.Add(-time.Duration(p.Hours) * time.Hour) }

// readLogs visits each damaged line of the home's three logs, and each line in the period.
func (s *Server) readLogs(ctx context.Context, p period, visit func(audit.Record)) error {
	h := s.store.Home
	cfg, _ := h.LoadConfig() // the log is worth most while the config is broken
	if cfg.Audit == "stderr" {
		return errors.New(`redaction.audit is "stderr", so there is no file to read`)
	}
	since := p.since()
	for _, path := range []string{h.AuditPath(cfg.Audit), h.Path(audit.ToolCallLog), h.Path(audit.DispatchLog)} {
		err := audit.Read(ctx, path, since, func(r audit.Record) {
			if r.Damaged || !r.Time.Before(since) && !r.Time.After(p.Until) {
				visit(r)
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}

type activity struct {
	// Series counts new tokens in steps of StepHours from Since.
	Since      time.Time      `json:"since"`
	Until      time.Time      `json:"until"`
	StepHours  int            `json:"step_hours"`
	Series     []int          `json:"series"`
	Hits       int            `json:"hits"`
	ByCategory map[string]int `json:"by_category"`
	ByTool     map[string]int `json:"by_tool"`
	// RevealCount counts values, and the other two count lines.
	RevealCount int `json:"reveal_count"`
	DenialCount int `json:"denial_count"`
	MissCount   int `json:"miss_count"`
	// ByEvent counts every line of the logs.
	ByEvent map[string]int `json:"by_event"`
	// Reveals and Denials are the newest of each.
	Reveals []event `json:"reveals"`
	Denials []event `json:"denials"`
	Damaged int     `json:"damaged_lines"`
}

func (s *Server) activity(ctx context.Context, p period) (*activity, error) {
	if err := p.setDefaults(); err != nil {
		return nil, err
	}
	step := (p.Hours + chartSteps - 1) / chartSteps
	a := &activity{
		Since: p.since(), Until: p.Until, StepHours: step, Series: make([]int, (p.Hours+step-1)/step),
		ByCategory: map[string]int{}, ByTool: map[string]int{}, ByEvent: map[string]int{},
	}
	reveals := newest{limit: pageEvents}
	denials := newest{limit: pageEvents}
	err := s.readLogs(ctx, p, func(r audit.Record) {
		if r.Damaged {
			a.Damaged++
			return
		}
		a.ByEvent[r.Line.Event]++
		switch kindOf(r.Line) {
		case kindMasked:
			a.addHit(r)
		case kindReveal:
			e := eventOf(r)
			a.RevealCount += e.Count
			reveals.add(e)
		case kindDenial:
			a.DenialCount++
			denials.add(eventOf(r))
		case kindMiss:
			a.MissCount++
			denials.add(eventOf(r))
		case kindConfig:
			denials.add(eventOf(r))
		}
	})
	a.Reveals = reveals.list()
	a.Denials = denials.list()
	return a, err
}

func (a *activity) addHit(r audit.Record) {
	count := max(r.Line.Count, 1)
	a.Hits += count
	a.ByCategory[r.Line.Category] += count
	a.ByTool[r.Line.SourceDetail] += count
	step := int(r.Time.Sub(a.Since).Hours()) / a.StepHours
	a.Series[min(step, len(a.Series)-1)] += count
}

type eventQuery struct {
	period
	// Kind is one of the kinds of event. Without it, every event but a new token is listed.
	Kind string `json:"kind"`
	// Search keeps the events whose name, sender, target, category or reason holds it, in any case.
	Search string `json:"search"`
	Offset int    `json:"offset"`
}

// listEvents returns a page of the logs, newest first. Pages do not shift if each is given the same until.
func (s *Server) listEvents(ctx context.Context, q eventQuery) (object, error) {
	if err := q.setDefaults(); err != nil {
		return nil, err
	}
	if q.Kind != "" && !slices.Contains(kinds, q.Kind) {
		return nil, badParams("kind must be one of %s", strings.Join(kinds, ", "))
	}
	if q.Offset < 0 || q.Offset > maxOffset {
		return nil, badParams("offset must be from 0 to %d; narrow the period or the search", maxOffset)
	}
	search := strings.ToLower(strings.TrimSpace(q.Search))
	found := newest{limit: q.Offset + pageEvents}
	total := 0
	err := s.readLogs(ctx, q.period, func(r audit.Record) {
		kind := kindOf(r.Line)
		if r.Damaged || kind != q.Kind && (q.Kind != "" || kind == kindMasked) {
			return
		}
		if e := eventOf(r); e.mentions(search) {
			total++
			found.add(e)
		}
	})
	events := found.list()
	return object{"events": events[min(q.Offset, len(events)):], "total": total, "until": q.Until}, err
}

// newest keeps the latest events that it is given, up to a limit.
type newest struct {
	limit  int
	events []event
}

func (n *newest) add(e event) {
	n.events = append(n.events, e)
	if len(n.events) >= 4*n.limit {
		n.events = n.list()
	}
}

func (n *newest) list() []event {
	slices.SortStableFunc(n.events, func(a, b event) int { return b.Time.Compare(a.Time) })
	return orEmpty(n.events[:min(len(n.events), n.limit)])
}
