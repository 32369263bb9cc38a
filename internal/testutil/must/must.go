// Package must ends a test at an error that is not what the test is about.
package must

// Get returns the value, or panics with the error.
func Get[T any](value T, err error) T {
	Do(err)
	return value
}

// Do panics if there is an error.
func Do(err error) {
	if err != nil {
		panic(err)
	}
}
