//go:build !unix

package home

// inode returns 0, since Windows does not let an open database be deleted or replaced.
func inode(string) uint64 { return 0 }
