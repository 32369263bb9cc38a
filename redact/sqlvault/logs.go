package sqlvault

import (
	"context"
	"database/sql"
	"fmt"
	"strings"

	"github.com/redactkit/redactkit/internal/vaultlog"
	"github.com/redactkit/redactkit/redact"
)

// tailsQuery is the one statement of a call that adds nothing. Its rows start with the log's number.
func tailsQuery() string {
	selects := make([]string, vaultlog.MaxTails)
	for i := range selects {
		selects[i] = fmt.Sprintf(`SELECT %d, l.epoch, l.seq, substr(b.sealed_tokens, 1, %d) FROM redactkit_logs l
			LEFT JOIN redactkit_batches b ON b.epoch = l.epoch AND b.seq = l.seq
			WHERE l.owner = $%d AND l.session = $%d`, i, len(vaultlog.Mark{}), 2*i+1, 2*i+2)
	}
	return strings.Join(selects, " UNION ALL ")
}

func (v *vault) Tails(ctx context.Context, logs []vaultlog.ID) ([]vaultlog.Tail, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if v.isFile { // in a file these reads cannot block, and watching a context has a cost
		ctx = context.WithoutCancel(ctx)
	}
	ctx, cancel := v.limit(ctx, tailTimeout)
	defer cancel()
	args := make([]any, 2*vaultlog.MaxTails) // NULL matches no log
	for i, log := range logs {
		args[2*i] = log.Owner
		args[2*i+1] = log.Session
	}
	rows, err := v.readTails.QueryContext(ctx, args...)
	if err != nil {
		return nil, err
	}
	defer func() { _ = rows.Close() }() // reading to the end closes rows, and rows.Err reports a failure
	tails := make([]vaultlog.Tail, len(logs))
	for rows.Next() {
		var i int
		var end vaultlog.Position
		var mark []byte
		if err := rows.Scan(&i, &end.Epoch, &end.Seq, &mark); err != nil {
			return nil, err
		}
		tails[i] = vaultlog.Tail{End: end, Mark: vaultlog.MarkOf(mark)}
	}
	return tails, rows.Err()
}

func (v *vault) Logs(ctx context.Context, owner string) ([]redact.LogID, error) {
	ctx, cancel := v.limit(ctx, bulkTimeout)
	defer cancel()
	query := `SELECT owner, session FROM redactkit_logs`
	var args []any
	if owner != "" {
		query += ` WHERE owner = $1`
		args = append(args, owner)
	}
	rows, err := v.db.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer func() { _ = rows.Close() }()
	var logs []redact.LogID
	for rows.Next() {
		var log redact.LogID
		if err := rows.Scan(&log.Owner, &log.Session); err != nil {
			return nil, err
		}
		logs = append(logs, log)
	}
	return logs, rows.Err()
}

func (v *vault) Replace(ctx context.Context, log redact.LogID, end redact.Position, batches []redact.Batch) (bool, error) {
	ctx, cancel := v.limit(ctx, bulkTimeout)
	defer cancel()
	epoch := newEpoch()
	var matched int
	err := v.write(ctx, func(tx *sql.Tx) (err error) {
		// Updating the log's row waits for a commit under way, and then finds that the log has moved on.
		matched, err = execCount(ctx, tx, `UPDATE redactkit_logs SET epoch = $1, seq = $2
			WHERE owner = $3 AND session = $4 AND epoch = $5 AND seq = $6`,
			epoch, len(batches), log.Owner, log.Session, end.Epoch, end.Seq)
		if err != nil || matched == 0 {
			return err
		}
		if _, err := tx.ExecContext(ctx, `DELETE FROM redactkit_batches WHERE epoch = $1`, end.Epoch); err != nil {
			return err
		}
		if len(batches) == 0 {
			_, err = tx.ExecContext(ctx, `DELETE FROM redactkit_logs WHERE epoch = $1`, epoch)
			return err
		}
		return appendBatches(ctx, tx, redact.Position{Epoch: epoch, Seq: int64(len(batches))}, batches)
	})
	if err != nil || matched == 0 {
		return false, err
	}
	v.truncateWAL(ctx)
	return true, nil
}
