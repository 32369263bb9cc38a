package scan

import (
	"net/netip"
	"regexp"
	"strings"
)

var fileSuffixes = wordSet("png jpg jpeg gif svg webp js css json txt go service socket target timer slice mount tgz gz zip html")

func email(text string, start, end int) (int, int) {
	local, domain, _ := strings.Cut(text[start:end], "@")
	// In scheme://user:password@host the host is no part of any address.
	if byteAt(text, start-1) == ':' {
		word := before(text, start-1, 64)
		if word = word[strings.LastIndexAny(word, " \n\"'")+1:]; strings.Contains(word, "://") && !strings.ContainsAny(word[strings.Index(word, "://")+3:], "/?") {
			return start, start
		}
	}
	isVersion := len(domain) > 2 && domain[0] == 'v' && isDigit(domain[1]) && domain[2] == '.'
	return keepIf(local != "git" && !isVersion && !fileSuffixes[domain[strings.LastIndexByte(domain, '.')+1:]], start, end)
}

// cjkEmail starts a CJK local part after the word that introduces it.
func cjkEmail(text string, start, end int) (int, int) {
	local, _, _ := strings.Cut(text[start:end], "@")
	if cut := strings.LastIndexAny(local, "給到至是為箱件絡はへをがの"); cut >= 0 && cut+3 < len(local) {
		start += cut + 3
	}
	return email(text, start, end)
}

var versionWord = regexp.MustCompile(`(?:(?i:\b(?:v|ver|versions?|sec|sections?|rfc ?\d*|chapter|clause|table|step|build|release|rev|firmware|kernel|oid|fips|sp|annex|appendix)|§|バージョン|版本)[\s.,:="']{0,3}(?:[\d.-]+,? (?:and |or )?)?|\b[A-Z]\w+/|==|[a-z]-)$`)

func ipv4(text string, start, end int) (int, int) {
	start, end = edges(text, start, end)
	addr, err := netip.ParseAddr(text[start:end])
	inLonger := byteAt(text, start-1) == '.' && isAlnum(byteAt(text, start-2)) && (isDigit(text[start-2]) || !isAlnum(byteAt(text, start-3)))
	if byteAt(text, end) == '.' && isDigit(byteAt(text, end+1)) {
		// tcpdump writes the port as a fifth part.
		inLonger = inLonger || err != nil || addr.As4()[0] < 10
	}
	if err != nil || inLonger || addr.IsLoopback() || addr.IsMulticast() || addr.As4()[0] == 0 || addr.As4()[0] == 255 {
		return start, start
	}
	// Versions and sections have small parts, or end in zeros as a browser's does.
	parts := addr.As4()
	couldBeVersion := parts[0] < 30 && parts[1] < 30 && parts[0] != 10 || parts[1] == 0
	return keepIf(!couldBeVersion || !versionWord.MatchString(before(text, start, 32)) || parts[0] == 10 && byteAt(text, start-1) == '-', start, end)
}

func ipv6(text string, start, end int) (int, int) {
	if text[end-1] == ':' && text[end-2] != ':' {
		end--
	}
	value := text[start:end]
	addr, err := netip.ParseAddr(value)
	first, _, _ := strings.Cut(value, ":")
	routable := len(first) == 4 && strings.Contains("23fF", first[:1]) || addr.Is4In6() || first == "64" || strings.Count(value, ":") == 7 && len(value) > 23
	return keepIf(err == nil && routable && !addr.Unmap().IsLoopback() && !addr.IsMulticast() && countDigits(value) > 0 &&
		!isAlnum(byteAt(text, end)) && !isAlnum(byteAt(text, start-1)), start, end)
}

// handle wants an account's name in CJK prose, not the start of an English sentence or a URL.
func handle(text string, start, end int) (int, int) {
	next := byteAt(text, end)
	goesOn := next == ':' || next == '(' || next == '@' || next == ' ' && isLetter(byteAt(text, end+1))
	inEnglish := !strings.ContainsFunc(before(text, start, 30), func(r rune) bool { return r > 0x3000 && r != 0xfffd }) &&
		!strings.Contains(before(text, start, 12), "ID")
	return keepIf(!goesOn && !inEnglish && !isPlaceholder(text[start:end]), start, end)
}
