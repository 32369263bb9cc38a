package scan

import (
	"slices"
	"strings"
)

// A refiner trims a match. It turns one down by returning an empty range.
type refiner func(text string, start, end int) (int, int)

var refiners = map[string]refiner{
	"edges": edges, "prefix": prefix, "after_colon": afterColon,
	"number": number, "alone": alone, "unsigned": unsigned, "not_dialled": notDialled, "not_amount": notAmount, "not_date": notDate, "not_timestamp": notTimestamp,
	"phone": phone, "international": international, "iban": ibanPrefix, "identifier": identifierValue,
	"email": email, "cjk_email": cjkEmail, "ipv4": ipv4, "ipv6": ipv6, "handle": handle,
	"mac": macAddress, "profile_url": profileURL, "spelt_email": speltEmail, "mixed": mixed,
	"not_hex": notHex, "not_date_code": notDateCode,
	"not_template": notTemplate, "not_variable": notVariable,
	"random": random, "literal": literal, "secret_or_word": typedSecret, "in_secret_command": inSecretCommand,
	"en_name": englishName, "en_full_name": englishFullName, "not_heading": notHeading, "not_acronym": notAcronym,
	"en_address": englishAddress, "en_address_whole": wholeEnglishAddress, "like_address": likeAddress, "trim_stop": trimStop,
	"not_in_licence": notInLicence, "not_code": unquoted,
	"ja_name": japaneseName, "ja_surname": japaneseSurname, "ja_rare_surname": japaneseRareSurname,
	"not_count": notCount, "ja_labelled": japaneseLabelled, "ja_address": japaneseAddress,
	"zh_name": chineseName, "zh_titled": chineseTitled, "zh_alone": chineseAlone, "zh_likely": chineseLikely,
	"zh_address": chineseAddress, "cjk_place": cjkPlace,
}

func keepIf(ok bool, start, end int) (int, int) {
	if !ok {
		return start, start
	}
	return start, end
}

// byteAt returns 0 outside the text.
func byteAt(text string, at int) byte {
	if at < 0 || at >= len(text) {
		return 0
	}
	return text[at]
}

func before(text string, at, length int) string { return text[max(at-length, 0):at] }

func hasAnyPrefix(s string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(p string) bool { return strings.HasPrefix(s, p) })
}

func hasAnySuffix(s string, suffixes ...string) bool {
	return slices.ContainsFunc(suffixes, func(p string) bool { return strings.HasSuffix(s, p) })
}

func countDigits(s string) (n int) {
	for _, c := range []byte(s) {
		if isDigit(c) {
			n++
		}
	}
	return n
}

func wordSet(list string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(list) {
		set[word] = true
	}
	return set
}

// edges drops what a pattern takes in place of a word boundary: an underscore,
// or the TEL that is written hard against a number.
func edges(text string, start, end int) (int, int) {
	label := text[start:min(start+3, end)]
	isPhoneLabel := strings.EqualFold(label, "tel") || strings.EqualFold(label, "fax")
	if text[start] == '_' {
		start++
	} else if isPhoneLabel && !isLetter(byteAt(text, start+3)) {
		start += 3
	}
	if text[end-1] == '_' {
		end--
	}
	return start, end
}

// prefix is edges for a value that may itself end in an underscore.
func prefix(text string, start, end int) (int, int) {
	start, _ = edges(text, start, end)
	return start, end
}

func afterColon(text string, start, end int) (int, int) {
	_, value, _ := strings.Cut(text[start:end], ":")
	return end - len(strings.TrimLeft(value, " ")), end
}
