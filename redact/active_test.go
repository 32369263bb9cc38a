package redact

import (
	"errors"
	"slices"
	"strings"
	"testing"
)

func TestActiveRules(t *testing.T) {
	const own = "\n[.rules.credit_card]\ntype = 'keyword'\ncategory = 'K'\nvalues = ['orca']\n"
	for config, want := range map[string]string{
		"profiles = ['taiwan_minimal']":                                       "taiwan_minimal/credit_card taiwan_minimal/tw_national_id",
		"profiles = ['taiwan_minimal']" + own:                                 "/credit_card taiwan_minimal/tw_national_id",
		"profiles = []" + own + "enabled = false":                             "",
		"enabled = false":                                                     "",
		"sources.tool_results = 'off'":                                        "",
		"sources.tool_results = {mode = 'on', only_categories = ['K']}" + own: "/credit_card",
	} {
		active, err := newManager(t, parsed(config), nil).ActiveRules(ToolResults)
		var got []string
		for _, rule := range active {
			got = append(got, rule.Profile+"/"+rule.ID)
		}
		if err != nil || strings.Join(got, " ") != want {
			t.Errorf("%q: got %v, %v", config, got, err)
		}
	}
}

func TestAProfilesScopeHoldsInAnyOrder(t *testing.T) {
	for _, profiles := range [][]string{{"general", "financial"}, {"financial", "general", "taiwan_strict"}} {
		s := newManager(t, Config{Profiles: profiles}, nil).Session("alice", "chat")
		safe, err := s.Redact(t.Context(), "4111 1111 1111 1111 and DE89 3704 0044 0532 0130 00")
		restored, restoreErr := s.Restore(t.Context(), safe, Recipient{ID: "alice"})
		if errors.Join(err, restoreErr) != nil || restored != safe || !strings.Contains(safe, "and <REDACT:IBAN:") {
			t.Errorf("%v: %q was restored as %q without FinanceRead", profiles, safe, restored)
		}
	}
}

func TestKeywordsOfSeveralWords(t *testing.T) {
	rule := Rule{Type: "keyword", Category: "K", Values: []string{"Blue Heron", "山田 太郎"}}
	m := newManager(t, Config{Profiles: []string{}, Rules: map[string]Rule{"k": rule}}, nil)
	for _, marked := range []string{
		"a  --  «Blue\nHeron»  b «blue  heron»", "«Blue\r\n\t Heron»", "old_«blue_heron»_plan.pdf", "«BLUE-HERON».", "«山田\n太郎»さん",
		"Blue\n\nHeron", "Blue\tHeron", "Blue Herons", "skyblue heron",
	} {
		text := strings.NewReplacer("«", "", "»", "").Replace(marked)
		spans, err := m.Scan(t.Context(), text)
		for _, span := range slices.Backward(spans) {
			text = text[:span.Start] + "«" + text[span.Start:span.End] + "»" + text[span.End:]
		}
		if err != nil || text != marked {
			t.Errorf("got %q, %v; want %q", text, err, marked)
		}
	}
}

func TestFieldsWithDotsAndSpaces(t *testing.T) {
	for _, c := range []struct{ source, field, tool, table, column string }{
		{"files", "list.csv.Cust. Ref", "csv_read", "list.csv", "Cust. Ref"},
		{"files", "2026.03.xlsx.2. 相談内容", "xlsx_read", "2026.03.xlsx", "2. 相談内容"},
		{"files", "*.csv.Lot No.", "csv_read", "list.csv", "Lot No."},
		{"files", "*.a.b", "csv_read", "list.csv", "a.b"},
		{"db", "orders.Unit Price", "db_select", "orders", "Unit Price"},
		{"db", "public.orders.Qty. (kg)", "db_select", "orders", "Qty. (kg)"},
		{"db", "Order Details.Unit Price", "db_select", "Order Details", "Unit Price"},
	} {
		rule := Rule{Type: "db_field", Source: c.source, Category: "F", Fields: []string{c.field}}
		s := newManager(t, Config{Profiles: []string{}, Rules: map[string]Rule{"f": rule}}, nil).Session("alice", "chat")
		call := &ToolCall{Tool: c.tool, Args: []byte(`{"table":"` + c.table + `"}`)}
		report, err := s.DryRun(t.Context(), call, []byte(`{"table":"`+c.table+`","rows":[{"`+c.column+`":"x","ref":"y"}]}`))
		if err != nil || len(report.Hits) != 1 || report.Hits[0].Pointer != "/rows/0/"+c.column {
			t.Errorf("%s: %+v, %v", c.field, report, err)
		}
	}
}
