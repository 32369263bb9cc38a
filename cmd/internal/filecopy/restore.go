package filecopy

import (
	"encoding/json"
	"errors"
	"io"
	"slices"

	"github.com/redactkit/redactkit/cmd/internal/tablemask"
	"github.com/redactkit/redactkit/internal/document"
	"github.com/redactkit/redactkit/internal/rawjson"
	"github.com/redactkit/redactkit/internal/tabular/sheet"
	"github.com/redactkit/redactkit/internal/tabular/table"
	"github.com/redactkit/redactkit/internal/token"
	"github.com/redactkit/redactkit/registry"
)

// values returns the value of each token in some texts that the recipient may see, with its type.
func (c *copier) values(texts ...string) (map[token.Token]sheet.Cell, error) {
	var tokens []token.Token
	values := map[token.Token]sheet.Cell{}
	doc := []byte{'['}
	for _, text := range texts {
		for _, m := range token.All(text) {
			if _, isListed := values[m.Token]; !isListed {
				values[m.Token] = sheet.Cell{}
				tokens = append(tokens, m.Token)
				doc = append(doc, `"`+m.String()+`",`...)
			}
		}
	}
	if tokens == nil {
		return nil, nil
	}
	doc, err := c.Session.RestoreJSON(c.ctx, sheet.Close(doc, ']'), *c.To)
	if err != nil {
		return nil, err
	}
	var restored []json.RawMessage
	if json.Unmarshal(doc, &restored) != nil || len(restored) != len(tokens) {
		return nil, errors.New("the list of tokens changed its shape while it was being restored")
	}
	for i, raw := range restored {
		value := sheet.Cell{Text: string(raw), Kind: sheet.Number}
		switch raw[0] {
		case '"':
			value = sheet.Text(rawjson.Text(raw))
		case 't', 'f':
			value.Kind = sheet.Bool
		}
		values[tokens[i]] = value
		if value.Text == tokens[i].String() {
			delete(values, tokens[i])
		}
	}
	return values, nil
}

func (c *copier) editsFor(text string, values map[token.Token]sheet.Cell) (edits []registry.Edit) {
	for start, m := range token.All(text) {
		if value, ok := values[m.Token]; ok {
			edits = append(edits, registry.Edit{Start: start, End: start + m.Len, Text: value.Text})
		} else {
			c.report.Unrestored++
		}
	}
	return edits
}

// restoreEdits gives the values as they are. The document's writer escapes them for their places.
func (c *copier) restoreEdits(text string) ([]registry.Edit, error) {
	values, err := c.values(text)
	return c.editsFor(text, values), err
}

func (c *copier) restoreCells(_ table.File, sheets []sheet.Sheet, i int) (document.Changes, error) {
	content, err := sheets[i].Read()
	if err != nil {
		return nil, err
	}
	var rows []sheet.Row
	var texts []string
	for {
		row, err := content.Rows()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, err
		}
		before := len(texts)
		for _, cell := range row.Cells {
			if token.MayHold(cell.Text) {
				texts = append(texts, cell.Text)
			}
		}
		if len(texts) > before {
			rows = append(rows, row)
		}
	}
	values, err := c.values(texts...)
	if err != nil {
		return nil, err
	}
	changes := document.Changes{}
	for _, row := range rows {
		after := slices.Clone(row.Cells)
		for column, cell := range row.Cells {
			after[column] = c.restoreCell(cell, values)
		}
		addChanges(changes, row, after)
	}
	return changes, nil
}

// restoreCell gives a cell that is one token the value's own type, so that a number is a number again.
func (c *copier) restoreCell(cell sheet.Cell, values map[token.Token]sheet.Cell) sheet.Cell {
	if m, status := token.Read(cell.Text); status == token.Found && m.Len == len(cell.Text) {
		if value, ok := values[m.Token]; ok {
			return value
		}
	}
	edits := c.editsFor(cell.Text, values)
	for i := 0; i < len(edits) && cell.Kind == sheet.List; i++ {
		quoted := rawjson.Quote(edits[i].Text)
		edits[i].Text = string(quoted[1 : len(quoted)-1])
	}
	cell.Text = document.Apply(cell.Text, edits)
	return cell
}

func (c *copier) restoreText(f table.File) (string, error) {
	text, err := sheet.ReadText(f.Data, f.Encoding)
	if err != nil {
		return "", err
	}
	if name := f.Names[0]; sheet.IsCSV(name) || sheet.IsBook(name) {
		text, err = tablemask.RestoreForSpreadsheet(c.ctx, c.Session, text, *c.To)
	} else {
		text, err = tablemask.Restore(c.ctx, c.Session, name, text, *c.To)
	}
	for range token.All(text) {
		c.report.Unrestored++
	}
	return text, err
}
