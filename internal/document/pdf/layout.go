package pdf

import (
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A PDF has no paragraphs or tables, only glyphs at places. Glyphs make runs, runs one below another make blocks, and
// blocks side by side make rows. Distances are in heights of the tallest glyph nearby, which is about 0.7 em.

// A box is in points, with y going up.
type box struct{ left, right, bottom, top float64 }

func (b box) height() float64 { return b.top - b.bottom }

func (b box) union(other box) box {
	return box{min(b.left, other.left), max(b.right, other.right), min(b.bottom, other.bottom), max(b.top, other.top)}
}

// isBeside reports whether two boxes are at about the same height.
func (b box) isBeside(other box, slack float64) bool {
	return b.bottom-slack <= other.top && other.bottom-slack <= b.top
}

// upright turns the box of a glyph that is drawn at a right angle, as on a landscape page.
func upright(b box, angle float64) box {
	for turns := int(math.Round(angle/(math.Pi/2))) % 4; turns > 0; turns-- {
		b = box{left: -b.top, right: -b.bottom, bottom: b.left, top: b.right}
	}
	return b
}

type glyph struct {
	char rune
	box
}

// A run is text on one line with no wide gap in it.
type run struct {
	text []byte
	box
	// size is the height of its tallest glyph, and last is the box of its latest.
	size float64
	last box
}

// A Block is a paragraph, or a cell of a table.
type Block struct {
	// Text has a "\n" between its lines.
	Text        string
	Left, Right float64
	// IsHeading is set for a short block in larger type than most of the page.
	IsHeading bool
}

// A Row is blocks side by side, from the left.
type Row []Block

type block struct {
	runs []run
	box
}

func layOut(glyphs []glyph) (rows []Row) {
	runs := runsOf(glyphs)
	body := bodySize(runs)
	for _, blocks := range rowsOf(runs) {
		var row Row
		for _, b := range blocks {
			lines := make([]string, len(b.runs))
			for i, r := range b.runs {
				lines[i] = string(r.text)
			}
			isHeading := len(b.runs) <= 2 && b.runs[0].size > 1.3*body
			row = append(row, Block{Text: strings.Join(lines, "\n"), Left: b.left, Right: b.right, IsHeading: isHeading})
		}
		rows = append(rows, row)
	}
	return rows
}

func runsOf(glyphs []glyph) (runs []run) {
	hasSpace := false
	for _, g := range glyphs {
		if unicode.IsSpace(g.char) {
			hasSpace = hasSpace || g.char != '\r' && g.char != '\n'
			continue
		}
		if len(runs) == 0 || !runs[len(runs)-1].takes(g, hasSpace) {
			runs = append(runs, run{box: g.box})
			hasSpace = false
		}
		r := &runs[len(runs)-1]
		if hasSpace {
			r.text = append(r.text, ' ')
		}
		hasSpace = false
		r.text = utf8.AppendRune(r.text, g.char)
		r.box = r.union(g.box)
		r.size = max(r.size, g.height())
		r.last = g.box
	}
	return runs
}

// takes reports whether a glyph continues the run, to the right or, in vertical writing, downwards.
func (r *run) takes(g glyph, hasSpace bool) bool {
	size := max(r.size, g.height(), g.right-g.left, r.last.right-r.last.left)
	widest := 1.15 * size
	if !hasSpace { // punctuation in Chinese and Japanese leaves most of its square empty
		widest = 1.6 * size
	}
	gap := g.left - r.last.right
	if r.isBeside(g.box, 0.15*size) && gap > -1.5*size && gap < widest && r.height() < 2.5*size {
		return true
	}
	isColumn := r.right-r.left < 1.3*size && g.left < r.right && g.right > r.left
	drop := r.last.bottom - g.top
	return g.char >= 0x2e80 && isColumn && drop > -0.2*size && drop < 0.3*size
}

// bodySize returns the size of the type that has the most text.
func bodySize(runs []run) float64 {
	bySize := slices.Clone(runs)
	slices.SortFunc(bySize, func(a, b run) int { return int(math.Round(100 * (a.size - b.size))) })
	total := 0
	for _, r := range runs {
		total += len(r.text)
	}
	for _, r := range bySize {
		total -= 2 * len(r.text)
		if total <= 0 {
			return r.size
		}
	}
	return 0
}

func rowsOf(runs []run) (rows [][]block) {
	for _, r := range runs {
		if len(rows) == 0 {
			rows = append(rows, []block{{[]run{r}, r.box}})
			continue
		}
		row := rows[len(rows)-1]
		last := &row[len(row)-1]
		switch {
		case last.continuesWith(r) && (len(row) == 1 || r.left > row[len(row)-2].right):
			last.runs = append(last.runs, r)
			last.box = last.union(r.box)
		case r.left >= last.runs[len(last.runs)-1].right && isBesideAny(row, r):
			inTable := len(rows) > 1 && len(rows[len(rows)-2]) > 1
			if len(row) == 1 && (!inTable || r.left < last.right) {
				rows = splitAbove(rows, r)
			}
			rows[len(rows)-1] = append(rows[len(rows)-1], block{[]run{r}, r.box})
		default:
			rows = append(rows, []block{{[]run{r}, r.box}})
		}
	}
	return rows
}

// continuesWith reports whether a run is the block's next line.
func (b *block) continuesWith(r run) bool {
	above := b.runs[len(b.runs)-1]
	size := max(above.size, r.size)
	if above.height() > 2.5*size { // vertical writing, whose next line is to the left
		return r.right <= above.left && above.left-r.right < 1.5*size && r.top > above.top-3*size
	}
	gap := above.bottom - r.top
	return gap > -0.3*size && gap < 1.25*size && r.left < b.right && r.right > b.left
}

func isBesideAny(row []block, r run) bool {
	return slices.ContainsFunc(row, func(b block) bool { return b.isBeside(r.box, 0.3*r.size) })
}

// splitAbove gives the last block's lines above a run a row of their own: they were a paragraph, and the line beside
// the run is a table's first cell.
func splitAbove(rows [][]block, r run) [][]block {
	runs := rows[len(rows)-1][0].runs
	first := slices.IndexFunc(runs, func(line run) bool { return line.bottom < r.top })
	if first <= 0 {
		return rows
	}
	rows[len(rows)-1] = []block{blockOf(runs[:first:first])}
	return append(rows, []block{blockOf(runs[first:])})
}

func blockOf(runs []run) block {
	b := block{runs, runs[0].box}
	for _, r := range runs {
		b.box = b.union(r.box)
	}
	return b
}
