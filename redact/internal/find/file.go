package find

import (
	"cmp"
	"path"
	"slices"
	"strings"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/redactkit/redactkit/internal/jsontape"
	"github.com/redactkit/redactkit/internal/names"
	"github.com/redactkit/redactkit/redact/internal/field"
	"github.com/redactkit/redactkit/redact/internal/rules"
	"github.com/redactkit/redactkit/redact/internal/scan"
)

// Someone else's file server returns a file as text, and says which file only in the call's arguments.

// fileTexts is what a pass keeps in order to apply the rules on such files.
type fileTexts struct {
	// pending are the strings of the current result that are a tool's whole text.
	pending []leaf
	// headers is a request's own memory, so that its earlier turns are always masked alike.
	headers *headerMemory
}

type leaf struct {
	layer *layer
	node  int32
}

// A headerMemory has the header that each file was last seen with, by its owner and path.
type headerMemory = lru.Cache[[2]string, []string]

func newHeaderMemory() *headerMemory {
	const files = 1024
	memory, _ := lru.New[[2]string, []string](files) // it fails only for a size below 1
	return memory
}

// noteWholeText keeps a string that is not a value in a record, and so may be a file's text.
func (p *Pass) noteWholeText(l *layer, node int32, key *keyInfo, inData bool) {
	if p.Call == nil || p.sheds || !l.Is(node, jsontape.String) {
		return
	}
	if !inData || key != nil && l.parent == nil && slices.Contains(wrapperKeys, key.name) {
		p.files.pending = append(p.files.pending, leaf{l, node})
	}
}

var tableExtensions = []string{".csv", ".tsv", ".tab", ".xlsx", ".xlsm", ".xls", ".ods"}

// applyFileRules masks the result of a call by the rules on the files that the call names.
func (p *Pass) applyFileRules() {
	texts := p.files.pending
	p.files.pending = nil
	files := p.Call.NamedFiles()
	if len(files) == 0 {
		return
	}
	binding := p.rules.ForFiles(files, &p.Filter)
	for _, d := range p.documents {
		if !d.isFrame && len(binding.Columns) > 0 && (d.layer != p.top || !d.isWrapper()) {
			p.applyColumns(binding, d)
		}
	}
	tables := slices.DeleteFunc(files, func(file rules.NamedFile) bool {
		isRuledText := path.Ext(file.Name) == ".txt" && isNamedExactly(binding, file)
		return !isRuledText && !slices.Contains(tableExtensions, path.Ext(file.Name))
	})
	if len(binding.Columns)+len(tables) == 0 {
		return
	}
	for _, text := range texts {
		if inner := text.layer.innerAt(text.node); inner == nil || !inner.Pure {
			newFileText(p, text, binding).mask(tables)
		}
	}
}

func isNamedExactly(b *rules.Binding, file rules.NamedFile) bool {
	return slices.ContainsFunc(b.Columns, func(c rules.Column) bool {
		return !names.IsGlob(c.Table) && c.IsIn([]string{file.Name})
	})
}

// A fileText is one text of a result, read as a table.
type fileText struct {
	*Pass
	text    string
	mark    markFunc
	binding *rules.Binding
	// ruled has the rules on named columns, by [names.FoldLabel].
	ruled map[string][]*rules.Policy
}

func newFileText(p *Pass, at leaf, binding *rules.Binding) *fileText {
	f := &fileText{Pass: p, binding: binding, ruled: map[string][]*rules.Policy{}}
	if inner := at.layer.innerAt(at.node); inner != nil {
		f.text = inner.Src
		f.mark = inner.markText
	} else {
		f.text = at.layer.Raw(at.node)
		f.mark = func(start, end int, by *rules.Policy, basis scan.Basis) {
			at.layer.markIn(at.node, start, end, by, basis)
		}
	}
	for _, column := range binding.Columns {
		for _, key := range column.Keys {
			f.ruled[names.FoldLabel(key)] = append(f.ruled[names.FoldLabel(key)], column.Policy)
		}
	}
	return f
}

func (f *fileText) in(c field.Cell) string { return f.text[c.Start:c.End] }

func (f *fileText) maskCell(c field.Cell, by *rules.Policy, basis scan.Basis) {
	if strings.ContainsFunc(f.in(c), isLetterOrDigit) {
		f.mark(c.Start, c.End, by, basis)
	}
}

// mask reads the text at each delimiter for the ruled columns, and at the likeliest for all else. Tables are those of
// the call's files that are one.
func (f *fileText) mask(tables []rules.NamedFile) {
	var likeliest [][]field.Cell
	most := 0
	hasRuledHeader := false
	for _, delimiter := range []byte(field.Delimiters) {
		if delimiter != ',' && strings.IndexByte(f.text, delimiter) < 0 {
			continue
		}
		rows := field.Rows(f.text, delimiter)
		hasRuledHeader = f.maskRuledColumns(rows) || hasRuledHeader
		if width, count := usualWidth(rows); likeliest == nil || count*min(width, 4) > most {
			likeliest = rows
			most = count * min(width, 4)
		}
	}
	if len(tables) > 0 && !f.Failed {
		f.maskTable(likeliest, tables, hasRuledHeader)
	}
}

// usualWidth returns the commonest number of cells, among rows of two or more, and how many rows have it.
func usualWidth(rows [][]field.Cell) (width, count int) {
	counts := map[int]int{}
	for _, row := range rows {
		counts[len(row)]++
		if len(row) > 1 && counts[len(row)] > count {
			width = len(row)
			count = counts[width]
		}
	}
	return width, count
}

// longestLabel is the length past which a cell is no header.
const longestLabel = 256

// rulesUnder returns the rules on each column of a header, or nil if it has no ruled column.
func (f *fileText) rulesUnder(labels []string) (columns [][]*rules.Policy) {
	for i, label := range labels {
		if len(f.ruled) == 0 || label == "" || len(label) > longestLabel {
			continue
		}
		if policies := f.ruled[names.FoldLabel(label)]; policies != nil {
			columns = append(columns, make([][]*rules.Policy, len(labels)-len(columns))...)
			columns[i] = policies
		}
	}
	return columns
}

func (f *fileText) labelsOf(row []field.Cell) []string {
	labels := make([]string, len(row))
	for i, c := range row {
		labels[i] = f.in(c)
	}
	return labels
}

// maskRuledColumns masks the cells below each header that has a ruled column, and reports whether there is one.
func (f *fileText) maskRuledColumns(rows [][]field.Cell) (hasHeader bool) {
	var columns [][]*rules.Policy
	afterGap := true
	for _, row := range rows {
		// Only a gap lets another table begin, since a value may be spelt as a ruled column is.
		if afterGap || columns == nil {
			next := f.rulesUnder(f.labelsOf(row))
			isOneColumn := len(row) == 1 && (columns != nil || strings.ContainsAny(f.in(row[0]), field.Delimiters))
			if next != nil && !isOneColumn || len(row) > 1 && len(row) != len(columns) && f.isHeader(row) {
				columns = next
				hasHeader = hasHeader || next != nil
				afterGap = false
				continue
			}
		}
		afterGap = len(row) < min(len(columns), 2)
		if len(row) > 1 || len(columns) == 1 {
			f.maskRuledRow(row, columns)
		}
	}
	return hasHeader
}

// maskRuledRow also masks the cells that a stray delimiter may have moved out of a ruled column.
func (f *fileText) maskRuledRow(row []field.Cell, columns [][]*rules.Policy) {
	strays := max(len(row)-len(columns), 0)
	for i, c := range row {
		for _, policies := range columns[min(max(i-strays, 0), len(columns)):min(i+1, len(columns))] {
			for _, by := range policies {
				f.maskCell(c, by, scan.Basis{Reason: scan.ByFieldRule})
			}
		}
	}
}

// isHeader reports whether a row has no number or address, and mostly words that a header has.
func (f *fileText) isHeader(row []field.Cell) bool {
	var filled, labels int
	for _, label := range f.labelsOf(row) {
		switch {
		case label == "":
			continue
		case len(label) > longestLabel || strings.Contains(label, "@") || label[0]-'0' < 10 || label[0] == '+':
			return false
		case f.ruled[names.FoldLabel(label)] != nil || field.IsLabel(label, f.childKey(nil, label).key):
			labels++
		}
		filled++
	}
	return labels > 0 && 2*labels >= filled
}

// memory returns where headers are kept.
func (f *fileText) memory() *headerMemory {
	if !f.IsRequest {
		return f.finder.headers
	}
	f.files.headers = cmp.Or(f.files.headers, newHeaderMemory())
	return f.files.headers
}
