package fileutil

// A Cached holds what was parsed from one file, for as long as the file stays
// the same. The zero value is ready for use. It is not safe for concurrent use.
type Cached[T any] struct {
	version *version
	value   T
	err     error
}

// Get returns the parsed file, or the error of read or parse. It reports a change
// on the first call, and whenever the outcome of read differs from the last call's.
func (c *Cached[T]) Get(path string, read ReadFunc, parse func([]byte) (T, error)) (value T, changed bool, err error) {
	if c.version != nil && c.version.path == path && c.version.isCurrent() {
		return c.value, false, c.err
	}
	v := readVersion(path, read)
	*c = Cached[T]{version: v, err: v.err}
	if v.err == nil {
		c.value, c.err = parse(v.data)
	}
	return c.value, true, c.err
}
