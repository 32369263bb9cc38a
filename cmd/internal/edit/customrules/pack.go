package customrules

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"

	"github.com/redactkit/redactkit/cmd/internal/edit"
	"github.com/redactkit/redactkit/internal/token"
	"github.com/redactkit/redactkit/internal/tomlfile"
	"github.com/redactkit/redactkit/redact"
)

const (
	maxPackBytes = 1 << 20
	maxPackRules = 1000
	maxRuleKeys  = 32
	maxPackName  = 40
)

// A Pack is a profile's text, to be imported.
type Pack struct {
	TOML string `json:"toml"`
	// Name is its file's. By default that is made from [meta] name.
	Name   string `json:"name"`
	DryRun bool   `json:"dry_run"`
}

// An ImportReport says what an import did, or with DryRun would do.
type ImportReport struct {
	Name       string    `json:"name"`
	Label      string    `json:"label"`
	Imported   int       `json:"imported"`
	Skipped    []Skipped `json:"skipped"`
	Categories []string  `json:"categories"`
	DryRun     bool      `json:"dry_run"`
	// Overwrites is set if the profile was there before. Replaces lists the ids that rules elsewhere also have.
	Overwrites bool     `json:"overwrites"`
	Replaces   []string `json:"replaces"`
	edit.Outcome
}

// Skipped is a rule that was left out. Line is that of its header.
type Skipped struct {
	RuleID string `json:"rule_id"`
	Line   int    `json:"line,omitempty"`
	Reason string `json:"reason"`
}

// Import saves a pack's good rules as a profile and switches it on. One that
// needs the model is left off while there is none.
func (s Store) Import(ctx context.Context, pack Pack) (report ImportReport, err error) {
	var noModel error
	land := func(d *edit.Draft) error {
		file, head, rules, err := parsePack(pack)
		if err != nil {
			return err
		}
		report = ImportReport{Label: head.Name, DryRun: pack.DryRun, Replaces: []string{}}
		if report.Name, err = packName(d, pack.Name, head.Name); err != nil {
			return err
		}
		profile, err := s.sift(ctx, d, file, rules, &report)
		if err != nil {
			return err
		}
		text, err := toml.Marshal(map[string]any{"meta": head, "rules": rules})
		if err != nil {
			return err
		}
		if profile.RequiresModel {
			noModel = s.check(d, d.Config(), redact.Rule{Type: "ner", Category: "PII"})
		}
		_, missing := d.Profile(report.Name)
		report.Overwrites = missing == nil
		d.SetProfile(report.Name, text)
		if noModel != nil && slices.Contains(d.Listed(), report.Name) {
			return nil // it is not switched off unasked: compiling refuses the import
		}
		return d.List(report.Name, noModel == nil)
	}
	var outcome edit.Outcome
	if pack.DryRun {
		err = s.rehearse(land)
	} else {
		outcome, err = s.Save(ctx, land)
	}
	if report.Outcome = outcome; noModel != nil {
		report.Outcome = edit.Outcome{Warning: new("the pack is left switched off until the model is installed")}
	}
	return report, err
}

func (s Store) rehearse(change func(*edit.Draft) error) error {
	d, err := s.Read()
	if err == nil {
		err = change(d)
	}
	if err != nil {
		return err
	}
	return s.Try(d, d.Config(), func(*redact.Manager) error { return nil })
}

func parsePack(pack Pack) (file *tomlfile.File, head meta, rules map[string]any, _ error) {
	if len(pack.TOML) > maxPackBytes {
		return nil, head, nil, fmt.Errorf("a pack is at most %d MiB; split it", maxPackBytes>>20)
	}
	if !utf8.ValidString(pack.TOML) {
		return nil, head, nil, errEncoding
	}
	var mistakes tomlfile.Mistakes
	file = tomlfile.Parse("pack", []byte(pack.TOML), &mistakes)
	for _, key := range slices.Sorted(maps.Keys(file.Root)) {
		if key != "meta" && key != "rules" {
			mistakes.Add(file, tomlfile.Key{key}, "a pack has only [meta] and [rules.<id>]")
			break
		}
	}
	written, _ := file.Root["meta"].(map[string]any)
	head.Name, _ = written["name"].(string)
	head.Description, _ = written["description"].(string)
	head.Name, head.Version, head.Labels = cmp.Or(strings.TrimSpace(head.Name), pack.Name), "1", map[string]string{}
	if version, ok := written["version"]; ok {
		head.Version = version
	}
	labels, _ := written["labels"].(map[string]any)
	for category, value := range labels {
		if label, ok := value.(string); ok && token.ValidCategory(category) {
			head.Labels[category] = label
		}
	}
	switch rules, _ = file.Root["rules"].(map[string]any); {
	case len(mistakes) > 0:
	case len(rules) == 0 || len(rules) > maxPackRules:
		mistakes.Add(file, tomlfile.Key{"rules"}, "a pack needs 1 to %d tables named [rules.<id>]", maxPackRules)
	case head.Name == "":
		mistakes.Add(file, tomlfile.Key{"meta", "name"}, "is required")
	}
	return file, head, rules, mistakes.Err()
}

var fileName = regexp.MustCompile(fmt.Sprintf(`^[a-z0-9_-]{1,%d}$`, maxPackName))

// packName gives one pack the same name each time, and never another profile's unless it is asked to.
func packName(d *edit.Draft, asked, label string) (string, error) {
	reserved := func(name string) bool { return name == Custom || builtIn(name) }
	switch {
	case asked != "" && !fileName.MatchString(asked):
		return "", fmt.Errorf("a pack's name is 1 to %d of a-z, 0-9, _ and -", maxPackName)
	case reserved(asked):
		return "", fmt.Errorf("the name %s is a built-in profile's; choose another", asked)
	case asked != "":
		return asked, nil
	}
	slug, coded := Slug(label, maxPackName), "pack_"+digest(label)[:8]
	if _, err := d.Profile(coded); err == nil || slug == "" || reserved(slug) {
		return coded, nil
	}
	if old, text, err := readProfile(d, slug); text == nil && err == nil || digest(old.Meta.Name) == digest(label) {
		return slug, nil
	}
	return coded, nil
}

// RemovePack deletes a profile's file and takes it off the list.
func (s Store) RemovePack(ctx context.Context, name string) (Removed, error) {
	if builtIn(name) {
		return Removed{}, fmt.Errorf("%s is built in, so it has no file to delete; switch it off instead", name)
	}
	outcome, err := s.Save(ctx, func(d *edit.Draft) error {
		if _, err := d.Profile(name); !errors.Is(err, fs.ErrNotExist) {
			d.SetProfile(name, nil)
		} else if !slices.Contains(d.Listed(), name) {
			return errors.New("no profile has that name")
		}
		return d.List(name, false)
	})
	return Removed{true, true, outcome}, err
}
