package dbconn_test

import (
	"context"
	"fmt"

	"github.com/redactkit/redactkit/dbconn"
)

func ExampleSource_Query() {
	crm := dbconn.Source{Driver: "sqlite", URL: "crm.db", AllowedTables: []string{"*"}}
	_, err := crm.Query(context.Background(), "SELECT 1; DELETE FROM customers", 0, nil)
	fmt.Println(err)
	// Output: only one statement is allowed in a call
}

func ExampleReadable() {
	no := false
	tables := []dbconn.Table{
		{Name: "customers", Columns: []dbconn.Column{{Name: "name", Selectable: &no}}},
		{Name: "orders", Columns: []dbconn.Column{{Name: "total"}}},
	}
	for _, t := range dbconn.Readable(tables) {
		fmt.Println(t.Name)
	}
	// Output: orders
}
