package fence

import (
	"cmp"
	"context"
	"errors"
	"io"

	"github.com/redactkit/redactkit/internal/tabular/table"
	"github.com/redactkit/redactkit/registry"
)

// OpenTable opens a file inside the fence and finds its header. Of how, it reads Sheet, Delimiter, Encoding and
// NoHeader. The path and the sheet may hold tokens.
func (f Fence) OpenTable(
	ctx context.Context, path string, masking registry.Masking, how table.File,
) (*table.Table, io.Closer, error) {
	files, err := table.ForFiles(masking)
	if err != nil {
		return nil, nil, err
	}
	how.Sheet, err = Resolve(ctx, how.Sheet, masking)
	if err != nil {
		return nil, nil, err
	}
	file, closer, err := f.Open(ctx, path, masking)
	if err != nil {
		return nil, nil, err
	}
	if !table.MayBeTable(file.Names[0]) {
		return nil, nil, errors.Join(errors.New("the file is not named as a table; use file_read"), closer.Close())
	}
	how.Data = file.Data
	how.Names = file.Names
	how.Encoding = cmp.Or(how.Encoding, file.Encoding)
	how.FillMerged = true
	t, err := table.Open(ctx, how, files)
	if err != nil {
		return nil, nil, errors.Join(err, closer.Close())
	}
	return t, closer, nil
}
