package scan

import (
	"regexp"
	"strings"
)

var uuid = regexp.MustCompile(`[[:xdigit:]]{8}(?:-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}`)

// number turns down digits that are part of a decimal, a version or a UUID.
func number(text string, start, end int) (int, int) {
	start, end = edges(text, start, end)
	previous := byteAt(text, start-1)
	next := byteAt(text, end)
	if previous == '.' && isDigit(byteAt(text, start-2)) || next == '.' && isDigit(byteAt(text, end+1)) {
		// No decimal has hyphens or spaces, so "1.090-1234-5678" is an item of a list.
		return keepIf(strings.ContainsAny(text[start:end], " -"), start, end)
	}
	if previous == '-' || next == '-' {
		from := max(start-36, 0)
		for _, found := range uuid.FindAllStringIndex(text[from:min(end+36, len(text))], -1) {
			if from+found[0] < end && start < from+found[1] {
				return start, start
			}
		}
	}
	return start, end
}

// notAmount turns down bare digits beside a currency or a unit.
func notAmount(text string, start, end int) (int, int) {
	if text[start] == '0' || countDigits(text[start:end]) < end-start {
		return start, end
	}
	amount := hasAnySuffix(strings.TrimRight(before(text, start, 4), " "), "$", "¥", "€", "£") ||
		hasAnyPrefix(strings.TrimLeft(text[end:min(end+8, len(text))], " "), "円", "元", "bytes")
	return keepIf(!amount, start, end)
}

// unsigned turns down a negative number in an expression. A hyphen that starts a line is a bullet.
func unsigned(text string, start, end int) (int, int) {
	return keepIf(!hasAnySuffix(before(text, start, 3), "= -", ", -", "\t\t-", "(-"), start, end)
}

var countryCode = regexp.MustCompile(`\+\d{1,3}[ .-]$`)

// notDialled turns down digits that follow a country's code, and so are a telephone number.
func notDialled(text string, start, end int) (int, int) {
	return keepIf(!countryCode.MatchString(before(text, start, 5)), start, end)
}

// alone turns down groups of digits that are part of a longer row of them.
func alone(text string, start, end int) (int, int) {
	inRow := func(at, step int) bool {
		separator := byteAt(text, at)
		return (separator == ' ' || separator == '-') && strings.IndexByte(text[start:end], separator) >= 0 &&
			isDigit(byteAt(text, at+step)) && isDigit(byteAt(text, at+2*step)) && byteAt(text, at+3*step) != ':'
	}
	return keepIf(!inRow(start-1, -1) && !inRow(end, 1), start, end)
}

var calendarDate = regexp.MustCompile(`^(?:19|20)\d\d(?:[-./]?[01]\d[-./]?[0-3]\d|[-./][01]?\d)$`)

func notDate(text string, start, end int) (int, int) {
	return keepIf(!calendarDate.MatchString(text[start:end]), start, end)
}

// notDateCode turns down a date with a letter after it, such as the start of 20260315T1020.
func notDateCode(text string, start, end int) (int, int) {
	return keepIf(!calendarDate.MatchString(text[start:end-1]), start, end)
}

// notHex turns down a value that is all hex digits, since hashes and dumps take every shape by chance.
func notHex(text string, start, end int) (int, int) {
	return keepIf(strings.Trim(text[start:end], "0123456789ABCDEF") != "", start, end)
}

func notTimestamp(text string, start, end int) (int, int) {
	return keepIf(end-start != 13 || text[start] != '1', start, end)
}

// identifierValue wants what could be someone's number, after a label that says it is one.
func identifierValue(text string, start, end int) (int, int) {
	value := text[start:end]
	isBookingCode := IsRandom(value) && value == strings.ToUpper(value)
	if countDigits(value) < 3 && !isBookingCode || len(value) < 5 {
		return start, start
	}
	// Eight bare digits pass even if they spell a date: staff numbers often do.
	if end-start != 8 && calendarDate.MatchString(text[start:end]) {
		return start, start
	}
	return notAmount(text, start, end)
}

// international wants a country code and a national number.
func international(text string, start, end int) (int, int) {
	value := text[start:end]
	digits := countDigits(value)
	return keepIf(digits >= 10 || digits >= 8 && strings.ContainsAny(value, " -("), start, end)
}

// notPhone matches what starts with a date, and what is an IP address, a decimal or a Unix time.
var notPhone = regexp.MustCompile(`^(?:(?:19|20)\d\d[-./ ]?[01]\d[-./ ]?[0-3]\d` +
	`|[0-3]?\d[-./][0-3]?\d[-./](?:19|20)\d\d|\d{1,3}(?:\.\d{1,3}){3}$|\d+\.\d+$|1[5-9]\d{8}(?:\d{3})?$)`)

var americanDate = regexp.MustCompile(`^0\d-[0-3]\d-(?:19|20)\d\d$`)

// phone wants 7 to 15 digits that are not a date, a timestamp, an address or a sum.
func phone(text string, start, end int) (int, int) {
	start, end = number(text, start, end)
	if start >= end {
		return start, end
	}
	value := text[start:end]
	withoutExtension, _, _ := strings.Cut(strings.ToLower(value), "x")
	digits := countDigits(withoutExtension)
	switch {
	case digits < 7 || digits > 15:
	case strings.Count(value, "(") != strings.Count(value, ")"):
	case value[0] == '+' && isAddend(text, start, end):
	case digits == 10 && strings.HasPrefix(value, "0800"): // Taiwan's free-call numbers are never a person's
	case len(value) == len("03-17-2025") && americanDate.MatchString(value):
	case value[0] != '0' && notPhone.MatchString(value):
	case byteAt(text, end) == ':' && isDigit(byteAt(text, end+1)): // it ends in the hour of a time
	default:
		return notAmount(text, start, end)
	}
	return start, start
}

// isAddend reports whether the plus that starts a number is arithmetic, as in x+12345678 or +1.2345678.
func isAddend(text string, start, end int) bool {
	value := text[start:end]
	previous := byteAt(text, start-1)
	afterLabel := hasAnySuffix(strings.ToLower(before(text, start, 3)), "tel", "fax")
	isDecimal := strings.Count(value, ".") == 1 && !strings.ContainsAny(value, " -")
	return isAlnum(previous) && !afterLabel || previous == ')' || isDecimal
}

// mixed wants a value with a digit and letters of both cases, as nearly every long random key has.
func mixed(text string, start, end int) (int, int) {
	value := text[start:end]
	tail := value[len(value)/4:] // past the provider's prefix
	hasBothCases := strings.ToLower(tail) != tail && strings.ToUpper(tail) != tail
	inBase64 := hasAnySuffix(text[:start], "+", "/") && isAlnum(byteAt(text, start-2)) ||
		hasAnyPrefix(text[end:], "+", "/", "=")
	return keepIf(hasBothCases && countDigits(tail) > 0 && !inBase64, start, end)
}

// ibanPrefix drops the words that a spaced IBAN ran on into.
func ibanPrefix(text string, start, end int) (int, int) {
	start, end = edges(text, start, end)
	for cut := end; cut > start; cut = start + max(strings.LastIndexAny(text[start:cut], " -"), 0) {
		if validIBAN(text[start:cut]) {
			return start, cut
		}
	}
	for {
		space := start + strings.LastIndexByte(text[start:end], ' ')
		if space < start || countDigits(text[space:end]) > 0 {
			return keepIf(end-start >= 15, start, end)
		}
		end = space
	}
}
