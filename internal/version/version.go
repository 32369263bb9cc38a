// Package version tells which build this is.
package version

import "runtime/debug"

const module = "github.com/redactkit/redactkit"

// String returns the module's version, or "(devel)" for a build from a checkout.
func String() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, m := range append(info.Deps, &info.Main) {
			if m.Path == module && m.Version != "" {
				return m.Version
			}
		}
	}
	return "(devel)"
}
