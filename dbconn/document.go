package dbconn

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/redactkit/redactkit/dbconn/internal/lineage"
	"github.com/redactkit/redactkit/internal/dbmask"
	"github.com/redactkit/redactkit/internal/names"
)

// A keyTree is the keys that some JSON documents have, merged. It passes through arrays.
type keyTree map[string]keyTree

// add merges in the keys of a cell, if it is JSON.
func (tree keyTree) add(cell any) {
	var data []byte
	switch cell := cell.(type) {
	case string:
		data = []byte(cell)
	case json.RawMessage:
		data = cell
	}
	var document any
	if json.Unmarshal(data, &document) == nil {
		tree.merge(document)
	}
}

func (tree keyTree) merge(value any) {
	switch value := value.(type) {
	case []any:
		for _, element := range value {
			tree.merge(element)
		}
	case map[string]any:
		for key, member := range value {
			if tree[key] == nil {
				tree[key] = keyTree{}
			}
			tree[key].merge(member)
		}
	}
}

// sampleRows is how many of a column's documents are read to learn their keys.
const sampleRows = 1000

// sample returns the keys that a place has in the first documents of its column.
func (c *call) sample(p *place) (keyTree, error) {
	if p.column == nil {
		return nil, nil
	}
	if p.column.keys == nil {
		name := c.dialect.Quote(p.column.Name)
		rows, err := c.peek(fmt.Sprintf("SELECT %s FROM %s WHERE %s IS NOT NULL", name, c.quoted(p.table), name), sampleRows)
		if err != nil {
			return nil, err
		}
		tree := keyTree{}
		for _, row := range rows {
			tree.add(row[0])
		}
		if len(rows) == 0 { // the next call may find some
			return nil, nil
		}
		p.column.keys = tree
	}
	tree := p.column.keys
	for _, key := range p.Path {
		tree = tree[key]
	}
	return tree, nil
}

// Inside implements [lineage.Catalog].
func (c *call) Inside(document *lineage.Column, key string) (*lineage.Column, error) {
	parent := c.places[document]
	if parent == nil {
		parent = &place{}
	}
	p, err := c.inside(parent, key, func() (keyTree, error) { return c.sample(parent) })
	return &p.Column, err
}

// inside returns the place under a key. It asks for the keys beside it only if they decide
// whether it is masked, as "email" does for "name".
func (c *call) inside(parent *place, key string, siblings func() (keyTree, error)) (*place, error) {
	if p := parent.inside[key]; p != nil {
		return p, nil
	}
	p, err := c.newInside(parent, key, true)
	if err == nil && p.Masked && !parent.Masked {
		var ofPeople bool
		ofPeople, err = c.isPersonKey(parent, p, siblings)
		if err == nil && !ofPeople {
			p, err = c.newInside(parent, key, false)
		}
	}
	if parent.inside == nil {
		parent.inside = map[string]*place{}
	}
	parent.inside[key] = p
	return p, err
}

// isPersonKey reports whether a masked place is to stay masked. If only the keys beside it can
// tell, and no document shows them, it stays.
func (c *call) isPersonKey(parent, p *place, siblings func() (keyTree, error)) (bool, error) {
	key := p.Path[len(p.Path)-1]
	anyway, err := c.newInside(parent, key, false)
	if err != nil || anyway.Masked {
		return true, err
	}
	tree, err := siblings()
	if errors.Is(err, errDenied) {
		return true, nil
	}
	if err != nil || tree[key] == nil {
		return true, err
	}
	return c.masking.HoldsPeople(c.ctx, parent.lastName(), slices.Collect(maps.Keys(tree)))
}

func (p *place) lastName() string {
	if len(p.Path) == 0 {
		return p.Name
	}
	return p.Path[len(p.Path)-1]
}

func (c *call) newInside(parent *place, key string, ofPeople bool) (*place, error) {
	p := &place{table: parent.table, column: parent.column}
	p.Column = lineage.Column{
		Table: parent.Table, Name: parent.Name, Path: append(slices.Clip(parent.Path), key),
		Type: lineage.JSON, Exempt: parent.Exempt,
	}
	tables := []string{""}
	if p.table != nil {
		tables = c.ruleNames(p.table)
	}
	var asked []dbmask.Column
	for _, table := range tables {
		asked = append(asked, dbmask.Column{Table: table, Name: p.Name, Path: p.Path, OfPeople: ofPeople})
	}
	err := c.decide(p, asked...)
	if parent.Masked && !p.Exempt {
		p.Masked = true
		p.maskedAs = slices.Concat(parent.maskedAs, p.maskedAs)
		p.rules = slices.Concat(parent.rules, p.rules)
	}
	return p, err
}

// maskedInside returns the outermost masked places among some keys of an unmasked one.
func (c *call) maskedInside(parent *place, tree keyTree) ([]*place, error) {
	var found []*place
	for _, key := range slices.Sorted(maps.Keys(tree)) {
		p, err := c.inside(parent, key, func() (keyTree, error) { return tree, nil })
		if err != nil {
			return nil, err
		}
		below := []*place{p}
		if !p.Masked {
			below, err = c.maskedInside(p, tree[key])
		}
		if err != nil {
			return nil, err
		}
		found = append(found, below...)
	}
	return found, nil
}

// ruledKeys returns the keys inside a place that field rules may name, whether or not a document has them.
func (c *call) ruledKeys(p *place) keyTree {
	tree := keyTree{}
	for _, field := range c.masking.Fields() {
		at := slices.Index(field.Names[1:], names.Fold(p.Name))
		if at < 0 {
			continue
		}
		node := tree
		for _, key := range field.Names[at+2:] {
			if node[key] == nil {
				node[key] = keyTree{}
			}
			node = node[key]
		}
	}
	for _, key := range p.Path {
		tree = tree[names.Fold(key)]
	}
	return tree
}

// HidesMasked implements [lineage.Catalog].
func (c *call) HidesMasked(document *lineage.Column, isJSON bool) (bool, error) {
	p := c.places[document]
	if c.masking == nil {
		return false, nil
	}
	if p.Type == lineage.JSON || isJSON {
		tree, err := c.sample(p)
		isUnseen := errors.Is(err, errDenied)
		if isUnseen && len(p.Path) == 0 && !c.analysis.InView() {
			return true, nil
		}
		if err != nil && !isUnseen {
			return false, err
		}
		if hides, err := c.adoptMasks(p, tree); hides || err != nil {
			return hides, err
		}
	}
	return c.adoptMasks(p, c.ruledKeys(p))
}

// adoptMasks reports whether some keys of a place are masked. If so, what a view computes from the
// whole document is masked under their rules.
func (c *call) adoptMasks(p *place, tree keyTree) (bool, error) {
	found, err := c.maskedInside(p, tree)
	if len(found) > 0 && p.maskedAs == nil {
		for _, inner := range found {
			p.maskedAs = append(p.maskedAs, inner.maskedAs...)
			p.rules = append(p.rules, inner.rules...)
		}
	}
	return len(found) > 0, err
}

// documentMasks returns the masks for the places inside one column of a result. It has text that
// holds such a place read as JSON, so that the mask finds it.
func (c *call) documentMasks(p *place, raw *rawRows, column int) ([]dbmask.Mask, error) {
	tree := keyTree{}
	for _, row := range raw.rows {
		text, _ := row[column].(string)
		text = strings.TrimLeft(text, " \t\r\n")
		if strings.HasPrefix(text, "{") || strings.HasPrefix(text, "[") {
			tree.add(text)
		}
	}
	found, err := c.maskedInside(p, tree)
	var masks []dbmask.Mask
	for _, inner := range found {
		masks = append(masks, dbmask.Mask{Path: inner.Path[len(p.Path):], Columns: inner.maskedAs})
		raw.kinds[column] = kindJSON
	}
	return masks, err
}
