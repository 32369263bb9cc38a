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
	case isConvertible(got.Kind(), kind):
		into.Set(got.Convert(into.Type()))
	default:
		m.Add(f, key, "must be %s", kindNames[kind])
	}
}

// isConvertible reports whether a parsed value of one kind may be stored in a field of another.
// The only structs that the parser makes are dates and times, which no setting takes.
func isConvertible(from, to reflect.Kind) bool {
	return to == reflect.Interface || to == reflect.Int && from == reflect.Int64 || to == from && to != reflect.Struct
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

// Suggest returns `; did you mean "x"?` if name is within two edits of a choice, and otherwise "".
func Suggest(name string, choices []string) string {
	best := ""
	least := 3
	for _, choice := range choices {
		if d := editDistance(strings.ToLower(name), choice); d < least {
			best = choice
			least = d
		}
	}
	if best == "" {
		return ""
	}
	return `; did you mean "` + best + `"?`
}

// editDistance returns the Levenshtein distance between a and b, in bytes.
func editDistance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			substitution := diagonal
			if a[i] != b[j] {
				substitution++
			}
			diagonal = row[j+1]
			row[j+1] = min(substitution, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
