package main

import (
	"context"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"

	"github.com/redactkit/redactkit/redact"
	"github.com/redactkit/redactkit/redact/llmhttp"
)

type tenant struct {
	name, key string
	// projects are the tenant's own secret words.
	projects []string
}

type ticket struct {
	Customer string `json:"customer" redact:"PERSON"`
	Email    string `json:"email"`
	Text     string `json:"text"`
}

type service struct {
	manager *redact.Manager
	logger  *slog.Logger
	llm     llm
	tenants []tenant
	index   index
}

type sessionKey struct{}

func sessionOf(ctx context.Context) *redact.Session {
	session, _ := ctx.Value(sessionKey{}).(*redact.Session)
	return session
}

func newService(provider llm, tenants []tenant, options redact.Options, logs slog.Handler) (*service, error) {
	s := &service{llm: provider, tenants: tenants}
	options.Observer = func(ctx context.Context, report redact.CallReport) {
		s.logger.DebugContext(ctx, report.Operation, "counts", fmt.Sprint(report.ByCategory), "took", report.Duration)
	}
	m, err := redact.New(redact.Config{}, &options)
	if err != nil {
		return nil, err
	}
	s.manager = m
	s.logger = slog.New(m.LogHandler(logs, sessionOf))
	for _, t := range tenants {
		projects := redact.Rule{Type: "keyword", Category: "PROJECT", Values: t.projects}
		err = errors.Join(err, m.SetOwnerRules(t.name, map[string]redact.Rule{"projects": projects}))
	}
	return s, err
}

func (s *service) routes() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("POST /tickets", s.handle(s.addTicket))
	mux.Handle("POST /chats/{chat}", s.handle(s.answer))
	mux.Handle("POST /erasures", s.handle(s.erase))
	return http.MaxBytesHandler(mux, 1<<20)
}

// handle finds a request's tenant, and puts its session in the context.
func (s *service) handle(serve func(http.ResponseWriter, *http.Request) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		owner := s.tenantOf(r)
		if owner == "" {
			http.Error(w, "unknown key", http.StatusUnauthorized)
			return
		}
		session := s.manager.Shared(owner)
		if chat := r.PathValue("chat"); chat != "" {
			session = s.manager.Session(owner, chat)
		}
		ctx := llmhttp.WithSession(context.WithValue(r.Context(), sessionKey{}, session), session)
		if err := serve(w, r.WithContext(ctx)); err != nil {
			s.logger.ErrorContext(ctx, "the request failed", "err", err)
			http.Error(w, "the request failed", http.StatusInternalServerError)
		}
	}
}

func (s *service) tenantOf(r *http.Request) string {
	for _, t := range s.tenants {
		if subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), []byte("Bearer "+t.key)) == 1 {
			return t.name
		}
	}
	return ""
}

// addTicket masks a ticket once, in the tenant's shared session. The index holds only tokens.
func (s *service) addTicket(_ http.ResponseWriter, r *http.Request) error {
	var raw ticket
	if err := json.NewDecoder(r.Body).Decode(&raw); err != nil {
		return err
	}
	ctx := r.Context()
	session := sessionOf(ctx)
	masked, err := redact.Value(ctx, session, raw)
	if err != nil {
		return err
	}
	text := masked.Customer + " (" + masked.Email + "): " + masked.Text
	vector, err := s.llm.embed(ctx, text)
	if err != nil {
		return err
	}
	s.index.add(session.Owner(), text, vector)
	s.logger.InfoContext(ctx, "indexed", "ticket", raw)
	return nil
}

// answer streams a reply. The LLM's client masks the question, where a known
// customer gets the same token as in the index, and restores the reply.
func (s *service) answer(w http.ResponseWriter, r *http.Request) error {
	var request struct{ Question string }
	if err := json.NewDecoder(r.Body).Decode(&request); err != nil {
		return err
	}
	ctx := r.Context()
	s.logger.InfoContext(ctx, "asked", "question", request.Question)
	vector, err := s.llm.embed(ctx, request.Question)
	if err != nil {
		return err
	}
	prompt := request.Question + "\nTicket: " + s.index.nearest(sessionOf(ctx).Owner(), vector)
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	return s.llm.chat(ctx, prompt, func(piece string) error {
		if _, err := fmt.Fprint(w, piece); err != nil {
			return err
		}
		return http.NewResponseController(w).Flush()
	})
}

// erase leaves the index as it is: the person's tokens in it no longer restore.
func (s *service) erase(w http.ResponseWriter, r *http.Request) error {
	var request struct{ Values []string }
	if err := json.NewDecoder(r.Body).Decode(&request); err != nil {
		return err
	}
	ctx := r.Context()
	count, err := s.manager.Erase(ctx, sessionOf(ctx).Owner(), request.Values...)
	if err != nil {
		return err
	}
	return json.NewEncoder(w).Encode(map[string]int{"erased": count})
}
