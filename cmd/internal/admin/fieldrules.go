package admin

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"

	"github.com/redactkit/redactkit/cmd/internal/admin/probe"
	"github.com/redactkit/redactkit/cmd/internal/edit"
	"github.com/redactkit/redactkit/cmd/internal/edit/customrules"
	"github.com/redactkit/redactkit/redact"
)

type fieldRuleParams struct {
	// ID is empty for a new rule, which gets an id that no other rule has.
	ID     string          `json:"id"`
	Rule   json.RawMessage `json:"rule"`
	Expect json.RawMessage `json:"expect"`
}

func (s *Server) saveFieldRule(ctx context.Context, p fieldRuleParams) (any, error) {
	result, err := s.save(ctx, func(d *edit.Draft) (err error) {
		if err := edit.Expect(p.Expect, d.Table("redaction", "rules")[p.ID]); err != nil {
			return err
		}
		p.ID, _, err = setFieldRule(d, p.ID, p.Rule)
		return err
	})
	result.Name = p.ID
	return result, err
}

// setFieldRule puts a rule into a draft, under a new id if none is given.
func setFieldRule(d *edit.Draft, id string, raw json.RawMessage) (string, redact.Rule, error) {
	var written struct {
		Type          string
		Fields, Paths []string
	}
	if json.Unmarshal(raw, &written) != nil || written.Type != "db_field" && written.Type != "json_path" {
		return "", redact.Rule{}, badParams(`rule must be an object whose type is "db_field" or "json_path"`)
	}
	if id == "" {
		taken, _ := customrules.Taken(d, "")
		first := cmp.Or(slices.Concat(written.Fields, written.Paths)...)
		id = customrules.NewFieldID(first, func(id string) bool { return taken[id] })
	}
	err := d.Set(forTOML(raw), "redaction", "rules", id)
	return id, d.Config().Rules[id], err
}

type checkParams struct {
	// ID names the saved rule to check, unless Rule gives one.
	ID        string            `json:"id"`
	Rule      json.RawMessage   `json:"rule"`
	Encodings map[string]string `json:"encodings"`
	sampleParams
}

func (s *Server) checkFieldRule(ctx context.Context, p checkParams) (object, error) {
	d, err := s.store.Read()
	if err != nil {
		return nil, err
	}
	q := probe.Query{Rule: d.Config().Rules[p.ID], Encodings: p.Encodings}
	if p.Rule != nil {
		_, q.Rule, err = setFieldRule(d, p.ID, p.Rule)
		if err != nil {
			return nil, err
		}
		if err := s.store.Check(d, d.Config()); err != nil {
			return nil, err
		}
	}
	if q.Rule.Fields == nil && q.Rule.Paths == nil {
		return nil, errors.New("no field rule of the config has that id")
	}
	if p.SampleJSON != nil || p.SampleText != nil {
		q.Call = p.call()
		q.Sample, err = p.sample()
		if err != nil {
			return nil, err
		}
	}
	entries, err := s.probe.Check(ctx, d, q)
	return object{"entries": entries}, err
}
