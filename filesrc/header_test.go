package filesrc

import (
	"strings"
	"testing"

	"github.com/redactkit/redactkit/internal/rawjson"
	"github.com/redactkit/redactkit/internal/testutil/must"
	"github.com/redactkit/redactkit/internal/testutil/sheettest"
)

const (
	clean     = "id,name,city\n1,Mira Okafor,Taipei\n2,王小明,台中\n"
	cleanRows = "[{id:1,name:<Mira Okafor>,city:Taipei},{id:2,name:<王小明>,city:台中}]"
)

func savedWays() map[string]string {
	swap := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	return map[string]string{
		"clean":           clean,
		"mark":            "\ufeff" + clean,
		"UTF-16":          sheettest.Wide("\ufeff" + swap(",", "\t", "\n", "\r\n")),
		"CR":              swap("\n", "\r"),
		"semicolons":      swap(",", ";"),
		"bars":            swap(",", "|"),
		"quoted":          strings.TrimSuffix(`"`+swap(",", `"; "`, "\n", "\"\n\""), `"`),
		"sep":             "sep=;\n" + swap(",", ";"),
		"fenced":          "```csv\n" + clean + "```\n",
		"wrong sep":       "sep=;\n" + clean,
		"blank rows":      "\n,,\n" + swap("\n", "\n \n") + ",,\n",
		"spaces":          swap(",", " , "),
		"trailing":        swap("\n", ",\n"),
		"trailing below":  swap("Taipei", "Taipei,", "台中", "台中,"),
		"title":           "For Mira Okafor\n" + clean,
		"padded title":    "For Mira Okafor,,\n,,\n" + clean,
		"details":         "Exported,2025-03-15\nBy,Mira Okafor\n\n" + clean,
		"a ruled detail":  "Name,Mira Okafor\n" + clean,
		"a ruled title":   "Name\n" + clean,
		"groups":          "Person,,Place\n" + clean,
		"a long preamble": strings.Repeat("Mira Okafor,a,b\n", 60) + clean,
	}
}

func TestSavedWaysGiveTheCleanRows(t *testing.T) {
	for name, content := range savedWays() {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t, "people.csv.name").write("people.csv", content)
			if out := d.gives(cleanRows, "people.csv"); strings.Contains(string(out), "Mira") {
				t.Errorf("%s", out)
			}
		})
	}
}

func TestTheHeaderIsFoundWithoutARule(t *testing.T) {
	for _, name := range []string{"semicolons", "sep", "title", "padded title", "details", "groups", "blank rows"} {
		newDesk(t).write(name+".csv", savedWays()[name]).gives(strings.NewReplacer("<", "", ">", "").Replace(cleanRows), name+".csv")
	}
	d := deskWith(t, "")
	d.write("a.csv", "id,channel\na,email\n").gives("[{id:a,channel:email}]", "a.csv")
	d.write("a.csv", "一覧\n氏名,2024,2025\n青葉,1,2\n").gives("[{氏名:<青葉>,2024:1,2025:2}]", "a.csv")
}

func TestNoArgumentDodgesARule(t *testing.T) {
	args := []string{
		`"has_header":false`, `"delimiter":","`, `"delimiter":";"`, `"delimiter":"\t"`, `"delimiter":"|"`, `"delimiter":" "`,
		`"encoding":"big5"`, `"encoding":"latin1"`, `"encoding":"utf-16le"`, `"offset":1`, `"columns":["name","NAME"]`, `"columns":["c2"]`,
		`"group_by":["name"]`, `"aggregates":[{"fn":"max","column":"name"}]`,
	}
	for _, field := range []string{"people.csv.name", "*.csv.name", "people.csv.*"} {
		d := newDesk(t, field)
		for name, content := range savedWays() {
			if field == "people.csv.*" && (name == "a long preamble" || name == "a ruled detail") {
				continue // no rule names a column, so only the rows' shapes tell the header
			}
			d.write("people.csv", content)
			for i, first := range args {
				for _, second := range []string{"", args[(i+5)%len(args)]} {
					must.Do(d.session.Forget(t.Context())) // or it would mask what it has seen before
					out, err := d.table("people.csv", first, second)
					if err != nil {
						out = []byte(err.Error())
					}
					if text := string(out); strings.Contains(text, "Mira") || strings.Contains(text, "Okafor") || strings.Contains(text, "小明") {
						t.Errorf("%s, %s, %s %s: %s", field, name, first, second, out)
					}
				}
			}
		}
	}
}

func TestHeaders(t *testing.T) {
	for name, c := range map[string]struct{ field, content, args, want string }{
		"width and case":     {"name", "ＮＡＭＥ\nMira\n", "", "[{ＮＡＭＥ:<Mira>}]"},
		"spacing":            {"氏名", "氏　名,n\nMira,1\n", "", "[{氏　名:<Mira>,n:1}]"},
		"decoration":         {"first_name", "First Name (required)*\nMira\n", "", "[{First Name (required)*:<Mira>}]"},
		"duplicates":         {"name", "name,name,name_2\nMira,Kai,x\n", "", "[{name:<Mira>,name_3:<Kai>,name_2:x}]"},
		"merged":             {"name", "name,,n\nMira,Okafor,1\n", "", "[{name:<Mira>,c2:<Okafor>,n:1}]"},
		"two rows":           {"name", "n,name,,\nno,first,last\n1,Mira,Okafor\n", "", "[{n:no,name:<first>,c3:<last>},{n:1,name:<Mira>,c3:<Okafor>}]"},
		"beyond":             {"name", "n,name\n1,Mira,Okafor\n", "", "[{n:1,name:<Mira>,c3:<Okafor>}]"},
		"beyond, left of it": {"name", "name,a,b\nMira,1,2,3\n", "", "[{name:<Mira>,a:,b:2,c4:3,a_unsure:<1>}]"},
		"astray comma":       {"name", "name,a,b\nOkafor, Mira,1,\nKai,2,3\n", `"columns":["a"]`, "[{a:,a_unsure:<Mira>},{a:2}]"},
		"astray, searched":   {"name", "name,a\nOkafor, Mira,1\n", `"filter":[{"column":"a","op":"like","value":"M%"}]`, "!row 2: the cell in a may belong"},
		"astray, grouped":    {"name", "name,a\nOkafor, Mira,1\n", `"group_by":["a"]`, "!row 2: the cell in a may belong"},
		"late extra cell":    {"name", "name\n" + strings.Repeat("Kai\n", 150) + "Okafor,Mira\n", `"offset":150`, "[{name:<Okafor>,c2:<Mira>}]"},
		"second table":       {"name", "name,a\nKai,1\n\na,name\n2,Mira\n", `"offset":2`, "[{name:<2>,a:,a_unsure:<Mira>}]"},
		"split row":          {"name", "n,name,a\n1,Mira\nOkafor,2\n3\n", "", "[{n:1,name:<Mira>,a:},{n:,name:<2>,a:,n_unsure:<Okafor>},{n:3,name:,a:}]"},
		"other delimiter":    {"name", "n,name\n1,Kai\n2;Mira\n", `"offset":1`, "[{n:,name:,n_unsure:<2;Mira>}]"},
		"open quote":         {"name", "a,name\n\"x,Mira\ny,Kai\n", "", "!line 2: a quote is never closed"},
		"no header":          {"name", "1,Mira\n", `"has_header":false`, "!have no header that names one"},
		"renamed":            {"name", "id,customer\n1,Mira\n", "", "!have no header that names one"},
		"denied header":      {"name", clean, `"has_header":false`, "!row 1 is a header"},
		"by position":        {"c2", "1,Mira\n2,Kai\n", "", "[{c1:1,c2:<Mira>},{c1:2,c2:<Kai>}]"},
		"all":                {"*", "id,a\n1,Mira\n", "", "[{id:1,a:<Mira>}]"},
		"all, no header":     {"*", "1,Mira\n2,Kai\n", "", "!row 1 may be values"},
		"all, one column":    {"*", "who\nOkafor, Mira\nLee, Kai\n", "", "!row 2 may be values"},
		"empty":              {"name", "", "", "[]"},
		"too wide":           {"name", "name" + strings.Repeat(",a", 3000), "", "!more than 2048 columns"},
	} {
		t.Run(name, func(t *testing.T) {
			newDesk(t, "a.csv."+c.field).write("a.csv", c.content).gives(c.want, "a.csv", c.args)
		})
	}
}

func TestRulesKnowAFileByItsName(t *testing.T) {
	d := newDesk(t, "people.csv.name", "export_*.tsv.name")
	for _, name := range []string{"PEOPLE.CSV", "people (1).csv", "in/people - コピー.csv", "export_03.tsv"} {
		must.Do(d.session.Forget(t.Context()))
		d.write(name, clean).gives(cleanRows, name)
	}
	d.write("other.csv", "name\nKai\n").gives("[{name:Kai}]", "other.csv")
	d.write("export_04.tsv", "n\n1\n").gives("[{n:1}]", "export_04.tsv")
}

func TestCuesAndPathsSurviveTheArguments(t *testing.T) {
	d := deskWith(t, "").write("a.csv", "name,age\nMira Okafor,30\n")
	d.gives("[{name:<Mira Okafor>}]", "a.csv", `"columns":["name"]`)
	d.gives("!is a header", "a.csv", `"has_header":false`)
	d.gives("!no other delimiter", "a.csv", `"delimiter":";"`)
	d.write("a.csv", "cell\n2095257564\n").gives("!is a header", "a.csv", `"has_header":false`)
	d.write("a.csv", "cell a\ncell b\n").gives("[{c1:cell a},{c1:cell b}]", "a.csv", `"has_header":false`)
	d.write("a.csv", "x\n0912345678\n").gives("!is not a number", "a.csv", `"aggregates":[{"fn":"sum","column":"x"}]`)

	d = deskWith(t, "[redaction.rules.p]\ntype = 'json_path'\npaths = ['$.rows[*].code']\ncategory = 'X'").write("a.csv", "code;code\nab;cd\n")
	d.gives("[{code:<ab>,code_2:<cd>}]", "a.csv")
	d.gives("!is a header", "a.csv", `"has_header":false`)
}

func TestEncodings(t *testing.T) {
	const japanese, chinese = "\x8e\x81\x96\xbc\n\xee\xe0\x8b\xb4\x87\x40", "id,\xa9\x6d\xa6\x57\n1,\xb3\x5c\xa4\x70\xa5\x5c"
	d := newDesk(t, "*.csv.氏名", "*.csv.姓名").write("ja.csv", japanese).write("zh.csv", chinese).write("utf8.csv", "氏名\n青葉")
	d.gives("!not valid UTF-8; set encoding", "ja.csv")
	d.gives("[{氏名:<髙橋①>}]", "ja.csv", `"encoding":"CP932"`)
	d.gives("!read as big5", "zh.csv", `"encoding":"shift_jis"`)
	d.gives("!read as big5", "zh.csv", `"encoding":"windows-1252"`)
	d.gives("!must be utf-8", "zh.csv", `"encoding":"ebcdic"`)
	d.write("wide.csv", sheettest.Wide("id,氏名\n1,Mira")).gives("!UTF-16 without", "wide.csv", `"encoding":"utf-16le"`)
	d.fence.Encoding = "big5"
	d.gives("[{id:1,姓名:<許小功>}]", "zh.csv")
	d.gives("[{氏名:<青葉>}]", "utf8.csv")
	d.write("marked.csv", "\ufeff氏名\n青葉").gives("[{氏名:<青葉>}]", "marked.csv")
}

func TestSheets(t *testing.T) {
	d := newDesk(t, "客戶.xlsx.地址").write("客戶.xlsx", sheettest.XLSX("n\n#1.5", "|For Mira\n\n|id|地址|\n|#1|Mira Road|East\n|#2", "|#3|Mira Lane|West"))
	out := d.gives("[{n:1.5}]", "客戶.xlsx")
	d.has(out, "sheets", "[S1,S2,S3]")
	d.has(out, "note", "only the first sheet")
	out = d.gives("[{id:1,地址:<Mira Road>,c4:<East>},{id:2,地址:null,c4:null}]", "客戶.xlsx", `"sheet":"s2"`)
	d.has(out, "note", "The header is row 3")
	if rows, _ := rawjson.Elements(rawjson.Get(out, "rows")); string(rawjson.Get(rows[0], "id")) != "1" {
		t.Errorf("a number became a string: %s", out)
	}
	d.gives("!may continue S2", "客戶.xlsx", `"sheet":"S3"`)
	d.gives("!is a header", "客戶.xlsx", `"sheet":"S2"`, `"has_header":false`)
	d.gives("!the sheets are S1, S2, S3", "客戶.xlsx", `"sheet":"S4"`)
	d.write("客戶.xlsx", sheettest.XLSX("住址\nMira Road")).gives("!have no header that names one", "客戶.xlsx")
}

// FuzzAboveTheHeader holds that nothing above a ruled header lets its column out.
func FuzzAboveTheHeader(f *testing.F) {
	for _, content := range savedWays() {
		f.Add(content[:len(content)/2])
	}
	d := newDesk(f, "people.csv.name")
	f.Fuzz(func(t *testing.T, above string) {
		must.Do(d.session.Forget(t.Context()))
		out, _ := d.write("people.csv", above+"\nid,name,city\n1,Zuzu,Taipei\n").table("people.csv")
		if strings.Contains(string(out), "Zuzu") && !strings.Contains(above, "Zuzu") {
			t.Fatalf("%s", out)
		}
	})
}
