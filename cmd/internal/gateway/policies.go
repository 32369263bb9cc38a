package gateway

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/redactkit/redactkit/cmd/internal/gateway/policy"
)

const (
	policiesPath   = "/v1/redaction-policies"
	maxPolicyBytes = 1 << 20
)

// A created answer has status 201.
type created struct{ policy.Version }

var policyRoutes = map[string]func(*call) (any, error){
	"GET " + policiesPath:                                    (*call).listPolicies,
	"POST " + policiesPath:                                   (*call).addDraft,
	"POST " + policiesPath + "/validate":                     (*call).validate,
	"GET " + policiesPath + "/{name}":                        (*call).getPolicy,
	"GET " + policiesPath + "/{name}/versions":               (*call).listVersions,
	"POST " + policiesPath + "/{name}/versions":              (*call).addDraft,
	"DELETE " + policiesPath + "/{name}/versions/{n}":        (*call).deleteDraft,
	"POST " + policiesPath + "/{name}/versions/{n}/activate": (*call).activate,
	"POST " + policiesPath + "/{name}/archive":               (*call).archive,
}

func (c *call) manage(serve func(*call) (any, error)) error {
	ctx, cancel := context.WithTimeout(c.r.Context(), 2*time.Minute) // validating may ask the local LLM
	defer cancel()
	c.r = c.r.WithContext(ctx)
	if len(c.callers) == 0 {
		return refuse(http.StatusNotFound, "NOT_FOUND", "the policy API needs [[gateway.keys]]")
	}
	if !c.isAdmin {
		return refuse(http.StatusForbidden, "FORBIDDEN", `the policy API needs a key whose role is "all"`)
	}
	answer, err := serve(c)
	if err != nil {
		return err
	}
	status := http.StatusOK
	if _, isNew := answer.(created); isNew {
		status = http.StatusCreated
	}
	body, err := json.Marshal(answer)
	if err != nil {
		return err
	}
	writeJSON(c.w, status, body)
	return nil
}

type summary struct {
	Name          string           `json:"name"`
	ActiveVersion *int             `json:"activeVersion"`
	DraftVersion  *int             `json:"draftVersion"`
	LatestVersion int              `json:"latestVersion"`
	Versions      []policy.Version `json:"versions,omitempty"`
}

func summarize(versions []policy.Version) summary {
	number := func(status string) *int {
		if v := policy.WithStatus(versions, status); v.Version != 0 {
			return &v.Version
		}
		return nil
	}
	last := versions[len(versions)-1]
	return summary{
		Name:          last.Name,
		ActiveVersion: number(policy.StatusActive),
		DraftVersion:  number(policy.StatusDraft),
		LatestVersion: last.Version,
	}
}

func (c *call) listPolicies() (any, error) {
	all, err := c.policies.All(c.r.Context(), c.tenant)
	policies := []summary{}
	start := 0
	for i := 1; i <= len(all); i++ {
		if i == len(all) || all[i].Name != all[start].Name {
			policies = append(policies, summarize(all[start:i]))
			start = i
		}
	}
	return map[string]any{"policies": policies}, err
}

func (c *call) getPolicy() (any, error) {
	versions, err := c.policies.Versions(c.r.Context(), c.tenant, c.r.PathValue("name"))
	if err != nil {
		return nil, err
	}
	s := summarize(versions)
	s.Versions = slices.DeleteFunc(versions, func(v policy.Version) bool { return v.Status == policy.StatusArchived })
	return s, nil
}

// listVersions gives the latest ones, in order.
func (c *call) listVersions() (any, error) {
	limit, err := strconv.Atoi(cmp.Or(c.r.URL.Query().Get("limit"), strconv.Itoa(policy.MaxVersions)))
	if err != nil || limit < 1 {
		return nil, policy.Invalidf("limit must be a number above 0")
	}
	versions, err := c.policies.Versions(c.r.Context(), c.tenant, c.r.PathValue("name"))
	return map[string]any{"versions": versions[max(len(versions)-limit, 0):]}, err
}

func (c *call) draft() (policy.Draft, error) {
	data, err := c.body(maxPolicyBytes)
	if err != nil {
		return policy.Draft{}, err
	}
	return policy.ParseDraft(data)
}

func (c *call) validate() (any, error) {
	d, err := c.draft()
	warnings := []string{}
	if c.localLLM == nil && d.Business.Definition != "" {
		warnings = append(warnings, "there is no [redaction.models.local], so definition and examples have no effect, "+
			"and activation needs an include")
	}
	return map[string]any{"valid": true, "policy": d, "warnings": warnings}, err
}

func (c *call) addDraft() (any, error) {
	d, err := c.draft()
	name := c.r.PathValue("name")
	switch {
	case err != nil:
		return nil, err
	case name == "" && d.Name == "":
		return nil, policy.Invalidf("name is required")
	case name != "" && d.Name != "" && d.Name != name:
		return nil, policy.Invalidf("the body names another policy than the path")
	case name != "":
		d.Name = name
	}
	v, isNew, err := c.policies.Add(c.r.Context(), c.tenant, d, name == "")
	if isNew {
		return created{v}, err
	}
	return v, err
}

// expected returns 0 for null. The key must be there: leaving it out is no way to skip the comparison.
func (c *call) expected() (version int, _ error) {
	data, err := c.body(maxPolicyBytes)
	var body struct {
		Expected json.RawMessage `json:"expectedActiveVersion"`
	}
	if err != nil {
		return 0, err
	}
	isWellFormed := policy.Decode(data, &body) == nil && json.Unmarshal(body.Expected, &version) == nil
	if !isWellFormed || version < 1 && string(body.Expected) != "null" {
		return 0, policy.Invalidf(`the body must be {"expectedActiveVersion": N}, with null for none`)
	}
	return version, nil
}

// number is 0, which no version has, if the path holds none.
func (c *call) number() int {
	n, _ := strconv.Atoi(c.r.PathValue("n"))
	return n
}

func (c *call) activate() (any, error) {
	expected, err := c.expected()
	if err != nil {
		return nil, err
	}
	return c.policies.Activate(c.r.Context(), c.tenant, c.r.PathValue("name"), c.number(), expected, c.localLLM != nil)
}

func (c *call) archive() (any, error) {
	expected, err := c.expected()
	if err != nil {
		return nil, err
	}
	return c.policies.Archive(c.r.Context(), c.tenant, c.r.PathValue("name"), expected)
}

func (c *call) deleteDraft() (any, error) {
	return c.policies.Delete(c.r.Context(), c.tenant, c.r.PathValue("name"), c.number())
}
