package dbconn

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/redactkit/redactkit/dbconn/internal/lineage"
	"github.com/redactkit/redactkit/internal/dbmask"
	"github.com/redactkit/redactkit/registry"
)

// Learnt says what [Source.Learn] has read.
type Learnt struct {
	Columns, Rows int
	// Spellings counts the different texts that are now masked. A name has several.
	Spellings int
	// Skipped names the tables and views that the account may not read.
	Skipped []string
}

// learnTimeout is how long reading one table may take.
const learnTimeout = time.Hour

// Learn reads the masked columns of the allowed tables, so that their values are masked in any
// text of any session of the masking's owner. It replaces what was learnt under the same name,
// unless it fails. The masking must come from a session of package redact.
func (s Source) Learn(ctx context.Context, name string, masking registry.Masking) (*Learnt, error) {
	learner, ok := masking.(dbmask.Learner)
	if !ok {
		return nil, errors.New("learning needs the Masking of a redact.Session")
	}
	lesson := learner.Learn()
	learnt := &Learnt{}
	s.longTimeout = learnTimeout
	err := s.eachTable(ctx, masking, func(c *call, t *Table) error {
		err := c.learn(t, lesson, learnt)
		if errors.Is(err, errDenied) || c.analysis.Err() != nil && (t.Kind == "view" || t.isVirtual()) {
			learnt.Skipped = append(learnt.Skipped, t.Name)
			return nil
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	learnt.Spellings, err = lesson.Store(ctx, name)
	return learnt, err
}

// eachTable visits each allowed table in a transaction of its own, since on PostgreSQL one error ends a transaction.
func (s Source) eachTable(ctx context.Context, masking registry.Masking, visit func(*call, *Table) error) error {
	s.pool = &pool{}
	defer s.pool.close()
	tables, err := use(ctx, s, masking, func(c *call) ([]*Table, error) { return c.allowed(), nil })
	if err != nil {
		return err
	}
	for _, listed := range tables {
		_, err := use(ctx, s, masking, func(c *call) (any, error) {
			t, err := c.table(listed.QualifiedName)
			if err != nil {
				return nil, err
			}
			return nil, visit(c, t)
		})
		if err != nil {
			return fmt.Errorf("%s: %w", listed.Name, err)
		}
	}
	return nil
}

func (c *call) learn(t *Table, lesson dbmask.Lesson, learnt *Learnt) error {
	values := c.values(t)
	if err := c.analysis.Err(); err != nil {
		return err
	}
	var keys []dbmask.Key
	var columns []string
	for i, v := range values {
		column := t.Columns[i]
		isScalar := column.kind != kindBinary && column.kind != kindJSON
		if !v.IsMasked() || !isScalar || t.Kind == "view" && c.isLearntElsewhere(v, t) {
			continue
		}
		keys = append(keys, dbmask.Key{CueName: column.Name, Masks: []dbmask.Mask{c.wholeMask(v)}})
		columns = append(columns, c.dialect.Quote(column.Name))
	}
	if keys == nil {
		return nil
	}
	add, err := lesson.Table(c.ctx, keys)
	if err != nil {
		return err
	}
	texts := make([]string, len(keys))
	rows := &rawRows{stream: func(row []any) error {
		for i, cell := range row {
			texts[i] = cellText(cell)
		}
		add(texts)
		learnt.Rows++
		return nil
	}}
	if err := c.run(c.ctx, "SELECT "+strings.Join(columns, ", ")+" FROM "+c.quoted(t), nil, rows, true); err != nil {
		return err
	}
	learnt.Columns += len(keys)
	return nil
}

// isLearntElsewhere reports whether a view's column is made from the masked columns of allowed tables.
func (c *call) isLearntElsewhere(v lineage.Value, view *Table) bool {
	return !slices.ContainsFunc(v.Masked, func(column *lineage.Column) bool {
		t := c.places[column].table
		return t == view || !slices.Contains(c.allowed(), t)
	})
}

// cellText returns "" for NULL and for binary data.
func cellText(cell any) string {
	switch cell := cell.(type) {
	case nil, []byte:
		return ""
	case string:
		return cell
	case json.RawMessage:
		return string(cell)
	}
	return string(appendValue(nil, kindPlain, cell))
}
