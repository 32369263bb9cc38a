// Train builds the name recogniser's lexicons and weights from what the Python scripts beside it have prepared.
// rebuild.sh runs both.
//
// Usage:
//
//	train WORK_FOLDER DATA_FOLDER [LANGUAGE...]
package main

import (
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"

	"github.com/redactkit/redactkit/redact/internal/namemodel"
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		log.Fatal(err)
	}
}

func run(args []string) error {
	if len(args) < 2 {
		return errors.New("usage: train WORK_FOLDER DATA_FOLDER [LANGUAGE...]")
	}
	chosen := args[2:]
	for _, language := range namemodel.Languages() {
		if len(chosen) > 0 && !slices.Contains(chosen, language.Name) {
			continue
		}
		if err := build(language, args[0], args[1]); err != nil {
			return fmt.Errorf("%s: %w", language.Name, err)
		}
	}
	return nil
}

func build(language namemodel.Language, work, data string) error {
	entries, err := readEntries(filepath.Join(work, "lexicon-"+language.Name+".tsv"))
	if err != nil {
		return err
	}
	language.Lexicon = buildLexicon(entries)
	examples, err := readExamples(filepath.Join(work, "examples-"+language.Name+".jsonl"))
	if err != nil {
		return err
	}
	weights := train(language, examples)

	path := filepath.Join(data, language.Name)
	if err := os.WriteFile(path+".lexicon", []byte(language.Lexicon), 0o600); err != nil {
		return err
	}
	return os.WriteFile(path+".weights", []byte(weights), 0o600)
}
