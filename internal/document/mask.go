package document

import (
	"context"
	"slices"
	"sort"
	"strings"
	"unicode/utf8"

	"github.com/redactkit/redactkit/internal/tabular/sheet"
	"github.com/redactkit/redactkit/internal/tabular/table"
	"github.com/redactkit/redactkit/registry"
)

// A view is another reading of some of the text, such as one with its lines joined. It is only searched.
type view struct {
	buf   []byte
	parts []viewPart
}

// A viewPart is a range of the text, which stands in the view from an offset.
type viewPart struct {
	span
	offset int
}

func (v *view) copy(t *text, at span) {
	v.parts = append(v.parts, viewPart{at, len(v.buf)})
	v.buf = append(v.buf, t.buf[at.start:at.end]...)
}

func (v *view) write(s string) { v.buf = append(v.buf, s...) }

// sources returns the ranges of the text that a finding in the view covers.
func (v *view) sources(f registry.Finding) (sources []span) {
	endOf := func(p viewPart) int { return p.offset + p.end - p.start }
	first := sort.Search(len(v.parts), func(i int) bool { return endOf(v.parts[i]) > f.Start })
	for _, p := range v.parts[first:] {
		if p.offset >= f.End {
			break
		}
		if p.end > p.start {
			sources = append(sources, span{p.start + max(f.Start-p.offset, 0), p.end - max(endOf(p)-f.End, 0)})
		}
	}
	return sources
}

func movedTo(f registry.Finding, where span) registry.Finding {
	f.Start = where.start
	f.End = where.end
	return f
}

// A masker masks one text.
type masker struct {
	ctx     context.Context
	masking registry.FileMasking
	*text
	// edits mask the text as it stands. more has what other views of it add.
	edits []registry.Edit
	more  []registry.Finding
	// joins mend the values among more that a line break has split.
	joins []registry.Edit
}

// mask returns the edits that mask the text. With join set, a value that a line break has split is first made whole in
// the text itself, so that it gets the token that it has elsewhere. Otherwise its token restores with the break.
func (m *masker) mask(join bool) (_ []registry.Edit, err error) {
	// This also stores the values, so that the other views find them.
	m.edits, err = m.masking.Mask(m.ctx, string(m.buf), m.claims)
	if err != nil {
		return nil, err
	}
	for _, search := range []func() error{m.searchNames, m.searchRevisions, m.searchJoinedLines} {
		if err := search(); err != nil {
			return nil, err
		}
	}
	if len(m.more) == 0 {
		return m.edits, nil
	}
	claims := slices.Concat(m.claims, m.more)
	if join {
		m.join(claims)
	}
	return m.masking.Mask(m.ctx, string(m.buf), claims)
}

func (m *masker) find(v *view) ([]registry.Finding, error) {
	if len(v.parts) == 0 {
		return nil, nil
	}
	return m.masking.Find(m.ctx, string(v.buf))
}

// overlapping returns the edits that touch a range.
func (m *masker) overlapping(where span) []registry.Edit {
	first := sort.Search(len(m.edits), func(i int) bool { return m.edits[i].End > where.start })
	end := sort.Search(len(m.edits), func(i int) bool { return m.edits[i].Start >= where.end })
	return m.edits[first:max(first, end)]
}

// isMasked reports whether the edits leave no letter or digit of a range.
func (m *masker) isMasked(where span) bool {
	done := where.start
	for _, e := range m.overlapping(where) {
		if hasWord(m.buf[done:max(e.Start, done)]) {
			return false
		}
		done = min(e.End, where.end)
	}
	return !hasWord(m.buf[done:where.end])
}

// searchNames reads "Mira_Okafor-2025.pdf" with spaces for its separators: each in turn, so that the hyphens of a
// phone number can stay, and then all.
func (m *masker) searchNames() error {
	v := &view{}
	for _, name := range m.names {
		for _, separators := range []string{"_", "-", ".", "_-.+"} {
			if !strings.ContainsAny(string(m.buf[name.start:name.end]), separators) {
				continue
			}
			start := len(v.buf)
			v.copy(m.text, name)
			for i := start; i < len(v.buf); i++ {
				if strings.IndexByte(separators, v.buf[i]) >= 0 {
					v.buf[i] = ' '
				}
			}
			v.write("\n\n")
		}
	}
	found, err := m.find(v)
	for _, f := range found {
		for _, source := range v.sources(f) {
			if !m.isMasked(source) {
				m.more = append(m.more, movedTo(f, source))
			}
		}
	}
	return err
}

// searchRevisions reads each paragraph as it was before its tracked changes.
func (m *masker) searchRevisions() error {
	v := &view{}
	for _, revision := range m.revisions {
		for _, part := range revision.parts {
			v.copy(m.text, part)
		}
		v.write("\n\n")
	}
	found, err := m.find(v)
	for _, f := range found {
		for _, source := range merged(v.sources(f)) {
			if !m.isMasked(source) {
				m.more = append(m.more, movedTo(f, source))
			}
		}
	}
	return err
}

// merged joins the ranges that follow each other with no gap.
func merged(spans []span) (out []span) {
	for _, s := range spans {
		if last := len(out) - 1; last >= 0 && out[last].end == s.start {
			out[last].end = s.end
		} else {
			out = append(out, s)
		}
	}
	return out
}

// join makes the masker's joins in the text, and moves the claims to match.
func (m *masker) join(claims []registry.Finding) {
	slices.SortFunc(m.joins, func(a, b registry.Edit) int { return a.Start - b.Start })
	m.joins = slices.CompactFunc(m.joins, func(a, b registry.Edit) bool { return a.End == b.End })
	shrunk := make([]int, len(m.joins)+1) // by the joins before each
	for i, e := range m.joins {
		shrunk[i+1] = shrunk[i] + e.End - e.Start - len(e.Text)
	}
	move := func(offset int) int {
		return offset - shrunk[sort.Search(len(m.joins), func(i int) bool { return m.joins[i].End > offset })]
	}
	m.buf = apply(m.buf, m.joins)
	for i, c := range claims {
		claims[i] = movedTo(c, span{min(move(c.Start), len(m.buf)), min(move(c.End), len(m.buf))})
	}
}

// Apply returns a text with its edits, which are in order, made.
func Apply(text string, edits []registry.Edit) string { return string(apply([]byte(text), edits)) }

func apply(text []byte, edits []registry.Edit) (out []byte) {
	done := 0
	for _, e := range edits {
		out = append(out, text[done:max(e.Start, done)]...)
		out = append(out, e.Text...)
		done = max(e.End, done)
	}
	return append(out, text[done:]...)
}

// safeEnd returns where, at or before an offset, the text can end without splitting a value.
func (r *reader) safeEnd(end int) (int, error) {
	for end > 0 && !utf8.RuneStart(r.buf[end]) {
		end--
	}
	if r.masking == nil {
		return end, nil
	}
	// The end of a paragraph or a row is safe from all but a value of several lines, which Cut sees.
	for i := end - 1; i > 0; i-- {
		if _, isSoft := slices.BinarySearch(r.breaks, i); r.buf[i] == '\n' && !isSoft {
			end = i + 1
			break
		}
	}
	end, err := r.masking.Cut(r.ctx, string(r.buf), end)
	for _, c := range slices.Backward(r.claims) {
		if c.Start < end && end < c.End {
			end = c.Start
		}
	}
	return end, err
}

// MaskNames masks the names of files, in which underscores and the like may stand for spaces. The names must still be
// redacted as any text is.
func MaskNames(ctx context.Context, names []string, masking registry.FileMasking) ([]string, error) {
	masked := slices.Clone(names)
	if masking == nil || len(names) == 0 {
		return masked, nil
	}
	t := &text{}
	for i, name := range names {
		masked[i] = strings.ToValidUTF8(name, "\ufffd")
		stem, extension := splitExtension(masked[i])
		t.writePiece(piece{text: stem, role: fileName, set: func(s string) { masked[i] = s + extension }}, false)
		t.write("\n\n")
	}
	edits, err := (&masker{ctx: ctx, masking: masking, text: t}).mask(false)
	t.carryBack(edits)
	return masked, err
}

// splitExtension parts a name from an extension that is known, so that "mira@example.com.pdf" keeps its ".pdf".
func splitExtension(name string) (stem, extension string) {
	inner := table.InsideGzip(name)
	isText := slices.Contains([]string{".md", ".log", ".xml"}, sheet.Extension(inner))
	if Named(inner) == Plain && !table.MayBeTable(inner) && !isText {
		return name, ""
	}
	dot := strings.LastIndexByte(strings.TrimRight(inner, ". "), '.')
	return name[:dot], name[dot:]
}
