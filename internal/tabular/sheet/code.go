package sheet

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// A picture is one section of a number format, such as [<=9999999]###-####.
type picture struct {
	// condition is "<", "<=", ">", ">=", "=", "<>" or empty, and compares a number with bound.
	condition string
	bound     float64
	// symbols has the section's digit placeholders and literal characters, in order.
	symbols []symbol
	// isQuantity is set by a decimal point, a thousands separator, a fraction or an exponent.
	isQuantity bool
	isPercent  bool
	isCurrency bool
}

// A symbol is a literal character, or else one of the placeholders 0, # and ?.
type symbol struct {
	char    rune
	isDigit bool
}

var conditionPattern = regexp.MustCompile(`^(<=|>=|<>|<|>|=)(-?[\d.]+)$`)

// parsePictures reads the sections of a number format.
func parsePictures(code string) []picture {
	pictures := []picture{{}}
	for rest := []rune(code); len(rest) > 0; {
		p := &pictures[len(pictures)-1]
		char := rest[0]
		rest = rest[1:]
		var inside []rune
		switch char {
		case ';':
			pictures = append(pictures, picture{})
		case '"':
			inside, rest = cutRunes(rest, '"')
			p.addLiteral(inside...)
		case '[':
			inside, rest = cutRunes(rest, ']')
			p.addBracket(string(inside))
		case '\\', '!', '_', '*': // a literal, or padding, by the next character
			next := rest[:min(len(rest), 1)]
			rest = rest[len(next):]
			if char == '\\' || char == '!' {
				p.addLiteral(next...)
			}
		case '0', '#', '?':
			p.symbols = append(p.symbols, symbol{char, true})
		case '.', ',', '/', 'E', 'e':
			p.isQuantity = true
		case '%':
			p.isPercent = true
		default:
			p.addLiteral(char)
		}
	}
	return pictures
}

func cutRunes(runes []rune, end rune) (before, after []rune) {
	if i := slices.Index(runes, end); i >= 0 {
		return runes[:i], runes[i+1:]
	}
	return runes, nil
}

func (p *picture) addLiteral(chars ...rune) {
	for _, char := range chars {
		p.isCurrency = p.isCurrency || unicode.Is(unicode.Sc, char) || char == '円' || char == '元'
		p.symbols = append(p.symbols, symbol{char: char})
	}
}

// addBracket reads a condition, or a currency such as [$€-407]. Colours and locales change no text.
func (p *picture) addBracket(inside string) {
	if m := conditionPattern.FindStringSubmatch(inside); m != nil {
		p.condition = m[1]
		p.bound, _ = strconv.ParseFloat(m[2], 64) // 0 for a malformed one
	}
	if sign, _, _ := strings.Cut(inside, "-"); len(sign) > 1 && sign[0] == '$' {
		p.isCurrency = true
	}
}

func (p picture) applies(value float64) bool {
	switch p.condition {
	case "":
		return true
	case "<>":
		return value != p.bound
	}
	return value < p.bound && p.condition[0] == '<' ||
		value > p.bound && p.condition[0] == '>' ||
		value == p.bound && strings.HasSuffix(p.condition, "=")
}

// isCode reports whether the section spells an identifier and not an amount: it pads with zeros, stands between the
// digits, or puts a digit or a letter straight before them.
func (p picture) isCode() bool {
	first := slices.IndexFunc(p.symbols, func(s symbol) bool { return s.isDigit })
	if first < 0 || p.isQuantity || p.isPercent || p.isCurrency {
		return false
	}
	prefix := p.symbols[:first]
	if slices.ContainsFunc(prefix, func(s symbol) bool { return unicode.IsDigit(s.char) }) {
		return true
	}
	if first == 1 && prefix[0].char < unicode.MaxASCII && unicode.IsLetter(prefix[0].char) {
		return true
	}
	zeros := 0
	for i := first; i < len(p.symbols); i++ {
		s := p.symbols[i]
		if s.isDigit && s.char == '0' {
			zeros++
		}
		if zeros > 1 || s.isDigit && i > first && !p.symbols[i-1].isDigit {
			return true
		}
	}
	return false
}

// spell fills the placeholders from the right. The first takes all the digits that are left.
func (p picture) spell(value float64) string {
	digits := strings.TrimPrefix(strconv.FormatFloat(math.Round(value), 'f', 0, 64), "0")
	first := slices.IndexFunc(p.symbols, func(s symbol) bool { return s.isDigit })
	pieces := make([]string, len(p.symbols))
	for i, s := range slices.Backward(p.symbols) {
		switch {
		case !s.isDigit || digits == "" && s.char == '0':
			pieces[i] = string(s.char)
		case i == first:
			pieces[i] = digits
		case digits != "":
			pieces[i] = digits[len(digits)-1:]
			digits = digits[:len(digits)-1]
		}
	}
	return strings.TrimSpace(strings.Join(pieces, ""))
}

// shown returns a number's cell, as the first section that applies shows it.
func shown(pictures []picture, number Cell, value float64) Cell {
	i := slices.IndexFunc(pictures, func(p picture) bool { return p.applies(value) })
	switch {
	case i < 0 || number.Kind != Number:
	case pictures[i].isPercent:
		number.Display = Percent
	case pictures[i].isCurrency:
		number.Display = Currency
	case value >= 0 && value < 1e21 && pictures[i].isCode():
		if text := pictures[i].spell(value); text != number.Text && text != "" {
			return Cell{Text: text, Value: value, Kind: String, Display: Code}
		}
	}
	return number
}
