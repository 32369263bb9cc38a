package rules

import "testing"

func TestHints(t *testing.T) {
	for _, c := range []struct{ action, value, want string }{
		{"year", "1984-02-03", "(~year:1984)"},
		{"year", "3 Feb 1984", "(~year:1984)"},
		{"year", "02/03/1984", "(~year:1984)"},
		{"year", "19840203", "(~year:1984)"},
		{"year", "１９８４年２月３日", "(~year:1984)"},
		{"year", "昭和59年2月3日", "(~year:1984)"},
		{"year", "平成元年2月3日", "(~year:1989)"},
		{"year", "民國73年2月3日", "(~year:1984)"},
		{"year", "02/03/84", ""},
		{"year", "1984", ""},
		{"range", "34", "(~range:30..39)"},
		{"range", "7", "(~range:0..9)"},
		{"range", "$52,300.75", "(~range:50000..59999)"},
		{"range", "NT$1,200", "(~range:1000..1999)"},
		{"range", "４５０円", "(~range:400..499)"},
		{"range", "-250", "(~range:-299..-200)"},
		{"range", "450万円", ""},
		{"range", "1.234,56", ""},
		{"domain", "Mei@Example.com", "(~domain:example.com)"},
		{"domain", "a@example.com, b@example.org", ""},
	} {
		hint := Hint{Name: c.action, Of: Hints[c.action]}
		if got := hint.For(c.value); got != c.want {
			t.Errorf("%s of %q: got %q, want %q", c.action, c.value, got, c.want)
		}
	}
}
