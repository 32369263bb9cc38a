package doctor

import (
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"os"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/redactkit/redactkit/cmd/internal/gateway"
	"github.com/redactkit/redactkit/internal/home"
	"github.com/redactkit/redactkit/ner/model"
	"github.com/redactkit/redactkit/redact"
)

// namesProfile has the built-in recogniser. A list of profiles that was written before it existed lacks it.
const namesProfile = "names_in_text"

// checkConfig reports on a config that compiles, with the warnings that compiling gave.
func (c *checkup) checkConfig(warnings []string) {
	path := c.home.ConfigPath()
	if _, err := os.Stat(path); err == nil {
		c.add(OK, "config", "%s", path)
	} else {
		c.add(OK, "config", "the defaults, as there is no %s", path)
	}
	for _, warning := range warnings {
		c.add(Warn, "config", "%s", warning)
	}
	cfg, _ := c.snapshot.Redaction() // it has compiled
	if len(cfg.Profiles) > 0 && !slices.Contains(cfg.Profiles, namesProfile) {
		c.add(Warn, "profiles", "add %q to redaction.profiles to mask names in running text; it needs no download", namesProfile)
	}
	for _, source := range slices.Sorted(maps.Keys(cfg.Sources)) {
		mode := cfg.Sources[source].Mode
		isRedacted := mode == "on" || mode == "selective" && source == redact.SystemPrompt
		if !isRedacted {
			c.add(Warn, "sources", "%s is %q, so it passes through unredacted", source, mode)
		}
	}
}

// checkStorage opens the key, the vault, the audit log and one session.
func (c *checkup) checkStorage(ctx context.Context, owner, session string) {
	live, err := c.home.Open(ctx, io.Discard)
	if err != nil {
		c.add(Fail, "storage", "%v", err)
		return
	}
	defer func() { _ = live.Close() }() // the checks have said what is wrong with it
	cfg, _ := c.snapshot.Redaction()    // it has compiled
	c.add(OK, "key", "%s", cmp.Or(cfg.Key, c.home.KeyPath()))
	c.checkVault(ctx, live, owner, session)
	if err := live.ProbeAudit(ctx); err != nil {
		c.add(Fail, "audit", "calls are refused, as the log cannot be written: %v\n"+
			"make room on its disk, or set redaction.audit to another file", err)
	} else if cfg.Audit != "stderr" {
		c.add(OK, "audit", "%s", c.home.AuditPath(cfg.Audit))
	}
	if runtime.GOOS == "windows" { // whose modes say nothing of other users
		return
	}
	for _, path := range []string{c.home.Path("redaction"), c.home.KeyPath()} {
		if info, err := os.Stat(path); err == nil && info.Mode().Perm()&0o077 != 0 {
			c.add(Warn, "key", "other users can read %s; run chmod go-rwx on it", path)
		}
	}
}

func (c *checkup) checkVault(ctx context.Context, live *home.Runtime, owner, session string) {
	cfg, _ := c.snapshot.Redaction() // it has compiled
	if cfg.Vault == "memory" {
		c.add(Warn, "vault", "in memory, so a token can be restored only by the process that made it")
		return
	}
	values, limit, err := sessionSize(ctx, live, owner, session)
	if err == nil {
		err = c.checkIntegrity(ctx)
	}
	if err != nil {
		c.add(Fail, "storage", "%v", err)
		return
	}
	if err := live.ProbeVault(ctx); err != nil {
		c.add(Fail, "vault", "new values are refused, as it cannot be written: %v", err)
		return
	}
	place := c.home.VaultPath()
	if home.IsSecretReference(cfg.Vault) {
		place = "PostgreSQL at " + cfg.Vault
	}
	c.add(OK, "vault", "%s; session %q of owner %q opens", place, session, owner)
	const full = "session %q holds %d of %d values; raise redaction.max_session_values, or go on with another --session"
	switch {
	case values >= limit:
		c.add(Fail, "session", "new values are refused: "+full, session, values, limit)
	case values >= limit-limit/10:
		c.add(Warn, "session", full, session, values, limit)
	}
}

func sessionSize(ctx context.Context, live *home.Runtime, owner, session string) (values, limit int, err error) {
	manager, err := live.Manager(ctx)
	if err != nil {
		return 0, 0, err
	}
	return manager.Session(owner, session).Size(ctx)
}

func (c *checkup) checkIntegrity(ctx context.Context) error {
	vault, err := c.home.OpenBareVault(ctx)
	if err != nil {
		return err
	}
	return errors.Join(vault.CheckIntegrity(ctx), vault.Close())
}

func (c *checkup) checkGateway() {
	if c.snapshot.File().Root["gateway"] == nil {
		return
	}
	switch err := gateway.CheckConfig(c.snapshot); {
	case err == nil:
		c.add(OK, "gateway", "its upstreams and keys resolve")
	case lacksOnlyVariables(err): // the gateway's service may well have them
		c.add(Warn, "gateway", "started from this shell, it would refuse every request: %v", err)
	default:
		c.add(Fail, "gateway", "it would refuse every request: %v", err)
	}
}

// lacksOnlyVariables reports whether each of a config's mistakes is an environment variable with no value.
func lacksOnlyVariables(mistakes error) bool {
	for line := range strings.SplitSeq(mistakes.Error(), "\n") {
		if !strings.Contains(line, "secret://env/") || !strings.HasSuffix(line, home.NotSet) {
			return false
		}
	}
	return true
}

// checkModel loads the NER model, if there is one, and has it read a sentence.
func (c *checkup) checkModel(ctx context.Context, loaded *home.Runtime) {
	if _, err := c.snapshot.Text(); err != nil {
		c.add(Warn, "model", "not checked, as the config cannot be read")
		return
	}
	detector, wanted := loaded.Detector()
	levelOfError := Fail
	note := ""
	if !wanted {
		cfg, _ := c.snapshot.Redaction() // its mistakes have been reported
		if c.home.ModelInstaller(cfg.NER, model.Options{}).Status().State == "absent" {
			c.add(OK, "model", "not installed, and no rule needs it")
			return
		}
		levelOfError = Warn
		note = "; no rule uses it until the profile ai_pii is on"
	}
	began := time.Now()
	_, err := detector.Detect(ctx, []redact.Sample{{Text: "Ingrid Halvorsen lives at 14 Birch Lane."}})
	if err != nil {
		c.add(levelOfError, "model", "%v", err)
		return
	}
	took := time.Since(began).Round(time.Millisecond)
	c.add(OK, "model", "%s loads and runs in %v%s", detector.Revision(), took, note)
}
