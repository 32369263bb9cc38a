package doctor

import (
	"strings"

	"github.com/redactkit/redactkit/cmd/internal/agents"
	"github.com/redactkit/redactkit/cmd/internal/org"
)

// checkOrg checks the org chart, [delegation] and the identity key. A home with
// no agents and nothing wrong has no findings.
func (c *checkup) checkOrg() {
	problems, agentCount := org.New(c.home).Findings()
	for _, problem := range problems {
		level := Warn
		if problem.Fails {
			level = Fail
		}
		c.add(level, "org", "%s", problem.Message)
	}
	if len(problems) == 0 && agentCount > 0 {
		c.add(OK, "org", "%s; agents: %d", c.home.Path(org.ChartFile), agentCount)
	}
}

// checkClient looks in an MCP client's config for servers that bypass the proxy.
func (c *checkup) checkClient(path string) {
	unwrapped, err := agents.Unwrapped(path)
	switch {
	case err != nil:
		c.add(Fail, "client", "%v", err)
	case len(unwrapped) > 0:
		c.add(Fail, "client", "%s: not wrapped: %s; run redactkit wrap on it", path, strings.Join(unwrapped, ", "))
	default:
		c.add(OK, "client", "%s: every server is wrapped", path)
	}
	servers, _ := agents.SQLServers(path) // an error is reported above
	for _, name := range servers {
		c.add(Warn, "client", "%s: %s: %s", path, name, agents.SQLWarning)
	}
	if sessionless, _ := agents.WithoutSession(path); len(sessionless) > 0 {
		level := OK
		if c.snapshot.File().Root["gateway"] != nil {
			level = Warn
		}
		c.add(level, "client", "%s: the session of %s is \"default\", so a plain gateway would leave those tokens in "+
			"its replies; give both the same --session, or use 'redactkit run'",
			path, strings.Join(sessionless, ", "))
	}
}
