package fileutil

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"
)

const whole = "[first]\nkey = 1\n[second]\nkey = 2\n"

// followed returns a File that has read the whole text.
func followed(t *testing.T) (*File, string) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "config.toml")
	save(t, path, whole)
	file := &File{}
	expect(t, file, path, whole)
	return file, path
}

func save(t *testing.T, path, text string) {
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Error(err)
	}
}

func expect(t *testing.T, file *File, path, want string) {
	t.Helper()
	if got, err := file.Read(path, os.ReadFile); string(got) != want || err != nil {
		t.Errorf("got %q and %v, want %q", got, err, want)
	}
}

// readThen returns a ReadFunc that lets a save go on once the reader has seen its middle.
func readThen(goOn func()) ReadFunc {
	reads := 0
	return func(path string) ([]byte, error) {
		if reads++; reads == 2 {
			goOn()
		}
		return os.ReadFile(path)
	}
}

func TestASaveUnderWayIsWaitedFor(t *testing.T) {
	middles := map[string]func(t *testing.T, path string){
		"emptied":      func(t *testing.T, path string) { save(t, path, "") },
		"half written": func(t *testing.T, path string) { save(t, path, whole[:16]) },
		"moved away":   func(_ *testing.T, path string) { _ = os.Rename(path, path+"~") },
	}
	for name, middle := range middles {
		t.Run(name, func(t *testing.T) {
			file, path := followed(t)
			middle(t, path)
			got, err := file.Read(path, readThen(func() { save(t, path, whole+"more = 3\n") }))
			if string(got) != whole+"more = 3\n" || err != nil {
				t.Errorf("got %q and %v", got, err)
			}
		})
	}
}

func TestAShorterFileIsBelievedInTheEnd(t *testing.T) {
	file, path := followed(t)
	save(t, path, whole[:16])
	expect(t, file, path, whole[:16])
}

func TestAnEmptiedFileIsRefusedUntilItIsMended(t *testing.T) {
	file, path := followed(t)
	save(t, path, "\n")
	for range 2 {
		if _, err := file.Read(path, os.ReadFile); !errors.Is(err, ErrEmptied) {
			t.Error("got", err)
		}
	}
	save(t, path, whole)
	expect(t, file, path, whole)
}

func TestAFileThatIsOpenForWritingIsNotBelieved(t *testing.T) {
	file, path := followed(t)
	if _, isSure := isOpenForWriting(path); !isSure {
		return // this system does not say
	}
	writer, err := os.Create(path)
	if err != nil {
		t.Fatal(err)
	}
	_, _ = writer.WriteString(whole[:16])
	_ = os.Chtimes(path, time.Time{}, time.Now().Add(-time.Minute))
	if _, err := file.Read(path, os.ReadFile); !errors.Is(err, ErrBeingWritten) {
		t.Error("got", err)
	}
	_ = writer.Close()
	expect(t, file, path, whole[:16])
}
