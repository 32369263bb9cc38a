package home

import (
	"fmt"
	"io"
	"os"
	"testing"

	"github.com/redactkit/redactkit/internal/testutil/must"
)

func TestAnEditOpensNoSecondManagerOrVault(t *testing.T) {
	h := Home{Dir: t.TempDir()}
	r := must.Get(h.Open(t.Context(), io.Discard))
	defer func() { _ = r.Close() }()
	manager := must.Get(r.Manager(t.Context()))
	vault := r.vault.current
	for keep := 1; keep <= 3; keep++ {
		must.Do(os.WriteFile(h.ConfigPath(), fmt.Appendln(nil, "redaction.audit_keep =", keep), 0o600))
		snapshot, current, err := r.Current(t.Context())
		if err != nil || snapshot.redaction.AuditKeep != keep {
			t.Fatalf("edit %d is not in force: %v", keep, err)
		}
		if current != manager || r.vault.current != vault {
			t.Errorf("edit %d replaced the manager or the vault", keep)
		}
	}
}
