package table

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode"

	"github.com/redactkit/redactkit/internal/names"
	"github.com/redactkit/redactkit/internal/tabular/sheet"
	"github.com/redactkit/redactkit/registry"
)

// FileMasking is what package redact's Masking answers besides.
type FileMasking interface {
	// FileColumns returns the columns that rules name in a file, and whether any
	// is named for that very file and not through a glob.
	FileColumns(file string) (columns []string, exact bool)
	// ReadHeader returns the columns that hold people's names, going by the
	// others, and whether any cue or pattern takes notice of the header.
	ReadHeader(ctx context.Context, header []string) (people []int, matters bool, err error)
	// Cut returns where, at or before an offset, a text can end without splitting a value.
	Cut(ctx context.Context, text string, at int) (int, error)
}

const (
	longestName = 256
	// No rule has these names, since none may hold a control character.
	noName = "\x01"
	// personCue is a name that the cue for people's names knows in any record.
	personCue = "full name"
)

// rules answers what redaction makes of one file's column names. It keeps its
// first error, and from then on says that everything is masked.
type rules struct {
	ctx     context.Context
	masking registry.Masking
	// files are the file's name, and that of a link to it.
	files []string
	// ruled has the columns that rules name, by their loose spelling.
	ruled map[string][]string
	exact bool
	// whole is set under a rule for file.*.
	whole bool
	asked map[registry.Column]bool
	err   error
}

func newRules(ctx context.Context, masking registry.Masking, files []string) *rules {
	r := &rules{ctx: ctx, masking: masking, files: files, ruled: map[string][]string{}, asked: map[registry.Column]bool{}}
	if m, ok := masking.(FileMasking); ok {
		for _, file := range files {
			columns, exact := m.FileColumns(file)
			for _, name := range columns {
				r.ruled[loose(name)] = append(r.ruled[loose(name)], name)
			}
			r.exact = r.exact || exact
		}
	}
	r.whole = r.masks(noName)
	return r
}

// loose spells alike "First Name *", "first_name" and "firstname (required)".
func loose(name string) string {
	name = names.Fold(name)
	if open := strings.IndexAny(name, "([【"); open > 0 {
		name = name[:open]
	}
	return cmp.Or(strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsNumber(r) {
			return r
		}
		return -1
	}, name), name)
}

// named returns the ruled columns that a cell names.
func (r *rules) named(cell string) []string {
	if len(r.ruled) == 0 || cell == "" || len(cell) > longestName {
		return nil
	}
	return r.ruled[loose(cell)]
}

func (r *rules) ask(file, name string) bool {
	if r.masking == nil || name == "" {
		return false
	}
	column := registry.Column{Source: registry.Files, Table: file, Name: name}
	masked, ok := r.asked[column]
	if !ok && r.err == nil {
		masked, r.err = r.masking.Masked(r.ctx, column)
		r.asked[column] = masked
	}
	return masked || r.err != nil
}

// masks reports whether any rule or cue masks a column of that name.
func (r *rules) masks(name string) bool {
	return slices.ContainsFunc(r.files, func(file string) bool { return r.ask(file, name) })
}

// knows reports whether a cell is masked as a column for its name's sake.
func (r *rules) knows(cell string) bool {
	if r.whole {
		return len(r.named(cell)) > 0 || len(cell) <= longestName && r.ask(noName, cell) && !r.ask(noName, noName)
	}
	return len(r.named(cell)) > 0 || len(cell) <= longestName && r.masks(cell)
}

// reasons returns the masked names among some, and the ruled ones that they are spellings of.
func (r *rules) reasons(candidates ...string) (masked []string) {
	for _, name := range candidates {
		masked = union(masked, r.named(name))
		if r.masks(name) && !slices.Contains(masked, names.Fold(name)) {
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

func (r *rules) readHeader(header []string) (people []int, matters bool) {
	if m, ok := r.masking.(FileMasking); ok && r.err == nil {
		people, matters, r.err = m.ReadHeader(r.ctx, header)
	}
	return people, matters
}

// matters reports whether less would be masked without a reading's header.
func (r *rules) matters(h *head) bool {
	if h.header < 0 {
		return false
	}
	header := texts(h.row(h.header))
	people, _ := r.readHeader(header)
	// A word such as "cell" or "account" counts only above the numbers that it explains.
	for position := range header {
		if !slices.ContainsFunc(h.rows[h.filled[h.header]+1:], func(row sheet.Row) bool {
			return position < len(row.Cells) && digits(row.Cells[position].Text) > 2
		}) {
			header[position] = ""
		}
	}
	_, matters := r.readHeader(header)
	return matters || people != nil || h.known > 0
}

func digits(text string) (n int) {
	for _, r := range text {
		if unicode.IsDigit(r) {
			n++
		}
	}
	return n
}
