package cli

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/redactkit/redactkit/cmd/internal/clikit"
	"github.com/redactkit/redactkit/cmd/internal/gateway/policy"
	"github.com/redactkit/redactkit/internal/rawjson"
)

// A bodyKind is what a route of the policy API takes as its body.
type bodyKind int

const (
	noBody       bodyKind = iota
	draftBody             // a policy's draft
	expectedBody          // the version that the caller expects to be active
)

// A policyAction is one route of the gateway's policy API.
type policyAction struct {
	name, short  string
	aliases      []string
	method, path string
	body         bodyKind
	// needsYes is set for what changes how requests are masked, or cannot be undone.
	needsYes bool
}

var policyActions = []policyAction{
	{
		name: "validate", short: "Check a draft, and store nothing",
		method: http.MethodPost, path: "/validate", body: draftBody,
	},
	{
		name: "create", short: "Make a policy's first draft",
		method: http.MethodPost, body: draftBody,
	},
	{
		name: "create-version", short: "Add a draft to a policy",
		method: http.MethodPost, path: "/{name}/versions", body: draftBody,
	},
	{
		name: "list", short: "List the tenant's policies",
		method: http.MethodGet,
	},
	{
		name: "get", short: "Show a policy's active version and draft",
		method: http.MethodGet, path: "/{name}",
	},
	{
		name: "list-versions", short: "List a policy's versions",
		method: http.MethodGet, path: "/{name}/versions",
	},
	{
		name: "activate", aliases: []string{"activate-version", "rollback"}, short: "Make a version the active one",
		method: http.MethodPost, path: "/{name}/versions/{n}/activate", body: expectedBody, needsYes: true,
	},
	{
		name: "archive", short: "Leave a policy with no active version",
		method: http.MethodPost, path: "/{name}/archive", body: expectedBody, needsYes: true,
	},
	{
		name: "delete-version", short: "Delete a draft",
		method: http.MethodDelete, path: "/{name}/versions/{n}", needsYes: true,
	},
}

type policyFlags struct {
	url, name, json string
	version, limit  int
	dryRun, yes     bool
}

func policyCommand() *cobra.Command {
	parent := &cobra.Command{
		Use:   "policy",
		Short: "Manage a tenant's policies on a running gateway",
		Long: `A policy lists the business terms that the gateway masks for one tenant, beside
personal data. These commands call the gateway's policy API.

The key, whose role must be "all", comes from $REDACTKIT_API_KEY, and a body from
a file or standard input, so that neither is in the process list.`,
		Example: `  redactkit policy create --json @policy.json
  echo '{"expectedActiveVersion": null}' | redactkit policy activate --name contracts --version 1 --json @- --yes`,
	}
	f := &policyFlags{}
	parent.PersistentFlags().StringVar(&f.url, "url", "",
		"the gateway's `URL` ($REDACTKIT_GATEWAY_URL, default http://"+defaultGateway+")")
	parent.PersistentFlags().BoolVar(&f.dryRun, "dry-run", false, "check and print the request, and send nothing")
	parent.PersistentFlags().BoolVar(&f.yes, "yes", false, "confirm activate, archive or delete-version")
	for _, action := range policyActions {
		cmd := &cobra.Command{Use: action.name, Aliases: action.aliases, Short: action.short, Args: cobra.NoArgs}
		cmd.RunE = clikit.Work(func(cmd *cobra.Command, _ []string) error { return f.run(cmd, action) })
		if strings.Contains(action.path, "{name}") {
			cmd.Flags().StringVar(&f.name, "name", "", "the policy's `NAME`")
			_ = cmd.MarkFlagRequired("name") // each of these flags was just made
		}
		if strings.Contains(action.path, "{n}") {
			cmd.Flags().IntVar(&f.version, "version", 0, "the version's number, `N`")
			_ = cmd.MarkFlagRequired("version")
		}
		if action.body != noBody {
			cmd.Flags().StringVar(&f.json, "json", "", "the body, as `@FILE`, or @- for standard input")
			_ = cmd.MarkFlagRequired("json")
		}
		if action.name == "list-versions" {
			cmd.Flags().IntVar(&f.limit, "limit", 0, "list only the last `N`")
		}
		parent.AddCommand(cmd)
	}
	return parent
}

// readBody reads the request's body, and checks it as the gateway would.
func (f *policyFlags) readBody(cmd *cobra.Command, kind bodyKind) ([]byte, error) {
	if kind == noBody {
		return nil, nil
	}
	file, ok := strings.CutPrefix(f.json, "@")
	if !ok && file != "-" {
		return nil, clikit.Usagef("--json takes @FILE, or @- for standard input")
	}
	body, err := readInput(cmd, []string{file})
	if err != nil {
		return nil, err
	}
	if kind == draftBody {
		_, err := policy.ParseDraft(body)
		return body, err
	}
	if rawjson.Get(body, "expectedActiveVersion") == nil {
		return nil, errors.New(`the body must be {"expectedActiveVersion": N}, with null for none`)
	}
	return body, nil
}

func (f *policyFlags) run(cmd *cobra.Command, action policyAction) error {
	body, err := f.readBody(cmd, action.body)
	if err != nil {
		return err
	}
	placeholders := strings.NewReplacer("{name}", url.PathEscape(f.name), "{n}", strconv.Itoa(f.version))
	path := "/v1/redaction-policies" + placeholders.Replace(action.path)
	if f.limit != 0 {
		path += "?limit=" + strconv.Itoa(f.limit)
	}
	if f.dryRun {
		request := map[string]any{"dryRun": true, "method": action.method, "path": path, "body": json.RawMessage(body)}
		return printJSON(cmd.OutOrStdout(), request)
	}
	if action.needsYes && !f.yes {
		return clikit.Usagef("add --yes to do it, or --dry-run to see the request")
	}
	answer, err := f.send(cmd.Context(), action.method, path, body)
	if err != nil {
		return err
	}
	_, err = cmd.OutOrStdout().Write(answer)
	return err
}

// send makes one request of the gateway. A status other than 2xx is an error.
func (f *policyFlags) send(ctx context.Context, method, path string, body []byte) ([]byte, error) {
	key := clikit.Env("REDACTKIT_API_KEY")
	if key == "" {
		return nil, errors.New("set REDACTKIT_API_KEY to a key of [[gateway.keys]]")
	}
	base := cmp.Or(clikit.FlagOrEnv(f.url, "REDACTKIT_GATEWAY_URL"), "http://"+defaultGateway)
	base = strings.TrimSuffix(strings.TrimRight(base, "/"), "/v1")
	req, err := http.NewRequestWithContext(ctx, method, base+path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	req.Header.Set("Authorization", "Bearer "+key)
	req.Header.Set("Content-Type", "application/json")
	client := &http.Client{Timeout: time.Minute}
	resp, err := client.Do(req)
	if err != nil {
		return nil, err
	}
	defer func() { _ = resp.Body.Close() }()
	answer, err := io.ReadAll(resp.Body)
	if err != nil {
		return nil, err
	}
	if resp.StatusCode/100 != 2 {
		kind := rawjson.Text(rawjson.Get(answer, "error", "type"))
		message := rawjson.Text(rawjson.Get(answer, "error", "message"))
		return nil, fmt.Errorf("%d %s: %s", resp.StatusCode, kind, message)
	}
	return answer, nil
}
