package agents

import (
	"errors"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/tailscale/hujson"

	"github.com/redactkit/redactkit/internal/tomlfile"
)

// A Syntax is the language of a config file.
type Syntax uint8

const (
	// JSON allows comments and trailing commas.
	JSON Syntax = iota
	TOML
)

// A Codec says where an agent's config lists MCP servers, and what it calls their parts.
//
// Users copy entries between clients and give files any name, so a file is
// searched with the codecs of all the agents that share its syntax.
type Codec struct {
	Syntax Syntax
	// ServersKey is the key of the object that has one member for each server.
	ServersKey string
	// HoldsSettings is set if the object under ServersKey may also have members that are not servers.
	HoldsSettings bool
	// Parents are the paths to other objects than the root that may hold
	// ServersKey. A "*" stands for every member. It is for JSON only.
	Parents [][]string
	// URLKeys may hold a remote server's address in place of "url". It is for JSON only.
	URLKeys []string
	// SignInKeys mark a server that the client signs in to, which it would not do for a proxy.
	SignInKeys []string
	// OAuth says which settings under those keys the proxy can take over. It is nil if none.
	OAuth *OAuth
}

// A mergedCodec holds the keys of all the agents that use one syntax.
type mergedCodec struct {
	serversKeys, urlKeys, signInKeys []string
	parents                          [][]string
	// keysWithSettings are those of serversKeys that hold settings too.
	keysWithSettings []string
	// oauth is that of the file's own agent, or every agent's for a file of another name.
	oauth []*OAuth
}

func codecFor(syntax Syntax, path string) *mergedCodec {
	merged := &mergedCodec{}
	owner := ownerOf(path)
	for _, agent := range All {
		if agent.Codec.Syntax != syntax {
			continue
		}
		merged.serversKeys = appendNew(merged.serversKeys, agent.Codec.ServersKey)
		if agent.Codec.HoldsSettings {
			merged.keysWithSettings = append(merged.keysWithSettings, agent.Codec.ServersKey)
		}
		merged.urlKeys = appendNew(merged.urlKeys, agent.Codec.URLKeys...)
		merged.signInKeys = appendNew(merged.signInKeys, agent.Codec.SignInKeys...)
		if agent.Codec.OAuth != nil && (owner == nil || owner == agent) {
			merged.oauth = append(merged.oauth, agent.Codec.OAuth)
		}
		for _, parent := range agent.Codec.Parents {
			if !slices.ContainsFunc(merged.parents, func(seen []string) bool { return slices.Equal(seen, parent) }) {
				merged.parents = append(merged.parents, parent)
			}
		}
	}
	return merged
}

// ServersKeys returns every key under which some agent lists its MCP servers.
func ServersKeys() []string {
	var keys []string
	for _, agent := range All {
		keys = appendNew(keys, agent.Codec.ServersKey)
	}
	return keys
}

func appendNew(list []string, values ...string) []string {
	for _, value := range values {
		if !slices.Contains(list, value) {
			list = append(list, value)
		}
	}
	return list
}

var errSyntax = errors.New("it does not parse")

// Decode returns a file's root table, which is nil for a blank JSON file. It
// refuses a repeated key, on which two readers might disagree. Its error quotes nothing.
func (s Syntax) Decode(text string) (map[string]any, error) {
	if s == TOML {
		var mistakes tomlfile.Mistakes
		file := tomlfile.Parse("", []byte(text), &mistakes)
		if mistakes != nil {
			return nil, errSyntax
		}
		return file.Root, nil
	}
	text = strings.TrimSpace(strings.TrimPrefix(text, bom))
	if text == "" {
		return nil, nil
	}
	data, err := hujson.Standardize([]byte(text + "\n"))
	if err != nil {
		return nil, errSyntax
	}
	var root map[string]any
	if err := json.Unmarshal(data, &root); err != nil {
		return nil, errSyntax
	}
	return root, nil
}
