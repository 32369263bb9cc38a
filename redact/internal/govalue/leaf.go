package govalue

import (
	"bytes"
	"encoding"
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/redactkit/redactkit/internal/jsontape"
	"github.com/redactkit/redactkit/internal/safeerr"
	"github.com/redactkit/redactkit/redact/internal/fault"
)

// leaf describes a value that has no parts of its own. It returns nil for any other.
func (d *Document) leaf(v reflect.Value) builder {
	if raw, ok := reflect.TypeAssert[json.RawMessage](v); ok && json.Valid(raw) {
		d.write(string(raw))
		return func(from *cursor, dst reflect.Value) { dst.SetBytes([]byte(source(from, from.next()))) }
	}
	if number, ok := reflect.TypeAssert[json.Number](v); ok {
		return d.whole(v, quote(number.String()))
	}
	switch {
	case v.Kind() == reflect.String:
		d.string(v.String())
		return func(from *cursor, dst reflect.Value) { dst.SetString(from.Text(from.next())) }
	case isOpaque(v):
		return d.opaque(v)
	case isBytes(v.Type()):
		return d.bytes(v)
	case v.Kind() == reflect.Bool:
		return d.whole(v, strconv.FormatBool(v.Bool()))
	case v.CanInt():
		return d.whole(v, strconv.FormatInt(v.Int(), 10))
	case v.CanUint():
		return d.whole(v, strconv.FormatUint(v.Uint(), 10))
	case v.CanFloat() && (math.IsNaN(v.Float()) || math.IsInf(v.Float(), 0)):
		return d.whole(v, "null")
	case v.CanFloat():
		return d.whole(v, strconv.FormatFloat(v.Float(), 'f', -1, v.Type().Bits()))
	}
	return nil
}

func quote(text string) string { return `"` + jsontape.Escape(text, 1) + `"` }

func (d *Document) string(text string) {
	if !utf8.ValidString(text) {
		d.fail(safeerr.Newf(fault.ErrInvalidInput, "a string in the value is not UTF-8, so it cannot be inspected"))
	}
	d.write(quote(text))
}

// source returns a node as it is written.
func source(c *cursor, node int32) string {
	n := c.Node(node)
	if n.Kind == jsontape.String {
		return c.Src[n.Start-1 : n.End+1]
	}
	return c.Src[n.Start:n.End]
}

// whole describes a value that cannot hold a token. It is zero in the copy if any of it is masked.
func (d *Document) whole(v reflect.Value, written string) builder {
	d.write(written)
	return func(from *cursor, dst reflect.Value) {
		if source(from, from.next()) == written {
			dst.Set(v)
		}
	}
}

func isBytes(t reflect.Type) bool {
	return (t.Kind() == reflect.Slice || t.Kind() == reflect.Array) && t.Elem().Kind() == reflect.Uint8
}

// bytes describes bytes that are text. Others cannot be inspected.
func (d *Document) bytes(v reflect.Value) builder {
	data := make([]byte, v.Len())
	for i := range data {
		data[i] = byte(v.Index(i).Uint())
	}
	text := string(bytes.TrimRight(data, "\x00"))
	if !utf8.ValidString(text) || strings.Contains(text, "\x00") {
		return d.omit()
	}
	if v.Kind() == reflect.Array {
		return d.whole(v, quote(text))
	}
	d.string(string(data))
	return func(from *cursor, dst reflect.Value) { dst.SetBytes([]byte(from.Text(from.next()))) }
}

func hasExportedField(t reflect.Type) bool {
	for _, field := range reflect.VisibleFields(t) {
		if field.IsExported() {
			return true
		}
	}
	return false
}

var textMarshaler = reflect.TypeFor[encoding.TextMarshaler]()

// isOpaque reports whether a value is known only by its text, as a time, an address or a UUID is.
func isOpaque(v reflect.Value) bool {
	t := v.Type()
	hasNoParts := isBytes(t) || t.Kind() == reflect.Struct && !hasExportedField(t)
	return hasNoParts && reflect.PointerTo(t).Implements(textMarshaler)
}

func (d *Document) opaque(v reflect.Value) builder {
	addressable := reflect.New(v.Type())
	addressable.Elem().Set(v)
	marshaler, _ := reflect.TypeAssert[encoding.TextMarshaler](addressable)
	text, err := marshaler.MarshalText()
	if err != nil || !utf8.Valid(text) {
		d.fail(fmt.Errorf("%w: a %s does not marshal as text", fault.ErrInvalidInput, v.Type()))
	}
	return d.whole(v, quote(string(text)))
}
