package sheet

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

// A format is what a number format makes of a number.
type format uint8

const (
	asNumber format = iota
	asDate
	asTime
	asDuration
)

// styles are what Excel's two file formats need in order to tell dates from numbers.
type styles struct {
	custom   map[int]format // by number format
	ofStyle  []int          // each cell style's number format
	from1904 bool
}

func (s *styles) format(style int) format {
	if style < 0 || style >= len(s.ofStyle) {
		return asNumber
	}
	id := s.ofStyle[style]
	if f, ok := s.custom[id]; ok {
		return f
	}
	switch {
	case id == 46:
		return asDuration
	case id >= 18 && id <= 21, id == 32, id == 33, id == 45, id == 47:
		return asTime
	case id >= 14 && id <= 22, id >= 27 && id <= 36, id >= 50 && id <= 58: // from 27 on they are East Asian
		return asDate
	}
	return asNumber
}

// parseFormat reads a format code, less its literal text, colours and locales.
func parseFormat(code string) format {
	var letters strings.Builder
	for code = strings.ToLower(code); code != "" && code[0] != ';'; {
		var inside string
		switch c, rest := code[0], code[1:]; c {
		case '"':
			_, code, _ = strings.Cut(rest, `"`)
		case '[':
			if inside, code, _ = strings.Cut(rest, "]"); inside != "" && strings.Trim(inside, "hms") == "" {
				return asDuration
			}
		case '\\', '_', '*':
			code = rest[min(len(rest), 1):]
		default:
			letters.WriteByte(c)
			code = rest
		}
	}
	code = strings.NewReplacer("general", "", "g/", "", "e+", "", "e-", "", "am/pm", "h", "a/p", "h").Replace(letters.String())
	switch digits := strings.ContainsAny(code, "0#?"); {
	case digits && !strings.Contains(code, "s.0"):
		return asNumber
	case strings.ContainsAny(code, "yde") || strings.Contains(code, "aaa"): // e is the year of an era
		return asDate
	case strings.ContainsAny(code, "hs"):
		return asTime
	case strings.Contains(code, "m"):
		return asDate
	}
	return asNumber
}

const (
	dayMillis  = 24 * 60 * 60 * 1000
	lastSerial = 2958466 // the year 10000
)

// cell returns a number as its style shows it.
func (s *styles) cell(value float64, style int) Cell {
	f := s.format(style)
	if f == asNumber || !(math.Abs(value) < lastSerial) || value < 0 && f != asDuration {
		return number(value)
	}
	millis := int64(math.Round(value * dayMillis))
	if f == asDuration || millis < dayMillis && (f == asTime || !s.from1904) {
		return text(clock(millis/1000, float64(millis%1000)/1000))
	}
	epoch := time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC)
	if s.from1904 {
		epoch = time.Date(1904, 1, 1, 0, 0, 0, 0, time.UTC)
	} else if value < 60 { // Excel counts a 29 February 1900
		epoch = epoch.AddDate(0, 0, 1)
	}
	return isoDate(time.UnixMilli(epoch.UnixMilli() + millis).UTC().Format("2006-01-02T15:04:05.999"))
}

func isoDate(s string) Cell { return text(strings.TrimSuffix(s, "T00:00:00")) }

// clock spells a time of day, or a duration such as 255:10:10.
func clock(seconds int64, fraction float64) string {
	sign := ""
	if seconds < 0 || fraction < 0 {
		sign, seconds, fraction = "-", -seconds, math.Abs(fraction)
	}
	decimals := strings.TrimRight(strconv.FormatFloat(fraction, 'f', 9, 64)[1:], "0")
	return fmt.Sprintf("%s%02d:%02d:%02d%s", sign, seconds/3600, seconds/60%60, seconds%60, strings.TrimSuffix(decimals, "."))
}

func number(value float64) Cell {
	switch size := math.Abs(value); {
	case math.IsNaN(value) || math.IsInf(value, 0):
		return text("#NUM!")
	case size >= 1e21 || size < 1e-7 && size > 0:
		return Cell{Text: strconv.FormatFloat(value, 'e', -1, 64), Kind: Number}
	}
	return Cell{Text: strconv.FormatFloat(value, 'f', -1, 64), Kind: Number}
}

// parse reads a number from XML. A whole one keeps all its digits.
func (s *styles) parse(raw string, style int) Cell {
	raw = strings.TrimSpace(raw)
	if n, err := strconv.ParseInt(raw, 10, 64); err == nil && s.format(style) == asNumber {
		return Cell{Text: strconv.FormatInt(n, 10), Kind: Number}
	}
	value, err := strconv.ParseFloat(raw, 64)
	if err != nil {
		return text(raw)
	}
	return s.cell(value, style)
}

func boolean(value bool) Cell { return Cell{Text: strconv.FormatBool(value), Kind: Bool} }
