// Package filecopy writes masked or restored copies of files and folders, each in its own format.
package filecopy

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/redactkit/redactkit/internal/document"
	"github.com/redactkit/redactkit/internal/tabular/table"
	"github.com/redactkit/redactkit/redact"
)

// A Job is one run over some files and folders.
type Job struct {
	Session *redact.Session
	// Call has the agent and its scopes. Each file is read as a call like it.
	Call redact.ToolCall
	// To is who the values are restored for. If it is nil, they are masked.
	To *redact.Recipient
	// How has the Encoding, Delimiter and NoHeader of every file.
	How        table.File
	KeepImages bool
	// Private is a folder that is never copied: the home, with its key.
	Private string
	// Progress, if set, is told how many of the bytes to be read have been.
	Progress func(done, total int64)
}

// A Report says how a job went. It has no original values.
type Report struct {
	Copied int
	// LeftOut has a line for each file, or part of one, that the copies lack.
	LeftOut []string
	// Unrestored counts the tokens whose values are unknown, or not for the recipient.
	Unrestored int
}

// Run copies files and folders to a folder, by their own names. It never replaces one of them.
//
// To mask, it reads everything twice: first only to store the values, so that a name in a list of customers is masked
// in a letter that comes before the list too.
func (j *Job) Run(ctx context.Context, paths []string, dir string) (*Report, error) {
	sources, err := findSources(paths, dir, j.Private)
	if err != nil {
		return nil, err
	}
	c, err := j.newCopier(ctx)
	if err != nil {
		return nil, err
	}
	out, err := openFolder(dir, sources)
	if err != nil {
		return nil, err
	}
	defer func() { _ = out.root.Close() }() // each file has been closed
	passes := []func(source) error{func(s source) error { return c.copy(s, out) }}
	if j.To == nil {
		passes = slices.Insert(passes, 0, c.learn)
	}
	c.progress = progress{tell: j.Progress, passes: int64(len(passes))}
	for _, s := range sources {
		c.progress.total += s.size()
	}
	for _, pass := range passes {
		c.report = Report{}
		for _, s := range sources {
			if err := c.note(s, pass(s)); err != nil {
				return nil, err
			}
			c.progress.finish(s.size())
		}
	}
	return &c.report, nil
}

// Write writes the restored copy of one file.
func (j *Job) Write(ctx context.Context, file table.File, w io.Writer) (*Report, error) {
	c, err := j.newCopier(ctx)
	if err != nil {
		return nil, err
	}
	copied, err := document.Rewrite(ctx, file, c.editor)
	if err != nil {
		return nil, err
	}
	if err := c.note(source{names: file.Names[:1]}, nil); err != nil {
		return nil, err
	}
	_, err = w.Write(copied.Data)
	return &c.report, err
}

// learn stores a file's values. An error in the file waits for the pass that copies it.
func (c *copier) learn(s source) error {
	c.isLearning = true
	defer func() { c.isLearning = false }()
	return c.withFile(s, func(file table.File) error {
		_, err := document.Rewrite(c.ctx, file, c.editor)
		return err
	})
}

func (c *copier) copy(s source, out *folder) error {
	names, err := c.copyNames(s.names)
	if err != nil {
		return err
	}
	if s.refusal == nil && s.info.IsDir() {
		return out.makeFolder(names)
	}
	return c.withFile(s, func(file table.File) error {
		copied, err := document.Rewrite(c.ctx, file, c.editor)
		if err != nil {
			return err
		}
		names[len(names)-1] += copied.Suffix
		if err := out.write(names, copied.Data); err != nil {
			return err
		}
		c.report.Copied++
		return nil
	})
}

func (c *copier) withFile(s source, use func(table.File) error) error {
	if s.refusal != nil || s.info.IsDir() {
		return s.refusal
	}
	opened, err := os.Open(s.path)
	if err != nil {
		return withoutPath(err)
	}
	defer func() { _ = opened.Close() }() // it was only read
	c.current = s.path
	file := c.How
	file.Data = io.NewSectionReader(c.progress.watch(opened), 0, s.size())
	file.Names = slices.Compact([]string{s.names[len(s.names)-1], filepath.Base(s.path)})
	return use(file)
}

// note reports what a file's copy lacks. It returns an error that is not the file's own, and would meet every other.
func (c *copier) note(s source, err error) error {
	for _, fatal := range []error{redact.ErrClosed, redact.ErrSessionFull, redact.ErrVaultUnavailable} {
		if errors.Is(err, fatal) {
			return err
		}
	}
	if c.ctx.Err() != nil {
		return c.ctx.Err()
	}
	parts := c.leftOut
	c.leftOut = nil
	if err != nil {
		parts = []leftOut{{why: err}}
	}
	for _, part := range parts {
		line, err := c.describe(s, part)
		if err != nil {
			return err
		}
		if !slices.Contains(c.report.LeftOut[max(len(c.report.LeftOut)-len(parts), 0):], line) {
			c.report.LeftOut = append(c.report.LeftOut, line)
		}
	}
	return nil
}

// describe returns a line of the report, with its names masked.
func (c *copier) describe(s source, part leftOut) (string, error) {
	names, err := document.MaskNames(c.ctx, append(slices.Clip(s.names), part.what, part.why.Error()), c.masking)
	if errors.Is(err, redact.ErrBlocked) {
		return "a file whose name has a value that a rule blocks", nil
	}
	if err != nil {
		return "", err
	}
	line := strings.Join(names[:len(s.names)], "/")
	if what := names[len(s.names)]; what != "" {
		line += ": " + what
	}
	return fmt.Sprintf("%s: %s", line, names[len(names)-1]), nil
}
