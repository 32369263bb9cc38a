package shell

import (
	"os"
	"path/filepath"
	"strings"
)

const maxLinks = 64

// Resolve returns where an absolute path leads. Unlike [filepath.EvalSymlinks]
// it follows a link to a file that a write has yet to make.
func Resolve(path string) string {
	links := 0
	var follow func(at, path string) string
	follow = func(at, path string) string {
		if volume := filepath.VolumeName(path); filepath.IsAbs(path) {
			at = volume + string(filepath.Separator)
			path = path[len(volume):]
		}
		for part := range strings.SplitSeq(filepath.ToSlash(path), "/") {
			next := filepath.Join(at, part)
			if target, err := os.Readlink(next); err == nil && links < maxLinks {
				links++
				next = follow(at, target)
			}
			at = next
		}
		return at
	}
	return follow("", path)
}
