package find

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/redactkit/redactkit/redact/internal/field"
	"github.com/redactkit/redactkit/redact/internal/rules"
	"github.com/redactkit/redactkit/redact/internal/scan"
)

// Its authors' names and its wordy literals stay, but as guesses, since they would spread into identifiers.
// What the operator's own rules find is left as it is.
func (p *Pass) spareSource(l *layer, inSource bool) {
	if len(l.marks)+len(l.inner) == 0 {
		return
	}
	inSource = inSource || !l.Pure && field.IsSource(l.Src)
	for _, inner := range l.inner {
		p.spareSource(inner, inSource)
	}
	l.marks = slices.DeleteFunc(l.marks, func(m mark) bool {
		if m.basis.Reason == scan.ByDetector && m.policy.Category == rules.Address && p.isRecognisers(m) {
			return scan.IsInLicence(l.Src, int(m.start), int(m.end))
		}
		return inSource && p.isChance(l.Src, m)
	})
	if !inSource {
		return
	}
	for i := range l.marks {
		if m := &l.marks[i]; m.policy.IsBuiltIn && p.mayBeCode(l.Src, *m) {
			m.basis.Tier = scan.Guess
		}
	}
}

// sample in its manual.
func (p *Pass) mayBeCode(text string, m mark) bool {
	value := text[m.start:m.end]
	if scan.IsFiller(value) {
		return true
	}
	switch m.basis.Reason {
	case scan.ByPattern:
		return m.policy.IsName() || scan.IsWordy(value)
	case scan.ByDetector:
		return p.isRecognisers(m)
	case scan.ByKey:
		if m.policy.IsName() && m.basis.Tier == scan.Sure && field.PlaceAt(text, int(m.start)) == field.Comment {
			return true
		}
		isWords := strings.ContainsAny(value, "-_. ") || !strings.ContainsAny(value, "0123456789") || len(value) < len("hunter2")
		return isWords && !scan.IsRandom(value) && value[0] < utf8.RuneSelf && (!m.policy.IsName() || !scan.IsCredit(value))
	}
	return false
}

func (p *Pass) isRecognisers(m mark) bool {
	return slices.ContainsFunc(p.rules.BuiltInNER, func(r *rules.NERRule) bool { return r.Policy.Rule == m.policy.Rule })
}

// isChance reports whether a mark in a source file is more likely code than data.
func (p *Pass) isChance(text string, m mark) bool {
	switch {
	case m.basis.Reason == scan.ByDetector:
		return p.isRecognisers(m) && isChanceName(text, m)
	case !m.policy.IsBuiltIn:
		return false
	case m.basis.Reason == scan.ByChecksum:
		return strings.Trim(text[m.start:m.end], "0123456789 ") == "" && isAmongNumbers(text, m)
	case m.basis.Reason == scan.ByContext: // SET_SMS_ATN = 536916224;
		return m.policy.Category == "PHONE" && isConstant(text, m)
	case m.basis.Reason == scan.ByKey:
		return isChanceField(text, m)
	}
	return m.basis.Reason == scan.ByPattern && isChanceMatch(text, m)
}
