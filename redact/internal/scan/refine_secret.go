package scan

import (
	"regexp"
	"strings"

	"github.com/redactkit/redactkit/internal/textnorm"
)

var placeholders = wordSet(`null nil none undefined true false n/a na nan unknown string str text required optional empty
	redacted hidden masked todo tbd yes no なし 無 不明 未設定 未登録`)

var template = regexp.MustCompile(`^(?:\$\{[^}]*\}?|\$\(.*|\$[A-Z_][A-Z0-9_]*|\$[a-z_]+|\$\d|\{\{.*|\{\w*\}|<[\w -]+>|%[-+#]?[sqvdw]\b.*|%\(?\w+\)?s?%|\[[A-Z0-9_]+\]|secret://.*|(?i:your[-_ ].*)|[-*x.•●?_ ]+|\*{4}\w{0,4})$`)

// isPlaceholder recognises what stands where a value would: nothing, a
// variable, a mask, or a token.
func isPlaceholder(value string) bool {
	if value == "" || value == textnorm.Hole {
		return true
	}
	if len(value) <= 9 && placeholders[strings.ToLower(value)] {
		return true
	}
	return (!isAlnum(value[0]) && value[0] < 0x80 || hasAnyPrefix(value, "secret:", "your", "YOUR", "xxx", "•", "●")) && template.MatchString(value)
}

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
	return keepIf(!isPlaceholder(value) && !hasAnyPrefix(value, " ", "+", ",", ")"), start, end)
}

var (
	nextParameter = regexp.MustCompile(`[;&,][A-Za-z_][\w .-]*(?:=|$)`)
	expression    = regexp.MustCompile(`^[&*!]?[A-Za-z_][\w.:]*[(\[{]|^[&*!]?[A-Za-z_]\w*(?:(?:\.|->|::)[A-Za-z_]\w*)+$|^[(\[{|>=]|^[~.]?/[\w./-]+$`)
	hexConstant   = regexp.MustCompile(`^-?0x[[:xdigit:]]{1,16}$`)
	identifier    = regexp.MustCompile(`^[&*]?[A-Za-z_]+$`)
	credential    = regexp.MustCompile(`(?i)pass|pwd?$|secret|token|key`)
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

// password also takes a plain word, where it cannot be a variable or the start of a sentence.
func password(text string, start, end int) (int, int) {
	start, end = unquoted(text, start, end)
	if start >= end || !identifier.MatchString(text[start:end]) {
		return start, end
	}
	rest := text[end:min(end+3, len(text))]
	lead := before(text, start, 3)
	tight := hasAnySuffix(lead, "=") && !hasAnySuffix(lead, " =", ":=")
	endsLine := rest == "" || rest[0] == '\n' || rest[0] == '\r' || rest[0] >= 0x80
	isSetting := tight && !hasAnyPrefix(rest, ",", ")") || endsLine && !hasAnySuffix(lead, "= ")
	return keepIf(isSetting && !credential.MatchString(text[start:end]), start, end)
}

func secret(text string, start, end int) (int, int) {
	if start, end = unquoted(text, start, end); start >= end {
		return start, end
	}
	return random(text, start, end)
}

// typedSecret is for a secret in a sentence, where a plain word is more likely the sentence's.
func typedSecret(text string, start, end int) (int, int) {
	start, end = unquoted(text, start, end)
	value := text[start:end]
	isCount := hasAnyPrefix(text[end:], "文字", "桁", "位", "個", "碼", "年", "回", "次", " characters", " digits")
	return keepIf(!isCount && (countDigits(value) > 0 || strings.ContainsAny(value, "!@#$%^&")), start, end)
}

var pagingKey = regexp.MustCompile(`(?i)(?:page|next|continuation|cursor|sync|progress)_?token\W+$`)

// notPaging leaves the tokens that an agent must hand back to get the next page.
func notPaging(text string, start, end int) (int, int) {
	return keepIf(!pagingKey.MatchString(before(text, start, 32)), start, end)
}

func oneWord(text string, start, end int) (int, int) {
	return keepIf(!strings.Contains(text[start:end], " "), start, end)
}
