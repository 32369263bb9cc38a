package field

import (
	"strings"

	"github.com/redactkit/redactkit/internal/textnorm"
	"github.com/redactkit/redactkit/redact/internal/scan"
)

// A Sink judges the keys and records that readers find, and gathers the hits. It keeps the first error,
// so readers have none to handle.
type Sink struct {
	search  *scan.Search
	onView  scan.ViewFunc // readView, made once
	signals uint32        // of the text as it stands

	text  string // the view being read
	isRaw bool   // it is not normalised
	code  codeMemo
	hits  []scan.Hit
	err   error

	pairRoom *pairRoom
}

func newSink() *Sink {
	s := &Sink{pairRoom: &pairRoom{}}
	s.onView = s.readView
	return s
}

// reset drops everything of the last text.
func (s *Sink) reset() { *s = Sink{onView: s.onView, pairRoom: s.pairRoom} }

func (s *Sink) readView(hits []scan.Hit, view scan.View) ([]scan.Hit, error) {
	hits, err := s.read(hits, view, false)
	if err != nil {
		return nil, err
	}
	if view.IsDecoded {
		return s.read(hits, view, true)
	}
	s.signals = view.Signals
	return hits, nil
}

// read appends the hits of the readers that take raw text, or of the others.
func (s *Sink) read(hits []scan.Hit, view scan.View, raw bool) ([]scan.Hit, error) {
	s.text = view.Text
	s.isRaw = raw
	s.code = codeMemo{}
	s.hits = hits
	for bit, reader := range readers {
		if reader.raw == raw && (reader.signal == "" || view.Signals>>bit&1 != 0) {
			reader.read(view.Text, s)
		}
	}
	if s.err != nil {
		return nil, s.err
	}
	return s.hits, nil
}

var meaningless = &scan.Key{}

// Key returns what the rules make of a name. The parent may be nil.
func (s *Sink) Key(parent *scan.Key, name string) *scan.Key {
	if s.err != nil {
		return meaningless
	}
	key, err := s.search.Key(parent, name)
	if err != nil {
		s.err = err
		return meaningless
	}
	return key
}

// masks reports whether some rule masks values under a key, at least in a person's record.
func masks(key *scan.Key) bool { return key.IsCue() || key.NeedsPerson() || key.IsLabel() }

// matters reports whether a field with this key can change what is masked. A reader may leave out the rest.
func matters(key *scan.Key) bool {
	return masks(key) || key.Evidence || key.Is(scan.TypePart|scan.NamePart|scan.ValuePart)
}

// Add applies the cues to a field that belongs to no record.
func (s *Sink) Add(f Field) { s.match(f, false) }

// Record applies the cues to fields that belong together: a row, an object, a line of a log. The type's
// name, such as User in User(name='Ann'), may be empty.
func (s *Sink) Record(typeName string, fields []Field) {
	inPerson := false
	for _, f := range fields {
		if f.Key.NeedsPerson() {
			inPerson = s.isPerson(typeName, fields)
			break
		}
	}
	for i, f := range fields {
		s.match(f, inPerson)
		if f.Key.Is(scan.ValuePart) && f.Start < f.End {
			s.matchNamedValue(fields, i)
		}
	}
}

// nameReach is how many fields apart the name and the value of one setting may stand.
const nameReach = 4

// matchNamedValue gives the value in {name: DB_PASSWORD, value: x} the key that stands beside it.
func (s *Sink) matchNamedValue(fields []Field, value int) {
	f := fields[value]
	isNamed := false
	matchUnder := func(name Field) {
		if name.Key.Is(scan.NamePart) {
			isNamed = true
			f.Key = s.Key(nil, s.text[name.Start:name.End])
			s.match(f, false)
		}
	}
	for i := value - 1; i >= max(value-nameReach, 0) && (!isNamed || !fields[i].Key.Is(scan.ValuePart)); i-- {
		matchUnder(fields[i])
	}
	for i := value + 1; i < min(value+1+nameReach, len(fields)) && !isNamed; i++ {
		matchUnder(fields[i])
	}
}

// isPerson reports whether a record is plainly a person's.
func (s *Sink) isPerson(typeName string, fields []Field) bool {
	for _, f := range fields {
		value := s.text[f.Start:max(f.Start, f.End)]
		if f.Key.Evidence && !isUptime(f, value) || f.Key.Is(scan.TypePart) && s.Key(nil, value).IsPersonType() {
			return true
		}
	}
	return typeName != "" && s.Key(nil, typeName).IsPersonType()
}

// isUptime recognises what kubectl prints under AGE, such as 5d or 3h20m. A person's age may be 45y, or 2y6m.
func isUptime(f Field, text string) bool {
	if f.Key.Words() != "age" || len(text) > len("10y364d") || !isDigit(byteAt(text, 0)) || strings.Trim(text, "0123456789ydhms") != "" {
		return false
	}
	return hasAnySuffix(text, "d", "h", "s") || strings.HasSuffix(text, "m") && !strings.Contains(text, "y")
}

func (s *Sink) match(f Field, inPerson bool) {
	if f.Start >= f.End || f.IsIdentifier {
		return
	}
	if f.Syntax == scan.Cell && f.Key.IsContext() {
		s.scanCell(f)
	}
	if !masks(f.Key) || !inPerson && !f.Key.IsCue() && !f.Key.IsLabel() {
		return
	}
	value := scan.Value{Text: s.text[f.Start:f.End], Syntax: f.Syntax, IsTight: f.IsTight, InPerson: inPerson}
	view := textnorm.View{}
	if f.Syntax != scan.Cell {
		value.InCode = s.isCodeAround(f.Start)
		// A package has a name and an author's email too, so outside tables a name must look like a person's.
		value.InPerson = inPerson && (!isLower(value.Text[0]) || strings.Contains(value.Text, " "))
		if s.isRaw {
			view = textnorm.Of(value.Text)
			value.Text = view.Text
		}
	}
	f.Key.Match(value, func(hit scan.Hit) {
		start, end := view.Span(hit.Start, hit.End)
		hit.Start = f.Start + start
		hit.End = f.Start + end
		s.hits = append(s.hits, hit)
	})
}

// scanCell runs the patterns on a cell whose header, too far away to count as context, is a context word.
func (s *Sink) scanCell(f Field) {
	hits, err := s.search.Append(s.hits, s.text[f.Start:f.End], f.Key, nil)
	if err != nil {
		s.err = err
		return
	}
	for i := len(s.hits); i < len(hits); i++ {
		hits[i].Start += f.Start
		hits[i].End += f.Start
	}
	s.hits = hits
}
