package restore

// A linkTracker follows a text and knows whether it is in a URL: a bare one, a
// Markdown link, image or reference, an HTML attribute, or CSS's url().
// Rendering any of these can send what is in it to its host.
type linkTracker struct {
	recent    uint64 // the last eight bytes, in lower case
	bare      bool
	reference bool // after "]:", before the destination
	parens    int
	tag       bool
	attribute bool // the tag has had an "=", or is a <destination>
	quote     byte
}

func (t *linkTracker) inURL() bool { return t.bare || t.parens > 0 || t.attribute }

// after reports whether the text so far ends in suffix, of up to eight bytes.
func (t *linkTracker) after(suffix string) bool {
	for i := range len(suffix) {
		if byte(t.recent>>(8*i)) != suffix[len(suffix)-1-i] {
			return false
		}
	}
	return true
}

func (t *linkTracker) feed(c byte) {
	if c-'A' < 26 {
		c |= 0x20
	}
	previous := byte(t.recent)
	t.recent = t.recent<<8 | uint64(c)
	space := c == ' ' || c == '\n' || c == '\t' || c == '\r'
	t.feedTag(c, previous)
	switch {
	case space || c == '"' && t.parens == 0 && !t.reference:
		t.bare = false
	case t.reference:
		t.bare = true
		t.reference = false
	case c == ':' && previous == ']':
		t.reference = true
	case t.after("//") || t.after("www.") || t.after("http:") || t.after("https:") || t.after("mailto:"):
		t.bare = true
	}
	switch {
	case previous == '\\':
	case c == '(' && (t.parens > 0 || previous == ']' || t.after("url(")):
		t.parens++
	case c == ')' && t.parens > 0 && !t.attribute:
		t.parens--
		t.bare = t.bare && t.parens > 0
	case t.after("\n\n") || t.after("\n\r\n"):
		t.parens = 0
	}
}

// feedTag follows HTML tags and Markdown's <destination>.
func (t *linkTracker) feedTag(c, previous byte) {
	switch {
	case t.quote != 0:
		if c == t.quote {
			t.quote = 0
		}
	case c == '<' && (t.parens > 0 || t.reference):
		t.tag = true
		t.attribute = true
	case !t.tag:
		t.tag = previous == '<' && c-'a' < 26
	case c == '>':
		t.tag = false
		t.attribute = false
		t.bare = false
	case c == '=' || c == ':':
		t.attribute = true
	case t.attribute && (c == '"' || c == '\''):
		t.quote = c
	case t.after("\n\n") && !t.attribute:
		t.tag = false
	}
}
