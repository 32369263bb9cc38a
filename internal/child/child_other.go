//go:build !linux

package child

import "syscall"

func dieWithParent(*syscall.SysProcAttr) {}
func killMarked(string)                  {}

// HideSelf does nothing on this system.
func HideSelf() {}
