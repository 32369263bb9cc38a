//go:build tmpfs

package e2e

import "testing"

// fullDisk runs in a mount namespace of its own, which not every system lets a user make.
const fullDisk = `set -u
mkdir -p "$REDACTKIT_HOME"
mount -t tmpfs -o size=64m tmpfs "$REDACTKIT_HOME" || exit 1
seq 250000 | sed 's/.*/person&@example.org/' | "$0" redact --session large >/dev/null
token=$(echo kai@example.org | "$0" redact)
cat /dev/zero >"$REDACTKIT_HOME/filler" 2>/dev/null
echo "$token" | "$0" restore && exit 1
"$0" forget --session large || exit 1
echo "$token" | "$0" restore
wc -c <"$REDACTKIT_HOME/redaction/.vault.db.reserve"`

func TestForgetMakesRoomOnAFullDisk(t *testing.T) {
	out, stderr := NewHome(t, "").Run("", "unshare", "--map-root-user", "--mount", "sh", "-c", fullDisk, RedactkitPath)
	Contains(t, stderr, "'redactkit forget' still works", `forgot session "large"`)
	Contains(t, out, "kai@example.org", "1048576")
}
