package tablemask

import (
	"hash/maphash"
	"slices"
	"strings"

	"github.com/redactkit/redactkit/internal/tabular/sheet"
	"github.com/redactkit/redactkit/internal/token"
)

// Most cells of a large table need not be masked each time that they are read: a column repeats its values, and a cell
// that became one token in the first reading is that token in the second.

// The bounds of the repeated cells that one reading remembers.
const (
	longestRepeat    = 256
	repeatsInColumn  = 4096
	repeatsInReading = 1 << 17
)

// A repeatKey is all that decides how one column's cell is masked.
type repeatKey struct {
	text string
	kind sheet.Kind
}

// repeats has what some of a column's cells become. A cell is filled in when its batch has been masked.
type repeats struct {
	cells map[repeatKey]*sheet.Cell
	// misses counts the cells in a row that were new. A column of ids is not worth looking up.
	misses int
}

// find returns where a cell's outcome is kept, or nil, and whether an earlier cell has it. Room is how many more the
// reading may keep.
func (r *repeats) find(c sheet.Cell, room *int) (outcome *sheet.Cell, isRepeat bool) {
	if len(c.Text) > longestRepeat || r.misses > repeatsInColumn {
		return nil, false
	}
	if outcome := r.cells[repeatKey{c.Text, c.Kind}]; outcome != nil {
		r.misses = 0
		return outcome, true
	}
	r.misses++
	if len(r.cells) == repeatsInColumn || *room == 0 {
		return nil, false
	}
	if r.cells == nil {
		r.cells = map[repeatKey]*sheet.Cell{}
	}
	*room--
	outcome = new(sheet.Cell)
	r.cells[repeatKey{strings.Clone(c.Text), c.Kind}] = outcome
	return outcome, false
}

// Tokens has the cells that became one token in a reading of a table, for the next reading of it.
type Tokens struct {
	seed maphash.Seed
	// cells are in the order of reading.
	cells []tokenCell
	kinds []tokenKind
}

// A tokenCell is small, since a table may have millions.
type tokenCell struct {
	hash uint64
	// check is a hash of the cell's text, in case the file has changed between the readings.
	check uint64
	// number counts the table's cells that are not blank.
	number uint32
	kind   uint32 // indexes Tokens.kinds
}

type tokenKind struct {
	category string
	style    token.Style
}

func newTokens() *Tokens { return &Tokens{seed: maphash.MakeSeed()} }

// add keeps a cell's outcome if that is one token.
func (t *Tokens) add(number uint32, original, masked string) {
	if masked == original {
		return
	}
	m, status := token.Read(masked)
	if status != token.Found || m.Len != len(masked) || m.Altered || m.Encoding != token.Plain {
		return
	}
	kind := slices.Index(t.kinds, tokenKind{m.Category, m.Style})
	if kind < 0 {
		kind = len(t.kinds)
		t.kinds = append(t.kinds, tokenKind{strings.Clone(m.Category), m.Style})
	}
	t.cells = append(t.cells, tokenCell{m.Hash, maphash.String(t.seed, original), number, uint32(kind)})
}

// take returns a cell's token, or "". The cells must be asked for in order.
func (t *Tokens) take(number uint32, original string) string {
	if t == nil || len(t.cells) == 0 || t.cells[0].number != number {
		return ""
	}
	c := t.cells[0]
	t.cells = t.cells[1:]
	if c.check != maphash.String(t.seed, original) {
		return ""
	}
	kind := t.kinds[c.kind]
	return token.Token{Category: kind.category, Hash: c.hash}.Spell(kind.style)
}
