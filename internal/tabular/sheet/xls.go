package sheet

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"io"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/richardlehane/mscfb"

	"github.com/redactkit/redactkit/internal/unzip"
)

// The records of BIFF8 that bear on a cell's value.
const (
	recordFormula  = 0x0006
	recordEOF      = 0x000a
	recordDateMode = 0x0022
	recordPassword = 0x002f
	recordContinue = 0x003c
	recordColumns  = 0x007d
	recordSheet    = 0x0085
	recordMulRK    = 0x00bd
	recordRString  = 0x00d6
	recordStyle    = 0x00e0
	recordMerges   = 0x00e5
	recordShared   = 0x00fc
	recordLabelSST = 0x00fd
	recordNumber   = 0x0203
	recordLabel    = 0x0204
	recordBoolErr  = 0x0205
	recordString   = 0x0207
	recordRow      = 0x0208
	recordRK       = 0x027e
	recordFormat   = 0x041e
	recordBOF      = 0x0809
)

const xlsColumns = 256

var errOldXLS = errors.New("the workbook is from Excel 95 or earlier; save it as xlsx")

type xls struct {
	stream []byte
	Styles
	shared []string
}

func workbookStream(file *io.SectionReader) (stream []byte, err error) {
	defer func() {
		if recover() != nil { // the library trusts some of the file's offsets
			err = unzip.ErrDamaged
		}
	}()
	data, err := io.ReadAll(io.NewSectionReader(file, 0, file.Size()))
	if err != nil {
		return nil, err
	}
	compound, err := mscfb.New(bytes.NewReader(data))
	if err != nil {
		return nil, unzip.ErrDamaged
	}
	err = unzip.ErrDamaged
	for _, f := range compound.File {
		switch name := strings.ToLower(f.Name); {
		case name == "encryptedpackage":
			return nil, unzip.ErrPassword
		case name == "book":
			err = errOldXLS
		case name == "workbook" && len(f.Path) == 0 && f.Size <= file.Size():
			stream = make([]byte, f.Size)
			if _, err := io.ReadFull(f, stream); err != nil {
				return nil, unzip.ErrDamaged
			}
			return stream, nil
		}
	}
	return nil, err
}

func readXLS(file *io.SectionReader) ([]Sheet, error) {
	stream, err := workbookStream(file)
	if err != nil {
		return nil, err
	}
	return readBIFF(stream)
}

func readBIFF(stream []byte) (sheets []Sheet, _ error) {
	x := &xls{stream: stream, Styles: Styles{custom: map[int]format{}}}
	err := eachRecord(stream, func(r *record) error {
		switch r.id {
		case recordBOF:
			if r.u16() != 0x0600 {
				return errOldXLS
			}
		case recordPassword:
			return unzip.ErrPassword
		case recordDateMode:
			x.from1904 = r.u16() == 1
		case recordFormat:
			id := r.u16()
			x.custom[id] = parseFormat(r.text(r.u16()))
		case recordStyle:
			r.skip(2)
			x.ofStyle = append(x.ofStyle, r.u16())
		case recordShared:
			r.skip(8)
			for r.more() {
				x.shared = append(x.shared, r.text(r.u16()))
			}
		case recordSheet:
			sheets = append(sheets, x.sheet(r))
		}
		return nil
	})
	return sheets, err
}

func (x *xls) sheet(r *record) Sheet {
	offset := min(int64(r.u32()), int64(len(x.stream)))
	isVisible := r.u8()&3 == 0
	hasCells := r.u8() == 0
	load := func() (Content, error) {
		if !hasCells {
			return Content{Rows: RowsOf(nil)}, nil
		}
		return x.content(x.stream[offset:])
	}
	return Sheet{Name: r.text(r.u8()), Hidden: !isVisible || !hasCells, Load: load}
}

// An xlsSheet is one sheet as far as it has been read. Its rows count from 0, and may come in any order.
type xlsSheet struct {
	*xls
	Content
	cells       map[int][]Cell
	hiddenRows  map[int]bool
	stored      int
	row, column int // of the latest cell
}

func (x *xls) content(stream []byte) (Content, error) {
	s := &xlsSheet{xls: x, cells: map[int][]Cell{}, hiddenRows: map[int]bool{}}
	if err := eachRecord(stream, s.read); err != nil {
		return Content{}, err
	}
	var rows []Row
	for _, row := range slices.Sorted(maps.Keys(s.cells)) {
		if len(s.cells[row]) > 0 {
			rows = append(rows, Row{Number: row + 1, Cells: s.cells[row], Hidden: s.hiddenRows[row]})
		}
	}
	s.Rows = RowsOf(rows)
	return s.Content, nil
}

func (s *xlsSheet) read(r *record) error {
	switch r.id {
	case recordString: // the result of the formula before it
		return s.set(Text(r.text(r.u16())))
	case recordMulRK:
		s.row = r.u16()
		for s.column = r.u16(); len(r.data) >= 6; s.column++ {
			style := r.u16()
			if err := s.set(s.cell(rk(r.u32()), style)); err != nil {
				return err
			}
		}
	case recordFormula, recordRString, recordLabelSST, recordNumber, recordLabel, recordBoolErr, recordRK:
		s.row = r.u16()
		s.column = r.u16()
		return s.set(s.value(r, r.u16()))
	case recordRow:
		row := r.u16()
		r.skip(10)
		s.hiddenRows[row] = r.u16()&0x20 != 0
	case recordColumns:
		first := r.u16()
		last := min(r.u16(), xlsColumns-1)
		r.skip(4)
		isHidden := r.u16()&1 != 0
		for column := first; isHidden && column <= last && len(s.HiddenColumns) < xlsColumns; column++ {
			s.HiddenColumns = append(s.HiddenColumns, column)
		}
	case recordMerges:
		for n := r.u16(); n > 0 && r.more(); n-- {
			merge := Merge{First: r.u16() + 1, Last: r.u16() + 1, Column: r.u16()}
			r.skip(2)
			if merge.Last > merge.First {
				s.Merges = append(s.Merges, merge)
			}
		}
	}
	return nil
}

func (s *xlsSheet) set(c Cell) error {
	if s.column >= xlsColumns {
		return unzip.ErrDamaged
	}
	before := len(s.cells[s.row])
	s.cells[s.row], _ = Put(s.cells[s.row], s.column, c) // the column is in range
	s.stored += len(s.cells[s.row]) - before
	if s.stored > MaxStored {
		return ErrExpands
	}
	return nil
}

func (x *xls) value(r *record, style int) Cell {
	switch r.id {
	case recordLabel, recordRString:
		return Text(r.text(r.u16()))
	case recordLabelSST:
		if i := r.u32(); int64(i) < int64(len(x.shared)) {
			return Text(x.shared[i])
		}
		r.short = true
		return Cell{}
	case recordRK:
		return x.cell(rk(r.u32()), style)
	case recordBoolErr:
		return boolOrError(r.u8(), r.u8() != 0)
	}
	raw := r.take(8)
	switch {
	case r.id == recordNumber || raw[6] != 0xff || raw[7] != 0xff:
		return x.cell(math.Float64frombits(binary.LittleEndian.Uint64(raw)), style)
	case raw[0] == 1 || raw[0] == 2:
		return boolOrError(int(raw[2]), raw[0] == 2)
	}
	return Cell{} // a string, which the next record holds, or an empty result
}

// rk unpacks a number of 30 bits.
func rk(packed uint32) float64 {
	value := math.Float64frombits(uint64(packed&^3) << 32)
	if packed&2 != 0 {
		value = float64(int32(packed) >> 2)
	}
	if packed&1 != 0 {
		value /= 100
	}
	return value
}

func boolOrError(code int, isError bool) Cell {
	if !isError {
		return Boolean(code != 0)
	}
	names := map[int]string{0: "#NULL!", 7: "#DIV/0!", 15: "#VALUE!", 23: "#REF!", 29: "#NAME?", 36: "#NUM!"}
	return Text(cmp.Or(names[code], "#N/A"))
}
