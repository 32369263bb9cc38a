package cli

import (
	"bytes"
	"cmp"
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

	"github.com/redactkit/redactkit/cmd/internal/gateway/policy"
	"github.com/redactkit/redactkit/internal/rawjson"
)

// A policyAction is one route of the gateway's policy API.
type policyAction struct {
	names, short, method, path string
	// body is draft, expected, or empty. needsYes is set for what changes how runs are masked, or cannot be undone.
	body     string
	needsYes bool
}

var policyActions = []policyAction{
	{"validate", "Check a draft, and store nothing", http.MethodPost, "/validate", "draft", false},
	{"create", "Make a policy's first draft", http.MethodPost, "", "draft", false},
	{"create-version", "Add a draft to a policy", http.MethodPost, "/{name}/versions", "draft", false},
	{"list", "List the tenant's policies", http.MethodGet, "", "", false},
	{"get", "Show a policy's active version and draft", http.MethodGet, "/{name}", "", false},
	{"list-versions", "List a policy's versions", http.MethodGet, "/{name}/versions", "", false},
	{"activate activate-version rollback", "Make a version the active one", http.MethodPost, "/{name}/versions/{n}/activate", "expected", true},
	{"archive", "Leave a policy with no active version", http.MethodPost, "/{name}/archive", "expected", true},
	{"delete-version", "Delete a draft", http.MethodDelete, "/{name}/versions/{n}", "", true},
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
		Long: `Drive the gateway's policy API. The key, whose role must be "all", comes from
$REDACTKIT_API_KEY, and a body from a file or standard input, so that neither is
in the process list.`,
		Example: `  redactkit policy create --json @policy.json
  echo '{"expectedActiveVersion": null}' | redactkit policy activate --name contracts --version 1 --json @- --yes`,
	}
	f := &policyFlags{}
	parent.PersistentFlags().StringVar(&f.url, "url", "", "the gateway's `URL` ($REDACTKIT_GATEWAY_URL, default http://"+defaultGateway+")")
	parent.PersistentFlags().BoolVar(&f.dryRun, "dry-run", false, "check and print the request, and send nothing")
	parent.PersistentFlags().BoolVar(&f.yes, "yes", false, "confirm activate, archive or delete-version")
	for _, action := range policyActions {
		names := strings.Fields(action.names)
		cmd := &cobra.Command{Use: names[0], Aliases: names[1:], Short: action.short, Args: cobra.NoArgs}
		cmd.RunE = work(func(cmd *cobra.Command, _ []string) error { return f.run(cmd, action) })
		if strings.Contains(action.path, "{name}") {
			cmd.Flags().StringVar(&f.name, "name", "", "the policy's `NAME`")
			_ = cmd.MarkFlagRequired("name") // each of these flags was just made
		}
		if strings.Contains(action.path, "{n}") {
			cmd.Flags().IntVar(&f.version, "version", 0, "the version's number, `N`")
			_ = cmd.MarkFlagRequired("version")
		}
		if action.body != "" {
			cmd.Flags().StringVar(&f.json, "json", "", "the body, as `@FILE`, or @- for standard input")
			_ = cmd.MarkFlagRequired("json")
		}
		if names[0] == "list-versions" {
			cmd.Flags().IntVar(&f.limit, "limit", 0, "list only the last `N`")
		}
		parent.AddCommand(cmd)
	}
	return parent
}

func (f *policyFlags) read(cmd *cobra.Command, action policyAction) ([]byte, error) {
	if action.body == "" {
		return nil, nil
	}
	file, ok := strings.CutPrefix(f.json, "@")
	if !ok && file != "-" {
		return nil, usagef("--json takes @FILE, or @- for standard input")
	}
	body, err := readInput(cmd, []string{file})
	if err == nil && action.body == "draft" {
		_, err = policy.ParseDraft(body)
	} else if err == nil && rawjson.Get(body, "expectedActiveVersion") == nil {
		err = errors.New(`the body must be {"expectedActiveVersion": N}, with null for none`)
	}
	return body, err
}

func (f *policyFlags) run(cmd *cobra.Command, action policyAction) error {
	body, err := f.read(cmd, action)
	if err != nil {
		return err
	}
	path := "/v1/redaction-policies" + strings.NewReplacer("{name}", url.PathEscape(f.name), "{n}", strconv.Itoa(f.version)).Replace(action.path)
	if f.limit != 0 {
		path += "?limit=" + strconv.Itoa(f.limit)
	}
	key := setting("", "REDACTKIT_API_KEY")
	switch {
	case f.dryRun:
		return printJSON(cmd.OutOrStdout(), map[string]any{"dryRun": true, "method": action.method, "path": path, "body": json.RawMessage(body)})
	case action.needsYes && !f.yes:
		return usagef("add --yes to do it, or --dry-run to see the request")
	case key == "":
		return errors.New("set REDACTKIT_API_KEY to a key of [[gateway.keys]]")
	}
	base := strings.TrimSuffix(strings.TrimRight(cmp.Or(setting(f.url, "REDACTKIT_GATEWAY_URL"), "http://"+defaultGateway), "/"), "/v1")
	req, err := http.NewRequestWithContext(cmd.Context(), action.method, base+path, bytes.NewReader(body))
	if err != nil {
		return err
	}
	req.Header = http.Header{"Authorization": {"Bearer " + key}, "Content-Type": {"application/json"}}
	resp, err := (&http.Client{Timeout: time.Minute}).Do(req)
	if err != nil {
		return err
	}
	answer, err := io.ReadAll(resp.Body)
	if err = errors.Join(err, resp.Body.Close()); err == nil && resp.StatusCode/100 != 2 {
		err = fmt.Errorf("%d %s: %s", resp.StatusCode, rawjson.Text(rawjson.Get(answer, "error", "type")), rawjson.Text(rawjson.Get(answer, "error", "message")))
	}
	if err == nil {
		_, err = cmd.OutOrStdout().Write(answer)
	}
	return err
}
