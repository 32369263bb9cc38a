package mcpwire

import (
	"encoding/json"
	"math"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/redactkit/redactkit/internal/rawjson"
)

// An httpRefusal is the status with which a remote server turned a request down, and the headers that say what
// to do about it.
type httpRefusal struct {
	Status          int    `json:"httpStatus"`
	RetryAfter      string `json:"retryAfter,omitempty"`
	WWWAuthenticate string `json:"wwwAuthenticate,omitempty"`
}

// refusalOf returns what a client is told of a server's HTTP error.
func (l *remoteLink) refusalOf(resp *http.Response, req *request) *httpRefusal {
	refusal := &httpRefusal{Status: resp.StatusCode}
	if wait, ok := retryAfter(resp); ok {
		refusal.RetryAfter = strconv.Itoa(int(math.Ceil(wait.Seconds())))
	}
	if challenge := strings.Join(resp.Header.Values("WWW-Authenticate"), ", "); challenge != "" {
		// Its description is free text. If that cannot be masked, the challenge is left out.
		refusal.WWWAuthenticate, _ = req.session.Redact(req.ctx, string(l.withoutCredentials([]byte(challenge))))
	}
	return refusal
}

func retryAfter(resp *http.Response) (time.Duration, bool) {
	value := resp.Header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(value, 10, 24); err == nil {
		return time.Duration(seconds) * time.Second, true
	}
	when, err := http.ParseTime(value)
	return max(time.Until(when), 0), err == nil
}

// writeAnswer sends an answer that is alone, with the status that its client must go by.
func writeAnswer(w http.ResponseWriter, answer reply, asked message) {
	status := statusOf(answer.data, asked)
	if refusal := answer.refusal; refusal != nil && refusal.matters(asked) {
		status = refusal.Status
		setIfGiven(w.Header(), "Retry-After", refusal.RetryAfter)
		setIfGiven(w.Header(), "WWW-Authenticate", refusal.WWWAuthenticate)
	}
	writeJSON(w, status, answer.data)
}

func setIfGiven(header http.Header, name, value string) {
	if value != "" {
		header.Set(name, value)
	}
}

func (r *httpRefusal) matters(asked message) bool {
	switch r.Status {
	case http.StatusUnauthorized, http.StatusForbidden, http.StatusTooManyRequests, http.StatusServiceUnavailable:
		return true
	case http.StatusBadRequest, http.StatusNotFound, http.StatusMethodNotAllowed:
		// By these a client of the stateless revisions finds that it must initialize. In a session they would
		// say that the proxy's own session is at fault.
		return asked.revision() != "" || asked.method == "server/discover"
	}
	return false
}

// statusOf gives an error the HTTP status that its revision prescribes.
func statusOf(answer []byte, asked message) int {
	var failure rpcError
	if len(answer) < maxErrorBody {
		_ = json.Unmarshal(rawjson.Get(answer, "error"), &failure) // no error leaves the code 0
	}
	switch code := failure.Code; {
	case code == codeParse, code == codeInvalidRequest && (asked.method == "" || string(asked.id) == "null"):
		return http.StatusBadRequest
	case asked.revision() == "":
	case code == codeNoMethod:
		return http.StatusNotFound
	case code == codeHeaderMismatch || code == codeNoCapability || code == codeBadVersion:
		return http.StatusBadRequest
	case code == codeInvalidParams && asked.Get("params", "_meta", "io.modelcontextprotocol/clientCapabilities") == nil:
		return http.StatusBadRequest
	}
	return http.StatusOK
}

// The revisions of MCP in which a client initializes. From firstStateless on, each request names its own.
var sessionRevisions = []string{"2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"}

const firstStateless = "2026-07-28"

// checkHeaders returns the error of a POST whose headers are unknown or disagree with its body, or nil.
func checkHeaders(header http.Header, m message) *rpcError {
	if name := mismatchedHeader(header, m); name != "" {
		return &rpcError{Code: codeHeaderMismatch, Message: name + " does not match the body"}
	}
	switch version := header.Get(versionHeader); {
	case m.revision() != "", m.method == "initialize", version == "", slices.Contains(sessionRevisions, version):
		return nil
	case version != firstStateless:
		supported := append(slices.Clone(sessionRevisions), firstStateless)
		return &rpcError{Code: codeBadVersion, Message: "the " + versionHeader + " is not supported",
			Data: map[string]any{"supported": supported, "requested": version}}
	case m.id != nil && m.method != "" && header.Get(sessionHeader) == "":
		return &rpcError{Code: codeInvalidParams, Message: "the request's _meta lacks io.modelcontextprotocol/protocolVersion"}
	}
	return nil
}

// mismatchedHeader names a header that disagrees with the body. A stateless request may not leave one out.
func mismatchedHeader(header http.Header, m message) string {
	isRequired := m.revision() != "" && m.id != nil
	differs := func(name, want string) bool {
		got := header.Get(name)
		return decodeHeader(got) != want && (got != "" || isRequired)
	}
	switch {
	case m.method == "":
		return ""
	case isRequired && header.Get(versionHeader) != m.revision():
		return versionHeader
	case differs(methodHeader, m.method):
		return methodHeader
	case differs(nameHeader, subject(m)) && (header.Get(nameHeader) != "" || !strings.HasPrefix(m.method, "tasks/")):
		return nameHeader
	}
	return ""
}
