package find

import (
	"github.com/redactkit/redactkit/internal/jsontape"
	"github.com/redactkit/redactkit/redact/internal/field"
	"github.com/redactkit/redactkit/redact/internal/scan"
)

// A gridReader reads a table whose rows are lists, each cell under its column's name.
type gridReader struct {
	*Pass
	layer *layer
	grid  field.Grid
	// key is the one that the grid stands under.
	key      *keyInfo
	columns  []*keyInfo
	schema   field.SchemaTest
	inPerson bool
}

func (p *Pass) readGrid(l *layer, grid field.Grid, key *keyInfo, inPerson bool) {
	l.grids = append(l.grids, grid)
	r := gridReader{Pass: p, layer: l, grid: grid, key: key, columns: make([]*keyInfo, len(grid.Header))}
	hasRules := false
	for i, name := range grid.Header {
		r.columns[i] = p.childKey(key, l.Text(name))
		r.inPerson = r.inPerson || r.columns[i].key.Evidence
		hasRules = hasRules || r.columns[i].key.HasRules()
	}
	if l.Is(grid.Rows+1, jsontape.Object) && (!hasRules || p.isDeclaredRow(key)) { // they may be ordinary records
		p.readList(l, grid.Rows, key, inPerson)
		return
	}
	if grid.InFirstRow && p.pairKey(l, grid.Rows+1) != nil {
		r.columns = nil
	}
	if grid.InFirstRow {
		r.schema = field.NewSchemaTest(len(r.columns), func(i int) (string, *scan.Key) { return r.columns[i].name, r.columns[i].key })
	}
	number := 0
	for row := range l.Children(grid.Rows) {
		r.readRow(row, number)
		number++
	}
}

func (r *gridReader) readRow(row int32, number int) {
	l := r.layer
	cells := field.CellsOf(&l.Tape, row)
	switch {
	case cells == jsontape.None, r.grid.InFirstRow && number == 0, r.describesColumn(cells):
		r.readData(l, jsontape.None, row, r.key, false)
	case cells != row:
		r.readKey(l, row+1, r.key)
		r.readCells(cells, number)
		r.readMembersFrom(l, row, l.Node(cells).Next, r.key)
	case r.grid.InFirstRow && r.pairKey(l, row) != nil:
		r.readList(l, row, r.key, false)
	default:
		r.readCells(cells, number)
	}
}

func (r *gridReader) describesColumn(cells int32) bool {
	return r.schema.Holds(func(i int) string {
		if cell := r.layer.Element(cells, i); r.layer.Is(cell, jsontape.String) {
			return r.layer.Text(cell)
		}
		return ""
	})
}

func (r *gridReader) readCells(cells int32, number int) {
	i := 0
	for cell := range r.layer.Children(cells) {
		// A list of pairs is not a table, so its own key still counts.
		key := r.key
		column := r.grid.ColumnOf(number, i)
		if column < len(r.columns) && (r.columns[column].key.HasRules() || !key.cues().HasRules()) {
			key = r.columns[column]
		}
		r.readData(r.layer, jsontape.None, cell, key, r.inPerson)
		i++
	}
}
