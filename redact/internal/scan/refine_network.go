package scan

import (
	"net/netip"
	"regexp"
	"strings"
)

var fileSuffixes = wordSet(`png jpg jpeg gif svg webp js css json txt go service socket target timer slice mount
	tgz gz zip html`)

var sshExtensions = wordSet("eow fstatvfs fsync hardlink hostkeys keepalive limits lsetstat ping statvfs tun zlib")

func email(text string, start, end int) (int, int) {
	if followsURLUser(text, start) {
		return start, start
	}
	local, domain, _ := strings.Cut(text[start:end], "@")
	isVersion := len(domain) > 2 && domain[0] == 'v' && isDigit(domain[1]) && domain[2] == '.'
	isFile := fileSuffixes[domain[strings.LastIndexByte(domain, '.')+1:]]
	hasHyphen := strings.Contains(local, "-") || byteAt(text, start-1) == '-'
	isAlgorithm := (domain == "openssh.com" || domain == "libssh.org") && (hasHyphen || sshExtensions[local]) // as SSH names them
	isVerb := (local == "s" || local == "v") && hasAnySuffix(text[:start], "%", "]")                          // of a format string
	return keepIf(local != "git" && !isVerb && !isAlgorithm && !isVersion && !isFile, start, end)
}

// followsURLUser reports whether a position is that of the password in scheme://user:password@host.
func followsURLUser(text string, at int) bool {
	if byteAt(text, at-1) != ':' {
		return false
	}
	word := before(text, at-1, 64)
	word = word[strings.LastIndexAny(word, " \n\"'")+1:]
	_, user, inURL := strings.Cut(word, "://")
	return inURL && !strings.ContainsAny(user, "/?")
}

var notMailboxes = wordSet(`look looked looking available found us me it is are was work works working hosted here
	online more them him her you located and or`)

// speltEmail turns down a sentence that only reads like an address, as "look at example dot com" does.
func speltEmail(text string, start, end int) (int, int) {
	local, _, _ := strings.Cut(text[start:end], " at ")
	return keepIf(!notMailboxes[strings.ToLower(local)], start, end)
}

// cjkEmail starts a CJK local part after the word that introduces it.
func cjkEmail(text string, start, end int) (int, int) {
	local, _, _ := strings.Cut(text[start:end], "@")
	if cut := strings.LastIndexAny(local, "給到至是為箱件絡はへをがの"); cut >= 0 && cut+3 < len(local) {
		start += cut + 3
	}
	return email(text, start, end)
}

var versionWord = regexp.MustCompile(`(?:(?i:(?:\b|_)(?:v|ver|sect?|sections?|rfc ?\d*|chapter|clause|table|step|build` +
	`|release|rev|firmware|kernel|oid|fips|sp|annex|appendix)|versions?_*|§|バージョン|版本)` +
	`[\s.,:="'(>]{0,5}(?:[\d.-]+,? (?:and |or )?)?|\b[A-Z]\w+/|[=<>~]=|[a-z]-)$`)

// packageRevision is what a distribution adds to a version: -3.5ubuntu2, -1.el9, +dfsg.
var packageRevision = regexp.MustCompile(`^(?:-\d[\d.]*)?[+~]?(?:ubuntu|deb|dfsg|build|el\d|fc\d)`)

// objectIDs start the four-part ASN.1 object identifiers that certificates and their libraries are full of.
var objectIDs = []string{
	"1.0.", "1.3.6.", "1.3.14.", "1.3.36.", "1.3.101.", "1.3.132.", "1.3.133.", "1.2.156.", "2.23.", "2.5.1.",
	"2.5.4.", "2.5.5.", "2.5.6.", "2.5.8.", "2.5.13.", "2.5.18.", "2.5.21.", "2.5.29.",
}

// ipv4 turns down what names no host: a loopback or multicast address, a network, a mask, a version or an
// object identifier.
func ipv4(text string, start, end int) (int, int) {
	start, end = edges(text, start, end)
	addr, err := netip.ParseAddr(text[start:end])
	if err != nil {
		return start, start
	}
	parts := addr.As4()
	if addr.IsLoopback() || addr.IsMulticast() || parts[0] == 0 || parts[0] == 255 {
		return start, start
	}
	previous := byteAt(text, start-2)
	if byteAt(text, start-1) == '.' && (isDigit(previous) || isLetter(previous) && !isAlnum(byteAt(text, start-3))) {
		return start, start
	}
	// A fifth part makes it an object identifier, or else is the port, as tcpdump writes it.
	if byteAt(text, end) == '.' && isDigit(byteAt(text, end+1)) && parts[0] < 10 {
		return start, start
	}
	if parts[0] < 10 && packageRevision.MatchString(text[end:min(end+16, len(text))]) {
		return start, start
	}
	lead := before(text, start, 32)
	if hasAnyPrefix(text[start:end], objectIDs...) && !addressWord.MatchString(lead) {
		return start, start
	}
	if parts[0] == 10 && strings.HasSuffix(lead, "-") { // as in a cloud's host names
		return start, end
	}
	isNetwork := parts[3] == 0 && (parts[2] == 0 || byteAt(text, end) == '/' && isDigit(byteAt(text, end+1)))
	if isNetwork || isSection(parts, text, start) {
		return start, start
	}
	// Versions and sections have small parts, or end in zeros as a browser's does.
	couldBeVersion := parts[0] < 10 || parts[0] < 30 && parts[1] < 30 && parts[0] != 10 || parts[1] == 0
	return keepIf(!couldBeVersion || !versionWord.MatchString(lead), start, end)
}

// isSection recognises the number of a standard's section in a comment of source code, such as 7.15.2.1.
func isSection(parts [4]byte, text string, start int) bool {
	if parts[0] == 10 || max(parts[0], parts[1], parts[2]) > 30 || parts[3] > 50 {
		return false
	}
	lead := before(text, start, 100)
	line := strings.TrimLeft(lead[strings.LastIndexByte(lead, '\n')+1:], " \t")
	isComment := strings.Contains(line, "/*") || strings.Contains(line, "// ") || hasAnyPrefix(line, "* ", "** ")
	return isComment && !addressWord.MatchString(line)
}

var addressWord = regexp.MustCompile(`(?i)(?:ip|addr(?:ess)?|host|from|client|peer|src|dst|://)\W{0,4}$`)

func ipv6(text string, start, end int) (int, int) {
	if text[end-1] == ':' && text[end-2] != ':' {
		end--
	}
	value := text[start:end]
	addr, err := netip.ParseAddr(value)
	first, _, _ := strings.Cut(value, ":")
	if err != nil || addr.Unmap().IsLoopback() || addr.Unmap().IsUnspecified() || addr.IsMulticast() || countDigits(value) == 0 {
		return start, start
	}
	inUse := len(first) == 4 && strings.Contains("23fF", first[:1]) || addr.Is4In6() || first == "64"
	inFull := strings.Count(value, ":") == 7 && len(value) > 23
	inWord := isAlnum(byteAt(text, start-1)) || isAlnum(byteAt(text, end))
	isNetwork := strings.HasSuffix(value, "::") && strings.Count(value, ":") <= len("::")+1
	return keepIf((inUse || inFull) && !inWord && !isNetwork, start, end)
}

// macAddress wants the address of one device: no group address, no filler, and no part of a key's fingerprint.
func macAddress(text string, start, end int) (int, int) {
	value := text[start:end]
	separator := value[strings.IndexAny(value, ":-.")]
	goesBack := byteAt(text, start-1) == separator && isHex(byteAt(text, start-2)) && isHex(byteAt(text, start-3)) &&
		!isAlnum(byteAt(text, start-4))
	goesOn := byteAt(text, end) == separator && (isHex(byteAt(text, end+1)) || wrapsToHex(text[end+1:], separator))
	digits := string(alnums(value))
	isFiller := digits[:10] == "0000000000" || digits == "FFFFFFFFFFFF"
	isGroup := hasAnyPrefix(digits, "01005E", "0180C2", "3333")
	// Without a letter, 10-20-30-40-50-60 and 2026.0315.1020 are more often something else.
	isPlain := separator != ':' && countDigits(value) == 12
	return keepIf(!goesBack && !goesOn && !isFiller && !isGroup && !isPlain, start, end)
}

// wrapsToHex reports whether a line ends here, and the next one goes on with a pair of hex digits, in a comment or not.
func wrapsToHex(text string, separator byte) bool {
	next := strings.TrimLeft(text[:min(len(text), 32)], "\r\n\t /*#")
	return hasAnyPrefix(text, "\n", "\r\n") && isHex(byteAt(next, 0)) && isHex(byteAt(next, 1)) && byteAt(next, 2) == separator
}

func isHex(c byte) bool { return isDigit(c) || (c|0x20)-'a' < 6 }

// sitePages are the first parts of a path on a social site that name no account.
var sitePages = wordSet(`about accounts ads api business dialog direct docs events explore groups hashtag help home i
	intent legal login marketplace messages notifications oauth oauth2 p pages photo photo.php plugins policies policy
	privacy reel reels search settings share share.php sharer sharer.php signup stories terms tos tr watch widgets
	widgets.js user users username path handle example`)

// serviceHosts are the parts of a social site that have no accounts' pages.
var serviceHosts = strings.Fields("api graph dev developer developers blog help support business ads upload stream platform")

// profileURL wants the page of an account. Its host is masked with it, so that a handle which is also a word
// does not spread.
func profileURL(text string, start, end int) (int, int) {
	value := text[start:end]
	account := strings.ToLower(value[strings.LastIndexByte(value, '/')+1:])
	inOtherHost := byteAt(text, start-1) == '-' ||
		byteAt(text, start-1) == '.' && hasAnySuffix(before(text, start-1, 12), serviceHosts...)
	isVersion := strings.HasPrefix(account, "v") && strings.Contains(account, ".") && version.MatchString(account)
	return keepIf(!sitePages[account] && !isVersion && !inOtherHost, start, end)
}

// handle wants an account's name in CJK prose, not the start of an English sentence or a URL.
func handle(text string, start, end int) (int, int) {
	next := byteAt(text, end)
	goesOn := next == ':' || next == '(' || next == '@' || next == ' ' && isLetter(byteAt(text, end+1))
	isCJK := func(r rune) bool { return r > 0x3000 && r != 0xfffd }
	inEnglish := !strings.ContainsFunc(before(text, start, 30), isCJK) && !strings.Contains(before(text, start, 12), "ID")
	return keepIf(!goesOn && !inEnglish && !isPlaceholder(text[start:end]), start, end)
}
