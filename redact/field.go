package redact

import (
	"slices"

	"github.com/redactkit/redactkit/internal/jsontape"
	"github.com/redactkit/redactkit/internal/names"
	"github.com/redactkit/redactkit/redact/internal/jsonpath"
)

// A document is a node that field rules start from.
type document struct {
	*layer
	root int32
	// key is set for a member of a protocol's frame, whose name may be a column's.
	key int32
	// frame is set for the protocol's message itself.
	frame bool
}

// name returns the folded text of a key.
func (p *pass) name(l *layer, key int32) string {
	text := l.Text(key)
	folded, ok := p.folded[text]
	if !ok {
		if folded = names.Fold(text); len(p.folded) < maxCachedKeys {
			p.folded[text] = folded
		}
	}
	return folded
}

func (p *pass) selected(d document, path jsonpath.Path, from int32) []int32 {
	return path.Select(&d.Tape, from, func(key int32) string { return p.name(d.layer, key) })
}

// fields applies the json_path and db_field rules to every document found.
func (p *pass) fields() error {
	covered, unreadable := false, false
	for _, r := range p.engine.paths {
		if p.admits(r.policy) && p.call.meets(r) {
			covered = covered || r.tool != "" || len(r.args) > 0
			for _, d := range p.documents {
				p.applyPaths(r, d)
			}
		}
	}
	for _, b := range slices.Concat(p.engine.columns, byTable(p.call.origins())) {
		if !p.call.isBoundTo(b) {
			continue
		}
		tables := p.call.tables(b)
		if b.TableResult != "" {
			tables = p.resultTables(b)
		}
		columns := slices.DeleteFunc(slices.Clone(b.columns), func(c column) bool {
			return !p.admits(c.policy) || !c.isIn(tables)
		})
		if len(columns) == 0 {
			continue
		}
		covered = covered || slices.ContainsFunc(columns, func(c column) bool { return c.table != anyTable })
		for _, d := range p.documents {
			if !d.frame && !p.applyColumns(b, columns, d) {
				unreadable = true
			}
		}
	}
	if covered && !p.failed && p.sawPayload && (unreadable || !p.hasRecords()) {
		return ErrWithheld
	}
	return nil
}

// isIn reports whether a column may be in one of the tables. Nil means that
// the table could not be told.
func (c column) isIn(tables []string) bool {
	return tables == nil || c.table == anyTable || slices.ContainsFunc(tables, func(t string) bool { return names.CoversTable(c.table, t) })
}

func (p *pass) resultTables(b *columnRules) (tables []string) {
	for _, d := range p.documents {
		if n := d.Pointer(d.root, b.TableResult); d.Is(n, jsontape.String) {
			table, ok := b.tableName(d.Text(n))
			if !ok {
				return nil
			}
			tables = append(tables, table)
		}
	}
	return tables
}

func (b *columnRules) tableName(text string) (string, bool) {
	table := names.FoldTable(text)
	return table, table != "" && (b.FreeFormNames || names.IsIdentifier(table))
}

func (p *pass) applyPaths(r *pathRule, d document) {
	roots := []int32{d.root}
	// Servers wrap structured content that is not an object in {"result": …}.
	if inner := d.Member(d.root, "result"); inner != jsontape.None && !d.frame {
		roots = append(roots, inner)
	}
	for _, root := range roots {
		met := true
		for pointer, want := range r.result {
			n := d.Pointer(root, pointer)
			met = met && d.IsScalar(n) && gateMatches(pointer[1:], d.Text(n), want)
		}
		for _, path := range r.paths {
			if !met || d.frame && len(path) == 0 {
				continue
			}
			covered := int32(0)
			for _, n := range p.selected(d, path, root) {
				if n >= covered || len(r.exclude) > 0 {
					p.claim(d.layer, n, r.policy, r.exclude, false)
					covered, d.hasRows = d.Nodes[n].Next, d.hasRows || !d.frame && n != root
				}
			}
		}
	}
}

// gateMatches compares exactly, unless the value is a table's name.
func gateMatches(key, got, want string) bool {
	return got == want || (key == "table" || key == "model") && names.CoversTable(names.FoldTable(want), names.FoldTable(got))
}

// applyColumns returns false if the records are lists of values with no header.
func (p *pass) applyColumns(b *columnRules, columns []column, d document) (readable bool) {
	var records []int32
	hasContainer := false
	for _, path := range b.records {
		records = append(records, p.selected(d, path, d.root)...)
		hasContainer = hasContainer || len(p.selected(d, path.Container(), d.root)) > 0 && (len(path) != 1 || d.Is(d.root, jsontape.Array))
	}
	byKey := map[string][]int{}
	for i, c := range columns {
		for _, key := range c.keys {
			byKey[key] = append(byKey[key], i)
		}
	}
	reached := make([]bool, len(columns))
	claim := func(key string, value int32, fallback, counts bool) (hit bool) {
		for _, i := range byKey[key] {
			if !fallback || !reached[i] {
				p.claim(d.layer, value, columns[i].policy, nil, columns[i].table == anyTable)
				reached[i], hit = reached[i] || counts, true
			}
		}
		return hit
	}
	for _, record := range records {
		// A key on the outermost object may be the envelope's, as in
		// {"name": "customers", "data": […]}, so the search goes on below it.
		counts := record != d.root || len(b.records) == 1
		d.hasRows = d.hasRows || record != d.root && d.Is(record, jsontape.Object)
		for key, value := range d.Members(record) {
			claim(p.name(d.layer, key), value, false, counts)
		}
	}
	if slices.Contains(reached, false) {
		for n := d.root; n < d.Nodes[d.root].Next; n++ {
			for key, value := range d.Members(n) {
				claim(p.name(d.layer, key), value, true, false)
			}
		}
	}
	if d.key != jsontape.None {
		claim(p.name(d.layer, d.key), d.root, false, false)
		return true
	}
	headed := p.applyToGrids(d, func(key string, value int32) bool { return claim(key, value, false, false) })
	for _, c := range columns {
		if c.keys != nil {
			continue
		}
		if !hasContainer {
			records = []int32{d.root}
		}
		for _, record := range records {
			p.claim(d.layer, record, c.policy, append([]string{"id"}, p.call.computed...), false)
		}
		p.sawHeader, headed = p.sawHeader || d.Pure && !d.IsScalar(d.root) && !p.isWrapper(d), true
	}
	return headed || !slices.ContainsFunc(records, func(n int32) bool {
		return n != d.root && d.Is(n, jsontape.Array) && d.Nodes[n].Next > n+1 && d.IsScalar(n+1) && !d.inData
	})
}

// applyToGrids offers each cell of the document's lists of lists under its
// header, and reports whether a header could be trusted.
func (p *pass) applyToGrids(d document, claim func(key string, value int32) bool) (headed bool) {
	first, _ := slices.BinarySearchFunc(d.grids, d.root, func(g grid, root int32) int { return int(g.rows - root) })
	for _, g := range d.grids[first:] {
		if g.rows >= d.Nodes[d.root].Next {
			break
		}
		headed = headed || !g.inFirstRow
		g.eachCell(&d.Tape, func(header, cell int32) { headed = claim(p.name(d.layer, header), cell) || headed })
	}
	p.sawHeader = p.sawHeader || headed
	return headed
}

// claim masks every value under a node, and keeps its keys and shape.
func (p *pass) claim(l *layer, n int32, by *policy, exclude []string, onlyStrings bool) {
	switch l.Nodes[n].Kind {
	case jsontape.Object:
		for key, value := range l.Members(n) {
			if len(exclude) == 0 || !slices.Contains(exclude, p.name(l, key)) {
				p.claim(l, value, by, exclude, onlyStrings)
			}
		}
	case jsontape.Array:
		for child := range l.Children(n) {
			p.claim(l, child, by, exclude, onlyStrings)
		}
	default:
		if l.leaves[n] != leafSkipped && (!onlyStrings || l.Is(n, jsontape.String)) {
			l.leaves[n] = leafClaimed
			l.markLeaf(n, by)
		}
	}
}
