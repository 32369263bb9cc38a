package names

import "testing"

func TestCoversTable(t *testing.T) {
	for rule, tables := range map[string]map[string]bool{
		"customers.csv": {
			"Customers.CSV": true, "customers (1).csv": true, "customers(12).csv": true, "customers（２）.csv": true,
			"customers copy 2.csv": true, "customers - Copy (3).csv": true, "customers - コピー.csv": true, "customersのコピー.csv": true,
			"customers - 複製.csv": true, "Copy of customers.csv": true,
			"customers2.csv": false, "old customers.csv": false, "customers (1).xlsx": false,
		},
		"customers (1).csv": {"customers (1).csv": true, "customers.csv": false},
		"export_*.csv":      {"EXPORT_2025-03.csv": true, "export_.csv": true, "export_a (1).csv": true, "export_a.tsv": false},
		"客戶?.xls*":          {"客戶甲.xlsx": true, "客戶甲.xls": true, "客戶.xlsx": false},
		"orders_*":          {"public.orders_2025": true, "preorders_2025": false},
	} {
		for table, want := range tables {
			if got := CoversTable(FoldTable(rule), FoldTable(table)); got != want {
				t.Errorf("%s covers %s: %v", rule, table, got)
			}
		}
	}
}
