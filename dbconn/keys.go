package dbconn

// addKey takes a primary (p), unique (u) or foreign (f) key.
func (t *Table) addKey(kind string, r Relation) {
	switch kind {
	case "p":
		t.PrimaryKey = r.Columns
	case "u":
		t.UniqueKeys = append(t.UniqueKeys, r.Columns)
	default:
		t.Relations = append(t.Relations, r)
	}
}

// A keyList adds keys that come a column at a time.
type keyList struct {
	table *Table
	last  [3]string
}

func (k *keyList) add(kind, name, table, column, references, referenced string) {
	t := k.table
	if id := [3]string{kind, name, table}; id != k.last {
		k.last = id
		t.addKey(kind, Relation{Table: table, References: references})
	}
	switch kind {
	case "p":
		t.PrimaryKey = append(t.PrimaryKey, column)
	case "u":
		t.UniqueKeys[len(t.UniqueKeys)-1] = append(t.UniqueKeys[len(t.UniqueKeys)-1], column)
	default:
		r := &t.Relations[len(t.Relations)-1]
		r.Columns = append(r.Columns, column)
		r.ReferencedColumns = append(r.ReferencedColumns, referenced)
	}
}
