package sqlvault

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"slices"

	"github.com/redactkit/redactkit/internal/vaultlog"
	"github.com/redactkit/redactkit/redact"
)

// The index of a log is kept among its batches, under its epoch and with numbers below zero. No reader of the log
// sees those rows, and whatever forgets, rewrites or purges the log removes them in the same step, even a release
// that knows of no index.

// headerSeq is the number of the row with the header of the segment that starts at a batch.
func headerSeq(first int64) int64 { return -first }

// pageBits leaves room for a million pages in a segment.
const pageBits = 20

// pageSeq is the number of the row with a page of that segment. It is below those of all headers.
func pageSeq(first int64, page int) int64 {
	return -(vaultlog.LastSeq + first<<pageBits + int64(page))
}

// rangeBytes is the size at which [vault.Batches] stops.
const rangeBytes = 1 << 20

func (v *vault) WithIndexes(ctx context.Context, use func(context.Context, vaultlog.IndexStore) error) error {
	return use(ctx, v)
}

func (v *vault) CommitAll(ctx context.Context, log vaultlog.ID, batches []vaultlog.Batch) (vaultlog.Position, error) {
	all := make([]redact.Batch, len(batches))
	for i, batch := range batches {
		all[i] = redact.Batch(batch)
	}
	at, err := v.commit(ctx, redact.LogID(log), all)
	return vaultlog.Position(at), err
}

// limitRead is like limit. In a file a short read cannot block, and watching a context has a cost.
func (v *vault) limitRead(ctx context.Context) (context.Context, context.CancelFunc) {
	if v.isFile && ctx.Err() == nil {
		ctx = context.WithoutCancel(ctx)
	}
	return v.limit(ctx, callTimeout)
}

func (v *vault) Headers(ctx context.Context, log vaultlog.ID) (epoch int64, headers [][]byte, err error) {
	ctx, cancel := v.limitRead(ctx)
	defer cancel()
	return scanHeaders(v.db.QueryContext(ctx, `SELECT l.epoch, b.sealed_values FROM redactkit_logs l
		LEFT JOIN redactkit_batches b ON b.epoch = l.epoch AND b.seq < 0 AND b.seq >= $1
		WHERE l.owner = $2 AND l.session = $3 ORDER BY b.seq DESC`, headerSeq(vaultlog.LastSeq), log.Owner, log.Session))
}

func scanHeaders(rows *sql.Rows, err error) (epoch int64, headers [][]byte, _ error) {
	if err != nil {
		return 0, nil, err
	}
	defer func() { _ = rows.Close() }() // rows.Err reports a failure
	for rows.Next() {
		var header []byte
		if err := rows.Scan(&epoch, &header); err != nil {
			return 0, nil, err
		}
		if header != nil {
			headers = append(headers, header)
		}
	}
	return epoch, headers, rows.Err()
}

func (v *vault) Page(ctx context.Context, first vaultlog.Position, number int) (page []byte, err error) {
	ctx, cancel := v.limitRead(ctx)
	defer cancel()
	err = v.db.QueryRowContext(ctx, `SELECT sealed_values FROM redactkit_batches WHERE epoch = $1 AND seq = $2`,
		first.Epoch, pageSeq(first.Seq, number)).Scan(&page)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, nil
	}
	return page, err
}

func (v *vault) Batches(ctx context.Context, first vaultlog.Position, last int64) ([]vaultlog.NumberedBatch, error) {
	const mostRows = 256 // a server sends them all, whether they are read or not
	ctx, cancel := v.limitRead(ctx)
	defer cancel()
	rows, err := v.db.QueryContext(ctx, selectBatches, first.Epoch, first.Seq-1, last, mostRows)
	if err != nil {
		return nil, err
	}
	defer func() { _ = rows.Close() }() // rows.Err reports a failure
	var batches []vaultlog.NumberedBatch
	for size := 0; (size < rangeBytes || !v.isFile) && rows.Next(); {
		seq, batch, err := scanBatch(rows)
		if err != nil {
			return nil, err
		}
		batches = append(batches, vaultlog.NumberedBatch{Batch: vaultlog.Batch(batch), Seq: seq})
		size += len(batch.Values)
	}
	return batches, rows.Err()
}

func (v *vault) PutSegment(ctx context.Context, segment vaultlog.Segment, seen [][]byte) (isPut bool, _ error) {
	ctx, cancel := v.limit(ctx, bulkTimeout)
	defer cancel()
	epoch := segment.First.Epoch
	err := v.write(ctx, func(tx *sql.Tx) error {
		// The log's row is its lock, so nothing erases the log and leaves the segment behind.
		logs, err := execCount(ctx, tx, `UPDATE redactkit_logs SET seq = seq WHERE epoch = $1`, epoch)
		if err != nil || logs == 0 {
			return err
		}
		_, headers, err := scanHeaders(tx.QueryContext(ctx, `SELECT epoch, sealed_values FROM redactkit_batches
			WHERE epoch = $1 AND seq < 0 AND seq >= $2 ORDER BY seq DESC`, epoch, headerSeq(vaultlog.LastSeq)))
		if err != nil || !slices.EqualFunc(headers, seen, bytes.Equal) {
			return err
		}
		isPut = true
		return replaceSegments(ctx, tx, segment)
	})
	return isPut && err == nil, err
}

func replaceSegments(ctx context.Context, tx *sql.Tx, segment vaultlog.Segment) error {
	epoch := segment.First.Epoch
	first := segment.First.Seq
	for _, rows := range [][2]int64{
		{headerSeq(segment.ReplacesUpTo), headerSeq(first)},
		{pageSeq(segment.ReplacesUpTo, 1<<pageBits-1), pageSeq(first, 0)},
	} {
		_, err := tx.ExecContext(ctx, `DELETE FROM redactkit_batches WHERE epoch = $1 AND seq BETWEEN $2 AND $3`,
			epoch, rows[0], rows[1])
		if err != nil {
			return err
		}
	}
	numbers := []int64{headerSeq(first)}
	rows := []redact.Batch{{Values: segment.Header.Sealed, Purge: segment.Header.Purge}}
	for number, page := range segment.Pages {
		numbers = append(numbers, pageSeq(first, number))
		rows = append(rows, redact.Batch{Values: page.Sealed, Purge: page.Purge})
	}
	return insertBatches(ctx, tx, epoch, func(i int) int64 { return numbers[i] }, rows)
}
