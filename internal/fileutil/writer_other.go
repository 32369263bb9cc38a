//go:build !linux

package fileutil

func isOpenForWriting(string) (isOpen, isSure bool) { return false, false }
