package rowquery

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/redactkit/redactkit/internal/token"
	"github.com/redactkit/redactkit/registry"
)

// A Condition is a filter with its tokens resolved.
type Condition struct {
	Column int
	Op     string
	// Values has one entry unless Op is "in". Each is a string, a json.Number, a
	// bool, or nil, which only "=", "!=" and "in" take. No error may quote one.
	Values []any
}

func decode(raw []byte) (value any, _ error) {
	d := json.NewDecoder(bytes.NewReader(raw))
	d.UseNumber()
	err := d.Decode(&value)
	return value, err
}

func (t Table) condition(ctx context.Context, f registry.Filter) (c Condition, err error) {
	c.Op = strings.ToLower(strings.TrimSpace(f.Op))
	if !slices.Contains([]string{"=", "!=", "<", "<=", ">", ">=", "like", "in"}, c.Op) {
		return c, errors.New("a filter's op is one of = != < <= > >= like in")
	}
	if c.Column, err = t.Find(f.Column); err != nil {
		return c, err
	}
	raw, err := json.Marshal(f.Value)
	if err != nil {
		return c, errors.New("a filter's value must be JSON")
	}
	value, _ := decode(raw) // it was just encoded
	list, isList := value.([]any)
	if isList != (c.Op == "in") || len(list) > MaxValues {
		return c, fmt.Errorf("in takes a list of up to %d values, and every other op one value", MaxValues)
	}
	c.Values = list
	if !isList {
		c.Values = []any{value}
	}
	equality := c.Op == "=" || c.Op == "in"
	if !equality && (c.Op != "!=" || value != nil) {
		if err := t.Open(ctx, c.Column, c.Op); err != nil {
			return c, err
		}
	}
	for i, v := range c.Values {
		switch v := v.(type) {
		case string:
			if c.Values[i], err = t.resolve(ctx, v, equality); err != nil {
				return c, err
			}
		case nil:
			if !equality && c.Op != "!=" {
				return c, errors.New("null can be compared only by =, != and in")
			}
		case []any, map[string]any:
			return c, errors.New("a filter's value is a string, a number, a boolean or null")
		}
	}
	return c, nil
}

// HasToken reports whether a text holds a token, or the remains of one.
func HasToken(text string) bool {
	for range token.All(text) {
		return true
	}
	_, damaged := token.Damaged(text)
	return damaged
}

func (t Table) resolve(ctx context.Context, text string, equality bool) (any, error) {
	switch {
	case t.Masking == nil || !HasToken(text):
		return text, nil
	case !equality:
		return nil, errors.New("a token works only with = and in, since any other op could spell its value out")
	}
	raw, err := t.Masking.Resolve(ctx, text)
	if raw == nil || err != nil {
		return text, err
	}
	return decode(raw)
}
