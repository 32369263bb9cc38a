//go:build unix

package home

import (
	"os"
	"syscall"
)

// inode returns a file's number, or 0 if it is missing.
func inode(path string) uint64 {
	info, err := os.Stat(path)
	if err != nil {
		return 0
	}
	return info.Sys().(*syscall.Stat_t).Ino
}
