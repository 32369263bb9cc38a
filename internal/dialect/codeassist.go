package dialect

import (
	"slices"
	"strings"

	"github.com/redactkit/redactkit/internal/shape"
)

// codeAssist is what Gemini CLI calls after a Google sign-in. It wraps Gemini's requests and replies.
var codeAssist = &Dialect{
	Name:         "codeassist",
	Fallbacks:    []string{"gemini"},
	DefaultURL:   "https://cloudcode-pa.googleapis.com",
	Routes:       slices.Concat(under(codeAssistMethods, "/v1internal"), codeAssistAccountRoutes()),
	KeyHeader:    "Authorization",
	Instructions: true,
	spellError:   spellGoogleError,
}

var codeAssistIDs = shape.All(identifier, "project cloudaicompanionProject user_prompt_id tierId")

var (
	codeAssistRequest      = shape.Frame(commonSettings, codeAssistIDs, members{"request": geminiRequest})
	codeAssistConversation = geminiConversation.wrappedIn("request")
)

var codeAssistMethods = []Route{
	{
		Path:         ":generateContent",
		Request:      codeAssistRequest,
		Conversation: codeAssistConversation,
		Reply:        geminiReply("response", false),
	},
	{
		Path:         ":streamGenerateContent",
		Request:      codeAssistRequest,
		Conversation: codeAssistConversation,
		Reply:        geminiReply("response", true),
	},
	{Path: ":countTokens", Request: codeAssistRequest, Conversation: codeAssistConversation},
}

// codeAssistAccountRoutes carry the account's settings and metrics, and no prompt.
func codeAssistAccountRoutes() []Route {
	request := shape.Frame(commonSettings, codeAssistIDs, members{
		"metadata": shape.Frame(shape.All(identifier, "duetProject ideVersion pluginVersion")),
	})
	routes := []Route{{Path: "/v1internal/operations/{operation}"}, {Path: "/v1internal:getCodeAssistGlobalUserSetting"}}
	for method := range strings.FieldsSeq("loadCodeAssist onboardUser retrieveUserQuota listExperiments " +
		"fetchAdminControls recordCodeAssistMetrics setCodeAssistGlobalUserSetting") {
		routes = append(routes, Route{Path: "/v1internal:" + method, Request: request})
	}
	return routes
}
