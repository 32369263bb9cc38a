package scan

import (
	"regexp"
	"strings"
)

// random wants what a machine generated rather than a word or an identifier.
func random(text string, start, end int) (int, int) {
	value := strings.TrimRight(text[start:end], ".")
	end = start + len(value)
	value = value[strings.IndexByte(value, ' ')+1:] // past a scheme
	digits, humps := countDigits(value), 0
	for i := 1; i < len(value); i++ {
		if value[i]-'A' < 26 && value[i-1]-'a' < 26 {
			humps++
		}
	}
	likely := digits > 0 && len(value) >= 8 || len(value) >= 16 && humps*6 >= len(value) || len(value) >= 24 && !strings.ContainsAny(value, "._-/")
	return keepIf(likely && !isPlaceholder(value), start, end)
}

// literal wants any value that is not a placeholder, or the gap between two strings of code.
func literal(text string, start, end int) (int, int) {
	value := text[start:end]
	return keepIf(!isPlaceholder(value) && !isStandIn(value) && !isSecretsName(value) && !hasAnyPrefix(value, " ", "+", ",", ")"), start, end)
}

// isSecretsName recognises the name of a variable that would hold a secret, such as ACCESS_TOKEN.
func isSecretsName(value string) bool {
	return isConstant(value) && hasAnySuffix(value, "_KEY", "_PASSWORD", "_PASS", "_TOKEN", "_SECRET")
}

// notVariable turns down a scheme with a variable's name for its token: Bearer ACCESS_TOKEN.
func notVariable(text string, start, end int) (int, int) {
	value := text[start:end]
	return keepIf(!isSecretsName(value[strings.LastIndexByte(value, ' ')+1:]), start, end)
}

var (
	nextParameter = regexp.MustCompile(`[;&,][A-Za-z_][\w .-]*(?:=|$)`)
	expression    = regexp.MustCompile(`^[&*!]?[A-Za-z_][\w.:]*[(\[{]|^[&*!]?[A-Za-z_]\w*(?:(?:\.|->|::)[A-Za-z_]\w*)+$|^[(\[{|>=]|^[~.]?/[\w./-]+$`)
	hexConstant   = regexp.MustCompile(`^-?0x[[:xdigit:]]{1,16}$`)
)

// unquoted trims a value that has no quotes, and turns it down if it is code.
func unquoted(text string, start, end int) (int, int) {
	if cut := nextParameter.FindStringIndex(text[start:end]); cut != nil && (text[start+cut[1]-1] == '=' || text[start+cut[0]] == ';') {
		end = start + cut[0]
	}
	value := strings.TrimRight(text[start:end], ",;.")
	for _, pair := range []string{"()", "[]", "{}", "<>"} {
		if strings.HasSuffix(value, pair[1:]) && !strings.Contains(value, pair[:1]) {
			value = strings.TrimRight(value, pair[1:])
		}
	}
	isCode := expression.MatchString(value) && (strings.ContainsAny(value, "([{") && !endsInside(value) || countDigits(value) < 3 && !strings.ContainsAny(value, "([{"))
	isCode = isCode || hexConstant.MatchString(value)
	return keepIf(len(value) >= 3 && !isPlaceholder(value) && !isCode, start, start+len(value))
}

// endsInside tells ab(9Xk from f(x), f(x, y), f("x") and f(.
func endsInside(value string) bool {
	last := value[len(value)-1]
	return !strings.ContainsAny(value, `)]}"'.`) && isAlnum(last) && countDigits(value) > 0 && len(value) >= 8
}

// typedSecret is for a secret in a sentence, where a plain word is more likely the sentence's.
func typedSecret(text string, start, end int) (int, int) {
	start, end = unquoted(text, start, end)
	value := text[start:end]
	isCount := hasAnyPrefix(text[end:], units...)
	return keepIf(!isCount && (countDigits(value) > 0 || strings.ContainsAny(value, "!@#$%^&")), start, end)
}

// units follow a number that describes a password, as in "8 characters".
var units = []string{"文字", "桁", "位", "個", "碼", "年", "回", "次", " characters", " digits"}

// inSecretCommand tells the literals of `kubectl create secret` from those of a ConfigMap.
func inSecretCommand(text string, start, end int) (int, int) {
	lead := before(text, start, 1024)
	return keepIf(strings.HasPrefix(lead[max(strings.LastIndex(lead, "create "), 0):], "create secret"), start, end)
}

// notTemplate turns down a single name=value whose value is a placeholder.
func notTemplate(text string, start, end int) (int, int) {
	_, value, _ := strings.Cut(text[start:end], "=")
	return keepIf(strings.Contains(value, ";") || !isPlaceholder(value), start, end)
}
