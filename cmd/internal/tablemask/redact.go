// Package tablemask redacts, verifies and restores a whole table, under the rules
// that would mask it as the result of csv_read or xlsx_read.
package tablemask

import (
	"context"
	"io"
	"strconv"
	"strings"

	"github.com/redactkit/redactkit/internal/tabular/sheet"
	"github.com/redactkit/redactkit/internal/tabular/table"
	"github.com/redactkit/redactkit/internal/token"
	"github.com/redactkit/redactkit/redact"
	"github.com/redactkit/redactkit/registry"
)

// A Reading is one pass over a table, as one call of a tool.
type Reading struct {
	*table.Table
	session *redact.Session
	call    *redact.ToolCall
	batches *batcher
}

// An Opener finds a table's header.
type Opener func(registry.FileMasking) (*table.Table, error)

// Open starts a reading, as a new call that is like the one given.
func Open(ctx context.Context, s *redact.Session, like *redact.ToolCall, open Opener) (*Reading, error) {
	call := &redact.ToolCall{Server: like.Server, Tool: like.Tool, Args: like.Args, Agent: like.Agent, Scopes: like.Scopes}
	masking, err := s.Masking(call)
	if err != nil {
		return nil, err
	}
	files, err := table.ForFiles(masking)
	if err != nil {
		return nil, err
	}
	t, err := open(files)
	if err != nil {
		return nil, err
	}
	batches := &batcher{Table: t, ctx: ctx, repeatsLeft: repeatsInReading, sendsAll: t != nil && t.IsReadByRow()}
	return &Reading{Table: t, session: s, call: call, batches: batches}, nil
}

// OpenFile is [Open] for a file's own table.
func OpenFile(ctx context.Context, s *redact.Session, like *redact.ToolCall, file table.File) (*Reading, error) {
	return Open(ctx, s, like, func(masking registry.FileMasking) (*table.Table, error) {
		return table.Open(ctx, file, masking)
	})
}

// Mask masks the table and visits each row, those above the header too.
func (r *Reading) Mask(ctx context.Context, visit Visit) error {
	return r.eachMasked(ctx, func(b *batch, masked []byte) error { return b.each(masked, nil, visit) })
}

// Learn stores the table's values, and returns what a later reading can [Reading.Reuse].
func (r *Reading) Learn(ctx context.Context) (*Tokens, error) {
	tokens := newTokens()
	return tokens, r.eachMasked(ctx, func(b *batch, masked []byte) error { return b.each(masked, tokens, ignore) })
}

func ignore(sheet.Row, []sheet.Cell) error { return nil }

// Reuse spares the reading the cells that an earlier one has settled, and uses tokens up. They may be nil.
func (r *Reading) Reuse(tokens *Tokens) { r.batches.earlier = tokens }

func (r *Reading) eachMasked(ctx context.Context, use func(b *batch, masked []byte) error) error {
	return r.eachBatch(func(b *batch) error {
		masked, err := r.session.AfterCall(ctx, r.call, b.doc)
		if err != nil {
			return err
		}
		return use(b, masked)
	})
}

func (r *Reading) eachBatch(use func(*batch) error) error {
	for {
		b, err := r.batches.next()
		if err != nil {
			return err
		}
		if err := use(b); err != nil || b.isLast {
			return err
		}
	}
}

// Redact writes a table as CSV with its values masked. A CSV keeps every other
// byte. One that takes several batches is read twice, so that a value is also
// masked above the row that gives it away, and a bad row stops all output.
func Redact(
	ctx context.Context, s *redact.Session, call *redact.ToolCall, file table.File, w io.Writer, warn func(string),
) error {
	first, err := OpenFile(ctx, s, call, file)
	if err != nil {
		return err
	}
	batches := 0
	tokens := newTokens()
	err = first.eachMasked(ctx, func(b *batch, masked []byte) error {
		batches++
		if batches > 1 || !b.isLast {
			return b.each(masked, tokens, ignore)
		}
		return first.writeBatch(w, b, masked)
	})
	if err != nil {
		return err
	}
	if first.OneOfSeveral {
		warn("this is only the first sheet; name another with --sheet, or copy the whole file with --out")
	}
	if batches == 1 {
		return nil
	}
	second, err := OpenFile(ctx, s, call, file)
	if err != nil {
		return err
	}
	second.Reuse(tokens)
	return second.WriteCSV(ctx, w)
}

// Verify is a dry run over a table. It makes its batches as [Redact] does.
func Verify(ctx context.Context, s *redact.Session, call *redact.ToolCall, file table.File) (*redact.Report, error) {
	r, err := OpenFile(ctx, s, call, file)
	if err != nil {
		return nil, err
	}
	r.batches.sendsAll = true // so that each cell has its hit
	report := &redact.Report{Hits: []redact.Hit{}, RestoredOK: true}
	tokens := map[string]bool{}
	err = r.eachBatch(func(b *batch) error {
		part, err := s.DryRun(ctx, r.call, b.doc)
		if err != nil {
			return err
		}
		for _, hit := range part.Hits {
			if _, status := token.Read(hit.Token); status == token.Found {
				tokens[hit.Token] = true
			}
			hit.Pointer = b.inTable(hit.Pointer)
			report.Hits = append(report.Hits, hit)
		}
		report.RestoredOK = report.RestoredOK && part.RestoredOK
		return nil
	})
	if err != nil {
		return nil, err
	}
	report.TokenCount = len(tokens)
	return report, nil
}

// inTable turns a pointer into the batch into one into the table.
func (b *batch) inTable(pointer string) string {
	index, rest, _ := strings.Cut(strings.TrimPrefix(pointer, "/rows/"), "/")
	i, err := strconv.Atoi(index)
	if err != nil {
		return pointer
	}
	return b.pointer(i) + "/" + rest
}
