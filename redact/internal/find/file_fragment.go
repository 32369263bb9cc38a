package find

import (
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/redactkit/redactkit/internal/names"
	"github.com/redactkit/redactkit/redact/internal/field"
	"github.com/redactkit/redactkit/redact/internal/rules"
	"github.com/redactkit/redactkit/redact/internal/scan"
)

// A fragment is rows of a table without its header, as tail or grep gives them. It is masked under the header that the
// file was last seen with. Failing that, no cell can be told from a masked one, and all that could be one are masked.

// titleRows is how many rows may stand above a header.
const titleRows = 5

// maskTable remembers a table's header or, if it has none, masks it as a fragment.
func (f *fileText) maskTable(rows [][]field.Cell, tables []rules.NamedFile, hasRuledHeader bool) {
	width, count := usualWidth(rows)
	rows = slices.DeleteFunc(rows, func(row []field.Cell) bool {
		return len(row) < 2 || count < 3 && f.isSentence(row)
	})
	header := slices.IndexFunc(rows[:min(len(rows), titleRows)], func(row []field.Cell) bool {
		return len(row) >= width && (f.isHeader(row) || f.rulesUnder(f.labelsOf(row)) != nil)
	})
	file := [2]string{f.Owner, tables[len(tables)-1].Path}
	isOneFile := !slices.ContainsFunc(tables, func(t rules.NamedFile) bool {
		return !strings.HasSuffix(tables[0].Path, t.Path)
	})
	var labels []string
	switch {
	case header >= 0:
		labels = f.labelsOf(rows[header])
		rows = rows[header+1:]
		if isOneFile && slices.ContainsFunc(labels, f.isKnownLabel) {
			f.remember(file, labels)
		}
	case isOneFile && !hasRuledHeader:
		labels, _ = f.memory().Get(file)
	}
	// A rule for this very file must find its column. One for many files need not.
	missesColumn := !hasRuledHeader && f.rulesUnder(labels) == nil && (labels == nil ||
		slices.ContainsFunc(f.binding.Columns, func(c rules.Column) bool { return !names.IsGlob(c.Table) }))
	for _, column := range f.binding.Columns {
		if column.Keys == nil || missesColumn {
			f.maskAll(rows, labels, column)
		}
	}
	if header >= 0 || hasRuledHeader {
		return
	}
	fits := func(row []field.Cell) bool { return len(row) == len(labels) }
	for _, row := range rows {
		if labels != nil {
			f.maskRuledRow(row, f.rulesUnder(labels))
			f.maskCuedRow(row, labels)
		}
	}
	f.maskIfPeople(slices.DeleteFunc(rows, fits))
}

func (f *fileText) isKnownLabel(label string) bool {
	return f.ruled[names.FoldLabel(label)] != nil || f.childKey(nil, label).key.HasRules()
}

func (f *fileText) remember(file [2]string, labels []string) {
	kept := make([]string, len(labels))
	for i, label := range labels {
		kept[i] = strings.Clone(label[:min(len(label), longestLabel)])
	}
	f.memory().Add([2]string{file[0], strings.Clone(file[1])}, kept)
}

// isSentence recognises prose or code, in which a space follows each comma.
func (f *fileText) isSentence(row []field.Cell) bool {
	return !slices.ContainsFunc(row[1:], func(c field.Cell) bool {
		before := strings.TrimSuffix(f.text[:c.Start], `"`)
		return !strings.HasSuffix(before, ", ") && !strings.HasSuffix(before, "; ")
	})
}

// asFallback returns a rule for cells that are only suspected. Any other rule on a cell gives it its category.
func asFallback(by *rules.Policy) *rules.Policy {
	fallback := *by
	fallback.IsField = false
	fallback.Priority = math.MinInt32
	fallback.Propagation = rules.PropagateNever
	return &fallback
}

// maskAll masks each cell under a rule that is on all columns, or on one that cannot be found.
func (f *fileText) maskAll(rows [][]field.Cell, labels []string, column rules.Column) {
	by := column.Policy
	if column.Keys != nil {
		by = asFallback(by)
	}
	for _, row := range rows {
		for i, c := range row {
			if column.Keys != nil || len(row) != len(labels) || names.Fold(labels[i]) != rules.RowID {
				f.maskCell(c, by, scan.Basis{Reason: scan.ByFieldRule})
			}
		}
	}
}

// maskCuedRow applies the cues to a row, as if the header stood above it.
func (f *fileText) maskCuedRow(row []field.Cell, labels []string) {
	inPerson := slices.ContainsFunc(labels, func(label string) bool { return f.childKey(nil, label).key.Evidence })
	for i, c := range row[:min(len(row), len(labels))] {
		if c.Start == c.End {
			continue
		}
		key := f.childKey(nil, labels[i])
		found := func(start, end int, by *rules.Policy, basis scan.Basis) {
			f.mark(c.Start+start, c.Start+end, by, basis)
		}
		if key.key.IsContext() {
			f.scanText(f.in(c), key, found)
		}
		key.key.Match(scan.Value{Text: f.in(c), Syntax: scan.Cell, InPerson: inPerson}, func(hit scan.Hit) {
			if by := f.rules.Policies[hit.Rule]; f.masks(by, f.in(c)) {
				found(hit.Start, hit.End, by, hit.Basis)
			}
		})
	}
}

// harmless matches a cell that names no one: a small number, an amount, a truth value, or a date since 2010.
var harmless = regexp.MustCompile(`^(?:-?\d{1,3}|-?[\d,]+\.\d\d?|(?i:true|false|null|yes|no)|` +
	`20[1-9]\d[-/]\d\d?[-/]\d\d?(?:[T ][\d:.+Z-]+)?)$`)

// maskIfPeople masks rows whose columns are not known, if a pattern shows that they are about people.
func (f *fileText) maskIfPeople(rows [][]field.Cell) {
	const rowsTried = 50
	person := slices.IndexFunc(f.rules.Policies, func(by *rules.Policy) bool { return by.Category == "PERSON" })
	if person < 0 || !slices.ContainsFunc(rows[:min(len(rows), rowsTried)], f.hasPersonalCell) {
		return
	}
	by := asFallback(f.rules.Policies[person])
	isAdmitted := f.Filter.Admits(by)
	by.Rule = "table_without_header"
	by.Category = "CELL"
	for _, row := range rows {
		for i, c := range row {
			text := f.in(c)
			isID := i == 0 && len(text) < 7 && strings.Trim(text, "0123456789") == ""
			if isAdmitted && !isID && !harmless.MatchString(text) && !f.rules.Allow.Has(text) {
				f.maskCell(c, by, scan.Basis{Tier: scan.Guess, Reason: scan.ByContext})
			}
		}
	}
}

// hasPersonalCell reports whether a whole cell is an email address, a phone number, a card's number or the like.
func (f *fileText) hasPersonalCell(row []field.Cell) (found bool) {
	for _, c := range row {
		if c.Start == c.End {
			continue
		}
		f.scanText(f.in(c), nil, func(start, end int, by *rules.Policy, _ scan.Basis) {
			found = found || end-start == c.End-c.Start && !strings.HasPrefix(by.Category, "IP")
		})
	}
	return found
}
