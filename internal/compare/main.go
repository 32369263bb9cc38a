// Compare prints one of the benchmarks' inputs, so that other scanners can be
// timed on the same text: go run ./internal/compare prose|logs BYTES.
package main

import (
	"fmt"
	"log"
	"os"
	"strconv"

	"github.com/redactkit/redactkit/internal/testutil/corpus"
)

func main() {
	if len(os.Args) == 3 {
		generate := map[string]func(int) string{"prose": corpus.Prose, "logs": corpus.Logs}[os.Args[1]]
		if size, err := strconv.Atoi(os.Args[2]); err == nil && generate != nil {
			fmt.Print(generate(size))
			return
		}
	}
	log.Fatal("usage: compare prose|logs BYTES")
}
