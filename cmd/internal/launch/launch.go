// Package launch runs a coding agent, or any program, behind a gateway of its own.
package launch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/redactkit/redactkit/cmd/internal/agents"
	"github.com/redactkit/redactkit/cmd/internal/gateway"
	"github.com/redactkit/redactkit/cmd/internal/localtool"
	"github.com/redactkit/redactkit/cmd/internal/localtool/credfile"
	"github.com/redactkit/redactkit/internal/child"
	"github.com/redactkit/redactkit/internal/home"
	"github.com/redactkit/redactkit/internal/llmproxy"
	"github.com/redactkit/redactkit/internal/shape"
)

// Options say what to run, and for whom.
type Options struct {
	Home home.Home
	Args []string
	// Session is "" for the project's own.
	Owner, Session string
	Scopes         []string
	AllowImages    bool
	// Stderr gets our notes, and the count at the end.
	Stderr io.Writer
}

// providerTools are run by the provider on nothing but the masked request, and on the public web.
var providerTools = []string{
	"web_search*", "web_fetch*", "googleSearch*", "google_search*", "urlContext", "url_context", "image_generation",
}

// Run runs the command to its end. After an error the command has not run.
func Run(ctx context.Context, options Options) (child.Exit, error) {
	if _, err := exec.LookPath(options.Args[0]); err != nil {
		return child.Exit{}, fmt.Errorf("cannot run %s: %w", options.Args[0], errors.Unwrap(err))
	}
	dir, err := os.Getwd()
	if err != nil {
		return child.Exit{}, err
	}
	if options.Session == "" {
		options.Session = agents.ProjectSession(dir)
	}
	r := &run{Options: options, dir: dir, report: newReport(options.Stderr)}
	defer r.report.flush()
	r.project = credfile.OpenProject(dir)
	r.Home.WriteBack = localtool.BuiltInServer
	r.Home.CompactTokens = true
	if r.runtime, err = r.Home.Open(ctx, r.report); err != nil {
		return child.Exit{}, err
	}
	defer func() { _ = r.runtime.Close() }() // every value was committed before its token left
	tempDir, err := os.MkdirTemp("", "redactkit-run-")
	if err != nil {
		return child.Exit{}, err
	}
	defer func() { _ = os.RemoveAll(tempDir) }()
	return r.serve(ctx, tempDir)
}

// A run is one command with all that serves it.
type run struct {
	Options
	dir     string
	runtime *home.Runtime
	project *credfile.Project
	tools   *localtool.Tools
	report  *report
}

func (r *run) serve(ctx context.Context, tempDir string) (child.Exit, error) {
	roster := agents.Roster(tempDir)
	var err error
	r.tools, err = localtool.Open(ctx, r.runtime, localtool.Options{Project: r.project, IsWrapped: roster.Has})
	if err != nil {
		return child.Exit{}, err
	}
	server, err := listen(func(to agents.Upstream) (*gateway.Gateway, error) { return r.openGateway(ctx, to) })
	if err != nil {
		return child.Exit{}, err
	}
	defer server.close()

	command := &agents.Launch{Args: slices.Clone(r.Args), Env: environment(), Dir: r.dir, Serve: server.add}
	command.Shared = map[string]string{
		agents.RunVariable:  tempDir,
		"REDACTKIT_HOME":    r.Home.Dir,
		"REDACTKIT_OWNER":   r.Owner,
		"REDACTKIT_SESSION": r.Session,
	}
	maps.Copy(command.Env, command.Shared)
	if err := command.Point(); err != nil {
		return child.Exit{}, err
	}
	if err := server.start(command.HasAddressInArgs); err != nil {
		return child.Exit{}, err
	}
	var env []string
	for _, name := range slices.Sorted(maps.Keys(command.Env)) {
		env = append(env, name+"="+command.Env[name])
	}
	r.report.holdNotes()
	exit, err := child.RunInForeground(command.Args, env)
	if err == nil {
		r.report.sumUp()
	}
	return exit, err
}

func environment() map[string]string {
	env := map[string]string{}
	for _, entry := range os.Environ() {
		if name, value, _ := strings.Cut(entry, "="); name != "" {
			env[name] = value
		}
	}
	return env
}

func (r *run) openGateway(ctx context.Context, to agents.Upstream) (*gateway.Gateway, error) {
	upstreams := map[string]string{}
	for _, name := range to.Dialects {
		upstreams[name] = to.BaseURL
	}
	return gateway.Open(ctx, r.Home, r.runtime, gateway.Options{
		Owner:       r.Owner,
		Session:     r.Session,
		Scopes:      r.Scopes,
		Log:         r.report,
		Upstreams:   upstreams,
		PassHeaders: to.Headers,
		Private:     true,
		Tune:        r.tune,
	})
}

func (r *run) tune(options *llmproxy.Options, sessionID string) {
	r.tools.Tune(options, sessionID)
	options.Instructions = true
	options.Allow = append(options.Allow, providerTools...)
	if r.AllowImages {
		options.Allow = append(options.Allow, shape.KindImage)
	}
	options.OnWithheld = r.report.withheld
	options.Base = counter{next: options.Base, report: r.report}
}
