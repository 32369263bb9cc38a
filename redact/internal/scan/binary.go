package scan

// Base64 is taken for binary data when this much of it stands around a match. No more than
// base64Sample bytes are looked at on each side.
const (
	leastBase64  = 32
	base64Sample = 48
)

func isBase64(c byte) bool { return isAlnum(c) || c == '+' || c == '/' }

// isInsideBinary reports whether a match is a chance part of a hash, a signature or an image in base64.
// Base64 that holds text is decoded and matched on its own.
func isInsideBinary(text string, start, end int) bool {
	if !isBase64(byteAt(text, start-1)) && !isBase64(byteAt(text, end)) {
		return false
	}
	for at := start; at < end; at++ {
		if !isBase64(text[at]) {
			return false
		}
	}
	from := start
	for from > start-base64Sample && isBase64(byteAt(text, from-1)) {
		from--
	}
	to := end
	for to < end+base64Sample && isBase64(byteAt(text, to)) {
		to++
	}
	around := text[from:start] + text[end:to]
	upper := 0
	slashes := 0
	for i := range len(around) {
		if isUpper(around[i]) {
			upper++
		} else if around[i] == '/' {
			slashes++
		}
	}
	// A URL's path has the same alphabet, but few capitals and many slashes.
	return len(around) >= leastBase64 && 4*upper >= len(around) && 12*slashes <= len(around)
}
