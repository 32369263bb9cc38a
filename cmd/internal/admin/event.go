package admin

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/redactkit/redactkit/internal/access"
	"github.com/redactkit/redactkit/internal/audit"
	"github.com/redactkit/redactkit/internal/token"
	"github.com/redactkit/redactkit/redact"
)

// The kinds of event.
const (
	kindMasked = "masked"
	kindReveal = "reveal"
	kindDenial = "denial"
	kindMiss   = "miss"
	kindConfig = "config"
	kindOther  = "other"
)

var kinds = []string{kindMasked, kindReveal, kindDenial, kindMiss, kindConfig, kindOther}

const toolTarget = "tool:"

func kindOf(line audit.Line) string {
	switch line.Event {
	case audit.EventRedact:
		return kindMasked
	case audit.EventEgressAllow:
		return kindReveal
	case audit.EventRestoreOK:
		if strings.HasPrefix(line.Target, toolTarget) { // the call's own line has counted this value
			return kindOther
		}
		return kindReveal
	case audit.EventAccess:
		if line.Outcome == access.Refused {
			return kindDenial
		}
	case audit.EventRestoreMiss:
		return kindMiss
	case audit.EventEgressDeny, audit.EventRestoreDenied, audit.EventResultDenied,
		audit.EventDelegationDenied, audit.EventPlacementDenied, audit.EventAccessDenied:
		return kindDenial
	case audit.EventConfigBroken, audit.EventConfigMended:
		return kindConfig
	}
	return kindOther
}

// An event is one line of a log.
type event struct {
	Time     time.Time `json:"ts"`
	Event    string    `json:"event"`
	Kind     string    `json:"kind"`
	Who      string    `json:"who"`
	Target   string    `json:"target"`
	Category string    `json:"category"`
	// Reason is a code. Detail is the scope that was lacking, or the message of a withheld result.
	Reason string `json:"reason"`
	Count  int    `json:"count"`
	Detail string `json:"detail,omitempty"`
}

func eventOf(r audit.Record) event {
	line := r.Line
	target, expired := strings.CutSuffix(line.Target, "#expired")
	e := event{
		Time:  r.Time,
		Event: line.Event,
		Kind:  kindOf(line),
		// A refused hand-over is logged under its target's id.
		Who:      cmp.Or(r.Details.Sender, line.Agent, line.Caller, line.Owner),
		Target:   cmp.Or(line.Tool, r.Details.Target, strings.TrimPrefix(target, toolTarget), line.SourceDetail, line.Source),
		Category: cmp.Or(line.Category, categoriesOf(append(line.Tokens, line.Token))),
		Reason:   cmp.Or(line.Reason, r.Details.Reason),
		Count:    max(line.TokensRestored, 1),
	}
	switch {
	case line.Event == audit.EventDelegationDenied && r.Details.Target == line.Agent:
		e.Who = r.Details.Sender
	case line.Event == audit.EventAccess && line.Outcome != access.OK:
		e.Reason = line.Outcome
	case line.Event == audit.EventRestoreMiss && expired:
		e.Reason = "expired_token"
	case line.Event == audit.EventRestoreMiss:
		e.Reason = "unknown_token"
	case line.Event == audit.EventRestoreDenied:
		e.Reason = "scope_unmet"
		e.Detail = line.RequiredScope
	case line.Event == audit.EventResultDenied && strings.HasPrefix(line.Reason, redact.ErrBlocked.Error()):
		e.Reason = "blocked"
		e.Detail = line.Reason
	case line.Event == audit.EventResultDenied:
		e.Reason = "withheld"
		e.Detail = line.Reason
	}
	return e
}

// mentions reports whether one of the event's words holds a text, which is in lower case.
func (e event) mentions(text string) bool {
	return slices.ContainsFunc([]string{e.Event, e.Who, e.Target, e.Category, e.Reason}, func(word string) bool {
		return strings.Contains(strings.ToLower(word), text)
	})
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
