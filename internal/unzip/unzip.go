// Package unzip opens ZIP archives, which Office and OpenDocument files also are, within stated limits.
package unzip

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"strings"
)

// The limits of one archive.
const (
	MaxExpanded = 256 << 20 // bytes in all its members together
	MaxMembers  = 20000
)

// Magic starts every archive that has a member.
const Magic = "PK\x03\x04"

// These stand for package zip's errors, which may quote the file.
var (
	ErrDamaged  = errors.New("the file is damaged; open it and save it again")
	ErrPassword = errors.New("the file is password-protected; save a copy without the password")
	ErrExpands  = fmt.Errorf("the file expands past %d MiB or %d parts; split it", MaxExpanded>>20, MaxMembers)
)

// Open returns an archive's members, without its folders. It reads none of them, so a refusal is quick: package zip
// refuses a member that is longer than it says.
func Open(file *io.SectionReader) ([]*zip.File, error) {
	archive, err := zip.NewReader(file, file.Size())
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return nil, ErrDamaged
	}
	var members []*zip.File
	var size uint64
	for _, member := range archive.File {
		size += min(member.UncompressedSize64, MaxExpanded+1)
		if size > MaxExpanded || len(members) == MaxMembers {
			return nil, ErrExpands
		}
		const encrypted = 1
		if member.Flags&encrypted != 0 {
			return nil, ErrPassword
		}
		if !strings.HasSuffix(member.Name, "/") {
			members = append(members, member)
		}
	}
	return members, nil
}

// Key returns the form in which the names of an Office file's parts compare.
func Key(name string) string {
	return strings.ToLower(strings.TrimPrefix(strings.ReplaceAll(name, `\`, "/"), "/"))
}

// Read returns a member's content.
func Read(member *zip.File) ([]byte, error) {
	source, err := member.Open()
	if err != nil {
		return nil, ErrDamaged
	}
	data, err := io.ReadAll(source)
	if err != nil {
		return nil, ErrDamaged
	}
	return data, source.Close()
}
