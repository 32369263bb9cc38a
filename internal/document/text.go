package document

import (
	"slices"
	"sort"
	"strings"
	"unicode"

	"github.com/redactkit/redactkit/registry"
)

// A piece is some of a file's text that is stored in one place, such as a run of a Word paragraph.
type piece struct {
	text string
	// set replaces it in the file. It is nil for a text that is only there to be read.
	set  func(string)
	role role
}

// A role is what the file's structure says about a piece.
type role uint8

const (
	prose role = iota
	// lineBreak is a "\n" inside a paragraph, across which a value may run.
	lineBreak
	// person is the name of an author, a sender or the like.
	person
	// fileName may have underscores or the like for spaces.
	fileName
	// inserted and deleted are tracked changes.
	inserted
	deleted
	// unchanging is stored text that cannot take a replacement, such as a tab. It can only be removed.
	unchanging
)

// A line is the pieces of one paragraph or cell.
type line []piece

func (l line) String() string {
	if len(l) == 1 {
		return l[0].text
	}
	var s strings.Builder
	for _, p := range l {
		s.WriteString(p.text)
	}
	return s.String()
}

func (l line) size() (n int) {
	for _, p := range l {
		n += len(p.text)
	}
	return n
}

func (l line) isBlank() bool {
	return !slices.ContainsFunc(l, func(p piece) bool { return strings.TrimSpace(p.text) != "" })
}

// A span is a range of the text's bytes.
type span struct{ start, end int }

// A placedPiece is a piece with its place in the text.
type placedPiece struct {
	span
	set          func(string)
	isRemoveOnly bool
}

// A text is a document as Markdown, with what its reader knows beyond that.
type text struct {
	buf    []byte
	pieces []placedPiece // those that can be set
	// claims are the ranges that the file's structure gives away, such as the cells of a masked column.
	claims []registry.Finding
	// wrapped has the paragraphs and cells with line breaks, and breaks has the offsets of those.
	wrapped []span
	breaks  []int
	names   []span
	// revisions has each paragraph with deleted text, as it was before the change.
	revisions []revision
}

// A revision is the ranges that made up a paragraph before its tracked changes. Deleted text is from deletedFrom on.
type revision struct {
	parts       []span
	deletedFrom int
}

func (t *text) write(s string) { t.buf = append(t.buf, s...) }

// paragraph adds a line after a prefix such as "# ". Deleted text follows on a line of its own.
func (r *reader) paragraph(prefix string, l line) {
	if l.isBlank() {
		return
	}
	if keep, _ := r.makeRoom(l.size()); !keep {
		return
	}
	r.write(prefix)
	r.writeLine(l, false)
	r.write("\n\n")
}

// field adds a line such as "Title: Report". The value is masked whole if a column with that label would be.
func (r *reader) field(label string, value line) {
	if value.isBlank() {
		return
	}
	if keep, _ := r.makeRoom(value.size()); !keep {
		return
	}
	r.write(label + ": ")
	at := r.writeLine(value, false)
	if r.masking != nil && !strings.ContainsAny(value.String(), "@\n") {
		column := registry.Column{Source: registry.Files, Table: r.file.Names[0], Name: label}
		rules, err := r.masking.RulesFor(r.ctx, column)
		r.fail(err)
		r.claim(at, rules)
	}
	r.write("\n\n")
}

// writeLine returns where the line's present text stands. With inCell set, it keeps to one row of a Markdown table.
func (t *text) writeLine(l line, inCell bool) span {
	at := span{start: len(t.buf)}
	breaks := len(t.breaks)
	placed := make([]span, len(l))
	hasDeleted := false
	for i, p := range l {
		if p.role == deleted {
			hasDeleted = true
		} else {
			placed[i] = t.writePiece(p, inCell)
		}
	}
	at.end = len(t.buf)
	if len(t.breaks) > breaks {
		t.wrapped = append(t.wrapped, at)
	}
	if hasDeleted {
		t.writeDeleted(l, placed, inCell)
	}
	return at
}

func (t *text) writeDeleted(l line, placed []span, inCell bool) {
	before := revision{deletedFrom: len(t.buf)}
	for i, p := range l {
		if p.role == deleted {
			if i == 0 || l[i-1].role != deleted {
				t.write(" [deleted: ")
			}
			placed[i] = t.writePiece(p, inCell)
			if i == len(l)-1 || l[i+1].role != deleted {
				t.write(" ]")
			}
		}
		if p.role != inserted {
			before.parts = append(before.parts, placed[i])
		}
	}
	t.revisions = append(t.revisions, before)
}

func (t *text) writePiece(p piece, inCell bool) span {
	at := span{start: len(t.buf)}
	for line := range strings.Lines(p.text) {
		part, endsLine := strings.CutSuffix(line, "\n")
		if inCell {
			part = strings.ReplaceAll(part, "|", `\|`)
		}
		t.write(part)
		if endsLine {
			t.writeBreak(inCell)
		}
	}
	at.end = len(t.buf)
	switch p.role {
	case person:
		t.claimPerson(at)
	case fileName:
		t.names = append(t.names, at)
	}
	if p.set != nil {
		t.pieces = append(t.pieces, placedPiece{at, p.set, p.role == lineBreak || p.role == unchanging})
	}
	return at
}

func (t *text) writeBreak(inCell bool) {
	t.breaks = append(t.breaks, len(t.buf))
	if inCell {
		t.write(" ")
	} else {
		t.write("\n")
	}
}

// trimmed returns a range without the white space at its ends.
func (t *text) trimmed(at span) span {
	s := string(t.buf[at.start:at.end])
	start := at.end - len(strings.TrimLeftFunc(s, unicode.IsSpace))
	return span{start, start + len(strings.TrimSpace(s))}
}

func (t *text) claim(at span, rules []registry.Rule) {
	at = t.trimmed(at)
	for _, rule := range rules {
		if at.end > at.start {
			t.claims = append(t.claims, registry.Finding{Start: at.start, End: at.end, Rule: rule})
		}
	}
}

// notPeople are what programs put for an author.
var notPeople = []string{
	"", "author", "unknown", "unknown author", "anonymous", "(anonymous)", "user", "admin", "administrator", "owner",
	"microsoft office user", "windows user", "python-docx", "openpyxl", "apache poi", "作成者", "作者",
}

func (t *text) claimPerson(at span) {
	at = t.trimmed(at)
	name := string(t.buf[at.start:at.end])
	if slices.Contains(notPeople, strings.ToLower(name)) || strings.Contains(name, "@") {
		return
	}
	// One word, such as Billing, may be no person, and must not vanish from the rest of the text.
	isGuess := !strings.ContainsFunc(name, func(r rune) bool { return r == ' ' || isCJK(r) })
	t.claims = append(t.claims, registry.Finding{Start: at.start, End: at.end, Category: "PERSON", IsGuess: isGuess})
}

// truncate drops the text from an offset on.
func (t *text) truncate(end int) {
	t.buf = t.buf[:end]
	isPast := func(at span) bool { return at.end > end }
	t.claims = slices.DeleteFunc(t.claims, func(f registry.Finding) bool { return f.End > end })
	t.names = slices.DeleteFunc(t.names, isPast)
	t.revisions = slices.DeleteFunc(t.revisions, func(r revision) bool { return slices.ContainsFunc(r.parts, isPast) })
	t.wrapped = slices.DeleteFunc(t.wrapped, func(at span) bool { return at.start >= end })
	for i := range t.wrapped {
		t.wrapped[i].end = min(t.wrapped[i].end, end)
	}
}

// carryBack makes edits, which are in order, in the file. A replacement goes into the first piece that it touches,
// and so takes that piece's formatting.
func (t *text) carryBack(edits []registry.Edit) {
	isPlaced := make([]bool, len(edits))
	for _, p := range t.pieces {
		first := sort.Search(len(edits), func(i int) bool { return edits[i].End > p.start })
		var out []byte
		done := p.start
		for i := first; i < len(edits) && edits[i].Start < p.end; i++ {
			out = append(out, t.buf[done:max(edits[i].Start, done)]...)
			if !isPlaced[i] && !p.isRemoveOnly {
				out = append(out, edits[i].Text...)
				isPlaced[i] = true
			}
			done = min(edits[i].End, p.end)
		}
		if done > p.start {
			p.set(string(append(out, t.buf[done:p.end]...)))
		}
	}
}
