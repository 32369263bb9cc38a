package field

import (
	"strings"

	"github.com/redactkit/redactkit/redact/internal/scan"
)

// contactKeys spells out the properties of vCard and LDIF that are too short, or too plain, to be keys elsewhere.
var contactKeys = map[string]string{
	"N": "full name", "FN": "full name", "NICKNAME": "nickname", "SORT-STRING": "full name",
	"X-PHONETIC-FIRST-NAME": "first name", "X-PHONETIC-LAST-NAME": "last name",
	"ADR": contactAddressKey, "LABEL": contactAddressKey, "BDAY": "birthday", "TEL": "phone",
	"sn": "last name", "cn": "full name", "gecos": "full name", "displayName": "full name",
}

// contactAddressKey is what a piece of an address stands under, which need not look like a whole one.
const contactAddressKey = "address piece"

// entryReach is how far from a property the lines are that show what it belongs to.
const entryReach = 1024

// readContacts reads vCard, iCalendar and LDIF.
func readContacts(text string, sink *Sink) {
	for start := 0; start < len(text); {
		end := indexFrom(text, start, '\n')
		line := strings.TrimRight(text[:end], "\r")
		if start < len(line) {
			readProperty(line, markerBytes.skip(line, start+skipToolPrefix(line[start:])), sink)
		}
		start = end + 1
	}
}

// readProperty reads NAME;PARAMETER=x:value, which ends with the text.
func readProperty(text string, at int, sink *Sink) {
	nameEnd := keyBytes.skip(text, at)
	if next := byteAt(text, nameEnd); next != ':' && next != ';' {
		return
	}
	name := text[at:nameEnd]
	name = name[strings.LastIndexByte(name, '.')+1:] // item1.ADR
	if name == "ATTENDEE" || name == "ORGANIZER" {
		readCommonName(text, nameEnd, sink)
		return
	}
	colon := indexFrom(text, nameEnd, ':')
	if contactKeys[name] == "" || colon == len(text) || !isInContact(sink.text, at, name) {
		return
	}
	key := sink.Key(nil, contactKeys[name])
	for start := skipBlanks(text, min(colon+1, len(text))); start < len(text); {
		end := indexFrom(text, start, ';')
		if text[start] == ':' { // LDIF's second colon, before base64
			start = skipBlanks(text, start+1)
		}
		sink.Add(Field{Key: key, Start: start, End: end, Syntax: scan.Cell})
		start = end + 1
	}
}

// isInContact reports whether a property stands in a card, or in a directory's entry for a person.
func isInContact(text string, at int, name string) bool {
	around := text[max(at-entryReach, 0):min(at+entryReach, len(text))]
	if isUpper(name[0]) {
		return strings.Contains(around, ":VCARD") || strings.Contains(around, "FN:") && !strings.Contains(around, "FN: ")
	}
	offset := min(at, entryReach)
	before := around[:offset]
	after, _, _ := strings.Cut(around[offset:], "\n\n")
	entry := around[strings.LastIndex(before, "\n\n")+1 : offset+len(after)]
	hasSurname := strings.Contains(entry, "\nsn:") || strings.Contains(entry, "\tsn:")
	return (hasSurname || strings.Contains(entry, "erson")) && (strings.Contains(entry, "dn:") || strings.Contains(entry, "cn:"))
}

// readCommonName reads the CN parameter of an event's attendee.
func readCommonName(text string, at int, sink *Sink) {
	found := strings.Index(text[at:], ";CN=")
	if found < 0 {
		return
	}
	f := Field{Key: sink.Key(nil, "full name"), Start: at + found + len(";CN="), Syntax: scan.Cell}
	f.End = min(indexFrom(text, f.Start, ';'), indexFrom(text, f.Start, ':'))
	if byteAt(text, f.Start) == '"' {
		f.End = closingQuote(text, f.Start)
		f.Start++
	}
	sink.Add(f)
}
