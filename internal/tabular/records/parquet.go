package records

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/redactkit/redactkit/internal/tabular/sheet"
)

const maxFooterBytes = 16 << 20

// errParquet stands for the library's errors, which may quote the file.
var errParquet = errors.New("the Parquet file is damaged or encrypted")

// recoverParquet turns a panic into an error, since the library trusts some of a file's offsets.
func recoverParquet(err *error) {
	if recover() != nil {
		*err = errParquet
	}
}

// Parquet returns the one table of a Parquet file.
func Parquet(data *io.SectionReader) ([]sheet.Sheet, error) {
	file, err := openParquet(data)
	if err != nil {
		return nil, err
	}
	load := func() (_ sheet.Content, err error) {
		defer recoverParquet(&err)
		r := newParquetReader(file)
		var keys []string
		for _, leaf := range r.leaves {
			keys = append(keys, keyOf(leaf))
		}
		return sheet.Content{Rows: withHeader(keys, r.next)}, nil
	}
	return []sheet.Sheet{{Keyed: true, Load: load}}, nil
}

func openParquet(data *io.SectionReader) (file *parquet.File, err error) {
	defer recoverParquet(&err)
	var footerLength [4]byte
	if _, err := data.ReadAt(footerLength[:], data.Size()-8); err != nil {
		return nil, errParquet
	}
	if int64(binary.LittleEndian.Uint32(footerLength[:])) > min(data.Size(), maxFooterBytes) {
		return nil, errParquet
	}
	file, err = parquet.OpenFile(data, data.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return nil, errParquet
	}
	if len(file.Schema().Columns()) > sheet.MaxColumns {
		return nil, sheet.ErrWide
	}
	return file, checkPages(data, file.Metadata())
}

// checkPages refuses a file that expands past the limits. The library allocates what each page's header asks for.
func checkPages(data *io.SectionReader, metadata *format.FileMetaData) error {
	var size, values int64
	for _, group := range metadata.RowGroups {
		for _, column := range group.Columns {
			start := column.MetaData.DataPageOffset
			if dictionary := column.MetaData.DictionaryPageOffset; dictionary != 0 {
				start = dictionary
			}
			pages := bufio.NewReader(io.NewSectionReader(data, start, column.MetaData.TotalCompressedSize))
			headers := thrift.NewDecoder(new(thrift.CompactProtocol).NewReader(pages))
			for hasMore(pages) {
				var header format.PageHeader
				if headers.Decode(&header) != nil {
					return errParquet
				}
				if _, err := pages.Discard(int(header.CompressedPageSize)); err != nil {
					return errParquet
				}
				size += int64(uint32(max(header.UncompressedPageSize, header.CompressedPageSize)))
				values += int64(uint32(header.DataPageHeader.V.NumValues)) + int64(uint32(header.DataPageHeaderV2.V.NumValues))
				if size > sheet.MaxExpanded || values > sheet.MaxCells ||
					uint32(header.DictionaryPageHeader.V.NumValues) > sheet.MaxCells {
					return sheet.ErrExpands
				}
			}
		}
	}
	return nil
}

func hasMore(r *bufio.Reader) bool {
	_, err := r.Peek(1)
	return err == nil
}

// keyOf names a column by its path, less the levels by which Parquet spells a list.
func keyOf(leaf parquet.LeafColumn) string {
	path := leaf.Path
	if leaf.MaxRepetitionLevel > 0 {
		isListLevel := func(name string) bool {
			return slices.Contains([]string{"list", "element", "item", "bag", "array", "key_value"}, name)
		}
		path = append([]string{path[0]}, slices.DeleteFunc(slices.Clone(path[1:]), isListLevel)...)
	}
	return strings.ToValidUTF8(strings.Join(path, "."), "?")
}

type parquetReader struct {
	leaves  []parquet.LeafColumn
	groups  []parquet.RowGroup // that are still to be read
	rows    parquet.Rows
	buffer  []parquet.Row
	pending []parquet.Row
}

func newParquetReader(file *parquet.File) *parquetReader {
	r := &parquetReader{groups: file.RowGroups(), buffer: make([]parquet.Row, 64)}
	for _, path := range file.Schema().Columns() {
		leaf, _ := file.Schema().Lookup(path...) // the path is the schema's own
		leaf.Path = path
		r.leaves = append(r.leaves, leaf)
	}
	return r
}

// nextRow returns values that hold until the next call.
func (r *parquetReader) nextRow() (parquet.Row, error) {
	for len(r.pending) == 0 {
		if r.rows == nil && len(r.groups) == 0 {
			return nil, io.EOF
		}
		if r.rows == nil {
			r.rows = r.groups[0].Rows()
			r.groups = r.groups[1:]
		}
		n, err := r.rows.ReadRows(r.buffer)
		if err != nil && !errors.Is(err, io.EOF) {
			return nil, errParquet
		}
		r.pending = r.buffer[:n]
		if n == 0 {
			_ = r.rows.Close() // it only returns buffers to their pool
			r.rows = nil
		}
	}
	row := r.pending[0]
	r.pending = r.pending[1:]
	return row, nil
}

func (r *parquetReader) next() (cells []sheet.Cell, err error) {
	defer recoverParquet(&err)
	row, err := r.nextRow()
	if err != nil {
		return nil, err
	}
	cells = make([]sheet.Cell, len(r.leaves))
	for column, values := range row.Range {
		if leaf := r.leaves[column]; leaf.MaxRepetitionLevel == 0 {
			cells[column] = parquetCell(leaf.Node, values[0])
		} else {
			cells[column] = parquetList(leaf.Node, values)
		}
	}
	return cells, nil
}

func parquetList(node parquet.Node, values []parquet.Value) sheet.Cell {
	if len(values) == 1 && values[0].IsNull() {
		return sheet.Cell{}
	}
	list := []byte{'['}
	for _, value := range values {
		list = sheet.AppendValue(list, parquetCell(node, value))
	}
	return sheet.Cell{Text: string(sheet.Close(list, ']')), Kind: sheet.List}
}

func withheldBinary(size int) sheet.Cell {
	return sheet.Text(fmt.Sprintf("[binary value of %d bytes, withheld]", size))
}
