// Package govalue lets the rules, which read JSON, mask a Go value. [Describe]
// writes a value as JSON, and [Document.Rebuild] makes a deep copy of the value
// from that JSON once it is masked. The copy holds only what was described.
package govalue

import (
	"reflect"

	"github.com/redactkit/redactkit/internal/jsontape"
	"github.com/redactkit/redactkit/internal/safeerr"
	"github.com/redactkit/redactkit/redact/internal/fault"
)

// The limits on a value. The depth also stops one that refers to itself.
const (
	maxDepth = 100
	maxBytes = 256 << 20
)

// A Record is an object whose members keep their order, and may repeat a key.
type Record []Member

// A Member is one key of a [Record] with its value.
type Member struct {
	Key   string
	Value any
}

// A Document is a Go value as JSON.
type Document struct {
	JSON []byte
	// Tagged are the parts of JSON that a field's tag says to mask.
	Tagged []Tagged

	build builder
	depth int
	err   error
}

// Tagged is a range of a document, with the category that its field's tag names.
type Tagged struct {
	Start, End int
	Category   string
}

// A builder reads a value's nodes from the masked JSON, and sets dst to the value.
type builder func(from *cursor, dst reflect.Value)

// A cursor walks the masked JSON, which has the same nodes as the original.
type cursor struct {
	jsontape.Tape
	at int32
}

// enter steps into an object or an array.
func (c *cursor) enter() { c.at++ }

// next returns the next node, and steps over all that is in it.
func (c *cursor) next() int32 {
	node := c.at
	c.at = c.Node(node).Next
	return node
}

// Describe writes a value as JSON.
func Describe(v reflect.Value) (*Document, error) {
	d := &Document{}
	d.build = d.describe(v)
	return d, d.err
}

// Rebuild sets dst, which is zero and has the described value's type, from the masked JSON.
func (d *Document) Rebuild(masked []byte, dst reflect.Value) error {
	tape, err := jsontape.Parse(string(masked))
	if err != nil {
		return err
	}
	d.build(&cursor{Tape: tape}, dst)
	return nil
}

func (d *Document) fail(err error) {
	if d.err == nil {
		d.err = err
	}
}

func (d *Document) write(text string) { d.JSON = append(d.JSON, text...) }

// separate writes the comma before any element but a container's first.
func (d *Document) separate() {
	if last := d.JSON[len(d.JSON)-1]; last != '{' && last != '[' {
		d.write(",")
	}
}

func (d *Document) describe(v reflect.Value) builder {
	d.depth++
	defer func() { d.depth-- }()
	if d.depth > maxDepth || len(d.JSON) > maxBytes {
		d.fail(safeerr.Newf(fault.ErrTooLarge,
			"the value refers to itself, is nested more than %d deep, or is larger than %d MiB", maxDepth, maxBytes>>20))
	}
	if d.err != nil || isNil(v) {
		return d.omit()
	}
	if build := d.leaf(v); build != nil {
		return build
	}
	switch v.Kind() {
	case reflect.Pointer:
		return d.pointer(v)
	case reflect.Interface:
		return d.boxed(v)
	case reflect.Struct:
		return d.object(v)
	case reflect.Map:
		return d.dictionary(v)
	case reflect.Slice, reflect.Array:
		if record, ok := reflect.TypeAssert[Record](v); ok {
			return d.record(record)
		}
		return d.list(v)
	}
	return d.omit()
}

func isNil(v reflect.Value) bool {
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface, reflect.Map, reflect.Slice:
		return v.IsNil()
	}
	return false
}

// omit stands for a value that is nil or cannot be inspected, and is zero in the copy.
func (d *Document) omit() builder {
	d.write("null")
	return func(from *cursor, _ reflect.Value) { from.next() }
}
