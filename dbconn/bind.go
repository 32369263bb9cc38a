package dbconn

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/redactkit/redactkit/dbconn/internal/lineage"
	"github.com/redactkit/redactkit/dbconn/internal/sqltext"
	"github.com/redactkit/redactkit/internal/access"
	"github.com/redactkit/redactkit/internal/tabular/rowquery"
	"github.com/redactkit/redactkit/registry"
)

// A boundStatement has a parameter in the place of each token.
type boundStatement struct {
	sqltext.Statement
	// values are the tokens' values, in order: strings, json.Numbers and bools.
	values []any
}

// bindTokens takes the tokens out of a statement. Their values never enter its text.
func bindTokens(
	ctx context.Context, d sqltext.Dialect, stmt sqltext.Statement, masking registry.Masking,
) (boundStatement, error) {
	bound := boundStatement{Statement: stmt}
	if masking == nil || !rowquery.HasToken(stmt.Text) {
		return bound, nil
	}
	var places []int
	for i, t := range stmt.Tokens {
		if t.Kind != sqltext.String || !rowquery.HasToken(t.Text) {
			continue
		}
		if len(places) == rowquery.MaxValues {
			return bound, errors.New("a statement takes at most " + strconv.Itoa(rowquery.MaxValues) + " tokens")
		}
		value, err := resolveToken(ctx, masking, t.Text)
		if err != nil {
			return bound, err
		}
		if value != nil {
			places = append(places, i)
			bound.values = append(bound.values, value)
		}
	}
	bound.Statement = stmt.WithParameters(d, places)
	return bound, nil
}

// resolveToken returns nil if redaction is off.
func resolveToken(ctx context.Context, masking registry.Masking, text string) (any, error) {
	raw, err := masking.Resolve(ctx, text)
	if raw == nil || err != nil {
		return nil, err
	}
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	var value any
	if decoder.Decode(&value) != nil {
		return nil, errors.New("a token's value cannot be read")
	}
	return value, nil
}

// finish returns the statement to run and its arguments, once the analysis has seen what each token is compared with.
func (b boundStatement) finish(c *call) (sql string, args []any, err error) {
	var ignoresCase []bool
	for i, value := range b.values {
		masked, isCompared := c.analysis.Matches[i+1]
		if !isCompared {
			return "", nil, access.Refusal(errors.New("a token can only be compared with a masked column, by =, <> or IN"))
		}
		var column Column
		if p := c.places[masked.Stored]; p != nil && p.column != nil && len(p.Path) == 0 {
			column = *p.column
		}
		args = append(args, bindValue(c.dialect, column.kind, value))
		ignoresCase = append(ignoresCase, masked.Type() == lineage.Text && isText(value) && !column.ignoresCase)
	}
	if !slices.Contains(ignoresCase, true) {
		return b.Text, args, nil
	}
	return b.IgnoringCase(ignoresCase), args, nil
}

func isText(value any) bool {
	_, is := value.(string)
	return is
}

// bindValue undoes appendValue, so that a value from a result finds its row. A
// server gets text: given a number, MySQL would compare a text column as numbers.
func bindValue(d sqltext.Dialect, k kind, value any) any {
	switch v := value.(type) {
	case bool:
		if v {
			return bindNumber(d, "1")
		}
		return bindNumber(d, "0")
	case string:
		return bindText(d, k, v)
	}
	number, _ := value.(json.Number)
	return bindNumber(d, number)
}

func bindText(d sqltext.Dialect, k kind, text string) any {
	switch {
	case k == kindBinary:
		if data, err := base64.StdEncoding.DecodeString(text); err == nil {
			return data
		}
	case k == kindInstant && d == sqltext.MySQL:
		if at, err := time.Parse(time.RFC3339, text); err == nil {
			return at.UTC().Format("2006-01-02 15:04:05.999999")
		}
	case k == kindLocalTime && d == sqltext.SQLite: // as its own functions write a time
		return strings.Replace(text, "T", " ", 1)
	}
	return text
}

func bindNumber(d sqltext.Dialect, n json.Number) any {
	if d != sqltext.SQLite {
		return n.String()
	}
	if i, err := n.Int64(); err == nil {
		return i
	}
	if f, err := n.Float64(); err == nil && strings.ContainsAny(n.String(), ".eE") {
		return f
	}
	return n.String()
}
