package redact

import "slices"

// byTable joins the origins that a tool declared for each table, so that a wide
// result is walked once and not once for each column.
func byTable(origins []*columnRules) (joined []*columnRules) {
	for _, b := range origins {
		if i := slices.IndexFunc(joined, func(j *columnRules) bool { return j.Table == b.Table }); i >= 0 {
			joined[i].columns = append(joined[i].columns, b.columns...)
			continue
		}
		first := *b
		first.columns = slices.Clone(b.columns)
		joined = append(joined, &first)
	}
	return joined
}
