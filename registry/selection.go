package registry

// A Selection picks a table's rows and columns, or totals them. Database and
// file tools share it. The zero value picks everything.
//
// A masked column can be selected, grouped by, counted, and compared by "="
// and "in". Anything else could spell its values out, and is refused.
type Selection struct {
	Columns []string `json:"columns"`
	// Filter's conditions must all hold.
	Filter     []Filter    `json:"filter"`
	GroupBy    []string    `json:"group_by"`
	Aggregates []Aggregate `json:"aggregates"`
}

// A Filter compares a column with a value.
type Filter struct {
	Column string `json:"column"`
	// Op is one of = != < <= > >= like in.
	Op string `json:"op"`
	// Value is a string, number, boolean or nil, or for "in" a list of them.
	// With "=" and "in", a string may be a token.
	Value any `json:"value"`
}

// An Aggregate's key in the result is "count" or "<fn>_<column>".
type Aggregate struct {
	// Fn is one of count, sum, avg, min and max. Only count may go without a Column.
	Fn     string `json:"fn"`
	Column string `json:"column"`
}
