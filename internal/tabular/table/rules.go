package table

import (
	"context"
	"errors"
	"slices"
	"strings"
	"unicode"

	"github.com/redactkit/redactkit/internal/names"
	"github.com/redactkit/redactkit/internal/tabular/sheet"
	"github.com/redactkit/redactkit/registry"
)

// longestLabel is the length past which a cell is taken for a value without asking.
const longestLabel = 256

// ForFiles returns a call's masking as file readers need it, or nil for nil. It refuses any other Masking, since the
// reader could then miss a header, and with it the rules on its columns.
func ForFiles(masking registry.Masking) (registry.FileMasking, error) {
	if masking == nil {
		return nil, nil
	}
	files, ok := masking.(registry.FileMasking)
	if !ok {
		return nil, errors.New("the call's Masking is not a registry.FileMasking, so files cannot be read safely; " +
			"a type that wraps it must embed registry.FileMasking")
	}
	return files, nil
}

// rules answers what redaction makes of one file's column names. It keeps its
// first error, and from then on says that everything is masked.
type rules struct {
	ctx     context.Context
	masking registry.FileMasking // nil if nothing is masked
	// files are the file's name, and that of a link to it.
	files []string
	registry.FileRules
	// ruled has FileRules.Columns by [names.FoldLabel].
	ruled map[string][]string
	// together answers for the columns of the header that was chosen.
	together     registry.FileMasking
	maskedLabels map[string]bool
	err          error
}

func newRules(ctx context.Context, masking registry.FileMasking, files []string) *rules {
	r := &rules{ctx: ctx, masking: masking, files: files}
	if masking == nil {
		return r
	}
	r.together = masking
	r.ruled = map[string][]string{}
	r.maskedLabels = map[string]bool{}
	for _, file := range files {
		found := masking.FileRules(file)
		for _, name := range found.Columns {
			r.ruled[names.FoldLabel(name)] = append(r.ruled[names.FoldLabel(name)], name)
		}
		r.Exact = r.Exact || found.Exact
		r.AllColumns = r.AllColumns || found.AllColumns
		r.AllFiles = r.AllFiles || found.AllFiles
	}
	return r
}

// ruledAs returns the columns of db_field rules that a cell is a spelling of.
func (r *rules) ruledAs(cell string) []string {
	if len(r.ruled) == 0 || cell == "" || len(cell) > longestLabel {
		return nil
	}
	return r.ruled[names.FoldLabel(cell)]
}

func (r *rules) isRuled(cell string) bool { return len(r.ruledAs(cell)) > 0 }

// ruledInPath is ruledAs for each key of a nested record's path, such as "address.city".
func (r *rules) ruledInPath(path string) (columns []string) {
	for key := range strings.SplitSeq(path, ".") {
		columns = union(columns, r.ruledAs(key))
	}
	return union(columns, r.ruledAs(path))
}

// isMasked reports whether any rule or cue masks a column of that name.
func (r *rules) isMasked(name string) bool {
	if r.masking == nil || name == "" {
		return false
	}
	for _, file := range r.files {
		masked := false
		if r.err == nil {
			masked, r.err = r.together.Masked(r.ctx, registry.Column{Source: registry.Files, Table: file, Name: name})
		}
		if masked || r.err != nil {
			return true
		}
	}
	return false
}

// asHeader returns what the rules would make of a row as the header, under any of the file's names.
func (r *rules) asHeader(labels []string) registry.Header {
	all := registry.Header{Named: make([]bool, len(labels)), Masking: r.together}
	for _, file := range r.files {
		if r.masking == nil || r.err != nil {
			break
		}
		var header registry.Header
		header, r.err = r.masking.Header(r.ctx, file, labels)
		if r.err != nil {
			break
		}
		for i, named := range header.Named {
			all.Named[i] = all.Named[i] || named
		}
		all.Hints = all.Hints || header.Hints
		all.ByRow = all.ByRow || header.ByRow
		all.Masking = header.Masking
	}
	return all
}

// isMaskedLabel reports whether a column would be masked because of this label, whatever stands beside it.
func (r *rules) isMaskedLabel(cell string) bool {
	if r.masking == nil || len(cell) > longestLabel {
		return false
	}
	masked, asked := r.maskedLabels[cell]
	if !asked {
		masked = r.isRuled(cell) || r.asHeader([]string{cell}).Named[0]
		r.maskedLabels[cell] = masked
	}
	return masked
}

// maskedAs returns the masked names among some, and the ruled ones that they are spellings of.
func (r *rules) maskedAs(candidates ...string) (masked []string) {
	for _, name := range candidates {
		masked = union(masked, r.ruledAs(name))
		if !slices.Contains(masked, names.Fold(name)) && r.isMasked(name) {
			masked = union(masked, []string{name})
		}
	}
	return masked
}

func union(list, more []string) []string {
	for _, name := range more {
		if !slices.Contains(list, name) {
			list = append(slices.Clip(list), name)
		}
	}
	return list
}

// headerMatters reports whether less would be masked if a reading's header were taken for values.
func (r *rules) headerMatters(h *head) bool {
	if h.header < 0 {
		return false
	}
	labels := texts(h.row(h.header))
	if h.masked > 0 || slices.Contains(r.asHeader(labels).Named, true) {
		return true
	}
	// A word such as "cell" or "account" counts only above the numbers that it explains.
	below := h.rows[h.filled[h.header]+1:]
	for position := range labels {
		hasNumber := func(row sheet.Row) bool { return position < len(row.Cells) && digits(row.Cells[position].Text) > 2 }
		if !slices.ContainsFunc(below, hasNumber) {
			labels[position] = ""
		}
	}
	return r.asHeader(labels).Hints
}

func digits(text string) (n int) {
	for _, r := range text {
		if unicode.IsDigit(r) {
			n++
		}
	}
	return n
}
