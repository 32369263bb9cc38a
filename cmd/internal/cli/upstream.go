package cli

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

	"github.com/redactkit/redactkit/cmd/internal/home"
	"github.com/redactkit/redactkit/cmd/internal/secret"
	"github.com/redactkit/redactkit/mcpwire"
)

// upstreamFlags say how mcp-proxy reaches its server.
type upstreamFlags struct {
	url, bearer string
	headers     []string
}

func (f *upstreamFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.url, "url", "", "the `URL` of a Streamable HTTP or SSE server, or a secret:// reference to one")
	cmd.Flags().StringArrayVar(&f.headers, "header", nil, "a header for --url, as `NAME=secret://env/VAR` or NAME=secret://file/PATH; repeatable")
	cmd.Flags().StringVar(&f.bearer, "bearer", "", "a bearer token for --url, as a secret:// `REFERENCE`")
}

func (f *upstreamFlags) upstream(h home.Home, command []string) (mcpwire.Upstream, error) {
	switch {
	case (f.url == "") == (len(command) == 0):
		return nil, usagef("give either a command after -- or --url")
	case f.url != "":
		return f.remote()
	case f.headers != nil || f.bearer != "":
		return nil, usagef("--header and --bearer need --url")
	}
	config, err := h.ReadConfig()
	if err != nil {
		return nil, err
	}
	env, err := childEnv(os.Environ(), secret.EnvNames(string(config)))
	return mcpwire.Command{Args: command, Env: env}, err
}

func childEnv(own, secrets []string) ([]string, error) {
	env := slices.DeleteFunc(own, func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return strings.HasPrefix(strings.ToUpper(name), "REDACTKIT_") || slices.Contains(secrets, name)
	})
	var extra map[string]string
	if text := os.Getenv("REDACTKIT_MCP_PROXY_ENV"); text != "" && json.Unmarshal([]byte(text), &extra) != nil {
		return nil, errors.New("REDACTKIT_MCP_PROXY_ENV must be a JSON object of strings")
	}
	for name, value := range extra {
		env = append(env, name+"="+value)
	}
	return env, nil
}

func (f *upstreamFlags) remote() (_ mcpwire.Upstream, err error) {
	remote := mcpwire.Remote{URL: f.url, Header: http.Header{}}
	if strings.HasPrefix(f.url, "secret://") {
		if remote.URL, err = secret.Resolve(f.url); err != nil {
			return nil, fmt.Errorf("--url: %w", err)
		}
	} else if parsed, err := url.Parse(f.url); err != nil || parsed.Host == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return nil, usagef("--url must start with http://, https:// or secret://")
	} else if parsed.User != nil {
		return nil, usagef("--url holds a credential, which other users can see; give the URL as secret://env/NAME")
	}
	add := func(name, prefix, reference string) error {
		if !strings.HasPrefix(reference, "secret://") || name == "" || strings.ContainsAny(name, ": ") {
			return usagef("a header is given as NAME=secret://env/VAR or NAME=secret://file/PATH, since other users can see a command line")
		}
		value, err := secret.Resolve(reference)
		if err == nil && strings.ContainsAny(value, "\r\n") {
			err = errors.New("its value has a line break")
		}
		if err != nil {
			return fmt.Errorf("header %s: %w", name, err)
		}
		remote.Header.Add(name, prefix+value)
		return nil
	}
	for _, header := range f.headers {
		name, reference, _ := strings.Cut(header, "=")
		if err := add(name, "", reference); err != nil {
			return nil, err
		}
	}
	if f.bearer != "" {
		err = add("Authorization", "Bearer ", f.bearer)
	}
	return remote, err
}
