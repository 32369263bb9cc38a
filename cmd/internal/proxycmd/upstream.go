package proxycmd

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/redactkit/redactkit/cmd/internal/clikit"
	"github.com/redactkit/redactkit/internal/home"
	"github.com/redactkit/redactkit/mcpwire"
)

// upstreamFlags say how mcp-proxy reaches its server.
type upstreamFlags struct {
	url, bearer              string
	headers, optionalHeaders []string
}

func (f *upstreamFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.url, "url", "",
		"the `URL` of a Streamable HTTP or SSE server, or a secret:// reference to one")
	cmd.Flags().StringArrayVar(&f.headers, "header", nil,
		"a header for --url, as `NAME=secret://env/VAR` or NAME=secret://file/PATH; repeatable")
	cmd.Flags().StringArrayVar(&f.optionalHeaders, "optional-header", nil,
		"like --header, as `NAME=secret://env/VAR`, but left out if the variable is unset or empty")
	cmd.Flags().StringVar(&f.bearer, "bearer", "", "a bearer token for --url, as a secret:// `REFERENCE`")
}

func (f *upstreamFlags) upstream(h home.Home, command []string) (mcpwire.Upstream, error) {
	switch {
	case (f.url == "") == (len(command) == 0):
		return nil, clikit.Usagef("give either a command after -- or --url")
	case f.url != "":
		return f.remote()
	case f.headers != nil || f.optionalHeaders != nil || f.bearer != "":
		return nil, clikit.Usagef("--header and --bearer need --url")
	}
	snapshot := h.Snapshot()
	if _, err := snapshot.Text(); err != nil {
		return nil, err
	}
	env, err := childEnv(os.Environ(), snapshot.SecretVariables())
	return mcpwire.Command{Args: command, Env: env}, err
}

// childEnv returns our environment without our own variables and the config's
// secrets, and with those of $REDACTKIT_MCP_PROXY_ENV.
func childEnv(own, secrets []string) ([]string, error) {
	env := slices.DeleteFunc(own, func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return strings.HasPrefix(strings.ToUpper(name), "REDACTKIT_") || slices.Contains(secrets, name)
	})
	text := os.Getenv("REDACTKIT_MCP_PROXY_ENV")
	if text == "" {
		return env, nil
	}
	var extra map[string]string
	if err := json.Unmarshal([]byte(text), &extra); err != nil { // which may quote a value
		return nil, errors.New("REDACTKIT_MCP_PROXY_ENV must be a JSON object of strings")
	}
	for name, value := range extra {
		env = append(env, name+"="+value)
	}
	return env, nil
}

func (f *upstreamFlags) remote() (mcpwire.Upstream, error) {
	address, err := resolveURL(f.url)
	if err != nil {
		return nil, err
	}
	header := http.Header{}
	for _, flag := range slices.Concat(f.headers, slices.DeleteFunc(f.optionalHeaders, namesEmptyVariable)) {
		name, reference, _ := strings.Cut(flag, "=")
		value, err := resolveHeader(name, reference)
		if err != nil {
			return nil, err
		}
		header.Add(name, value)
	}
	if f.bearer != "" {
		token, err := resolveHeader("Authorization", f.bearer)
		if err != nil {
			return nil, err
		}
		header.Add("Authorization", "Bearer "+token)
	}
	return mcpwire.Remote{URL: address, Header: header}, nil
}

func namesEmptyVariable(flag string) bool {
	_, variable, isVariable := strings.Cut(flag, "=secret://env/")
	return isVariable && clikit.Env(variable) == ""
}

func resolveURL(flag string) (string, error) {
	if home.IsSecretReference(flag) {
		address, err := home.ResolveSecret(flag)
		if err != nil {
			return "", fmt.Errorf("--url: %w", err)
		}
		return address, nil
	}
	parsed, err := url.Parse(flag)
	if err != nil || parsed.Host == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return "", clikit.Usagef("--url must start with http://, https:// or secret://")
	}
	if parsed.User != nil {
		return "", clikit.Usagef("--url holds a credential, which other users can see; " +
			"give the URL as secret://env/NAME")
	}
	return flag, nil
}

func resolveHeader(name, reference string) (string, error) {
	if !home.IsSecretReference(reference) || name == "" || strings.ContainsAny(name, ": ") {
		return "", clikit.Usagef("a header is given as NAME=secret://env/VAR or NAME=secret://file/PATH, " +
			"since other users can see a command line")
	}
	value, err := home.ResolveSecret(reference)
	if err != nil {
		return "", fmt.Errorf("header %s: %w", name, err)
	}
	if strings.ContainsAny(value, "\r\n") {
		return "", fmt.Errorf("header %s: its value has a line break", name)
	}
	return value, nil
}
