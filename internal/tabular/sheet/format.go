package sheet

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

// A formatKind is what a number format makes of a number.
type formatKind uint8

const (
	asNumber formatKind = iota
	asDate
	asTime
	asDuration
)

// A format is a parsed number format. Only one of kind asNumber has pictures.
type format struct {
	kind     formatKind
	pictures []picture
}

// Styles are the number formats of an Excel workbook's cell styles. The zero Styles shows each number as it is.
type Styles struct {
	custom   map[int]format // by the number format's id
	ofStyle  []int          // each cell style's number format
	from1904 bool
}

func (s *Styles) format(style int) format {
	if style < 0 || style >= len(s.ofStyle) {
		return format{}
	}
	id := s.ofStyle[style]
	if f, ok := s.custom[id]; ok {
		return f
	}
	switch {
	case id >= 5 && id <= 8, id == 42, id == 44:
		return format{pictures: []picture{{isCurrency: true}}}
	case id == 9, id == 10:
		return format{pictures: []picture{{isPercent: true}}}
	case id == 46:
		return format{kind: asDuration}
	case id >= 18 && id <= 21, id == 32, id == 33, id == 45, id == 47:
		return format{kind: asTime}
	case id >= 14 && id <= 22, id >= 27 && id <= 36, id >= 50 && id <= 58: // from 27 on they are East Asian
		return format{kind: asDate}
	}
	return format{}
}

func parseFormat(code string) format {
	if kind := parseFormatKind(code); kind != asNumber {
		return format{kind: kind}
	}
	return format{pictures: parsePictures(code)}
}

// parseFormatKind reads a format's first section, less its literal text, colours and locales.
func parseFormatKind(code string) formatKind {
	var letters strings.Builder
	for code = strings.ToLower(code); code != "" && code[0] != ';'; {
		rest := code[1:]
		switch code[0] {
		case '"':
			_, rest, _ = strings.Cut(rest, `"`)
		case '[':
			var inside string
			inside, rest, _ = strings.Cut(rest, "]")
			if inside != "" && strings.Trim(inside, "hms") == "" {
				return asDuration
			}
		case '\\', '_', '*':
			rest = rest[min(len(rest), 1):]
		default:
			letters.WriteByte(code[0])
		}
		code = rest
	}
	words := strings.NewReplacer("general", "", "g/", "", "e+", "", "e-", "", "am/pm", "h", "a/p", "h")
	code = words.Replace(letters.String())
	switch {
	case strings.ContainsAny(code, "0#?") && !strings.Contains(code, "s.0"):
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
	isoLayout  = "2006-01-02T15:04:05.999"
)

// cell returns a number as its style shows it.
func (s *Styles) cell(value float64, style int) Cell {
	f := s.format(style)
	isSerial := math.Abs(value) < lastSerial && (value >= 0 || f.kind == asDuration)
	if f.kind == asNumber || !isSerial {
		return shown(f.pictures, Float(value), value)
	}
	millis := int64(math.Round(value * dayMillis))
	if f.kind == asDuration || millis < dayMillis && (f.kind == asTime || !s.from1904) {
		return Text(clock(millis/1000, float64(millis%1000)/1000))
	}
	epoch := s.epoch()
	if !s.from1904 && value < 60 { // Excel counts a 29 February 1900
		epoch = epoch.AddDate(0, 0, 1)
	}
	return Date(time.UnixMilli(epoch.UnixMilli() + millis).UTC())
}

func (s *Styles) epoch() time.Time {
	if s.from1904 {
		return time.Date(1904, 1, 1, 0, 0, 0, 0, time.UTC)
	}
	return time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC)
}

// Stored is the reverse of reading a cell: it returns the number that a style shows as a code or a date.
func (s *Styles) Stored(text string, style int) (number string, ok bool) {
	var candidates []float64
	for _, layout := range []string{time.DateOnly, isoLayout} {
		if date, err := time.Parse(layout, text); err == nil {
			candidates = append(candidates, float64(date.UnixMilli()-s.epoch().UnixMilli())/dayMillis)
		}
	}
	// The format may add digits of its own before the number's, such as a country code.
	for digits := onlyDigits(text); digits != "" && len(digits) <= 20; digits = digits[1:] {
		value, _ := strconv.ParseFloat(digits, 64) // they are digits
		candidates = append(candidates, value)
	}
	for _, value := range candidates {
		if c := s.cell(value, style); c.Kind == String && c.Text == text {
			return Float(value).Text, true
		}
	}
	return "", false
}

func onlyDigits(text string) string {
	return strings.Map(func(r rune) rune {
		if r < '0' || r > '9' {
			return -1
		}
		return r
	}, text)
}

// Date returns the cell of a date, with its time of day unless that is midnight.
func Date(date time.Time) Cell { return isoDate(date.Format(isoLayout)) }

func isoDate(s string) Cell { return Text(strings.TrimSuffix(s, "T00:00:00")) }

// clock spells a time of day, or a duration such as 255:10:10.
func clock(seconds int64, fraction float64) string {
	sign := ""
	if seconds < 0 || fraction < 0 {
		sign = "-"
		seconds = -seconds
	}
	decimals := strings.TrimRight(strconv.FormatFloat(math.Abs(fraction), 'f', 9, 64)[1:], "0")
	decimals = strings.TrimSuffix(decimals, ".")
	return fmt.Sprintf("%s%02d:%02d:%02d%s", sign, seconds/3600, seconds/60%60, seconds%60, decimals)
}

// Float returns the cell of a number.
func Float(value float64) Cell {
	switch size := math.Abs(value); {
	case math.IsNaN(value) || math.IsInf(value, 0):
		return Text("#NUM!")
	case size >= 1e21 || size < 1e-7 && size > 0:
		return Cell{Text: strconv.FormatFloat(value, 'e', -1, 64), Kind: Number}
	}
	return Cell{Text: strconv.FormatFloat(value, 'f', -1, 64), Kind: Number}
}

// parse reads a number from XML. A whole one keeps all its digits.
func (s *Styles) parse(raw string, style int) Cell {
	raw = strings.TrimSpace(raw)
	f := s.format(style)
	if n, err := strconv.ParseInt(raw, 10, 64); err == nil && f.kind == asNumber {
		return shown(f.pictures, Cell{Text: strconv.FormatInt(n, 10), Kind: Number}, float64(n))
	}
	value, err := strconv.ParseFloat(raw, 64)
	if err != nil {
		return Text(raw)
	}
	return s.cell(value, style)
}

// Boolean returns the cell of true or false.
func Boolean(value bool) Cell { return Cell{Text: strconv.FormatBool(value), Kind: Bool} }
