package scan

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/redactkit/redactkit/internal/textnorm"
)

// A Value is the text that stands under a key.
type Value struct {
	// Text must be normalised, unless the Syntax is Cell or Quoted.
	Text   string
	Syntax Syntax
	// IsTight is set for key=value among others of its kind, as in a log, where a space ends most values.
	IsTight bool
	// InCode is set if the lines around the value are source code.
	InCode bool
	// InPerson is set if the value's record is plainly a person's.
	InPerson bool

	key *Key
}

// Syntax says how a value is written, and so how far its range can be trusted.
type Syntax uint8

const (
	// Cell is a member of a JSON object, or a value between delimiters or tags. Its range is exact.
	Cell Syntax = iota
	// Quoted is a string literal, without its quotes. Its range is exact.
	Quoted
	// Setting is an unquoted value laid out as data, as in YAML or a log. Its range runs to the next key or
	// the end of the line, so it may go on past the value.
	Setting
	// Inline is a value that its key says little about, as in a sentence or a list of arguments. It counts
	// only if it looks the part. Its range is as a Setting's.
	Inline
)

// A judge says whether a text under a telling key is a value at all, and how sure that is.
type judge func(value Value) (tier Tier, isValue bool)

var judges = map[string]judge{
	"name":           judgeName,
	"address":        judgeAddress,
	"secret":         judgeSecret,
	"short_password": judgeShortPassword,
	"token":          judgeToken,
	"variable":       judgeVariable,
}

var placeholders = wordSet(`null nil none undefined true false n/a na nan nat unknown string str text varchar required
	optional empty redacted hidden masked filtered omitted todo tbd yes no \n なし 無 无 不明 未設定 未登録 未知`)

var template = regexp.MustCompile(`^(?:\$\{[^}]*\}?|\$\(.*|\$[A-Z_][A-Z0-9_]*|\$[a-z_]+|\$\d|\{\{.*|[#%]?\{[\w.!: ]*\}` +
	`|<[\w ./'-]+>|<[%?].*|%(?:[-+#]|\[\d\]|\d\$)?[sqrvdw]\b.*|%\(?\w+\)?s?%?|\[[A-Z0-9_]+\]|[\[(](?i:masked|hidden|redacted|filtered|none` +
	`|null|empty|not set|sensitive(?: value)?)[\])]|[_*]{1,3}(?i:masked|hidden|redacted)[_*]{1,3}` +
	`|(?:secret|op|vault)://.*|(?i:your[-_ ].*)|[-*xX.•●?_ …#]+|\*{4}\w{0,4})$`)

// isPlaceholder recognises what stands where a value would: nothing, a variable, a mask, or a token.
func isPlaceholder(value string) bool {
	if value == "" || value == textnorm.Hole {
		return true
	}
	if len(value) <= 9 && placeholders[strings.ToLower(value)] {
		return true
	}
	startsWithSign := !isAlnum(value[0]) && value[0] < utf8.RuneSelf
	mayBeTemplate := startsWithSign ||
		hasAnyPrefix(value, "secret:", "op:", "vault:", "your", "Your", "YOUR", "xxx", "XXX", "•", "●", "…")
	return mayBeTemplate && template.MatchString(value)
}

// secretWords are what documentation writes in place of a secret.
var secretWords = wordSet(`pass password passwd passphrase pwd pw secret token key apikey credential credentials auth
	basic bearer`)

// algorithms are what a setting such as PASSWORD_HASH names.
var algorithms = wordSet("argon2 argon2id bcrypt scrypt pbkdf2 pbkdf2_sha256 md5 sha1 sha256 sha512")

// isStandIn reports whether a secret only says "password", as in http://user:pass@host.
func isStandIn(value string) bool {
	bare := strings.ToLower(strings.Trim(value, "[]<>{}"))
	return secretWords[bare] && (bare != "secret" || value != bare)
}

// IsRandom reports whether a word has more digits, or more changes of case, than a programmer gives a name.
func IsRandom(word string) bool {
	if len(word) < 6 {
		return false
	}
	changes := 0
	for i := 1; i < len(word); i++ {
		previous := word[i-1]
		switch c := word[i]; {
		case isLower(previous) && isUpper(c), isLetter(previous) && isDigit(c), isDigit(previous) && isLetter(c):
			changes++
		}
	}
	return changes >= 3 && 4*changes >= len(word) || changes >= 8 && 6*changes >= len(word)
}

// IsIdentifier reports whether a text is several words joined as a program's names are: api_key, userName, a.b.
func IsIdentifier(text string) bool {
	isJoined := false
	for i := range len(text) {
		switch c := text[i]; {
		case c == '_', (c == '.' || c == '-') && i > 0, isUpper(c) && isLower(byteAt(text, i-1)):
			isJoined = true
		case !isLetter(c):
			return false
		}
	}
	return isJoined && !IsRandom(text)
}

// isConstant reports whether a text is written as the name of an environment variable: OPENAI_API_KEY.
func isConstant(text string) bool {
	hasOther := strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsUpper(r) && !unicode.IsDigit(r) && r != '_' })
	return !hasOther && strings.Contains(text, "_") && countDigits(text) <= 3 && !IsRandom(text)
}

var (
	version = regexp.MustCompile(`^(?:[~^v]|[<>=]=? ?|workspace:|npm:.*@[~^]?)?\d+(?:\.[\dx*]+){1,12}(?:[-+][a-z][\w.]*)?(?: .*\d)?$`)
	// constant matches a flag as C writes it, or a colour.
	constant = regexp.MustCompile(`^(?:\(?0x[[:xdigit:]]{1,8}[ULul]*\)?|\(\d ?<< ?\d+\)|#[[:xdigit:]]{6})$`)
	// location matches a path, an ARN, or a URL with nothing after its path.
	location = regexp.MustCompile(`^(?:(?:[~.]{0,2}/|[A-Z]:\\)[a-zA-Z.][a-z_.-]*(?:[/\\][\w.@-]*)+|(?:https?://|arn:|urn:)[\w./:*#-]*)$`)
)

// longestCaption bounds a text that may be the caption of a field, not its value.
const longestCaption = 80

// isCaption reports whether a value only names its key again: password: "Password", lastName: "Last name".
func isCaption(value Value) bool {
	if len(value.Text) > longestCaption || countDigits(value.Text) > 0 && strings.Count(value.Text, "_") < 2 {
		return false
	}
	if startsWithCJK(value.Text) {
		return slices.Contains(captions, strings.TrimRight(value.Text, ": *"))
	}
	if slices.Contains(captions, value.Text) {
		return true
	}
	squeeze := func(words string) string { return strings.ReplaceAll(words, " ", "") }
	words := squeeze(Words(value.Text))
	return len(words) > 3 && strings.HasSuffix(squeeze(value.key.words), words)
}

// captions are what a translation file has under keys such as last_name.
var captions = strings.Fields(`姓 名 氏名 姓名 名前 お名前 名字 苗字 姓氏 フリガナ ふりがな セイ メイ ユーザー名 ユーザ名 顧客名 用戶名 用户名 使用者名稱 客戶名稱
	住所 地址 パスワード 暗証番号 密碼 密码 トークン Vorname Nachname Benutzername Passwort Kennwort Prénom Nom Nombre Apellido Apellidos
	Contraseña Nome Sobrenome Cognome Senha`)

// mentionsKey reports whether a value is several words, of which one is the last of its key's.
func mentionsKey(value Value) bool {
	key := value.key.words
	last := key[strings.LastIndexByte(key, ' ')+1:]
	words := strings.Fields(Words(value.Text))
	return len(words) > 1 && slices.ContainsFunc(words, func(word string) bool { return word == last || word == last+"s" })
}

// isSentence reports whether a value reads as a message or a description.
func isSentence(value Value) bool {
	if !strings.Contains(value.Text, " ") {
		return false
	}
	count := 0
	for word := range strings.FieldsSeq(value.Text) {
		if isProseWord(strings.Trim(word, ".,:")) {
			count++
		}
	}
	return count >= 2 || count == 1 && value.InCode || mentionsKey(value)
}

// judgeSecret turns down what names, describes or points to a secret.
func judgeSecret(value Value) (Tier, bool) {
	text := value.Text
	isWords := countDigits(text) == 0 && !IsRandom(text)
	switch {
	case isCaption(value), isConstant(strings.TrimPrefix(text, "Bearer ")), isStandIn(text) && text != "secret":
		return Guess, false
	case strings.Contains(text, ".") && version.MatchString(text), location.MatchString(text) && !IsRandom(text):
		return Guess, false
	case strings.Contains(text, "?") && isEndpoint(text):
		return Guess, false
	case strings.Contains(text, "${"), strings.Contains(text, "#{"), strings.Contains(text, "%{"):
		return Guess, false
	case (strings.Contains(text, "%s") || strings.Contains(text, "{}")) && strings.Contains(text, " "):
		return Guess, false
	case text[0] == '/' && strings.Contains(text, "/{"): // a route
		return Guess, false
	case strings.Contains(text, "{{") && strings.Contains(text, "}}"):
		return Guess, false
	case strings.IndexByte("0(#", text[0]) >= 0 && constant.MatchString(text) && (text[0] != '#' || value.InCode):
		return Guess, false
	case value.Syntax == Quoted && len(text) < 3, value.InCode && IsCodeWord(text), isAbridged(text):
		return Guess, false
	case algorithms[strings.ToLower(text)] && strings.HasSuffix(value.key.words, "hash"):
		return Guess, false
	case hasAnyPrefix(text, "required|", "nullable|", "sometimes|"): // a form's rules of validation
		return Guess, false
	case isSentence(value), startsWithCJK(text) && describesPassword(text):
		return Guess, false
	case value.InCode && isWords && (mentionsKey(value) || !strings.ContainsFunc(text, unicode.IsLetter)):
		return Guess, false
	case isWords && (IsIdentifier(text) || IsOrdinary(text)), value.InCode && mentionsKey(value) && !IsRandom(text):
		return Guess, true
	}
	return Sure, true
}

// isEndpoint recognises a URL or a path whose query has only words, such as scope=profile.
func isEndpoint(text string) bool {
	place, query, _ := strings.Cut(text, "?")
	return location.MatchString(place) && !IsRandom(place) && countDigits(query) == 0 && !IsRandom(query)
}

// isAbridged recognises a manual's sample of a secret: eyJhbGci... or Basic <user>:<password>.
func isAbridged(text string) bool {
	return len(text) < 20 && hasAnySuffix(text, "...", "…") || strings.Contains(text, " <") && strings.HasSuffix(text, ">")
}

// judgeToken is [judgeSecret] for a key that parsers and NLP use too. The value must look generated, unless it
// is that of an environment variable.
func judgeToken(value Value) (Tier, bool) {
	text := value.Text
	if strings.ContainsFunc(text, func(r rune) bool { return r <= ' ' || r > '~' }) || constant.MatchString(text) {
		return Guess, false
	}
	if value.Syntax == Inline && strings.Count(text, "_") >= 2 && IsOrdinary(strings.Split(text, "_")[1]) {
		return Guess, false // the second of two names in a list, as a migration has them
	}
	if strings.HasSuffix(value.key.words, "token") && isOtherToken(value) {
		return Guess, false
	}
	isGenerated := len(text) >= 8 && countDigits(text) > 0 || len(text) >= 20 && !IsIdentifier(text) || IsRandom(text)
	if !isGenerated && (value.Syntax != Setting || !value.key.isUpperCase || len(text) < 6) {
		return Guess, false
	}
	return judgeSecret(value)
}

// isOtherToken recognises the tokens that are no credentials: a parser's, which has brackets, and a coin's, which is
// the public address of its contract.
func isOtherToken(value Value) bool {
	text := value.Text
	isContract := len(text) == len("0x")+40 && strings.HasPrefix(text, "0x")
	isSyntax := value.InCode && value.key.words == "token" && hasAnySuffix(text, ")", "]", "]*", "]+") && !IsRandom(text)
	return isContract || isSyntax
}

// judgeShortPassword is [judgeSecret] for a key such as "pass", which a test's report has too.
func judgeShortPassword(value Value) (Tier, bool) {
	isWord := countDigits(value.Text) == 0 && !IsRandom(value.Text)
	if value.key.words == "pass" && (value.key.isUpperCase && !value.IsTight && isWord || hasAnyPrefix(value.Text, "Test", "test")) {
		return Guess, false
	}
	if value.InCode && len(value.Text) < 4 || strings.Contains(value.Text, "/") && !IsRandom(value.Text) {
		return Guess, false
	}
	return judgeSecret(value)
}

// judgeVariable wants a key in upper case and a value that looks generated.
func judgeVariable(value Value) (Tier, bool) {
	if !value.key.isUpperCase || len(value.Text) < 8 || !IsRandom(value.Text) {
		return Guess, false
	}
	return judgeToken(value)
}

// judgeName turns down captions and stock accounts, and in code all that is not written as a name is.
func judgeName(value Value) (Tier, bool) {
	text := value.Text
	if text[0] >= utf8.RuneSelf {
		return Sure, !isCaption(value)
	}
	isName := isUpper(text[0]) && !strings.ContainsAny(text, "_=<>{}[]%$:")
	switch {
	case isStockAccount(text), isConstant(text), !isName && (isStandIn(text) || strings.ContainsAny(text, ":(") || text[0] == '-'):
		return Guess, false
	case isQualifiedName(text), strings.Contains(text, "${"), isAboutField(text):
		return Guess, false
	case mayBeCaption(text) && (isCaption(value) || mentionsKey(value)):
		return Guess, false
	case value.InCode && value.Syntax == Quoted && isLowerCaseName(value):
		return Guess, true
	case value.InCode && (!isName || IsOrdinary(text) && IsCodeWord(text) || isTypeName(text) || isSentence(value)):
		return Guess, false
	case !isName && value.Syntax != Cell:
		return Guess, true
	}
	return Sure, true
}

// fieldRemarks are a query's order, and what web frameworks say of a field that is not valid.
var fieldRemarks = []string{
	"asc", "desc", "ASC", "DESC", "can't be blank", "is required", "is invalid", "has already been taken", "must not be blank",
	"must not be null", "must not be empty", "Field required", "This field is required.", "This field may not be blank.",
}

// isAboutField reports whether a value says something of its field, and is not what the field holds.
func isAboutField(text string) bool { return slices.Contains(fieldRemarks, text) }

// isLowerCaseName reports whether a value is one rare word, under a key that only a part of a person's name has.
func isLowerCaseName(value Value) bool {
	isWord := len(value.Text) > 2 && strings.Trim(value.Text, "abcdefghijklmnopqrstuvwxyz") == ""
	return isWord && !IsOrdinary(value.Text) && !strings.Contains(value.Text, "name") &&
		hasAnySuffix(value.key.words, "first name", "last name", "given name", "family name", "middle name", "surname")
}

// judgeAddress turns down captions, and in code all that has no number.
func judgeAddress(value Value) (Tier, bool) {
	if countDigits(value.Text) > 0 {
		return Sure, (!value.InCode || !strings.ContainsAny(value.Text, "%{\\=")) && !isArrayType(value.Text)
	}
	return Sure, !isCaption(value) && !isAboutField(value.Text) && (!value.InCode || startsWithCJK(value.Text) || strings.Contains(value.Text, ", "))
}

// isArrayType recognises what Rust writes between the brackets of [u8; 6].
func isArrayType(text string) bool {
	element, length, found := strings.Cut(text, "; ")
	return found && IsCodeWord(element) && countDigits(length) == len(length)
}

// isQualifiedName recognises the full name of a type or a member, such as google.protobuf.FileOptions.
func isQualifiedName(text string) bool {
	return strings.Count(text, ".") >= 2 && isLower(text[0]) && !strings.ContainsAny(text, " @") &&
		(strings.ContainsFunc(text, unicode.IsUpper) || strings.Contains(text, "_"))
}

// mayBeCaption spares most names the cost of being split into words.
func mayBeCaption(text string) bool {
	return strings.Contains(text, "ame") || strings.Contains(text, "AME") || strings.Contains(text, "older") ||
		strings.Contains(text, "om") || strings.HasPrefix(text, "Apellido")
}

// isTypeName reports whether a word has a capital inside it that McLeod and DeShawn do not explain.
func isTypeName(word string) bool {
	for i := len("MacL"); i < len(word); i++ {
		if isUpper(word[i]) && isLower(word[i-1]) {
			return !strings.Contains(word, " ")
		}
	}
	return false
}
