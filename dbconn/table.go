package dbconn

import (
	"strings"

	"github.com/redactkit/redactkit/dbconn/internal/lineage"
	"github.com/redactkit/redactkit/dbconn/internal/pgtree"
	"github.com/redactkit/redactkit/dbconn/internal/sqltree"
)

// A Table describes a table or a view.
type Table struct {
	// Name is the shortest that finds it.
	Name          string `json:"name"`
	QualifiedName string `json:"qualifiedName"`
	// Kind is table or view.
	Kind       string     `json:"kind"`
	Comment    string     `json:"comment,omitempty"`
	Columns    []Column   `json:"columns"`
	PrimaryKey []string   `json:"primaryKey,omitempty"`
	UniqueKeys [][]string `json:"uniqueKeys,omitempty"`
	// Relations are the foreign keys from it and to it, within the allowed tables.
	Relations []Relation `json:"relations,omitempty"`
	// RowSecurity is set for PostgreSQL's tables.
	RowSecurity *RowSecurity `json:"rowSecurity,omitempty"`
	// Privileges is set under [Source.RespectPrivileges].
	Privileges *Privileges `json:"privileges,omitempty"`

	schema, bare string
	// id is PostgreSQL's OID, and family names the parents and partitions that share the table's rows.
	id     int64
	family []string
	// definition is SQLite's CREATE statement, or MySQL's at the time that the columns were read.
	definition string
	// One of these holds a view's query, once it has been parsed.
	tree  *pgtree.Node
	query *sqltree.Query
}

// forget drops what was read of the relation's columns.
func (t *Table) forget() {
	t.Columns = nil
	t.tree = nil
	t.query = nil
}

// isVirtual reports whether it is one of SQLite's virtual tables.
func (t *Table) isVirtual() bool { return strings.HasPrefix(t.definition, "CREATE VIRTUAL TABLE") }

func (t *Table) columnNames() []string {
	names := make([]string, len(t.Columns))
	for i, column := range t.Columns {
		names[i] = column.Name
	}
	return names
}

// A Column is one of a [Table]'s.
type Column struct {
	Name     string `json:"name"`
	Type     string `json:"type"`
	Nullable bool   `json:"nullable"`
	Comment  string `json:"comment,omitempty"`
	// Masked says that its values come back as tokens.
	Masked bool `json:"masked"`
	// These three are set under [Source.RespectPrivileges].
	Selectable *bool `json:"selectable,omitempty"`
	Insertable *bool `json:"insertable,omitempty"`
	Updatable  *bool `json:"updatable,omitempty"`

	kind  kind
	class lineage.Type
	// number is PostgreSQL's, which passes over dropped columns.
	number int
	// isHidden says that * leaves the column out, and ignoresCase that its collation does.
	isHidden, ignoresCase bool
	// keys are those of a sample of its documents, once one has been read.
	keys keyTree
}

// A Relation is a foreign key.
type Relation struct {
	Table             string   `json:"table"`
	Columns           []string `json:"columns"`
	References        string   `json:"references"`
	ReferencedColumns []string `json:"referencedColumns"`
}

// RowSecurity says whether policies filter a table's rows, and never how.
type RowSecurity struct {
	Enabled     bool   `json:"enabled"`
	Forced      bool   `json:"forced"`
	HasPolicies bool   `json:"hasPolicies"`
	Note        string `json:"note,omitempty"`
}

// Privileges are a role's grants on a whole table. They are advice: the
// database decides, and row security can still refuse what they allow.
type Privileges struct {
	Role   string `json:"role"`
	Select bool   `json:"select"`
	Insert bool   `json:"insert"`
	Update bool   `json:"update"`
	Delete bool   `json:"delete"`
}
