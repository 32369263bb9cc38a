package registry_test

import (
	"fmt"

	"github.com/redactkit/redactkit/registry"
)

func ExampleBuiltIn() {
	files := registry.BuiltIn(registry.Files)[0]
	fmt.Println(files.Tools, files.TableResult, files.RecordPaths)
	// Output: [csv_read xlsx_read] /table [$.rows[*]]
}
