package redact

import (
	"context"
	"slices"
	"strings"

	"github.com/redactkit/redactkit/internal/names"
	"github.com/redactkit/redactkit/redact/internal/rules"
	"github.com/redactkit/redactkit/redact/internal/scan"
	"github.com/redactkit/redactkit/registry"
)

// These are the methods of [registry.FileMasking], which documents them.

func (m masking) FileRules(file string) registry.FileRules {
	var found registry.FileRules
	filter := m.filter()
	if filter == nil {
		return found
	}
	tables := []string{names.FoldTable(file)}
	for _, b := range m.engine.rules.Bindings {
		for _, column := range b.Columns {
			if b.Name == registry.Files && column.Keys != nil && column.IsIn(tables) && filter.Admits(column.Policy) {
				found.Columns = append(found.Columns, column.Keys...)
				found.Exact = found.Exact || !names.IsGlob(column.Table)
			}
		}
	}
	found.AllColumns = m.masksAllColumns(file)
	// Only a rule for every file covers one whose name is a star.
	found.AllFiles = found.AllColumns && m.masksAllColumns("*")
	return found
}

func (m masking) masksAllColumns(file string) bool {
	return slices.ContainsFunc(m.fieldRules(registry.Column{Source: registry.Files, Table: file}),
		func(rule rules.ColumnRule) bool { return !rule.ByName })
}

func (m masking) Header(ctx context.Context, file string, labels []string) (registry.Header, error) {
	header := registry.Header{Named: make([]bool, len(labels)), Masking: m}
	if m.filter() == nil {
		return header, nil
	}
	search := m.engine.rules.Scanner.Begin(ctx)
	defer search.End()
	keys := make([]*scan.Key, len(labels))
	for i, label := range labels {
		key, err := search.Key(nil, label)
		if err != nil {
			return registry.Header{}, err
		}
		keys[i] = key
	}
	m.inPerson = slices.ContainsFunc(keys, func(key *scan.Key) bool { return key.Evidence })
	header.Masking = m
	has := func(part scan.Part) bool {
		return slices.ContainsFunc(keys, func(key *scan.Key) bool { return key.Is(part) })
	}
	mayBePerson := !m.inPerson && has(scan.TypePart) && slices.ContainsFunc(keys, (*scan.Key).NeedsPerson)
	header.ByRow = mayBePerson || has(scan.ValuePart) && has(scan.NamePart)
	isByName := func(rule rules.ColumnRule) bool { return rule.ByName }
	for i, key := range keys {
		column := registry.Column{Source: registry.Files, Table: file, Name: labels[i]}
		header.Named[i] = len(m.cues(key)) > 0 || slices.ContainsFunc(m.fieldRules(column), isByName)
		if key.HasRules() && (m.inPerson || !key.NeedsPerson()) {
			header.Hints = true
		}
	}
	return header, nil
}

// cueReach is how far after a value the words that give it away may stand.
const cueReach = 64

func (m masking) Cut(ctx context.Context, text string, at int) (int, error) {
	edits, err := m.textRedaction(text).preview(ctx)
	if err != nil {
		return 0, err
	}
	for _, edit := range slices.Backward(edits) {
		start := int(edit.Start)
		end := int(edit.End)
		if start < at && (end >= at || at-end < cueReach && !strings.Contains(text[end:at], "\n")) {
			at = start
		}
	}
	return at, nil
}
