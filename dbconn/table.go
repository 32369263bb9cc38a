package dbconn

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

	id           int64
	schema, bare string
	following    bool // its lineage is being worked out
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

	kind   kind
	number int // PostgreSQL's, which passes over dropped columns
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
