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
)

// The records of BIFF8 that bear on a cell's value.
const (
	recordFormula  = 0x0006
	recordEOF      = 0x000a
	recordDateMode = 0x0022
	recordPassword = 0x002f
	recordContinue = 0x003c
	recordSheet    = 0x0085
	recordMulRK    = 0x00bd
	recordRString  = 0x00d6
	recordStyle    = 0x00e0
	recordShared   = 0x00fc
	recordLabelSST = 0x00fd
	recordNumber   = 0x0203
	recordLabel    = 0x0204
	recordBoolErr  = 0x0205
	recordString   = 0x0207
	recordRK       = 0x027e
	recordFormat   = 0x041e
	recordBOF      = 0x0809
)

const xlsColumns = 256

var errOldXLS = errors.New("the workbook is from Excel 95 or earlier; save it as xlsx")

type xls struct {
	stream []byte
	styles
	shared []string
}

func workbookStream(file *io.SectionReader) (stream []byte, err error) {
	defer func() {
		if recover() != nil { // the library trusts some of the file's offsets
			err = errDamaged
		}
	}()
	data, err := io.ReadAll(io.NewSectionReader(file, 0, file.Size()))
	if err != nil {
		return nil, err
	}
	compound, err := mscfb.New(bytes.NewReader(data))
	if err != nil {
		return nil, errDamaged
	}
	err = errDamaged
	for _, f := range compound.File {
		switch name := strings.ToLower(f.Name); {
		case name == "encryptedpackage":
			return nil, errPassword
		case name == "book":
			err = errOldXLS
		case name == "workbook" && len(f.Path) == 0 && f.Size <= file.Size():
			stream = make([]byte, f.Size)
			if _, err := io.ReadFull(f, stream); err != nil {
				return nil, errDamaged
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
	x := &xls{stream: stream, styles: styles{custom: map[int]format{}}}
	err := eachRecord(stream, func(r *record) error {
		switch r.id {
		case recordBOF:
			if r.u16() != 0x0600 {
				return errOldXLS
			}
		case recordPassword:
			return errPassword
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
			offset, state, kind := r.u32(), r.u8(), r.u8()
			sheets = append(sheets, Sheet{r.text(r.u8()), state&3 != 0 || kind != 0, func() (Rows, error) { return x.rows(offset, kind == 0) }})
		}
		return nil
	})
	return sheets, err
}

func (x *xls) rows(offset uint32, hasCells bool) (Rows, error) {
	if !hasCells {
		return replay(nil)
	}
	rows, stored := map[int][]Cell{}, 0
	var row, column int
	set := func(c Cell) error {
		if column >= xlsColumns {
			return errDamaged
		}
		stored -= len(rows[row])
		rows[row], _ = put(rows[row], column, c) // the column is in range
		if stored += len(rows[row]); stored > maxStored {
			return errExpands
		}
		return nil
	}
	err := eachRecord(x.stream[min(int64(offset), int64(len(x.stream))):], func(r *record) (err error) {
		switch r.id {
		case recordString: // the result of the formula before it
			return set(text(r.text(r.u16())))
		case recordMulRK:
			for row, column = r.u16(), r.u16(); len(r.data) >= 6 && err == nil; column++ {
				style := r.u16()
				err = set(x.cell(rk(r.u32()), style))
			}
		case recordFormula, recordRString, recordLabelSST, recordNumber, recordLabel, recordBoolErr, recordRK:
			row, column = r.u16(), r.u16()
			return set(x.value(r, r.u16()))
		}
		return err
	})
	var runs []run
	for _, number := range slices.Sorted(maps.Keys(rows)) {
		if len(rows[number]) > 0 {
			runs = append(runs, run{Row{Number: number + 1, Cells: rows[number]}, 1})
		}
	}
	if err != nil {
		return nil, err
	}
	return replay(runs)
}

func (x *xls) value(r *record, style int) Cell {
	switch r.id {
	case recordLabel, recordRString:
		return text(r.text(r.u16()))
	case recordLabelSST:
		if i := r.u32(); int64(i) < int64(len(x.shared)) {
			return text(x.shared[i])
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
	return Cell{}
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
		return boolean(code != 0)
	}
	return text(cmp.Or(map[int]string{0: "#NULL!", 7: "#DIV/0!", 15: "#VALUE!", 23: "#REF!", 29: "#NAME?", 36: "#NUM!"}[code], "#N/A"))
}
