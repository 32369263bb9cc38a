package tomlfile

import (
	"maps"
	"reflect"
	"slices"
	"strings"
)

// Decode fills the struct that into points to from a parsed value, by its toml
// tags. Unlike the library's decoder it goes on after a mistake.
func (f *File) Decode(key Key, value, into any, m *Mistakes) {
	f.decode(key, value, reflect.ValueOf(into).Elem(), m)
}

var kindNames = map[reflect.Kind]string{
	reflect.Bool: "true or false", reflect.Int: "a whole number", reflect.String: "a string in quotes",
	reflect.Slice: "a list", reflect.Map: "a table", reflect.Struct: "a table",
}

func (f *File) decode(key Key, value any, into reflect.Value, m *Mistakes) {
	if into.Kind() == reflect.Pointer {
		into.Set(reflect.New(into.Type().Elem()))
		into = into.Elem()
	}
	got := reflect.ValueOf(value)
	table, isTable := value.(map[string]any)
	switch kind := into.Kind(); {
	case kind == reflect.Struct && isTable:
		f.decodeStruct(key, table, into, m)
	case kind == reflect.Map && isTable:
		into.Set(reflect.MakeMap(into.Type()))
		for _, name := range slices.Sorted(maps.Keys(table)) {
			member := reflect.New(into.Type().Elem()).Elem()
			f.decode(key.With(name), table[name], member, m)
			into.SetMapIndex(reflect.ValueOf(name).Convert(into.Type().Key()), member)
		}
	case kind == reflect.Slice && got.Kind() == reflect.Slice:
		into.Set(reflect.MakeSlice(into.Type(), got.Len(), got.Len()))
		for i := range got.Len() {
			f.decode(key, got.Index(i).Interface(), into.Index(i), m)
		}
	case kind == got.Kind() && kind != reflect.Struct, kind == reflect.Int && got.Kind() == reflect.Int64, kind == reflect.Interface:
		into.Set(got.Convert(into.Type()))
	default:
		m.Add(f, key, "must be %s", kindNames[kind])
	}
}

func (f *File) decodeStruct(key Key, table map[string]any, into reflect.Value, m *Mistakes) {
	fields := map[string][]int{}
	for _, field := range reflect.VisibleFields(into.Type()) {
		if name, _, _ := strings.Cut(field.Tag.Get("toml"), ","); name != "" && name != "-" {
			fields[name] = field.Index
		}
	}
	for _, name := range slices.Sorted(maps.Keys(table)) {
		if index, ok := fields[name]; ok {
			f.decode(key.With(name), table[name], into.FieldByIndex(index), m)
		} else {
			m.Add(f, key.With(name), "unknown key%s", Suggest(name, slices.Sorted(maps.Keys(fields))))
		}
	}
}

// Suggest returns `; did you mean "x"?` for a choice that name is a slip of, or "".
func Suggest(name string, choices []string) string {
	best, least := "", 3
	for _, choice := range choices {
		if d := distance(strings.ToLower(name), choice); d < least {
			best, least = choice, d
		}
	}
	if best == "" {
		return ""
	}
	return `; did you mean "` + best + `"?`
}

func distance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
