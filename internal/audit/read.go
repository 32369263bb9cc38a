package audit

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"time"
)

// maxLineBytes bounds the memory that one line takes to read.
const maxLineBytes = 256 << 20

// A Record is a line of either format, as [Read] found it.
type Record struct {
	File   string // the path of the file that holds the line
	Number int    // the line's number in File, from 1
	Text   []byte // the line without its newline, valid only until the visit returns

	// Damaged is true if Text could not be decoded. The fields below are then zero.
	Damaged bool
	Time    time.Time
	Line    Line    // for a denial line, only Version, Time, Event and Agent are set
	Details Details // set only for a denial line
}

// Read calls visit for each non-empty line of the log at path and of its rotated files, oldest first.
// A log that does not exist has no lines. Read skips the files that were last written before since,
// but passes on every line of the others.
func Read(ctx context.Context, path string, since time.Time, visit func(Record)) error {
	for _, path := range []string{keptPath(path), path} {
		for n := countRotated(path); n >= 0; n-- {
			if err := readFile(ctx, rotatedPath(path, n), since, visit); err != nil {
				return err
			}
		}
	}
	return nil
}

func countRotated(path string) int {
	for n := 0; ; n++ {
		if _, err := os.Stat(rotatedPath(path, n+1)); err != nil {
			return n
		}
	}
}

func readFile(ctx context.Context, path string, since time.Time, visit func(Record)) error {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if info.ModTime().Before(since) {
		return nil
	}
	lines := bufio.NewScanner(file)
	lines.Buffer(nil, maxLineBytes)
	for number := 1; lines.Scan(); number++ {
		if err := ctx.Err(); err != nil {
			return err
		}
		if len(lines.Bytes()) == 0 {
			continue
		}
		record := decode(lines.Bytes())
		record.File = path
		record.Number = number
		visit(record)
	}
	return lines.Err()
}

func decode(text []byte) Record {
	var either struct {
		Line
		DenialTime  string  `json:"timestamp"`
		DenialEvent string  `json:"event_type"`
		Details     Details `json:"details"`
	}
	if err := json.Unmarshal(text, &either); err != nil {
		return Record{Text: text, Damaged: true}
	}
	line := either.Line
	line.Time = cmp.Or(line.Time, either.DenialTime)
	line.Event = cmp.Or(line.Event, either.DenialEvent)
	record := Record{Text: text, Line: line, Details: either.Details}
	if line.Time == "" {
		return record
	}
	if err := record.Time.UnmarshalText([]byte(line.Time)); err != nil {
		return Record{Text: text, Damaged: true}
	}
	return record
}
