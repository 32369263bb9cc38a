package scan

import (
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// notNames are words that follow a title or an introduction without being a name.
var notNames = sync.OnceValue(func() map[string]bool {
	return wordSet(`a about after again all also always am an and any are as at back be because been before being but by can
	could did do does doing done each for from get going good got had has have he hello her here hi him his how i i'm i'd i'll
	i've if in into is it it's its just let like looking me more my never no not now of off ok okay on once one only or our out
	over please really said says she should so some sorry still such sure than thank thanks that the their them then there these
	they this those to too trying until up us using very was we were what when where which while who why with would yes you your
	mr mrs ms miss dr prof sir madam president chairman speaker everyone everybody team folks friend friends world customer
	customers user users admin support sales service manager director officer member members guest colleagues valued name
	monday tuesday wednesday thursday friday saturday sunday today tomorrow yesterday
	email phone tel address date subject age dob id account number order invoice street road avenue suite
	error warning note test example default unknown none null true false string type value file server client system data
	inc ltd llc corp company group university bank department office google microsoft apple amazon github windows linux
	go rust python java english japanese chinese american new north south east west united required missing invalid
	although though unless since however whether every another spelled spelt wrong incorrect misspelled different same called`)
})

// englishName keeps the words up to the first that is no part of a name.
func englishName(text string, start, end int) (int, int) {
	kept := start
	for at := start; at < end; {
		word, _, _ := strings.Cut(text[at:end], " ")
		bare := strings.TrimSuffix(strings.TrimRight(word, ".,"), "'s")
		isInitial := len(bare) == 1 && (at > start || len(word) == 2) && at+len(word) < end
		if !isInitial && notNames()[strings.ToLower(bare)] {
			break
		}
		if !isInitial {
			kept = at + len(bare)
		}
		at += len(word) + 1
	}
	isCode := strings.IndexByte("(_", byteAt(text, kept)) >= 0 || byteAt(text, kept) == '.' && isAlnum(byteAt(text, kept+1))
	return keepIf(!isCode && kept-start > 1, start, kept)
}

// englishFullName is for weak cues, after which one capitalised word proves little.
func englishFullName(text string, start, end int) (int, int) {
	start, kept := englishName(text, start, end)
	whole := strings.TrimSuffix(text[start:end], "'s")
	return keepIf(strings.Contains(text[start:kept], " ") && kept == start+len(whole) && !isPhrase(whole), start, kept)
}

// isPhrase tells a title or a product, such as "Quarterly Sales Report", from a name.
func isPhrase(text string) bool {
	isThing := true
	for word := range strings.FieldsSeq(text) {
		isAbstract := len(word) > 7 && hasAnySuffix(word, "tion", "tions", "ity", "oding", "ating", "ssing", "izing")
		if IsCodeWord(word) || isTypeName(word) || isAbstract {
			return true
		}
		isThing = isThing && IsOrdinary(word) && !isCommonName(word)
	}
	return isThing
}

// afterAddress are the words with which a sentence goes on from an address.
var afterAddress = sync.OnceValue(func() map[string]bool {
	return wordSet(`after and are as at before because but by during for from i if in is it now on or please since so
	that then they this to today tomorrow until was we when where which while who will with you`)
})

// englishAddress ends a loosely matched address where its sentence goes on.
func englishAddress(text string, start, end int) (int, int) {
	kept, words := start, 0
	for at := start; at < end; {
		length := strings.IndexAny(text[at:end], " \n")
		if length < 0 {
			length = end - at
		}
		word := strings.TrimRight(text[at:at+length], ",\r")
		if afterAddress()[word] || word == "I" {
			break
		}
		if word != "" {
			kept = at + len(word)
		}
		if len(word) > 2 && countDigits(word) == 0 {
			words++
		}
		// A full stop after more than an abbreviation ends the sentence.
		if strings.HasSuffix(word, ".") && (len(word) > 5 || countDigits(word) > 3) {
			break
		}
		at += length + 1
	}
	if kept > start && text[kept-1] == '.' {
		kept--
	}
	return keepIf(words > 0 && countDigits(text[start:kept]) > 0, start, kept)
}

func wholeEnglishAddress(text string, start, end int) (int, int) {
	_, kept := englishAddress(text, start, end)
	return keepIf(kept == end && !strings.Contains(text[start:end], " the "), start, end)
}

// likeAddress wants more than a number and lower-case words, as in "moved to 5 offices".
func likeAddress(text string, start, end int) (int, int) {
	_, rest, _ := strings.Cut(text[start:end], " ")
	first, _ := utf8.DecodeRuneInString(rest)
	return keepIf(!unicode.IsLower(first) || countDigits(rest) >= 2 && strings.Count(rest, " ") >= 2 && start+3 <= end-len(rest), start, end)
}

// licenceReach is how far from a publisher's address its notice names the licence.
const licenceReach = 1024

// notInLicence turns down the publisher's address in the notice at the head of a source file.
func notInLicence(text string, start, end int) (int, int) {
	lead := before(text, start, 128)
	line := strings.TrimLeft(lead[strings.LastIndexByte(lead, '\n')+1:], " \t0123456789→+")
	isComment := hasAnyPrefix(line, "* ", "# ", "//", ";", "-- ") || strings.Contains(lead, "Foundation")
	isNotice := isComment && strings.Contains(before(text, start, licenceReach), "License")
	return keepIf(!isNotice && !strings.Contains(lead, "Free Software") && !hasAnySuffix(lead, "(c) ", "(C) ", "© "), start, end)
}

func trimStop(text string, start, end int) (int, int) {
	return start, start + len(strings.TrimSuffix(text[start:end], "."))
}

// notHeading turns down "Appendix A. Tools" and "Plan B. Then".
func notHeading(text string, start, end int) (int, int) {
	return keepIf(!hasAnyPrefix(text[start:end], "Appendix ", "Annex ", "Section ", "Part ", "Plan ", "Figure ", "Table ", "Option ", "Type ", "Class ", "Vitamin ", "Step ", "Phase ", "Group "), start, end)
}

func notAcronym(text string, start, end int) (int, int) {
	value := text[start:end]
	next, _ := utf8.DecodeRuneInString(strings.TrimLeft(text[end:min(end+4, len(text))], " "))
	return keepIf(value != strings.ToUpper(value) && !isKanji(next) || strings.ContainsAny(value, " ,"), start, end)
}
