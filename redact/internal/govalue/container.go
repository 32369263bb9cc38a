package govalue

import (
	"cmp"
	"encoding"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/redactkit/redactkit/internal/jsontape"
	"github.com/redactkit/redactkit/internal/safeerr"
	"github.com/redactkit/redactkit/internal/token"
	"github.com/redactkit/redactkit/redact/internal/fault"
)

func (d *Document) pointer(v reflect.Value) builder {
	build := d.describe(v.Elem())
	return func(from *cursor, dst reflect.Value) {
		target := reflect.New(v.Type().Elem())
		build(from, target.Elem())
		dst.Set(target)
	}
}

// boxed describes an interface. If it can hold a string, a masked number or time becomes one.
func (d *Document) boxed(v reflect.Value) builder {
	inner := v.Elem()
	if err, ok := reflect.TypeAssert[error](inner); ok && !isNil(inner) {
		return d.boxedError(err)
	}
	start := len(d.JSON)
	build := d.describe(inner)
	end := len(d.JSON)
	isText := reflect.Indirect(inner).Kind() == reflect.String || isBytes(inner.Type()) && !isOpaque(inner)
	return func(from *cursor, dst reflect.Value) {
		node := from.at
		copied := reflect.New(inner.Type()).Elem()
		build(from, copied)
		isMasked := from.Is(node, jsontape.String) && source(from, node) != string(d.JSON[start:end])
		if isMasked && !isText && dst.NumMethod() == 0 {
			copied = reflect.ValueOf(from.Text(node))
		}
		dst.Set(copied)
	}
}

// boxedError keeps only an error's message, since its fields may hold more than that says.
func (d *Document) boxedError(err error) builder {
	d.string(err.Error())
	return func(from *cursor, dst reflect.Value) {
		masked := reflect.ValueOf(errors.New(from.Text(from.next())))
		if masked.Type().AssignableTo(dst.Type()) {
			dst.Set(masked)
		}
	}
}

func (d *Document) list(v reflect.Value) builder {
	d.write("[")
	builders := make([]builder, v.Len())
	for i := range builders {
		d.separate()
		builders[i] = d.describe(v.Index(i))
	}
	d.write("]")
	return func(from *cursor, dst reflect.Value) {
		from.enter()
		if dst.Kind() == reflect.Slice {
			dst.Set(reflect.MakeSlice(dst.Type(), len(builders), len(builders)))
		}
		for i, build := range builders {
			build(from, dst.Index(i))
		}
	}
}

func (d *Document) key(name string) {
	d.separate()
	d.string(name)
	d.write(":")
}

func (d *Document) record(record Record) builder {
	d.write("{")
	builders := make([]builder, len(record))
	for i := range record {
		d.key(record[i].Key)
		builders[i] = d.describe(reflect.ValueOf(&record[i].Value).Elem())
	}
	d.write("}")
	return func(from *cursor, dst reflect.Value) {
		from.enter()
		copied := make(Record, len(record))
		for i, build := range builders {
			copied[i].Key = from.Text(from.next())
			build(from, reflect.ValueOf(&copied[i].Value).Elem())
		}
		dst.Set(reflect.ValueOf(copied))
	}
}

// dictionary describes a map. An entry whose key is masked, and cannot hold a token, is left out.
func (d *Document) dictionary(v reflect.Value) builder {
	type entry struct {
		key   reflect.Value
		name  string
		build builder
	}
	var entries []entry
	d.write("{")
	for key, value := range v.Seq2() {
		name := keyName(key)
		d.key(name)
		entries = append(entries, entry{key: key, name: name, build: d.describe(value)})
	}
	d.write("}")
	return func(from *cursor, dst reflect.Value) {
		from.enter()
		dst.Set(reflect.MakeMapWithSize(dst.Type(), len(entries)))
		for _, e := range entries {
			name := from.Text(from.next())
			value := reflect.New(dst.Type().Elem()).Elem()
			e.build(from, value)
			switch masked := reflect.ValueOf(name); {
			case name == e.name:
				dst.SetMapIndex(e.key, value)
			case masked.CanConvert(e.key.Type()):
				dst.SetMapIndex(masked.Convert(e.key.Type()), value)
			}
		}
	}
}

func keyName(key reflect.Value) string {
	if key.Kind() == reflect.String {
		return key.String()
	}
	if marshaler, ok := reflect.TypeAssert[encoding.TextMarshaler](key); ok {
		if text, err := marshaler.MarshalText(); err == nil {
			return string(text)
		}
	}
	return fmt.Sprintf("%+v", key)
}

func (d *Document) object(v reflect.Value) builder {
	d.write("{")
	build := d.fields(v)
	d.write("}")
	return func(from *cursor, dst reflect.Value) {
		from.enter()
		build(from, dst)
	}
}

// fields describes a struct's exported fields, and those of the structs that it embeds.
func (d *Document) fields(v reflect.Value) builder {
	builders := make([]builder, v.NumField())
	for i := range builders {
		field := v.Type().Field(i)
		isFlattened := field.Anonymous && field.Type.Kind() == reflect.Struct && field.Tag == "" &&
			hasExportedField(field.Type)
		switch {
		case isFlattened:
			builders[i] = d.fields(v.Field(i))
		case field.IsExported():
			builders[i] = d.field(field, v.Field(i))
		}
	}
	return func(from *cursor, dst reflect.Value) {
		for i, build := range builders {
			if build != nil {
				build(from, dst.Field(i))
			}
		}
	}
}

// tagKeep exempts a field from every rule.
const tagKeep = "keep"

func (d *Document) field(field reflect.StructField, v reflect.Value) builder {
	tag := field.Tag.Get("redact")
	if tag == tagKeep {
		return func(_ *cursor, dst reflect.Value) { dst.Set(v) }
	}
	if tag != "" && !token.ValidCategory(tag) {
		d.fail(safeerr.Newf(fault.ErrInvalidInput,
			"the redact tag of field %s must be %s, or a category such as PERSON", field.Name, tagKeep))
	}
	d.key(cmp.Or(nameInTag(field, "json"), nameInTag(field, "db"), field.Name))
	start := len(d.JSON)
	build := d.describe(v)
	if tag != "" {
		d.Tagged = append(d.Tagged, Tagged{Start: start, End: len(d.JSON), Category: tag})
	}
	return func(from *cursor, dst reflect.Value) {
		from.next()
		build(from, dst)
	}
}

func nameInTag(field reflect.StructField, key string) string {
	name, _, _ := strings.Cut(field.Tag.Get(key), ",")
	if name == "-" {
		return ""
	}
	return name
}
