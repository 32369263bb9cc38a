package admin

import (
	"database/sql"
	"encoding/json"
	"testing"

	"github.com/redactkit/redactkit/cmd/internal/admin/probe"
	"github.com/redactkit/redactkit/internal/testutil/must"
)

func TestARuleIsCheckedAgainstTheRealSource(t *testing.T) {
	f := newFixture(t, "[db_sources.shop]\ndriver = 'sqlite'\nurl = 'shop.db'\nallowed_tables = ['orders', 'drafts']\n")
	db := must.Get(sql.Open("sqlite3", f.home.Path("shop.db")))
	must.Get(db.Exec(`CREATE TABLE orders (id, "Unit Price", buyer); INSERT INTO orders VALUES (1, 5, 'Wombat');
		CREATE TABLE drafts (buyer); CREATE TABLE hidden (buyer)`))
	must.Do(db.Close())
	f.write("attachments/2026/list.csv", "id,Cust. Ref,2. 相談内容\n1,Wombat,腰痛\n")
	f.write("attachments/old.csv", "id,\x94\xf5\x8dl\n1,\x82\xa0\n")

	field := func(source, entry string) object {
		return object{"type": "db_field", "source": source, "fields": []string{entry}, "category": "F"}
	}
	path := func(tool, entry string) object {
		return object{"type": "json_path", "match_tool": tool, "paths": []string{entry}, "category": "F"}
	}
	sample := object{"rows": []object{{"buyer": "wombat@example.com"}}}
	for _, c := range []struct {
		params object
		want   probe.Status
	}{
		{object{"rule": field("db", "orders.Unit Price")}, probe.Masked},
		{object{"rule": field("db", "orders.*")}, probe.Masked},
		{object{"rule": field("db", "drafts.buyer")}, probe.Empty},
		{object{"rule": field("db", "orders.byer")}, probe.NoColumn},
		{object{"rule": field("db", "ordres.buyer")}, probe.NoTable},
		{object{"rule": field("db", "hidden.buyer")}, probe.NoTable},
		{object{"rule": field("files", "list.csv.Cust. Ref")}, probe.Masked},
		{object{"rule": field("files", "*.csv.2. 相談内容")}, probe.Masked},
		{object{"rule": field("files", "list.csv.Customer")}, probe.NoColumn},
		{object{"rule": field("files", "lost.csv.id")}, probe.NoTable},
		{object{"rule": field("files", "old.csv.備考")}, probe.Unreadable},
		{object{"rule": field("files", "old.csv.備考"), "encodings": object{f.home.Path("attachments", "old.csv"): "shift_jis"}}, probe.Masked},
		{object{"rule": path("db_select", "$.rows[*].buyer")}, probe.Masked},
		{object{"rule": path("db_select", "$.records[*].buyer")}, probe.NoMatch},
		{object{"rule": path("crm.find", "$.rows[*].buyer")}, probe.Unchecked},
		{object{"rule": path("crm.find", "$.rows[*].buyer"), "tool": "crm.find", "sample_json": sample}, probe.Masked},
		{object{"rule": path("crm.find", "$.rows[*].seller"), "tool": "crm.find", "sample_json": sample}, probe.NoMatch},
	} {
		answer := f.ask("field_rules.check", string(must.Get(json.Marshal(c.params))), "!ombat", "!腰痛")
		if entries := resultOf[struct{ Entries []probe.Entry }](answer).Entries; len(entries) != 1 || entries[0].Status != c.want {
			t.Errorf("%v: want %s, got %s", c.params, c.want, answer)
		}
	}
}

func TestNewFieldRulesGetIDsOfTheirOwn(t *testing.T) {
	f := newFixture(t, "")
	ids := map[string]bool{}
	for _, entry := range []string{"顧客.csv.氏名", "社員.csv.氏名", "a.csv.name", "a.csv.name"} {
		answer := f.ask("field_rules.upsert", `{"rule":{"type":"db_field","source":"files","category":"F","fields":["`+entry+`"]}}`)
		ids[resultOf[saved](answer).Name] = true
	}
	if len(ids) != 4 || !ids["mask_a_csv_name_2"] || ids["mask_csv_2"] {
		t.Errorf("got %v", ids)
	}
}
