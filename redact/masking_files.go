package redact

import (
	"context"
	"slices"
	"strings"

	"github.com/redactkit/redactkit/internal/names"
	"github.com/redactkit/redactkit/registry"
)

// These are what the file readers ask beyond [registry.Masking]: a database
// states its columns, but a file's header has to be found.

// FileColumns returns the folded columns that db_field rules name in a file,
// and whether any is named for this very file and not through a glob.
func (m masking) FileColumns(file string) (columns []string, exact bool) {
	e := m.call.engine
	if e.passes(ToolResults) {
		return nil, false
	}
	filter, tables := pass{mode: e.sources[ToolResults]}, []string{names.FoldTable(file)}
	for _, b := range e.columns {
		for _, c := range b.columns {
			if b.name == registry.Files && c.keys != nil && c.isIn(tables) && filter.admits(c.policy) {
				columns, exact = append(columns, c.keys...), exact || !names.IsGlob(c.table)
			}
		}
	}
	return columns, exact
}

// ReadHeader returns the columns, such as "name", that are cues only because
// another, such as "birthday", shows that the rows are people; and whether the
// header makes any difference to what the cues and patterns mask.
func (m masking) ReadHeader(ctx context.Context, header []string) (people []int, matters bool, _ error) {
	if m.call.engine.passes(ToolResults) {
		return nil, false, nil
	}
	search := m.call.engine.scanner.Begin(ctx)
	defer search.End()
	evidence := false
	for i, name := range header {
		key, err := search.Key(nil, name)
		if err != nil {
			return nil, false, err
		}
		if evidence = evidence || key.Evidence; key.NeedsPerson() {
			people = append(people, i)
		} else if key.Means() {
			matters = true
		}
	}
	if !evidence {
		people = nil
	}
	return people, matters || people != nil, nil
}

// cueReach is how far after a value the words that give it away may stand.
const cueReach = 64

// Cut returns where, at or before an offset, a text can end without splitting
// a value or parting it from the words after it.
func (m masking) Cut(ctx context.Context, text string, at int) (int, error) {
	e := m.call.engine
	if e.passes(ToolResults) {
		return at, nil
	}
	p, err := e.find(ctx, input{text: text, source: ToolResults})
	if err != nil {
		return 0, err
	}
	if err := m.session.with(ctx, e, nil, func(t *txn) error { return p.recall(t.ledgers(), t.now.Unix()) }); err != nil {
		return 0, err
	}
	splice := splicer{replace: func(*verdict, identity, *pointer) string { return "" }}
	for _, found := range slices.Backward(splice.layer(&pointer{layer: p.top})) {
		start, end := int(found.start), int(found.end)
		if start < at && (end >= at || at-end < cueReach && !strings.Contains(text[end:at], "\n")) {
			at = start
		}
	}
	return at, nil
}
