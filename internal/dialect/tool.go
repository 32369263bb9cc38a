package dialect

import (
	"regexp"
	"strings"
)

// A Call is a tool call that an LLM asks for in a reply.
type Call struct {
	// ID is the provider's id of the call. Where calls need have none, it is the
	// name that the LLM knows the tool by.
	ID string
	// Server and Tool are the names that rules use.
	Server, Tool string
	Args         string
	// IsJSON is false for a tool that takes free text. Even if it is set, a reply
	// that was cut short may hold only the start of the JSON.
	IsJSON bool
	// IsRefused is set by [Target.RestoreCall] for a call that the client must not run.
	IsRefused bool
}

func newCall(id, name, namespace string) Call {
	server, tool := resolveTool(name, namespace)
	return Call{ID: id, Server: server, Tool: tool, IsJSON: true}
}

func (c Call) with(args string) Call {
	c.Args = args
	return c
}

// resolveTool turns the name that an LLM knows a tool by into the server and
// tool that rules name. Coding agents spell an MCP tool mcp__SERVER__TOOL, and
// some APIs give the server in a field of its own, the namespace.
func resolveTool(name, namespace string) (server, tool string) {
	tool = name
	if rest, isMCP := strings.CutPrefix(name, "mcp__"); isMCP {
		before, after, _ := strings.Cut(rest, "__")
		if after != "" {
			server = before
			tool = after
		}
	}
	if server == "" && namespace != "functions" { // which is the namespace of tools that have none
		server = strings.Trim(strings.TrimPrefix(namespace, "mcp__"), "_")
	}
	return server, tool
}

const maxErrorBytes = 4096

var (
	errorOpening = regexp.MustCompile(`(?i)^\W{0,3}(?:tool[ _](?:call |use_)?)?` +
		`(?:[\w.]*(?:error|exception)|failed|fatal|panic|` +
		`traceback|エラー|錯誤|错误)(?:[:：>\]]| [^,|\t]|$)`)
	errorWording = regexp.MustCompile(`(?i)\b(?:errors?|exception|failed to|unable to|cannot|could not|can't|couldn't|` +
		`not found|no such|no rows|does not exist|timed out|timeout|deadline exceeded|connection (?:refused|reset)|` +
		`(?:access|permission) denied|unauthori[sz]ed|forbidden|unavailable|unreachable|is locked|rate limit|` +
		`too many requests|(?:query|request|call|lookup|connection) failed)\b|^(?:invalid|unknown|missing) |` +
		`エラー|失敗|見つかりません|できません|錯誤|错误|失败|找不到|無法`)
	// recordSyntax matches what a row of values has, and a sentence seldom does.
	recordSyntax = regexp.MustCompile(`[\t|=]|,\S|[,;] [\w ]+: `)
)

// readsAsError reports whether a tool's plain text is plainly a report of failure. Several
// APIs have no flag for that, and a field rule withholds any other text that has no records.
func readsAsError(text string) bool {
	text = strings.TrimSpace(text)
	if len(text) > maxErrorBytes {
		return false
	}
	firstLine, _, hasMoreLines := strings.Cut(text, "\n")
	if errorOpening.MatchString(firstLine) {
		return true
	}
	return !hasMoreLines && errorWording.MatchString(text) && !recordSyntax.MatchString(text)
}
