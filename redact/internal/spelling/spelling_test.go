package spelling

import (
	"strings"
	"testing"
	"unicode/utf8"
)

// marked returns the text with « and » around the union of the spellings in it.
func marked(t *testing.T, names []string, text string) string {
	var index Index[int]
	for i, name := range names {
		index.Add(name, i)
	}
	masked := make([]bool, len(text)+1)
	err := index.Each(text, func(start, end, _ int) {
		for at := start; at < end; at++ {
			masked[at] = true
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	for at := range masked {
		if wasMasked := at > 0 && masked[at-1]; masked[at] && !wasMasked {
			out.WriteString("«")
		} else if wasMasked && !masked[at] {
			out.WriteString("»")
		}
		out.WriteString(text[at:min(at+1, len(text))])
	}
	return out.String()
}

var cases = []struct{ names, want string }{
	{"Ondrel Varrow", "From «VARROW, Ondrel» (login «ondrel.varrow»). «Varrow»'s refund, for «ondrel»."},
	{"Ondrel Varrow", "«ondrelvarrow», «ovarrow»42, «VarrowOndrel».pdf, cv_«ondrel_varrow».docx, invoice«OndrelVarrow»2"},
	{"Ondrel Varrow", "narrow varrows, xvarrow and 7,«Ondrel»,«Varrow»,gold"},
	{"Ondrel Varrow", "«Ondrel Varrow», «Ondrel Varrow»"},
	{"Will Baker", "Will the baker come? «BAKER, Will», «will.baker», «willbaker» and «Will J. Baker» did."},
	{"Frank|Harris", "«Frank Harris» («frank.harris», «frankharris») likes Frank Sinatra."},
	{"Ann Smith", "«Ann» met the smith «Smith», kAnn7x, ann and «asmith» for planning."},
	{"Dr. José O'Brien Jr.", "«JOSÉ», «jose.obrien» and «O'BRIEN», but not Dr. Josephine Jr."},
	{"Mark Down", "Mark it down in Markup."},
	{"Mei Li", "«Li Mei» wrote <li> and Li-ion."},
	{"Иван Петров", "«ПЕТРОВ Иван» пришёл"},
	{"善堂 千嶺", "«善堂千嶺»の件。«善堂»は返金を希望。"},
	{"山田太郎(ヤマダ タロウ)", "«山田 太郎»、«山田»、«やまだたろう»、«ヤマダ»、ヤマダデンキ"},
	{"青葉 翼", "«青葉翼»は青葉の翼を見た"},
	{"王小明", "«小明»說王先生"},
	{"Guest 12|a@b", "Guest 12 a@b"},
}

func TestSpellings(t *testing.T) {
	for _, c := range cases {
		text := strings.NewReplacer("«", "", "»", "").Replace(c.want)
		if got := marked(t, strings.Split(c.names, "|"), text); got != c.want {
			t.Errorf("%s\n got %s\nwant %s", c.names, got, c.want)
		}
	}
}

func TestOf(t *testing.T) {
	isSpelling := Of("Ondrel Varrow")
	for text, want := range map[string]bool{
		"Ondrel Varrow": true, "VARROW, Ondrel": true, "ondrel.varrow": true, "Varrow": true,
		"Ysolde Varrow": false, "ondrel@example.org": false, "": false,
	} {
		if isSpelling(text) != want {
			t.Errorf("%q: got %v", text, !want)
		}
	}
}

func FuzzSpellings(f *testing.F) {
	for _, c := range cases {
		f.Add(c.names, c.want)
	}
	f.Fuzz(func(t *testing.T, names, text string) {
		if utf8.ValidString(names) && utf8.ValidString(text) && !utf8.ValidString(marked(t, strings.Split(names, "|"), text)) {
			t.Error("a character was split")
		}
	})
}
