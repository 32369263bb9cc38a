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
	// Name is the name of the profile's file. By default it is made from [meta] name.
	Name   string `json:"name"`
	DryRun bool   `json:"dry_run"`
	// Replace lets a rule take the place of another with its id. By default it gets a new id, and both run.
	Replace bool `json:"replace"`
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
	// Renamed gives each of those rules the id that it got, unless [Pack.Replace] is set.
	Renamed map[string]string `json:"renamed"`
	edit.Outcome
}

// Skipped is a rule that was left out. Line is that of its header.
type Skipped struct {
	RuleID string `json:"rule_id"`
	Line   int    `json:"line,omitempty"`
	Reason string `json:"reason"`
}

// Import saves a pack's good rules as a profile and switches it on. A pack that
// needs the NER model is left off while that is not installed.
func (s Store) Import(ctx context.Context, pack Pack) (ImportReport, error) {
	var report ImportReport
	var lacksModel bool
	add := func(d *edit.Draft) (err error) {
		lacksModel, err = s.addPack(ctx, d, pack, &report)
		return err
	}
	var outcome edit.Outcome
	var err error
	if pack.DryRun {
		err = s.CheckChange(add)
	} else {
		outcome, err = s.Save(ctx, add)
	}
	if lacksModel {
		outcome = edit.Outcome{Warning: new("the pack is left switched off until the NER model is installed")}
	}
	report.Outcome = outcome
	return report, err
}

// addPack puts a pack into a draft, and fills in the report. It reports whether
// the pack needs the NER model and the home lacks it.
func (s Store) addPack(ctx context.Context, d *edit.Draft, pack Pack, report *ImportReport) (bool, error) {
	parsed, err := parsePack(pack)
	if err != nil {
		return false, err
	}
	*report = ImportReport{Label: parsed.meta.Name, DryRun: pack.DryRun, Replaces: []string{}, Renamed: map[string]string{}}
	report.Name, err = packName(d, pack.Name, parsed.meta.Name)
	if err != nil {
		return false, err
	}
	profile, err := s.dropBadRules(ctx, d, parsed, report)
	if err != nil {
		return false, err
	}
	if !pack.Replace {
		renameRules(d, parsed, report)
	}
	text, err := toml.Marshal(map[string]any{"meta": parsed.meta, "rules": parsed.rules})
	if err != nil {
		return false, err
	}
	lacksModel := profile.RequiresModel && s.checkRule(d, d.Config(), redact.Rule{Type: "ner", Category: "PII"}) != nil
	_, err = d.Profile(report.Name)
	report.Overwrites = err == nil
	d.SetProfile(report.Name, text)
	if lacksModel {
		// A profile that is already in force stays so. The draft then fails to compile, and nothing is saved.
		return true, nil
	}
	return false, d.SetProfileActive(report.Name, true)
}

// renameRules puts the pack's name before each id that another rule has: email becomes acme_email.
func renameRules(d *edit.Draft, pack parsedPack, report *ImportReport) {
	taken, _ := Taken(d, report.Name)
	for _, id := range report.Replaces {
		renamed := NewID(report.Name+" "+id, "pack", func(id string) bool { return taken[id] || pack.rules[id] != nil })
		pack.rules[renamed] = pack.rules[id]
		delete(pack.rules, id)
		report.Renamed[id] = renamed
	}
}

type parsedPack struct {
	file  *tomlfile.File
	meta  meta
	rules map[string]any // as they are written, by id
}

func parsePack(pack Pack) (parsedPack, error) {
	if len(pack.TOML) > maxPackBytes {
		return parsedPack{}, fmt.Errorf("a pack is at most %d MiB; split it", maxPackBytes>>20)
	}
	if !utf8.ValidString(pack.TOML) {
		return parsedPack{}, errEncoding
	}
	var mistakes tomlfile.Mistakes
	file := tomlfile.Parse("pack", []byte(pack.TOML), &mistakes)
	for _, key := range slices.Sorted(maps.Keys(file.Root)) {
		if key != "meta" && key != "rules" {
			mistakes.Add(file, tomlfile.Key{key}, "a pack has only [meta] and [rules.<id>]")
			break
		}
	}
	written, _ := file.Root["meta"].(map[string]any)
	rules, _ := file.Root["rules"].(map[string]any)
	parsed := parsedPack{file: file, meta: packMeta(written, pack.Name), rules: rules}
	switch {
	case len(mistakes) > 0:
	case len(rules) == 0 || len(rules) > maxPackRules:
		mistakes.Add(file, tomlfile.Key{"rules"}, "a pack needs 1 to %d tables named [rules.<id>]", maxPackRules)
	case parsed.meta.Name == "":
		mistakes.Add(file, tomlfile.Key{"meta", "name"}, "is required")
	}
	return parsed, mistakes.Err()
}

// packMeta keeps the usable keys of a pack's [meta] table, and ignores the rest.
func packMeta(written map[string]any, defaultName string) meta {
	name, _ := written["name"].(string)
	description, _ := written["description"].(string)
	m := meta{
		Name:        cmp.Or(strings.TrimSpace(name), defaultName),
		Description: description,
		Version:     "1",
		Labels:      map[string]string{},
	}
	if version, ok := written["version"]; ok {
		m.Version = version
	}
	labels, _ := written["labels"].(map[string]any)
	for category, value := range labels {
		if label, ok := value.(string); ok && token.ValidCategory(category) {
			m.Labels[category] = label
		}
	}
	return m
}

var fileName = regexp.MustCompile(fmt.Sprintf(`^[a-z0-9_-]{1,%d}$`, maxPackName))

// packName returns the name that was asked for, or else makes one from the pack's label. A made name
// is the same at each import of one pack, and is never that of another profile.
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
	slug := Slug(label, maxPackName)
	hashed := "pack_" + digest(label)[:8]
	if _, err := d.Profile(hashed); err == nil || slug == "" || reserved(slug) {
		return hashed, nil
	}
	old, text, err := readProfile(d, slug)
	isFree := text == nil && err == nil
	if isFree || digest(old.Meta.Name) == digest(label) {
		return slug, nil
	}
	return hashed, nil
}

// RemovePack deletes a profile's file and takes it off the list.
func (s Store) RemovePack(ctx context.Context, name string) (Removed, error) {
	if builtIn(name) {
		return Removed{}, fmt.Errorf("%s is built in, so it has no file to delete; switch it off instead", name)
	}
	outcome, err := s.Save(ctx, func(d *edit.Draft) error {
		if _, err := d.Profile(name); !errors.Is(err, fs.ErrNotExist) {
			d.SetProfile(name, nil)
		} else if !slices.Contains(d.ActiveProfiles(), name) {
			return errors.New("no profile has that name")
		}
		return d.SetProfileActive(name, false)
	})
	return Removed{OK: true, Removed: true, Outcome: outcome}, err
}
