package localtool

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io"
	"os"
	"strings"
	"sync"

	"github.com/redactkit/redactkit/cmd/internal/localtool/escape"
	"github.com/redactkit/redactkit/internal/jsontape"
)

const (
	journalVersion = 1
	// maxJournalBytes is where the file is set aside for a new one. One such older file is kept.
	maxJournalBytes = 4 << 20
)

// A journal knows the way from each string that a tool was given back to what the LLM wrote,
// so that a conversation's history stays byte for byte the same, after a restart too. A line
// holds a keyed hash of the string, and the tokens with their offsets. It holds no value.
//
// Nothing leaks without it: the session masks the values, and their escaped spellings, anyway.
// It is safe for concurrent use, by several processes too.
type journal struct {
	path string
	key  []byte

	mu      sync.Mutex
	entries map[string][]journalEdit // by hash
	lengths map[int]bool             // of the strings, to spare hashing most others
	// file is the one that was last read, up to the offset read.
	file os.FileInfo
	read int64
}

type journalLine struct {
	Version int           `json:"version"`
	Hash    string        `json:"hash"`
	Length  int           `json:"length"`
	Edits   []journalEdit `json:"edits"`
}

type journalEdit struct {
	Start   int    `json:"start"`
	End     int    `json:"end"`
	Written string `json:"written"`
}

// newJournal returns a journal that is kept in a file, or with "" in memory. It reads nothing yet.
func newJournal(path string, key []byte) *journal {
	return &journal{path: path, key: key, entries: map[string][]journalEdit{}, lengths: map[int]bool{}}
}

func (j *journal) hash(session, text string) string {
	mac := hmac.New(sha256.New, j.key)
	_, _ = io.WriteString(mac, session+"\x00") // a hash takes any write
	_, _ = io.WriteString(mac, text)
	return hex.EncodeToString(mac.Sum(nil)[:16])
}

// refresh reads what has been added since the last time.
func (j *journal) refresh() {
	j.mu.Lock()
	defer j.mu.Unlock()
	info, err := os.Stat(j.path)
	if err != nil {
		return
	}
	if j.file == nil || !os.SameFile(j.file, info) {
		clear(j.entries)
		j.readFrom(j.path+".1", 0)
		j.read = 0
	}
	j.file = info
	if info.Size() > j.read {
		j.read += j.readFrom(j.path, j.read)
	}
}

// readFrom returns how many bytes of whole lines it read. It skips a line that it cannot use.
func (j *journal) readFrom(path string, offset int64) int64 {
	file, err := os.Open(path)
	if err != nil {
		return 0
	}
	defer func() { _ = file.Close() }()
	data, _ := io.ReadAll(io.NewSectionReader(file, offset, 2*maxJournalBytes))
	data = data[:bytes.LastIndexByte(data, '\n')+1]
	for raw := range bytes.Lines(data) {
		var line journalLine
		if json.Unmarshal(raw, &line) == nil && line.isValid() {
			j.note(line)
		}
	}
	return int64(len(data))
}

func (l journalLine) isValid() bool {
	done := 0
	for _, edit := range l.Edits {
		if edit.Start < done || edit.End < edit.Start {
			return false
		}
		done = edit.End
	}
	return l.Version == journalVersion && done <= l.Length
}

// note keeps the first way back that a string has, since the history before must not change.
func (j *journal) note(line journalLine) (isNew bool) {
	if j.entries[line.Hash] != nil {
		return false
	}
	j.entries[line.Hash] = line.Edits
	j.lengths[line.Length] = true
	return true
}

func (j *journal) add(session string, change escape.Change) error {
	line := journalLine{Version: journalVersion, Hash: j.hash(session, change.Text), Length: len(change.Text)}
	for _, edit := range change.Edits {
		line.Edits = append(line.Edits, journalEdit{Start: edit.Start, End: edit.End, Written: edit.Written})
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	if line.Edits == nil || !j.note(line) || j.path == "" {
		return nil
	}
	if info, err := os.Stat(j.path); err == nil && info.Size() > maxJournalBytes {
		if err := os.Rename(j.path, j.path+".1"); err != nil {
			return err
		}
	}
	file, err := os.OpenFile(j.path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	return errors.Join(json.NewEncoder(file).Encode(line), file.Close())
}

// written returns what the LLM wrote, of a string that a tool was given.
func (j *journal) written(session, text string) (_ string, ok bool) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if !j.lengths[len(text)] {
		return "", false
	}
	edits := j.entries[j.hash(session, text)]
	if edits == nil || edits[len(edits)-1].End > len(text) {
		return "", false
	}
	var out strings.Builder
	done := 0
	for _, edit := range edits {
		out.WriteString(text[done:edit.Start] + edit.Written)
		done = edit.End
	}
	return out.String() + text[done:], true
}

// undoValues puts the tokens back in a call's arguments.
func (t *turn) undoValues(edits *editList, args int32) {
	for node := range stringsIn(edits.tape, args) {
		text := edits.tape.Text(node)
		if written, ok := t.journal.written(t.journalID, text); ok {
			edits.setText(node, written)
			continue
		}
		if node != args || !strings.HasPrefix(text, "{") {
			continue
		}
		// OpenAI's arguments are JSON in a string.
		if tape, err := jsontape.Parse(text); err == nil {
			inner := &editList{tape: &tape}
			t.undoValues(inner, 0)
			if inner.edits != nil {
				edits.setText(node, string(inner.apply()))
			}
		}
	}
}
