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
	"au_abn":         {validAustralianBusiness, false},
	"au_acn":         {sumDivides(10, 8, 7, 6, 5, 4, 3, 2, 1, 1), false},
	"au_medicare":    {validAustralianMedicare, false},
	"au_tfn":         {sumDivides(11, 1, 4, 3, 7, 5, 8, 6, 9, 10), false},
	"br_cnpj":        {validBrazilianCNPJ, false},
	"br_cpf":         {validBrazilianCPF, false},
	"ca_sin":         {luhnOf("", 9), false},
	"cn_id":          {validChineseID, false},
	"de_health":      {validGermanHealthInsurance, false},
	"de_pension":     {validGermanPension, true},
	"de_tax_id":      {mod1110Of("", 11), false},
	"de_vat":         {mod1110Of("DE", 9), false},
	"es_id":          {validSpanishID, true},
	"fi_id":          {validFinnishID, true},
	"hk_id":          {validHongKongID, false},
	"in_aadhaar":     {validAadhaar, false},
	"in_gstin":       {validIndianGSTIN, true},
	"it_fiscal_code": {validItalianFiscalCode, true},
	"it_vat":         {luhnOf("", 11), false},
	"kr_brn":         {validKoreanBusiness, false},
	"kr_rrn":         {validKoreanResident, false},
	"pl_pesel":       {sumDivides(10, 1, 3, 7, 9, 1, 3, 7, 9, 1, 3, 1), false},
	"se_id":          {validSwedishID, false},
	"sg_nric":        {validSingaporeID, true},
	"th_id":          {validThaiID, false},
	"tr_id":          {validTurkishID, false},
	"uk_nhs":         {sumDivides(11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1), false},
	"us_aba":         {sumDivides(10, 3, 7, 1, 3, 7, 1, 3, 7, 1), false},
	"us_dea":         {validDEA, false},
	"us_npi":         {luhnOf("80840", 10), false},
	"za_id":          {luhnOf("", 13), false},
}

// Checksums lists the names that a form may validate with.
func Checksums() []string { return slices.Sorted(maps.Keys(checksums)) }

// alnums drops separators, and raises letters to capitals.
func alnums(s string) []byte {
	out := make([]byte, 0, 36)
	for _, c := range []byte(s) {
		if isAlnum(c) {
			out = append(out, upper(c))
		}
	}
	return out
}

func upper(c byte) byte {
	if isLetter(c) {
		return c &^ 0x20
	}
	return c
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
	{6000, 6999, 16, 19}, {8100, 8171, 16, 19}, {8200, 8299, 16, 16}, // Discover, UnionPay, RuPay
	{2200, 2205, 16, 19},                                                                   // Mir, BORICA
	{9792, 9792, 16, 16}, {9704, 9704, 16, 19}, {9860, 9860, 16, 16}, {8600, 8600, 16, 16}, // Troy, Napas, Humo, Uzcard
	{1000, 1399, 15, 15}, // UATP, less the range of timestamps
	// Maestro
	{5018, 5018, 12, 19}, {5020, 5020, 12, 19}, {5038, 5038, 12, 19}, {5893, 5893, 12, 19}, {6304, 6304, 12, 19},
	{6390, 6390, 12, 19}, {6759, 6759, 12, 19}, {6761, 6763, 12, 19}, {5000, 5099, 16, 19}, {5600, 5899, 16, 19},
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
		inRange := issuer.from <= prefix && prefix <= issuer.to
		if inRange && issuer.shortest <= len(digits) && len(digits) <= issuer.longest {
			return true
		}
	}
	return false
}

// ibanCountries are those of the IBAN registry, and then some that use IBANs without being in it.
const ibanCountries = "AD AE AL AT AZ BA BE BG BH BI BR BY CH CR CY CZ DE DJ DK DO EE EG ES FI FK FO FR GB GE GI " +
	"GL GR GT HN HR HU IE IL IQ IS IT JO KW KZ LB LC LI LT LU LV LY MC MD ME MK MN MR MT MU NI NL NO OM PK PL PS " +
	"PT QA RO RS RU SA SC SD SE SI SK SM SO ST SV TL TN TR UA VA VG XK YE " +
	"AO BJ CI CM DZ IR MA MG ML MZ SN"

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

func validBase58(s string) bool {
	const digits = "123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz"
	if len(s) < 26 || len(s) > 35 {
		return false
	}
	n := new(big.Int)
	base := big.NewInt(58)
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
