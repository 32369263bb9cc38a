package scan

import (
	"slices"
	"strings"
)

// The checks of national identifiers. Each takes a value with any separators, in either case.

// digitsOf returns the digits of a value as numbers, or nil unless it has exactly that many, and no letter.
func digitsOf(value string, count int) []int {
	chars := alnums(value)
	if len(chars) != count || !allDigits(chars) {
		return nil
	}
	digits := make([]int, count)
	for i, c := range chars {
		digits[i] = int(c - '0')
	}
	return digits
}

// weighted sums the first digits, each times its weight.
func weighted(digits []int, weights ...int) (sum int) {
	for i, weight := range weights {
		sum += digits[i] * weight
	}
	return sum
}

// crossSum is like weighted, but adds up the digits of each product: 18 counts as 9.
func crossSum(digits []int, weights ...int) (sum int) {
	for i, weight := range weights {
		product := digits[i] * weight
		sum += product/10 + product%10
	}
	return sum
}

// remainder returns the number that the digits spell, modulo divisor.
func remainder(digits []int, divisor int) (rest int) {
	for _, digit := range digits {
		rest = (rest*10 + digit) % divisor
	}
	return rest
}

// base36 gives 0 to 9 for a digit, and 10 to 35 for a capital.
func base36(c byte) int {
	if isDigit(c) {
		return int(c - '0')
	}
	return int(c-'A') + 10
}

// sumDivides returns the check of a number whose weighted digits, the check digit among them, sum to a
// multiple of divisor.
func sumDivides(divisor int, weights ...int) func(string) bool {
	return func(value string) bool {
		digits := digitsOf(value, len(weights))
		return digits != nil && weighted(digits, weights...)%divisor == 0
	}
}

// luhnOf returns the check of a Luhn number of that many digits, which are summed after a fixed prefix.
func luhnOf(prefix string, count int) func(string) bool {
	return func(value string) bool {
		digits := alnums(value)
		return len(digits) == count && luhn(append([]byte(prefix), digits...))
	}
}

// mod1110Of returns the check of an ISO 7064 MOD 11,10 number of that many digits, after a prefix of letters.
func mod1110Of(prefix string, count int) func(string) bool {
	return func(value string) bool {
		digits := digitsOf(strings.TrimPrefix(strings.ToUpper(value), prefix), count)
		carry := 5
		for _, digit := range digits {
			if carry == 0 {
				carry = 10
			}
			carry = (carry*2%11 + digit) % 10
		}
		return digits != nil && carry == 1
	}
}

func validAustralianBusiness(value string) bool {
	digits := digitsOf(value, 11)
	return digits != nil && (weighted(digits, 10, 1, 3, 5, 7, 9, 11, 13, 15, 17, 19)-10)%89 == 0
}

func validAustralianMedicare(value string) bool {
	digits := digitsOf(value, 10)
	return digits != nil && weighted(digits, 1, 3, 7, 9, 1, 3, 7, 9)%10 == digits[8]
}

func brazilianCheck(digits []int, weights ...int) bool {
	return weighted(digits, weights...)*10%11%10 == digits[len(weights)]
}

func validBrazilianCPF(value string) bool {
	digits := digitsOf(value, 11)
	return digits != nil && slices.Min(digits) != slices.Max(digits) &&
		brazilianCheck(digits, 10, 9, 8, 7, 6, 5, 4, 3, 2) &&
		brazilianCheck(digits, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2)
}

// validBrazilianCNPJ also takes the numbers with letters, each of which counts as its ASCII code less 48.
func validBrazilianCNPJ(value string) bool {
	var digits []int
	for _, c := range alnums(value) {
		digits = append(digits, int(c-'0'))
	}
	return len(digits) == 14 && slices.Max(digits) > 0 &&
		brazilianCheck(digits, 5, 4, 3, 2, 9, 8, 7, 6, 5, 4, 3, 2) &&
		brazilianCheck(digits, 6, 5, 4, 3, 2, 9, 8, 7, 6, 5, 4, 3, 2)
}

// validChineseID checks ISO 7064 MOD 11-2, in which X stands for 10.
func validChineseID(value string) bool {
	chars := alnums(value)
	if len(chars) != 18 || !allDigits(chars[:17]) {
		return false
	}
	sum := 0
	for _, c := range chars[:17] {
		sum = (sum + int(c-'0')) * 2 % 11
	}
	return "10X98765432"[sum] == chars[17]
}

func validHongKongID(value string) bool {
	chars := alnums(value)
	if len(chars) != 8 && len(chars) != 9 {
		return false
	}
	sum := 0
	if len(chars) == 8 {
		sum = 36 * 9 // the second letter that is not there counts as 36
	}
	for i, c := range chars {
		sum += base36(c) * (len(chars) - i)
	}
	return sum%11 == 0
}

// validKoreanResident holds for the numbers issued before October 2020. Later ones have no check digit.
func validKoreanResident(value string) bool {
	digits := digitsOf(value, 13)
	return digits != nil && (11-weighted(digits, 2, 3, 4, 5, 6, 7, 8, 9, 2, 3, 4, 5)%11)%10 == digits[12]
}

func validKoreanBusiness(value string) bool {
	digits := digitsOf(value, 10)
	return digits != nil && (weighted(digits, 1, 3, 7, 1, 3, 7, 1, 3, 5, 1)+digits[8]*5/10)%10 == 0
}

// validSpanishID covers the DNI, and the NIE, whose first letter X, Y or Z counts as 0, 1 or 2.
func validSpanishID(value string) bool {
	chars := alnums(value)
	if len(chars) != 9 {
		return false
	}
	if chars[0] >= 'X' {
		chars[0] -= 'X' - '0'
	}
	digits := digitsOf(string(chars[:8]), 8)
	return digits != nil && "TRWAGMYFPDXBNJZSQVHLCKE"[remainder(digits, 23)] == chars[8]
}

func validFinnishID(value string) bool {
	if len(value) != 11 {
		return false
	}
	digits := digitsOf(value[:6]+value[7:10], 9) // the seventh character gives the century
	return digits != nil && strings.IndexByte("0123456789ABCDEFHJKLMNPRSTUVWXY", upper(value[10])) == remainder(digits, 31)
}

func validItalianFiscalCode(value string) bool {
	chars := alnums(value)
	if len(chars) != 16 {
		return false
	}
	const oddPlace = "BAFHJNPRTVCESULDGIMOQKWZYX" // what A to Z, or 0 to 9, count as in the 1st, 3rd, … place
	sum := 0
	for i, c := range chars[:15] {
		n := base36(c)
		if isLetter(c) {
			n -= 10
		}
		if i%2 == 0 {
			n = int(oddPlace[n] - 'A')
		}
		sum += n
	}
	return int(chars[15]-'A') == sum%26
}

// validSwedishID takes the number with or without its century.
func validSwedishID(value string) bool {
	digits := alnums(value)
	return (len(digits) == 10 || len(digits) == 12) && luhn(digits[len(digits)-10:])
}

func validSingaporeID(value string) bool {
	chars := alnums(value)
	if len(chars) != 9 {
		return false
	}
	digits := digitsOf(string(chars[1:8]), 7)
	if digits == nil {
		return false
	}
	// The check letters for the remainders 0 to 10, by the first letter.
	var letters string
	switch chars[0] {
	case 'S':
		letters = "JZIHGFEDCBA"
	case 'T':
		letters = "GFEDCBAJZIH"
	case 'F':
		letters = "XWUTRQPNMLK"
	case 'G':
		letters = "RQPNMLKXWUT"
	case 'M':
		letters = "TRQPNJLKXWU"
	default:
		return false
	}
	return letters[weighted(digits, 2, 7, 6, 5, 4, 3, 2)%11] == chars[8]
}

func validThaiID(value string) bool {
	digits := digitsOf(value, 13)
	return digits != nil && (11-weighted(digits, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2)%11)%10 == digits[12]
}

func validTurkishID(value string) bool {
	digits := digitsOf(value, 11)
	return digits != nil && digits[0] != 0 &&
		weighted(digits, 7, 9, 7, 9, 7, 9, 7, 9, 7)%10 == digits[9] &&
		weighted(digits, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1)%10 == digits[10]
}

// validAadhaar checks Verhoeff's digit: the permuted digits multiply to the identity of the dihedral group D5.
func validAadhaar(value string) bool {
	digits := digitsOf(value, 12)
	slices.Reverse(digits)
	permutation := [10]int{1, 5, 7, 6, 2, 8, 3, 0, 9, 4}
	product := 0
	for place, digit := range digits {
		for range place % 8 {
			digit = permutation[digit]
		}
		product = dihedralProduct(product, digit)
	}
	return digits != nil && product == 0
}

// dihedralProduct multiplies in D5, where 0 to 4 are the rotations and 5 to 9 the reflections.
func dihedralProduct(a, b int) int {
	if a < 5 {
		return (a+b)%5 + b/5*5
	}
	return (a-b+10)%5 + (1-b/5)*5
}

// validIndianGSTIN checks Luhn's algorithm in base 36.
func validIndianGSTIN(value string) bool {
	chars := alnums(value)
	sum := 0
	for i, c := range chars {
		product := base36(c) * (1 + i%2)
		sum += product/36 + product%36
	}
	return len(chars) == 15 && sum%36 == 0
}

// lettersAsNumbers spells each letter of a value as its place in the alphabet, from 01 to 26.
func lettersAsNumbers(value string) string {
	var out []byte
	for _, c := range alnums(value) {
		if isLetter(c) {
			place := c - 'A' + 1
			out = append(out, '0'+place/10, '0'+place%10)
		} else {
			out = append(out, c)
		}
	}
	return string(out)
}

func validGermanPension(value string) bool {
	digits := digitsOf(lettersAsNumbers(value), 13)
	return digits != nil && crossSum(digits, 2, 1, 2, 5, 7, 1, 2, 1, 2, 1, 2, 1)%10 == digits[12]
}

func validGermanHealthInsurance(value string) bool {
	digits := digitsOf(lettersAsNumbers(value), 11)
	return digits != nil && crossSum(digits, 1, 2, 1, 2, 1, 2, 1, 2, 1, 2)%10 == digits[10]
}

func validDEA(value string) bool {
	if len(value) != 9 {
		return false
	}
	digits := digitsOf(value[2:], 7)
	return digits != nil && weighted(digits, 1, 2, 1, 2, 1, 2)%10 == digits[6]
}

// validSSN checks the ranges that are never issued; the number has no check digit.
func validSSN(value string) bool {
	d := string(alnums(value))
	return len(d) == 9 && d[:3] != "000" && d[:3] != "666" && d[3:5] != "00" && d[5:] != "0000"
}

// validTaiwanID covers national IDs and both styles of resident number.
func validTaiwanID(value string) bool {
	const letters = "ABCDEFGHJKLMNPQRSTUVXYWZIO" // worth 10 to 35
	chars := alnums(value)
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

func validTaiwanBusinessID(value string) bool {
	digits := digitsOf(value, 8)
	if digits == nil {
		return false
	}
	sum := crossSum(digits, 1, 2, 1, 2, 1, 2, 4, 1)
	return sum%5 == 0 || digits[6] == 7 && (sum+1)%5 == 0
}

func validMyNumber(value string) bool {
	digits := digitsOf(value, 12)
	return digits != nil && (11-weighted(digits, 6, 5, 4, 3, 2, 7, 6, 5, 4, 3, 2)%11)%11%10 == digits[11]
}
