// Package tablemask redacts, verifies and restores a whole CSV or sheet, under
// the rules that would mask it as the result of csv_read or xlsx_read.
package tablemask

import (
	"context"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/redactkit/redactkit/internal/names"
	"github.com/redactkit/redactkit/internal/tabular/table"
	"github.com/redactkit/redactkit/internal/token"
	"github.com/redactkit/redactkit/redact"
)

// Redact writes a table as CSV with its values masked. A CSV keeps every other
// byte. One that takes several batches is read twice, so that a value is also
// masked above the row that gives it away, and a bad row stops all output.
func Redact(ctx context.Context, s *redact.Session, call *redact.ToolCall, file table.File, w io.Writer, warn func(string)) error {
	masking, err := s.Masking(call)
	if err != nil {
		return err
	}
	declared := map[string]int{}
	for writing := false; ; writing = true {
		t, err := table.Open(ctx, file, masking)
		if err != nil {
			return err
		}
		batches := &batcher{Table: t, keyOf: func(c table.Column) (string, error) {
			if known := declared[c.Key]; known < len(c.MaskedAs) {
				declared[c.Key] = len(c.MaskedAs)
				for _, origin := range t.Origins(c.MaskedAs[known:]) {
					if err := masking.Origin(ctx, c.Key, origin); err != nil {
						return "", err
					}
				}
			}
			return c.Key, nil
		}}
		for first, last := true, false; !last; first = false {
			b, err := batches.next()
			if err != nil {
				return err
			}
			out, err := s.AfterCall(ctx, call, b.doc)
			if last, writing = b.last, writing || first && b.last; writing && err == nil {
				if out, err = b.csv(out, t); err == nil {
					_, err = w.Write(out)
				}
			}
			if err != nil {
				return err
			}
		}
		if writing {
			if t.OneOfSeveral {
				warn("this is only the first sheet; name another with --sheet")
			}
			return nil
		}
	}
}

// Verify is a dry run over a table.
func Verify(ctx context.Context, s *redact.Session, call *redact.ToolCall, file table.File) (*redact.Report, error) {
	masking, err := s.Masking(call)
	if err != nil {
		return nil, err
	}
	t, err := table.Open(ctx, file, masking)
	if err != nil {
		return nil, err
	}
	// A dry run knows no origins, so a cell goes under the name that masks it.
	batches := &batcher{Table: t, keyOf: func(c table.Column) (string, error) {
		if len(c.MaskedAs) == 0 || slices.ContainsFunc(c.MaskedAs, func(name string) bool { return names.Fold(name) == names.Fold(c.Key) }) {
			return strings.TrimPrefix(c.Key, aboveKey), nil
		}
		return c.MaskedAs[0], nil
	}}
	report, tokens := &redact.Report{Hits: []redact.Hit{}, RestoredOK: true}, map[string]bool{}
	for last := false; !last; {
		b, err := batches.next()
		if err != nil {
			return nil, err
		}
		part, err := s.DryRun(ctx, call, b.doc)
		if err != nil {
			return nil, err
		}
		for _, hit := range part.Hits {
			if _, status := token.Read(hit.Token); status == token.Found {
				tokens[hit.Token] = true
			}
			hit.Pointer = b.place(hit.Pointer)
			report.Hits = append(report.Hits, hit)
		}
		last, report.TokenCount, report.RestoredOK = b.last, len(tokens), report.RestoredOK && part.RestoredOK
	}
	return report, nil
}

// place turns a pointer into the batch into one into the table.
func (b *batch) place(pointer string) string {
	index, rest, _ := strings.Cut(strings.TrimPrefix(pointer, "/rows/"), "/")
	if i, err := strconv.Atoi(index); err == nil && i < len(b.places) {
		return b.places[i] + "/" + rest
	}
	return pointer
}
