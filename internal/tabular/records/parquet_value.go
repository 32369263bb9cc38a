package records

import (
	"bytes"
	"fmt"
	"math/big"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/redactkit/redactkit/internal/tabular/sheet"
)

const (
	daySeconds = 24 * 60 * 60
	// julianEpoch is 1970-01-01 as the day that an INT96 timestamp counts.
	julianEpoch = 2440588
	maxScale    = 76
)

// parquetCell returns a value as its column's logical type means it.
func parquetCell(node parquet.Node, v parquet.Value) sheet.Cell {
	if v.IsNull() {
		return sheet.Cell{}
	}
	logical := node.Type().LogicalType()
	if logical == nil {
		return physicalCell(v)
	}
	switch t := logical.Value.(type) {
	case *format.DateType:
		return sheet.Date(time.Unix(whole(v)*daySeconds, 0).UTC())
	case *format.TimestampType:
		return sheet.Date(sinceEpoch(whole(v), t.Unit))
	case *format.TimeType:
		return sheet.Text(sinceEpoch(whole(v), t.Unit).Format("15:04:05.999"))
	case *format.DecimalType:
		return decimalCell(v, min(max(int(t.Scale), 0), maxScale))
	case *format.UUIDType:
		id := v.ByteArray()
		return sheet.Text(fmt.Sprintf("%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:]))
	case *format.IntType:
		if !t.IsSigned && v.Kind() == parquet.Int32 {
			return number(strconv.FormatUint(uint64(v.Uint32()), 10))
		}
		if !t.IsSigned {
			return number(strconv.FormatUint(v.Uint64(), 10))
		}
	}
	return physicalCell(v)
}

func physicalCell(v parquet.Value) sheet.Cell {
	switch v.Kind() {
	case parquet.Boolean:
		return sheet.Boolean(v.Boolean())
	case parquet.Int32, parquet.Int64:
		return number(strconv.FormatInt(whole(v), 10))
	case parquet.Int96:
		stamp := v.Int96()
		nanoseconds := int64(stamp[1])<<32 | int64(stamp[0])
		return sheet.Date(time.Unix((int64(stamp[2])-julianEpoch)*daySeconds, nanoseconds).UTC())
	case parquet.Float: // through its shortest spelling, so that 0.1 stays 0.1
		value, _ := strconv.ParseFloat(strconv.FormatFloat(float64(v.Float()), 'g', -1, 32), 64)
		return sheet.Float(value)
	case parquet.Double:
		return sheet.Float(v.Double())
	}
	data := v.ByteArray()
	if !utf8.Valid(data) || bytes.IndexByte(data, 0) >= 0 {
		return withheldBinary(len(data))
	}
	return sheet.Cell{Text: string(data), Kind: sheet.String}
}

func number(text string) sheet.Cell { return sheet.Cell{Text: text, Kind: sheet.Number} }

func whole(v parquet.Value) int64 {
	if v.Kind() == parquet.Int32 {
		return int64(v.Int32())
	}
	return v.Int64()
}

func sinceEpoch(n int64, unit format.TimeUnit) time.Time {
	switch unit.Value.(type) {
	case *format.MilliSeconds:
		return time.UnixMilli(n).UTC()
	case *format.MicroSeconds:
		return time.UnixMicro(n).UTC()
	}
	return time.Unix(0, n).UTC()
}

func decimalCell(v parquet.Value, scale int) sheet.Cell {
	unscaled := big.NewInt(whole(v))
	if v.Kind() == parquet.ByteArray || v.Kind() == parquet.FixedLenByteArray {
		data := v.ByteArray() // big-endian, in two's complement
		if len(data) > maxScale {
			return withheldBinary(len(data))
		}
		unscaled.SetBytes(data)
		if len(data) > 0 && data[0] >= 0x80 {
			unscaled.Sub(unscaled, new(big.Int).Lsh(big.NewInt(1), uint(8*len(data))))
		}
	}
	divisor := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(scale)), nil)
	return number(new(big.Rat).SetFrac(unscaled, divisor).FloatString(scale))
}
