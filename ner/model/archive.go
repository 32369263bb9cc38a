package model

import (
	"archive/tar"
	"archive/zip"
	"compress/gzip"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"strings"
)

// extract writes one library of a verified archive, and returns its SHA-256.
// No name in the archive has a say in where anything goes.
func extract(archive, library, to string) (sum string, err error) {
	file, err := os.Open(archive)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	kind := filepath.Ext(archive)
	find := findInTar
	if kind == ".zip" {
		find = findInZip
	}
	name := strings.TrimSuffix(filepath.Base(archive), kind) + "/lib/" + library
	member, err := find(file, name)
	if err != nil {
		return "", fmt.Errorf("looking for %s: %w", name, err)
	}
	hash := sha256.New()
	err = writeWhole(to, func(out *os.File) error {
		_, err := io.Copy(io.MultiWriter(out, hash), member)
		return err
	})
	return hex.EncodeToString(hash.Sum(nil)), err
}

func findInZip(file *os.File, name string) (io.Reader, error) {
	archive, err := zip.NewReader(file, sizeOf(file.Name()))
	if err != nil {
		return nil, err
	}
	return archive.Open(name)
}

func findInTar(file *os.File, name string) (io.Reader, error) {
	plain, err := gzip.NewReader(file)
	if err != nil {
		return nil, err
	}
	for archive := tar.NewReader(plain); ; {
		header, err := archive.Next()
		if err != nil || header.Typeflag == tar.TypeReg && path.Clean(header.Name) == name {
			return archive, err
		}
	}
}
