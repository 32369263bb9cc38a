package agents

import (
	"errors"
	"fmt"
	"maps"
	"net"
	"slices"
	"strconv"
	"strings"

	"github.com/redactkit/redactkit/internal/httpserve"
)

// OAuth says how an agent's config spells the settings with which it signs in to a remote server.
type OAuth struct {
	// Settings is keyed by the path from the server's entry, with dots. "PATH=VALUE" stands for that value alone.
	Settings map[string]Setting
	// Redirect is the agent's own redirect address, with which its users have registered their OAuth clients.
	Redirect string
}

// A Setting is what an OAuth setting means.
type Setting uint8

const (
	// Ignored asks for what the proxy does anyway.
	Ignored Setting = iota
	ClientID
	ClientSecret
	// Scopes is a list, or one string with spaces.
	Scopes
	RedirectURI
	RedirectPort
)

// A signIn is an entry's OAuth settings, as the proxy takes them.
type signIn struct {
	clientID, clientSecret string
	redirect               string
	scopes                 []string
}

func (s signIn) flags() (flags []string) {
	if s.clientID != "" {
		flags = append(flags, "--oauth-client-id", s.clientID)
	}
	if s.clientSecret != "" {
		flags = append(flags, "--oauth-client-secret", envReference+clientSecretVariable)
	}
	if s.redirect != "" {
		flags = append(flags, "--oauth-redirect", s.redirect)
	}
	for _, scope := range s.scopes {
		flags = append(flags, "--oauth-scope", scope)
	}
	return flags
}

func errSignIn(path string) error {
	return fmt.Errorf("the client signs in to it with a setting that mcp-proxy cannot follow (%s); "+
		"remove that, and the proxy asks the server how to sign in", path)
}

func isAuthorization(header string) bool { return strings.EqualFold(header, "Authorization") }

// readSignIn reads an entry's sign-in keys as the agent does that can follow the most settings in them.
func (c *mergedCodec) readSignIn(keys map[string]any, hasAuthorization bool) (signIn, error) {
	settings := map[string]any{}
	for key, value := range keys {
		table, isTable := value.(map[string]any)
		if !isTable {
			settings[key] = value
		}
		for name, member := range table {
			settings[key+"."+name] = member
		}
	}
	best, unfollowed := new(OAuth).read(settings)
	for _, oauth := range c.oauth {
		if s, paths := oauth.read(settings); len(paths) < len(unfollowed) {
			best = s
			unfollowed = paths
		}
	}
	switch {
	case unfollowed != nil:
		return signIn{}, errSignIn(strings.Join(unfollowed, ", "))
	case best.clientID != "" && hasAuthorization:
		return signIn{}, errors.New("it has both an OAuth client and an Authorization header; remove one")
	}
	return best, nil
}

// read also returns the paths of the settings that the proxy cannot follow.
func (o *OAuth) read(settings map[string]any) (s signIn, unfollowed []string) {
	var port string
	for _, path := range slices.Sorted(maps.Keys(settings)) {
		value := settings[path]
		meaning, ok := o.Settings[path]
		if !ok {
			meaning, ok = o.Settings[fmt.Sprint(path, "=", value)]
		}
		switch meaning {
		case ClientID:
			s.clientID, ok = value.(string)
		case ClientSecret:
			s.clientSecret, ok = value.(string)
		case Scopes:
			s.scopes, ok = scopeList(value)
		case RedirectURI:
			s.redirect, _ = value.(string)
			_, ok = httpserve.ParseLoopbackURL(s.redirect)
		case RedirectPort:
			number, err := strconv.ParseUint(fmt.Sprint(value), 10, 16)
			port = strconv.FormatUint(number, 10)
			ok = err == nil
		}
		if !ok {
			unfollowed = append(unfollowed, path)
		}
	}
	// A client that the proxy registers by itself can have any address.
	if s.redirect == "" && (s.clientID != "" || port != "") {
		redirect, _ := httpserve.ParseLoopbackURL(o.Redirect)
		if port != "" {
			redirect.Host = net.JoinHostPort(redirect.Hostname(), port)
		}
		s.redirect = redirect.String()
	}
	return s, unfollowed
}

func scopeList(value any) ([]string, bool) {
	if spaced, isString := value.(string); isString {
		return strings.Fields(spaced), true
	}
	return stringList(value)
}
