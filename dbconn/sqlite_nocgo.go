//go:build !cgo

package dbconn

import (
	"context"
	"errors"
)

func openSQLite(context.Context, Source) (engine, error) {
	return nil, errors.New("SQLite needs a build with CGO_ENABLED=1")
}
