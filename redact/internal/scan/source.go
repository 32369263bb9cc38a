package scan

import (
	"net/netip"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/redactkit/redactkit/redact/internal/namemodel"
)

// IsCredit reports whether a text is written as a source file credits a person: two or more words, each with one
// capital, that are not all ordinary. Types, constants and products are written otherwise.
func IsCredit(text string) bool {
	words := 0
	for word := range strings.FieldsSeq(text) {
		first, size := utf8.DecodeRuneInString(word)
		switch {
		case nameParticles[word], unicode.IsUpper(first) && strings.Trim(word[size:], ".") == "":
		case !unicode.IsUpper(first) || word == strings.ToUpper(word) && words == 0:
			return false
		default:
			words++
		}
	}
	return strings.Contains(text, " ") && words > 0 && !isPhrase(text)
}

// IsInLicence reports whether a range is in the licence notice of a source file, where an address is its publisher's.
func IsInLicence(text string, start, end int) bool {
	start, end = notInLicence(text, start, end)
	return start == end
}

// IsFiller reports whether a value is one that samples have: John Doe, or a number that counts up or repeats a digit.
func IsFiller(value string) bool {
	if value == "John Doe" || value == "Jane Doe" || value == "John Smith" || value == "Jane Smith" {
		return true
	}
	value = strings.TrimPrefix(value, "+")
	return countDigits(value) == len(value) && value != "" &&
		(strings.Contains("01234567890123456789", value) || strings.Trim(value, value[:1]) == "")
}

// IsWordy reports whether a text is ordinary words with signs between them, as some/key is.
func IsWordy(text string) bool {
	if len(text) > 4*longestWord || countDigits(text) > 0 || strings.Contains(text, "@") {
		return false
	}
	for word := range strings.FieldsSeq(Words(text)) {
		if len(word) > 1 && !IsOrdinary(word) {
			return false
		}
	}
	return true
}

// NamesSecret reports whether a value only says what belongs in its place: new_password, your-api-key.
func NamesSecret(value string) bool {
	words := strings.Fields(Words(value))
	return len(words) > 1 && IsIdentifier(value) && secretWords[words[len(words)-1]] && IsWordy(value)
}

// wellKnownHosts are the public resolvers, and the addresses at which every cloud answers its own machines.
var wellKnownHosts = wordSet(`1.1.1.1 1.0.0.1 8.8.8.8 8.8.4.4 9.9.9.9 149.112.112.112 169.254.169.254 169.254.170.2 169.254.170.23
	2606:4700:4700::1001 2620:fe::fe 2620:fe::9
	2001:4860:4860::8888 2001:4860:4860::8844 2606:4700:4700::1111 fd00:ec2::254 fe80::1`)

// IsWellKnownHost reports whether an IP address is a constant of the internet, or the last of a range.
func IsWellKnownHost(address string) bool {
	return wellKnownHosts[address] || strings.HasSuffix(address, ".255.255") && strings.Trim(address, ".0123456789") == ""
}

// IsCoinage reports whether a word is made of a common one and another, or an ending: Testnet, Clusterer.
func IsCoinage(word string) bool {
	for cut := len("test"); cut < len(word)-1; cut++ {
		rest := word[cut:]
		if IsOrdinary(word[:cut]) && (rest == "er" || len(rest) > 2 && IsOrdinary(rest)) {
			return true
		}
	}
	return false
}

// linkKinds stand before the @ of a link in a library's manual, or of a qualified keyword in Kotlin.
var linkKinds = wordSet(`alias callback class const ctor enum error flags func iface method property signal struct type
	vfunc this super return`)

// IsMemberLink reports whether what looks like a mail address is code: a link such as method@Pango.Layout.set, Kotlin's
// this@Outer.field, or Python's product x@self.weight.
func IsMemberLink(value string) bool {
	local, domain, _ := strings.Cut(value, "@")
	isOperand := hasAnyPrefix(domain, "self.", "np.", "torch.") && len(domain)-strings.LastIndexByte(domain, '.') > len(".com")
	return isOperand || linkKinds[local] && isUpper(byteAt(domain, 0))
}

// IsPhraseName reports whether a text is a program's name of three or more words, nearly all of them ordinary.
func IsPhraseName(text string) bool {
	if len(text) > 4*longestWord || strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) }) {
		return false
	}
	words := strings.Fields(Words(text))
	ordinary := 0
	for _, word := range words {
		if len(word) > 2 && IsOrdinary(word) {
			ordinary++
		}
	}
	return len(words) >= 3 && 3*ordinary >= 2*len(words)
}

// IsPlainWord reports whether a value is an ordinary word that is not written as a name is: profile, MAX.
func IsPlainWord(value string) bool {
	isOneCase := value == strings.ToLower(value) || value == strings.ToUpper(value)
	return isOneCase && value[0] < utf8.RuneSelf && IsOrdinary(value) && !isCommonName(value) && !namemodel.IsSurname(value)
}

// IsCitedSection reports whether a range of a script, which reads as an IP address, is the number of a standard's
// section in a comment: # 802.11-2016 9.4.2.159.
func IsCitedSection(text string, start, end int) bool {
	addr, err := netip.ParseAddr(text[start:end])
	if err != nil || !addr.Is4() {
		return false
	}
	parts := addr.As4()
	lead := before(text, start, 100)
	_, comment, _ := strings.Cut(lead[strings.LastIndexByte(lead, '\n')+1:], "# ")
	return parts[0] != 10 && max(parts[0], parts[1], parts[2]) <= 30 && countDigits(comment) > 2 && !addressWord.MatchString(comment)
}
