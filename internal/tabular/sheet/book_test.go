package sheet

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"io"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/redactkit/redactkit/internal/testutil/sheettest"
)

func readBook(data string) ([]Row, error) {
	sheets, err := Book(io.NewSectionReader(strings.NewReader(data), 0, int64(len(data))))
	if err != nil {
		return nil, err
	}
	return readSheet(sheets[0])
}

func readSheet(s Sheet) ([]Row, error) {
	content, err := s.Read()
	if err != nil {
		return nil, err
	}
	return all(content.Rows)
}

func reads(t *testing.T, data, want string) {
	t.Helper()
	if rows, err := readBook(data); err != nil || show(rows) != want {
		t.Errorf("got %q, %v\nwant %q", show(rows), err, want)
	}
}

const (
	xlsxCells = `<row r="2"><c r="B2" t="s"><v>0</v></c><c t="s"><v>1</v></c><c t="inlineStr"><v>9</v><is><t>a_x000D_b_x005F_x0041_</t></is></c></row>
<row><c s="1"><v>45731</v></c><c><f>A1*2</f><v>1.1000000000000001</v></c><c t="str"><f>X</f><v>007</v></c><c t="b"><v>1</v></c>
<c t="e"><v>#N/A</v></c><c><f>NOW()</f></c><c><v>7300000000000000123</v></c><c t="d"><v>2025-03-15T00:00:00</v></c></row>`
	xlsxShared = `<x:sst><x:si><x:t>青葉</x:t><x:rPh><x:t>アオバ</x:t></x:rPh></x:si><x:si><x:r><x:rPr><x:b/></x:rPr><x:t>na</x:t></x:r><x:r><x:t>me</x:t></x:r></x:si></x:sst>`
	xlsxStyles = `<styleSheet><numFmts><numFmt numFmtId="176" formatCode='yyyy"年"m"月"d"日"'/></numFmts>
<cellStyleXfs><xf numFmtId="14"/></cellStyleXfs><cellXfs><xf numFmtId="0"/><xf numFmtId="176"/></cellXfs></styleSheet>`
)

func xlsxParts(cells, shared, styles string) map[string]string {
	parts := sheettest.Parts(cells)
	parts["xl/sharedStrings.xml"], parts["xl/styles.xml"] = shared, styles
	return parts
}

func TestXLSX(t *testing.T) {
	reads(t, sheettest.Zip(xlsxParts(xlsxCells, xlsxShared, xlsxStyles)), "|青葉|name|a\rb_x0041_/2025-03-15|1.1|007|true|#N/A||7300000000000000123|2025-03-15")
	parts := xlsxParts(`<row><c s="1"><v>44269</v></c></row>`, xlsxShared, xlsxStyles)
	parts["xl/workbook.xml"] = strings.Replace(parts["xl/workbook.xml"], "<workbookPr", `<workbookPr date1904="1"`, 1)
	reads(t, sheettest.Zip(parts), "2025-03-15")
}

func TestNumberFormats(t *testing.T) {
	for _, c := range []struct {
		code  string
		value float64
		want  string
	}{
		{`[$-411]ggge"年"m"月"d"日"`, 45731, "2025-03-15"}, {`[$-404]e/m/d`, 45731, "2025-03-15"}, {`m\月d\日`, 45731, "2025-03-15"},
		{"mmm", 45731, "2025-03-15"}, {"yyyy-mm-dd", 59, "1900-02-28"}, {"yyyy-mm-dd", 61, "1900-03-01"},
		{"yyyy/m/d h:mm", 45731.75, "2025-03-15T18:00:00"}, {"h:mm AM/PM", 0.5, "12:00:00"}, {"mm:ss.0", 1.5 / 86400, "00:00:01.5"},
		{"[h]:mm:ss", 10.5, "252:00:00"}, {"yyyy-mm-dd", -3, "-3"}, {"yyyy-mm-dd", 1e9, "1000000000"},
		{"General", 45731, "45731"}, {"G/標準", 45731, "45731"}, {`0.0 "days"`, 3, "3"}, {"0.00E+00", 3, "3"}, {`[Red]#,##0_);\d`, 3, "3"},
		{"00000", 2035, "02035"}, {"00000", 12035, "12035"}, {`000\-0000\-0000`, 9012345678, "090-1234-5678"},
		{`000-00-0000`, 78051120, "078-05-1120"}, {`"0"#`, 912345678, "0912345678"}, {`"A"0`, 123456789, "A123456789"},
		{`[<=9999999]###\-####;\(###\)\ ###\-####`, 2095257564, "(209) 525-7564"},
		{`[<=9999999]###\-####;\(###\)\ ###\-####`, 5257564, "525-7564"},
		{`"+81 "00\ 0000\ 0000`, 9012345678, "+81 90 1234 5678"}, {`"〒"000-0000`, 600042, "〒060-0042"},
		{"0%", 0.15, "0.15"}, {`"$"#,##0.00`, 1200, "1200"}, {`0" kg"`, 3, "3"}, {"# ?/?", 1.5, "1.5"},
	} {
		s := Styles{custom: map[int]format{200: parseFormat(c.code)}, ofStyle: []int{200}}
		if got := s.cell(c.value, 0).Text; got != c.want {
			t.Errorf("%v as %s is %s, not %s", c.value, c.code, got, c.want)
		}
		if stored, _ := s.Stored(c.want, 0); s.cell(c.value, 0).Display == Code && stored != Float(c.value).Text {
			t.Errorf("%s as %s is stored as %q", c.want, c.code, stored)
		}
	}
}

const odsRows = `<t:table-header-rows><t:table-row><t:table-cell><o:annotation><x:p>note</x:p></o:annotation><x:p>a<x:s x:c="2"/><x:span>b</x:span></x:p>
<x:p><x:ruby><x:ruby-base>青葉</x:ruby-base><x:ruby-text>アオバ</x:ruby-text></x:ruby></x:p></t:table-cell><t:covered-table-cell/>
<t:table-cell o:value-type="currency" o:value="1200.5"><x:p>$1,200.50</x:p></t:table-cell></t:table-row></t:table-header-rows>
<t:table-row t:number-rows-repeated="2"><t:table-cell o:value-type="date" o:date-value="2025-03-15" t:number-columns-repeated="2"/>
<t:table-cell o:value-type="time" o:time-value="PT10H05M01.25S"/><t:table-cell t:number-columns-repeated="16381"/></t:table-row>
<t:table-row t:number-rows-repeated="1048573"><t:table-cell t:number-columns-repeated="16384"/></t:table-row>`

func odsOf(rows string) string {
	return sheettest.Zip(map[string]string{"content.xml": `<o:document-content><o:body><o:spreadsheet><t:table t:name="S">` + rows + "</t:table></o:spreadsheet></o:body></o:document-content>"})
}

func TestODS(t *testing.T) {
	reads(t, odsOf(odsRows), "a  b\n青葉||1200.5/2025-03-15|2025-03-15|10:05:01.25/2025-03-15|2025-03-15|10:05:01.25")
}

func xlsStream(first ...string) string {
	begin, end := sheettest.Record(recordBOF, 0x0600), sheettest.Record(recordEOF)
	globals := begin + strings.Join(first, "") + sheettest.Record(recordDateMode, 1) + sheettest.Record(recordFormat, 176, 6, byte(1), sheettest.Wide(`m"月"d日`)) +
		sheettest.Record(recordStyle, 0, 0) + sheettest.Record(recordStyle, 0, 176) +
		// One string has furigana, and the next changes its width where it is continued.
		sheettest.Record(recordShared, int64(0), 2, byte(5), int32(6), sheettest.Wide("青葉"), sheettest.Wide("アオバ"), 3, byte(0), "ab") + sheettest.Record(recordContinue, byte(1), sheettest.Wide("許"))
	sheet := func(offset int) string { return sheettest.Record(recordSheet, int32(offset), 0, byte(1), byte(0), "S") }
	return globals + sheet(len(globals+sheet(0)+end)) + end + begin +
		sheettest.Record(recordLabelSST, 0, 0, 0, int32(0)) + sheettest.Record(recordLabelSST, 0, 1, 0, int32(1)) +
		sheettest.Record(recordMulRK, 1, 0, 0, int32(-125<<2|3), 1, int32(44269<<2|2), 1) + sheettest.Record(recordNumber, 1, 2, 0, 0.1) +
		begin + sheettest.Record(recordNumber, 0, 0, 0, 9.0) + end + // a chart
		sheettest.Record(recordFormula, 2, 0, 0, 2.5) + sheettest.Record(recordFormula, 2, 1, 0, [6]byte{}, 0xffff) + sheettest.Record(recordString, 2, byte(0), "ok") +
		sheettest.Record(recordBoolErr, 2, 2, 0, byte(7), byte(1)) + end
}

func TestXLS(t *testing.T) {
	reads(t, sheettest.Compound("Workbook", xlsStream()), "青葉|ab許/-1.25|2025-03-15|0.1/2.5|ok|#DIV/0!")
}

func TestRefusedWorkbooks(t *testing.T) {
	var bomb bytes.Buffer
	w := zip.NewWriter(&bomb)
	if _, err := w.CreateRaw(&zip.FileHeader{Name: "xl/workbook.xml", UncompressedSize64: 1 << 30}); err != nil || w.Close() != nil {
		t.Fatal(err)
	}
	whole, cut := sheettest.XLSX("secret"), sheettest.Parts("<row><c><v>1</v></c></row>")
	cut["xl/worksheets/sheet1.xml"] = "<worksheet><sheetData><row><c><v>1</v></c></row>"
	for name, c := range map[string]struct{ data, want string }{
		"empty":          {"", "not an xlsx"},
		"text":           {"name\tsecret\n", "not an xlsx"},
		"cut archive":    {whole[:len(whole)-30], "damaged"},
		"cut part":       {sheettest.Zip(cut), "damaged"},
		"bad entity":     {sheettest.Zip(sheettest.Parts("<row>&secret;</row>")), "damaged"},
		"lost string":    {sheettest.Zip(sheettest.Parts(`<row><c t="s"><v>3</v></c></row>`)), "damaged"},
		"deep":           {sheettest.Zip(sheettest.Parts(strings.Repeat("<a>", 500) + strings.Repeat("</a>", 500))), "damaged"},
		"cut xls":        {sheettest.Compound("Workbook", xlsStream())[:2000], "damaged"},
		"far column":     {sheettest.Zip(sheettest.Parts(`<row><c r="ZZZZ1"><v>3</v></c></row>`)), "more than 16384"},
		"bomb":           {bomb.String(), "expands"},
		"shared strings": {sheettest.Zip(xlsxParts(strings.Repeat(`<row><c t="s"><v>0</v></c></row>`, 300), "<sst><si><t>"+strings.Repeat("a", 1<<20)+"</t></si></sst>", "<s/>")), "expands"},
		"repeats":        {odsOf(`<table-row number-rows-repeated="999999"><table-cell number-columns-repeated="999"><p>a</p></table-cell></table-row>`), "expands"},
		"spaces":         {odsOf(`<table-row><table-cell><p><s c="2000000000"/></p></table-cell></table-row>`), "expands"},
		"locked xlsx":    {sheettest.Compound("EncryptedPackage", "x"), "password"},
		"locked xls":     {sheettest.Compound("Workbook", xlsStream(sheettest.Record(recordPassword, 1))), "password"},
		"locked ods":     {sheettest.Zip(map[string]string{"content.xml": "?", "META-INF/manifest.xml": "<m><file-entry><encryption-data/></file-entry></m>"}), "password"},
		"Excel 95":       {sheettest.Compound("Book", "x"), "Excel 95"},
	} {
		if _, err := readBook(c.data); err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%s: %v", name, err)
		}
	}
}

// wellFormed holds what a cell promises, for whatever was read.
func wellFormed(t *testing.T, rows []Row) {
	for _, row := range rows[:min(len(rows), 100)] {
		for _, c := range row.Cells {
			if !utf8.ValidString(c.Text) || c.Kind > String && !json.Valid([]byte(c.Text)) || c.Kind == Empty && c.Text != "" {
				t.Fatalf("%+v", c)
			}
		}
	}
}

func FuzzXLSX(f *testing.F) {
	f.Add(xlsxCells, xlsxShared, xlsxStyles)
	f.Fuzz(func(t *testing.T, cells, shared, styles string) {
		rows, _ := readBook(sheettest.Zip(xlsxParts(cells, shared, styles)))
		wellFormed(t, rows)
	})
}

func FuzzODS(f *testing.F) {
	f.Add(odsRows)
	f.Fuzz(func(t *testing.T, content string) {
		rows, _ := readBook(odsOf(content))
		wellFormed(t, rows)
	})
}

func FuzzXLS(f *testing.F) {
	f.Add([]byte(xlsStream()))
	f.Fuzz(func(t *testing.T, stream []byte) {
		sheets, _ := readBIFF(stream)
		for _, s := range sheets {
			rows, _ := readSheet(s)
			wellFormed(t, rows)
		}
	})
}

func FuzzContainer(f *testing.F) {
	f.Add([]byte(sheettest.Compound("Workbook", xlsStream())))
	f.Add([]byte(sheettest.XLSX("a|#1")))
	f.Fuzz(func(t *testing.T, data []byte) {
		rows, _ := readBook(string(data))
		wellFormed(t, rows)
	})
}
