package ner

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/redactkit/redactkit/redact"
)

// The field labels that a span may swallow. Where one starts with another, the longer comes first.
const (
	englishLabels = "name,full name,first name,last name,address,email,e-mail,phone,tel,mobile,fax," +
		"dob,date of birth,birthday,born,account,account number,password"
	cjkLabels = "出生年月日,出生日期,生年月日,誕生日,生日,姓名,氏名,お名前,名前,聯絡人,收件人,担当者," +
		"聯絡地址,通訊地址,戶籍地址,地址,住址,ご住所,住所," +
		"電話號碼,電話番号,聯絡電話,行動電話,電話,手機號碼,手機,携帯番号,携帯電話,携帯," +
		"電子郵件,電子信箱,信箱,メールアドレス," +
		"銀行帳號,帳號,口座番号,密碼,パスワード"
)

// honorifics are left in the text, so that a name has one token however it is addressed.
const honorifics = "様宛,様,さま,さん,です,部長,課長,社長,先生,小姐,女士"

// edges are trimmed from any span but a secret's, which may well start or end with one.
const edges = `,;:"、。，；：「」`

var (
	// Before a colon, a word with one of these endings is a label too. No name ends so.
	anyLabel = regexp.MustCompile(`^[\p{Han}\p{Hiragana}\p{Katakana}ー]{0,8}` +
		`(?:届け先|送付先|連絡先|住所|地址|番号|號碼|日期|[生約録付院込]日|フリガナ|ふりがな) ?$`)
	// With no spaces to stop it, a date's span runs on into the words after it.
	afterDate = regexp.MustCompile(`(\d[日號号]?)[ の。、，,][^0-9A-Za-z〇一二三四五六七八九十年月]*$`)
)

// tidy makes a model's spans, which are in order, into whole values: no word
// is cut in two, and no space, field label or honorific is taken along.
func tidy(text string, spans []redact.Entity) (tidied []redact.Entity) {
	floor := 0 // where the last span ends
	for _, e := range spans {
		if e.End <= floor {
			continue
		}
		e = trim(text, e)
		if e.Start == e.End {
			continue
		}
		for e.Start > floor && splitsWord(text, e.Start) {
			e.Start--
		}
		for splitsWord(text, e.End) {
			e.End++
		}
		last := len(tidied) - 1
		floor = max(floor, e.End)
		if last >= 0 && continuesSpan(tidied[last], e) {
			tidied[last].End = floor
		} else {
			tidied = append(tidied, e)
		}
	}
	for i, e := range tidied { // a label may have come in pieces
		tidied[i] = trim(text, e)
	}
	return slices.DeleteFunc(tidied, func(e redact.Entity) bool { return e.Start == e.End })
}

// continuesSpan reports whether next overlaps the last span, or touches it and has its label.
func continuesSpan(last, next redact.Entity) bool {
	return next.Start < last.End || next.Start == last.End && next.Label == last.Label
}

// trim returns a span without the spaces, labels and honorifics at its edges. It may be empty.
func trim(text string, e redact.Entity) redact.Entity {
	blank := func(r rune) bool {
		// U+FFFC stands for a token.
		return unicode.IsSpace(r) || r == '\ufffc' || e.Label != secretLabel && strings.ContainsRune(edges, r)
	}
	value := strings.TrimLeftFunc(text[e.Start:e.End], blank)
	if e.Label != secretLabel {
		value = strings.TrimLeftFunc(withoutLabel(value), blank)
	}
	e.Start = e.End - len(value)
	value = strings.TrimRightFunc(value, blank)
	if e.Label == "private_person" {
		value = strings.TrimRightFunc(withoutHonorific(value), blank)
	}
	if e.Label == "private_date" {
		value = afterDate.ReplaceAllString(value, "$1")
	}
	e.End = e.Start + len(value)
	if !strings.ContainsFunc(value, isLetterOrDigit) && e.Label != secretLabel {
		e.End = e.Start
	}
	return e
}

// withoutLabel wants a colon after an English label, which could be a name's first word.
func withoutLabel(value string) string {
	if label, rest, ok := strings.Cut(value, ":"); ok {
		if anyLabel.MatchString(label) {
			return rest
		}
		for known := range strings.SplitSeq(englishLabels, ",") {
			if strings.EqualFold(strings.TrimSpace(label), known) {
				return rest
			}
		}
	}
	for known := range strings.SplitSeq(cjkLabels, ",") {
		if rest, ok := strings.CutPrefix(value, known); ok {
			return rest
		}
	}
	return value
}

func withoutHonorific(name string) string {
	for known := range strings.SplitSeq(honorifics, ",") {
		if rest, ok := strings.CutSuffix(name, known); ok {
			return rest
		}
	}
	return name
}

func isLetterOrDigit(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// splitsWord reports whether an offset is inside a character, before its
// accent, or inside a word of a script that puts spaces between words.
func splitsWord(text string, at int) bool {
	if at == 0 || at == len(text) {
		return false
	}
	before, _ := utf8.DecodeLastRuneInString(text[:at])
	after, _ := utf8.DecodeRuneInString(text[at:])
	spaced := func(r rune) bool { return unicode.In(r, unicode.Nd, unicode.Latin, unicode.Greek, unicode.Cyrillic) }
	isAccent := unicode.IsMark(after) || after == 'ﾞ' || after == 'ﾟ'
	return !utf8.RuneStart(text[at]) || isAccent || spaced(after) && (spaced(before) || unicode.Is(unicode.Mn, before))
}
