package admin

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"unicode/utf8"

	"github.com/redactkit/redactkit/cmd/internal/edit"
	"github.com/redactkit/redactkit/internal/rawjson"
)

const (
	maxRequestBytes = 8 << 20
	maxBatch        = 32
)

const (
	codeParse    = -32700
	codeRequest  = -32600
	codeMethod   = -32601
	codeParams   = -32602
	codeRefused  = -32000
	codeDenied   = -32001
	codeConflict = -32009
	codeTooOften = -32029
)

type rpcError struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
}

func (e *rpcError) Error() string { return e.Message }

func badParams(format string, args ...any) error {
	return &rpcError{codeParams, fmt.Sprintf(format, args...)}
}

type response struct {
	Version string          `json:"jsonrpc"`
	ID      json.RawMessage `json:"id"`
	Result  json.RawMessage `json:"result,omitempty"`
	Error   *rpcError       `json:"error,omitempty"`
}

type object = map[string]any

type method func(context.Context, json.RawMessage) (any, error)

// none is the parameters of a method that takes none.
type none struct{}

// takes decodes a method's parameters. It refuses one that is unknown, which would otherwise seem to have been saved.
func takes[P, R any](run func(context.Context, P) (R, error)) method {
	return func(ctx context.Context, raw json.RawMessage) (any, error) {
		var params P
		decoder := json.NewDecoder(bytes.NewReader(raw))
		decoder.DisallowUnknownFields()
		err := decoder.Decode(&params)
		wrong, isWrongType := errors.AsType[*json.UnmarshalTypeError](err)
		switch {
		case err == nil, errors.Is(err, io.EOF), string(raw) == "[]": // the last two are calls with no parameters
		case isWrongType:
			return nil, badParams("%s has the wrong type", strings.TrimSuffix("params."+wrong.Field, "."))
		default:
			return nil, badParams("params: %s", strings.TrimPrefix(err.Error(), "json: "))
		}
		return run(ctx, params)
	}
}

func reply(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(body) // only the caller's leaving can fail it
}

func refuse(w http.ResponseWriter, status, code int, message string) {
	reply(w, status, response{Version: "2.0", Error: &rpcError{code, message}})
}

func (s *Server) serveRPC(w http.ResponseWriter, r *http.Request) {
	if !s.authorised(r) {
		w.Header().Set("WWW-Authenticate", "Bearer")
		refuse(w, http.StatusUnauthorized, codeDenied, "every call needs the admin token, as Authorization: Bearer")
		return
	}
	if r.Method != http.MethodPost {
		w.Header().Set("Allow", http.MethodPost)
		refuse(w, http.StatusMethodNotAllowed, codeRequest, "use POST")
		return
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxRequestBytes))
	var batch []json.RawMessage
	switch {
	case err != nil:
		message := fmt.Sprintf("a request is at most %d MiB", maxRequestBytes>>20)
		refuse(w, http.StatusRequestEntityTooLarge, codeRequest, message)
	case !json.Valid(body) || !utf8.Valid(body):
		refuse(w, http.StatusOK, codeParse, "the request is not JSON in UTF-8")
	case json.Unmarshal(body, &batch) != nil:
		if answer := s.call(r.Context(), body); answer != nil {
			reply(w, http.StatusOK, answer)
		} else {
			w.WriteHeader(http.StatusNoContent)
		}
	case len(batch) == 0 || len(batch) > maxBatch:
		refuse(w, http.StatusOK, codeRequest, fmt.Sprintf("a batch is 1 to %d calls", maxBatch))
	default:
		s.serveBatch(r.Context(), w, batch)
	}
}

func (s *Server) serveBatch(ctx context.Context, w http.ResponseWriter, batch []json.RawMessage) {
	var answers []*response
	for _, request := range batch {
		if answer := s.call(ctx, request); answer != nil {
			answers = append(answers, answer)
		}
	}
	if answers == nil {
		w.WriteHeader(http.StatusNoContent)
		return
	}
	reply(w, http.StatusOK, answers)
}

// call returns nil for a notification.
func (s *Server) call(ctx context.Context, raw json.RawMessage) *response {
	var request struct {
		Version    string `json:"jsonrpc"`
		Method     string
		ID, Params json.RawMessage
	}
	if json.Unmarshal(raw, &request) != nil || request.Version != "2.0" || request.Method == "" {
		malformed := &rpcError{codeRequest, `a call is an object with "jsonrpc": "2.0" and a method`}
		return &response{Version: "2.0", ID: request.ID, Error: malformed}
	}
	result, err := s.run(ctx, request.Method, request.Params)
	answer := &response{Version: "2.0", ID: request.ID}
	switch known, ok := errors.AsType[*rpcError](err); {
	case request.ID == nil:
		return nil
	case err == nil:
		answer.Result = result
	case ok:
		answer.Error = known
	case errors.Is(err, edit.ErrConflict):
		answer.Error = &rpcError{codeConflict, err.Error()}
	default:
		answer.Error = &rpcError{codeRefused, err.Error()}
	}
	return answer
}

func (s *Server) run(ctx context.Context, name string, params json.RawMessage) (json.RawMessage, error) {
	run, ok := s.methods[name]
	if !ok {
		return nil, &rpcError{codeMethod, "there is no such method"}
	}
	result, err := run(ctx, params)
	if err != nil {
		return nil, err
	}
	return rawjson.Marshal(result)
}
