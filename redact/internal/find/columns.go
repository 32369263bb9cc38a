package find

import (
	"slices"

	"github.com/redactkit/redactkit/internal/jsontape"
	"github.com/redactkit/redactkit/redact/internal/field"
	"github.com/redactkit/redactkit/redact/internal/rules"
)

// A columnSearch applies one binding's db_field rules to one document.
type columnSearch struct {
	*Pass
	binding *rules.Binding
	doc     document
	// byKey indexes the binding's columns by the keys that they have in a result.
	byKey map[string][]int
	// inRecords says which columns were found where the binding puts its records.
	inRecords []bool
}

// applyColumns returns false if the records are lists of values with no header.
func (p *Pass) applyColumns(b *rules.Binding, d document) (isReadable bool) {
	s := &columnSearch{Pass: p, binding: b, doc: d, byKey: map[string][]int{}, inRecords: make([]bool, len(b.Columns))}
	for i, column := range b.Columns {
		for _, key := range column.Keys {
			s.byKey[key] = append(s.byKey[key], i)
		}
	}
	var records []int32
	for _, path := range b.Records {
		records = append(records, p.selectPath(d, path, d.root)...)
	}
	s.claimInRecords(records)
	s.claimElsewhere()
	if d.key != jsontape.None {
		s.claimUnder(d.key, d.root)
		return true
	}
	hasHeader := s.claimInGrids()
	hasWholeTable := s.claimWholeTables(records)
	return hasHeader || hasWholeTable || !slices.ContainsFunc(records, d.isListOfValues)
}

func (s *columnSearch) columnsNamed(key int32) []int { return s.byKey[s.foldedKey(s.doc.layer, key)] }

func (s *columnSearch) claimColumn(i int, value int32) {
	column := s.binding.Columns[i]
	// A link such as Odoo's [id, name] keeps its id.
	s.claim(s.doc.layer, value, claim{by: column.Policy, onlyStrings: column.Table == rules.AnyTable})
}

// claimUnder masks a value if its key names a column, and reports whether it does.
func (s *columnSearch) claimUnder(key, value int32) bool {
	columns := s.columnsNamed(key)
	for _, i := range columns {
		s.claimColumn(i, value)
	}
	return len(columns) > 0
}

func (s *columnSearch) claimInRecords(records []int32) {
	d := s.doc
	for _, record := range records {
		if record != d.root && d.Is(record, jsontape.Object) {
			d.hasRows = true
		}
		// A key on the outermost object may be the envelope's, as in
		// {"name": "customers", "data": […]}, so the search goes on below it.
		isSurelyRecord := record != d.root || len(s.binding.Records) == 1
		for key, value := range d.Members(record) {
			for _, i := range s.columnsNamed(key) {
				s.claimColumn(i, value)
				s.inRecords[i] = s.inRecords[i] || isSurelyRecord
			}
		}
	}
}

// claimElsewhere masks, at any depth, the columns that the records did not have.
func (s *columnSearch) claimElsewhere() {
	if !slices.Contains(s.inRecords, false) {
		return
	}
	d := s.doc
	for n := d.root; n < d.Node(d.root).Next; n++ {
		for key, value := range d.Members(n) {
			for _, i := range s.columnsNamed(key) {
				if !s.inRecords[i] {
					s.claimColumn(i, value)
				}
			}
		}
	}
}

// claimInGrids masks the cells of the document's lists of lists by their
// headers, and reports whether a header could be trusted.
func (s *columnSearch) claimInGrids() (hasHeader bool) {
	d := s.doc
	first, _ := slices.BinarySearchFunc(d.grids, d.root, func(g field.Grid, root int32) int { return int(g.Rows - root) })
	for _, grid := range d.grids[first:] {
		if grid.Rows >= d.Node(d.root).Next {
			break
		}
		// An inferred header is trusted only if it names a column.
		hasHeader = hasHeader || !grid.IsInferred
		grid.EachCell(&d.Tape, func(header, cell int32) {
			if s.claimUnder(header, cell) {
				hasHeader = true
			}
		})
	}
	s.sawHeader = s.sawHeader || hasHeader
	return hasHeader
}

// claimWholeTables applies the table.* rules, and reports whether there are any.
func (s *columnSearch) claimWholeTables(records []int32) (found bool) {
	d := s.doc
	for _, column := range s.binding.Columns {
		if column.Keys != nil {
			continue
		}
		found = true
		if !s.hasRecordContainer() {
			records = []int32{d.root}
		}
		whole := claim{by: column.Policy, exclude: append([]string{rules.RowID}, s.Call.Computed...)}
		for _, record := range records {
			s.claim(d.layer, record, whole)
		}
	}
	if found && d.Pure && !d.IsScalar(d.root) && !d.isWrapper() {
		s.sawHeader = true
	}
	return found
}

// hasRecordContainer reports whether the document has a place for the binding's
// records, even an empty one.
func (s *columnSearch) hasRecordContainer() bool {
	d := s.doc
	for _, path := range s.binding.Records {
		isTopList := len(path) == 1 // $[*], which an object must not pass for
		if len(s.selectPath(d, path.Container(), d.root)) > 0 && (!isTopList || d.Is(d.root, jsontape.Array)) {
			return true
		}
	}
	return false
}

// isListOfValues reports whether a record is a row with no keys.
func (d document) isListOfValues(record int32) bool {
	if record == d.root || d.inData || !d.Is(record, jsontape.Array) {
		return false
	}
	return d.Node(record).Next > record+1 && d.IsScalar(record+1)
}
