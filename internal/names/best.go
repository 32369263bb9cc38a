package names

// BestGlob returns the key of a table that decides for a name: the name itself, or else the longest
// pattern for [Glob] that matches it. It returns "" if there is neither.
func BestGlob[V any](table map[string]V, name string) string {
	if _, ok := table[name]; ok {
		return name
	}
	longest := ""
	for pattern := range table {
		if len(pattern) > len(longest) && Glob(pattern, name) {
			longest = pattern
		}
	}
	return longest
}
