//go:build cgo

package filequery_test

import (
	"context"
	"fmt"
	"log"

	"github.com/redactkit/redactkit/filesrc"
	"github.com/redactkit/redactkit/filesrc/filequery"
	"github.com/redactkit/redactkit/registry"
)

func ExampleTool() {
	fenceFor := func(string) (filesrc.Fence, error) { return filesrc.Fence{Roots: []string{"../testdata"}}, nil }
	tools := append(filesrc.Tools(fenceFor), filequery.Tool(fenceFor))

	fileQuery := tools[len(tools)-1]
	result, err := fileQuery.Run(context.Background(), registry.Call{Args: []byte(`{
		"sql": "SELECT city, COUNT(*) AS n FROM customers GROUP BY city ORDER BY n",
		"files": {"customers": "customers.csv"}
	}`)})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s\n", result)
	// Output: {"rows":[{"city":"Osaka","n":1},{"city":"Taipei","n":2}],"row_count":2,"truncated":false}
}
