package registry

import (
	"maps"
	"slices"
)

// A Source is one [redaction.data_sources.<name>] table. Exactly one of Table,
// TableArg and TableResult says how a call's table is told.
type Source struct {
	// Label is the name that people see.
	Label string `toml:"label"`
	// Tools are names, or prefixes ending in *. A name without "<server>."
	// covers that tool on any server.
	Tools []string `toml:"tools"`
	// Table is the one table that the tools return.
	Table string `toml:"table"`
	// TableArg is the argument that names the table.
	TableArg string `toml:"table_arg"`
	// TableResult is a JSON pointer to the table's name in the result.
	TableResult string `toml:"table_result"`
	// RecordPaths lead to the records. The default is $.rows[*], $[*] and $.
	RecordPaths []string `toml:"record_paths"`
	// KeyAlias maps a column to another key that it is also returned under.
	KeyAlias map[string]string `toml:"key_alias"`
	// FreeFormNames allows table and column names that are not identifiers.
	FreeFormNames bool `toml:"free_form_names"`
}

// The names of the built-in sources.
const (
	Odoo  = "odoo"
	DB    = "db"
	Files = "files"
)

// BuiltIn returns the bindings of a built-in source, or nil if the name is not
// one. A built-in may have several, since its tools tell their tables differently.
func BuiltIn(name string) []Source {
	rows := []string{"$.rows[*]"}
	switch name {
	case DB, "duduclaw_db":
		return []Source{{Label: "Databases", Tools: []string{"db_select"}, TableArg: "table", RecordPaths: rows}}
	case Files, "duduclaw_files":
		return []Source{{
			Label: "Local files", Tools: []string{"csv_read", "xlsx_read"},
			TableResult: "/table", RecordPaths: rows, FreeFormNames: true,
		}}
	case Odoo:
		bindings := slices.Clone(odoo)
		for i := range bindings {
			b := &bindings[i]
			b.Label = "Odoo ERP"
			b.RecordPaths = []string{"$[*]", "$"}
			b.Tools = slices.Clone(b.Tools)
			b.KeyAlias = maps.Clone(b.KeyAlias)
		}
		return bindings
	}
	return nil
}

var odoo = []Source{
	{Tools: []string{"odoo_search", "odoo_execute"}, TableArg: "model"},
	{Tools: []string{"odoo_partner_search"}, Table: "res.partner"},
	{Tools: []string{"odoo_crm_leads"}, Table: "crm.lead", KeyAlias: map[string]string{
		"email_from": "email", "stage_id": "stage", "user_id": "salesperson", "team_id": "team", "type": "lead_type",
	}},
	{Tools: []string{"odoo_sale_orders"}, Table: "sale.order", KeyAlias: map[string]string{
		"partner_id": "customer", "date_order": "date", "state": "status", "amount_total": "total", "user_id": "salesperson",
	}},
	{Tools: []string{"odoo_inventory_products"}, Table: "product.product", KeyAlias: map[string]string{
		"detailed_type": "product_type",
	}},
	{Tools: []string{"odoo_inventory_check"}, Table: "stock.quant", KeyAlias: map[string]string{
		"product_id": "product", "location_id": "location", "reserved_quantity": "reserved",
	}},
	{Tools: []string{"odoo_invoice_list", "odoo_payment_status"}, Table: "account.move", KeyAlias: map[string]string{
		"name": "number", "partner_id": "partner", "state": "status", "amount_total": "total",
		"amount_residual": "balance_due", "payment_state": "payment_status", "invoice_date": "date",
	}},
}
