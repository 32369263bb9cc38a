package redact

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/redactkit/redactkit/redact/internal/rules"
)

// identityRule makes keywords of the names in [Options.People].
func (c *compiler) identityRule(d declared, by *rules.Policy) {
	c.checkOneOf(d.file, d.key.With("source"), d.Source, "", "wiki")
	var files []fs.DirEntry
	err := fs.ErrNotExist
	if c.options.People != nil {
		files, err = fs.ReadDir(c.options.People, ".")
	}
	if err != nil {
		c.ruleMistake(d, "type", "an identity rule needs the people folder (shared/wiki/identity/people under the home, or Options.People), which cannot be read")
		return
	}
	var people []string
	for _, file := range files {
		if file.IsDir() || !strings.HasSuffix(strings.ToLower(file.Name()), ".md") {
			continue
		}
		if name, err := displayName(c.options.People, file.Name()); err == nil {
			people = append(people, name)
		} else {
			// The file is probably named after the person, so the warning does not name it.
			c.options.warn(fmt.Sprintf("rule %s: skipped a file in the people folder that has no display_name in valid front matter", d.id))
		}
	}
	for _, name := range people {
		if by.Propagation != rules.PropagateNever && !c.set.Allow.Has(name) {
			c.set.People.Add(rules.Term(name), by)
		}
	}
	if c.builder.AddKeywords(c.scannerRule(by), people, false) == 0 {
		c.options.warn(fmt.Sprintf("rule %s: the people folder names nobody", d.id))
	}
}

func displayName(dir fs.FS, file string) (string, error) {
	data, err := fs.ReadFile(dir, file)
	if err != nil {
		return "", err
	}
	text, _, err := transform.String(unicode.BOMOverride(transform.Nop), string(data))
	if err != nil {
		return "", err
	}
	rest, opened := strings.CutPrefix(strings.TrimSpace(text), "---")
	front, _, _ := strings.Cut(rest, "\n---")
	var person struct {
		Name string `yaml:"display_name"`
	}
	if !opened || yaml.Unmarshal([]byte(front), &person) != nil || person.Name == "" {
		return "", errors.New("no display_name")
	}
	return person.Name, nil
}
