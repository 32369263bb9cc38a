package scan

import (
	"crypto/sha256"
	"maps"
	"math/big"
	"slices"
	"strings"
)

// A checksum is strong if passing it, with the shape that it also checks, is
// unlikely to happen by chance.
type checksum struct {
	valid  func(string) bool
	strong bool
}

var checksums = map[string]checksum{
	"luhn":           {func(s string) bool { return luhn(alnums(s)) }, false},
	"card":           {validCard, true},
	"iban":           {validIBAN, true},
	"us_ssn":         {validSSN, true},
	"tw_id":          {validTaiwanID, true},
	"tw_business_id": {validTaiwanBusinessID, false},
	"my_number":      {validMyNumber, false},
	"base58check":    {validBase58, true},
}

// Checksums lists the names that a form may validate with.
func Checksums() []string { return slices.Sorted(maps.Keys(checksums)) }

// alnums drops separators, and raises letters to capitals.
func alnums(s string) []byte {
	out := make([]byte, 0, 36)
	for _, c := range []byte(s) {
		if isLetter(c) {
			out = append(out, c&^0x20)
		} else if isDigit(c) {
			out = append(out, c)
		}
	}
	return out
}

func allDigits(s []byte) bool { return !slices.ContainsFunc(s, isLetter) }

func luhn(digits []byte) bool {
	sum := 0
	for i, c := range digits {
		n := int(c - '0')
		if (len(digits)-i)%2 == 0 {
			n = n*2%10 + n/5
		}
		sum += n
	}
	return len(digits) > 1 && allDigits(digits) && sum%10 == 0
}

// issuers gives, for each range of first four digits, the lengths in use.
var issuers = []struct{ from, to, shortest, longest int }{
	{4000, 4999, 13, 13}, {4000, 4999, 16, 16}, {4000, 4999, 19, 19}, // Visa
	{5100, 5599, 16, 16}, {2221, 2720, 16, 16}, // Mastercard
	{3400, 3499, 15, 15}, {3700, 3799, 15, 15}, // American Express
	{3500, 3599, 16, 19}, {1800, 1800, 15, 15}, {2131, 2131, 15, 15}, // JCB
	{3000, 3059, 14, 19}, {3095, 3095, 14, 19}, {3600, 3699, 14, 19}, {3800, 3999, 14, 19}, // Diners Club
	{6000, 6999, 16, 19}, {8100, 8171, 16, 19}, // Discover, UnionPay, RuPay
	{2200, 2204, 16, 19}, // Mir
	{5018, 5018, 12, 19}, {5020, 5020, 12, 19}, {5038, 5038, 12, 19}, {5893, 5893, 12, 19}, {6304, 6304, 12, 19},
	{6390, 6390, 12, 19}, {6759, 6759, 12, 19}, {6761, 6763, 12, 19}, {5000, 5099, 16, 19}, {5600, 5899, 16, 19}, // Maestro
}

func validCard(s string) bool {
	digits := alnums(s)
	if len(digits) < 12 || !luhn(digits) {
		return false
	}
	prefix := 0
	for _, c := range digits[:4] {
		prefix = prefix*10 + int(c-'0')
	}
	for _, issuer := range issuers {
		if prefix >= issuer.from && prefix <= issuer.to && len(digits) >= issuer.shortest && len(digits) <= issuer.longest {
			return true
		}
	}
	return false
}

const ibanCountries = "AD AE AL AT AZ BA BE BG BH BI BR BY CH CR CY CZ DE DJ DK DO EE EG ES FI FK FO FR GB GE GI GL GR GT HN HR HU " +
	"IE IL IQ IS IT JO KW KZ LB LC LI LT LU LV LY MC MD ME MK MN MR MT MU NI NL NO OM PK PL PS PT QA RO RS RU SA SC SD SE SI SK " +
	"SM SO ST SV TL TN TR UA VA VG XK YE"

func validIBAN(s string) bool {
	chars := alnums(s)
	if len(chars) < 15 || len(chars) > 34 || !strings.Contains(ibanCountries, string(chars[:2])) {
		return false
	}
	rest := 0
	for _, c := range slices.Concat(chars[4:], chars[:4]) {
		if isDigit(c) {
			rest = (rest*10 + int(c-'0')) % 97
		} else {
			rest = (rest*100 + int(c-'A') + 10) % 97
		}
	}
	return rest == 1
}

// validSSN checks the ranges that are never issued; the number has no check digit.
func validSSN(s string) bool {
	d := string(alnums(s))
	return len(d) == 9 && d[:3] != "000" && d[:3] != "666" && d[3:5] != "00" && d[5:] != "0000"
}

// validTaiwanID covers national IDs and both styles of resident number.
func validTaiwanID(s string) bool {
	const letters = "ABCDEFGHJKLMNPQRSTUVXYWZIO" // worth 10 to 35
	chars := alnums(s)
	if len(chars) != 10 || !isLetter(chars[0]) || !allDigits(chars[2:]) {
		return false
	}
	area := strings.IndexByte(letters, chars[0]) + 10
	sum := area/10 + area%10*9
	for i, c := range chars[1:] {
		n := int(c - '0')
		if isLetter(c) {
			n = strings.IndexByte(letters, c) % 10
		}
		sum += n * max(8-i, 1)
	}
	return sum%10 == 0
}

func validTaiwanBusinessID(s string) bool {
	digits := alnums(s)
	if len(digits) != 8 || !allDigits(digits) {
		return false
	}
	sum := 0
	for i, weight := range []int{1, 2, 1, 2, 1, 2, 4, 1} {
		product := int(digits[i]-'0') * weight
		sum += product/10 + product%10
	}
	return sum%5 == 0 || digits[6] == '7' && (sum+1)%5 == 0
}

func validMyNumber(s string) bool {
	digits := alnums(s)
	if len(digits) != 12 || !allDigits(digits) {
		return false
	}
	sum := 0
	for i, weight := range []int{6, 5, 4, 3, 2, 7, 6, 5, 4, 3, 2} {
		sum += int(digits[i]-'0') * weight
	}
	return int(digits[11]-'0') == (11-sum%11)%11%10
}

func validBase58(s string) bool {
	const digits = "123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz"
	if len(s) < 26 || len(s) > 35 {
		return false
	}
	n, base := new(big.Int), big.NewInt(58)
	for _, c := range []byte(s) {
		digit := strings.IndexByte(digits, c)
		if digit < 0 {
			return false
		}
		n.Mul(n, base).Add(n, big.NewInt(int64(digit)))
	}
	if n.BitLen() > 200 {
		return false
	}
	raw := n.FillBytes(make([]byte, 25))
	once := sha256.Sum256(raw[:21])
	twice := sha256.Sum256(once[:])
	return string(twice[:4]) == string(raw[21:])
}
