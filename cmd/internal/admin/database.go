package admin

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/redactkit/redactkit/cmd/internal/admin/probe"
	"github.com/redactkit/redactkit/cmd/internal/edit"
	"github.com/redactkit/redactkit/cmd/internal/edit/customrules"
	"github.com/redactkit/redactkit/cmd/internal/org"
	"github.com/redactkit/redactkit/cmd/internal/sources"
)

var errNoSource = errors.New("no source has that name")

// A database is a [db_sources.<name>] table without its credential.
type database struct {
	Name              string   `json:"name"`
	Label             string   `json:"label"`
	Driver            string   `json:"driver"`
	AllowedTables     []string `json:"allowed_tables"`
	MaxRows           int      `json:"max_rows"`
	TimeoutMS         int      `json:"timeout_ms"`
	Role              string   `json:"role"`
	RespectPrivileges bool     `json:"respect_privileges"`
	// URL is sent back only if it is a secret:// reference or a SQLite path.
	URL string `json:"url"`
}

type databaseRow struct {
	database
	// Sealed changes whenever url_enc does, so that Expect notices.
	Sealed  string `json:"sealed,omitempty"`
	Problem string `json:"problem,omitempty"`
}

// noCredential reports whether a url is safe to keep and to show as it is.
func noCredential(driver, url string) bool {
	isPlainPath := driver == "sqlite" && !strings.Contains(url, "password=")
	return !strings.Contains(url, "@") && (strings.HasPrefix(url, "secret://") || isPlainPath)
}

func (s *Server) rowOf(name string, d sources.Database) *databaseRow {
	row := &databaseRow{database: database{
		Name: name, Label: cmp.Or(d.Label, name), Driver: d.Driver, AllowedTables: orEmpty(d.AllowedTables),
		MaxRows: d.MaxRows, TimeoutMS: d.TimeoutMS, Role: d.Role, RespectPrivileges: d.RespectPrivileges,
	}}
	if noCredential(d.Driver, d.URL) {
		row.URL = d.URL
	}
	if d.URLEnc != "" {
		row.Sealed = fmt.Sprintf("%.4x", sha256.Sum256([]byte(d.URLEnc)))
	}
	if _, err := sources.Resolve(s.store.Home.Snapshot(), d); err != nil {
		row.Problem = err.Error()
	}
	return row
}

func (s *Server) listDatabases(context.Context, none) (object, error) {
	snapshot := s.store.Home.Snapshot()
	all, err := sources.Databases(snapshot)
	cfg, _ := snapshot.Redaction() // a broken rule is not in force, which redaction.get reports
	rows := []*databaseRow{}
	rules := map[string][]string{}
	for _, name := range slices.Sorted(maps.Keys(all)) {
		rows = append(rows, s.rowOf(name, all[name]))
		rules[name] = orEmpty(probe.RulesOn(cfg, all[name].AllowedTables))
	}
	return object{"sources": rows, "rules": rules}, err
}

type databaseParams struct {
	database
	Expect json.RawMessage `json:"expect"`
}

// merged returns the source that the parameters make of a stored one, with its
// credential if they give none. A typed connection string is sealed.
func (s *Server) merged(p databaseParams, d sources.Database) (_ sources.Database, err error) {
	switch url := strings.TrimSpace(p.URL); {
	case url == "" && p.Driver != d.Driver:
		return d, badParams("url is required")
	case url == "" && d.URL != "" && !noCredential(d.Driver, d.URL):
		d.URLEnc, err = sources.EncryptURL(s.store.Home.Snapshot(), d.URL)
		d.URL = ""
	case url == "":
	case noCredential(p.Driver, url):
		d.URL = url
		d.URLEnc = ""
	default:
		d.URL = ""
		d.URLEnc, err = sources.EncryptURL(s.store.Home.Snapshot(), url)
	}
	d.Label = strings.TrimSpace(p.Label)
	d.Driver = p.Driver
	d.AllowedTables = p.AllowedTables
	d.MaxRows = p.MaxRows
	d.TimeoutMS = p.TimeoutMS
	d.Role = strings.TrimSpace(p.Role)
	d.RespectPrivileges = p.RespectPrivileges
	d.Err = nil
	return d, err
}

func (s *Server) testDatabase(ctx context.Context, p databaseParams) (object, error) {
	// A new connection can be tried whatever is wrong with the saved ones.
	all, _ := sources.Databases(s.store.Home.Snapshot())
	p.AllowedTables = []string{"*"}
	d, err := s.merged(p, all[p.Name])
	if err != nil {
		return nil, err
	}
	source, err := sources.Resolve(s.store.Home.Snapshot(), d)
	if err != nil {
		return nil, err
	}
	tables, err := probe.Readable(ctx, source)
	if err != nil {
		return nil, err
	}
	warnings, err := source.Warnings(ctx)
	return object{"tables": tables, "warnings": orEmpty(warnings)}, err
}

var databaseName = regexp.MustCompile(`^[a-z][a-z0-9_-]{0,63}$`)

func (s *Server) saveDatabase(ctx context.Context, p databaseParams) (any, error) {
	result, err := s.save(ctx, func(draft *edit.Draft) error {
		all, err := sources.Databases(s.store.Home.Snapshot())
		if err != nil {
			return err
		}
		var row *databaseRow
		if old, exists := all[p.Name]; exists {
			row = s.rowOf(p.Name, old)
		} else if p.Name, err = s.newDatabaseName(ctx, p.database, all); err != nil {
			return err
		}
		if err := edit.Expect(p.Expect, row); err != nil {
			return err
		}
		d, err := s.merged(p, all[p.Name])
		if err != nil {
			return err
		}
		// A reference may name a variable that only the agents' processes have, so it is not resolved.
		settings := d.Source
		settings.URL = cmp.Or(d.URL, d.URLEnc)
		if err := settings.Validate(); err != nil {
			return err
		}
		table := draft.Table("db_sources", p.Name)
		maps.Copy(table, object{
			"label": d.Label, "driver": d.Driver, "url": d.URL, "url_enc": d.URLEnc, "allowed_tables": d.AllowedTables,
			"max_rows": d.MaxRows, "timeout_ms": d.TimeoutMS, "role": d.Role, "respect_privileges": d.RespectPrivileges,
		})
		maps.DeleteFunc(table, func(_ string, value any) bool { return value == "" || value == 0 || value == false })
		return draft.Set(table, "db_sources", p.Name)
	})
	result.Name = p.Name
	return result, err
}

// newDatabaseName passes over names that stale grants still hold, which would give those agents the new source.
func (s *Server) newDatabaseName(ctx context.Context, d database, all map[string]sources.Database) (string, error) {
	switch {
	case databaseName.MatchString(d.Name):
		return d.Name, nil
	case d.Name != "" || strings.TrimSpace(d.Label) == "":
		return "", badParams("give a label, or a name of a lower-case letter and up to 63 of a-z, 0-9, _ and -")
	}
	members, err := s.org.Members(ctx)
	taken := slices.Collect(maps.Keys(all))
	for _, member := range members {
		taken = append(taken, member.DBSources...)
	}
	return customrules.NewID(d.Label, "db", func(name string) bool { return slices.Contains(taken, name) }), err
}

// removeDatabase also takes the source away from the agents that hold it. The field rules on its
// tables stay, since a rule names a table in any database.
func (s *Server) removeDatabase(ctx context.Context, p removeParams) (removal, error) {
	result := newRemoval()
	snapshot := s.store.Home.Snapshot()
	all, err := sources.Databases(snapshot)
	if err != nil {
		return result, err
	}
	database, ok := all[p.Name]
	if !ok {
		return result, errNoSource
	}
	cfg, _ := snapshot.Redaction() // the save says what is wrong with it
	result.Rules = orEmpty(probe.RulesOn(cfg, database.AllowedTables))

	members, teamErr := s.org.Members(ctx)
	var revocations []org.Change
	for _, member := range members {
		if slices.Contains(member.DBSources, p.Name) {
			result.Grants = append(result.Grants, member.ID)
			revocations = append(revocations, org.Change{ID: member.ID, RemoveDBSources: []string{p.Name}})
		}
	}
	if p.DryRun {
		return result, nil
	}
	result.saved, err = s.save(ctx, func(d *edit.Draft) error { return d.Set(nil, "db_sources", p.Name) })
	if err != nil {
		return result, err
	}
	if revocations != nil {
		teamErr = s.org.Apply(ctx, revocations...)
	}
	if teamErr != nil {
		result.Warning = new("the source is removed, but its grants could not be: " + teamErr.Error())
	}
	return result, nil
}

func (s *Server) databaseTables(ctx context.Context, p named) (object, error) {
	source, err := sources.Source(s.store.Home.Snapshot(), p.Name)
	if err != nil {
		return nil, err
	}
	tables, err := probe.Readable(ctx, source)
	return object{"tables": tables}, err
}
