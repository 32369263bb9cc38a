package fileutil

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// isOpenForWriting asks for a read lease, which the kernel refuses while any process has the file open for
// writing. Only the file's owner may ask, and not every file system answers.
func isOpenForWriting(path string) (isOpen, isSure bool) {
	file, err := os.Open(path)
	if err != nil {
		return false, false
	}
	defer func() { _ = file.Close() }() // which gives the lease back
	_, err = unix.FcntlInt(file.Fd(), unix.F_SETLEASE, unix.F_RDLCK)
	if !errors.Is(err, unix.EAGAIN) {
		return false, err == nil
	}
	// A network file system refuses every lease that its server has not delegated.
	var fileSystem unix.Statfs_t
	if unix.Fstatfs(int(file.Fd()), &fileSystem) != nil {
		return false, false
	}
	switch uint32(fileSystem.Type) {
	case unix.NFS_SUPER_MAGIC, unix.CIFS_SUPER_MAGIC, unix.SMB2_SUPER_MAGIC:
		return false, false
	}
	return true, true
}
