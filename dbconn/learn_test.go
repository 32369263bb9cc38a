package dbconn

import (
	"bytes"
	"strings"
	"testing"

	"github.com/redactkit/redactkit/internal/testutil/must"
	"github.com/redactkit/redactkit/redact"
)

const workers = `CREATE TABLE workers (first_name VARCHAR(20), last_name VARCHAR(20), phone VARCHAR(20), birth_date DATE);
	INSERT INTO workers VALUES ('Frank', 'Quillfeather', '+47 22 44 22 22', '1962-02-18'), ('Mark', 'Down', NULL, NULL),
		('Zoë', 'Frank', NULL, NULL), ('太郎', '槙野', NULL, NULL), (NULL, NULL, NULL, NULL)`

// onlyCues leaves out the rules that would find a name in a text by themselves.
const onlyCues = "[redaction]\nprofiles = [\"cues\"]\n"

func (f *fixture) learn() *Learnt {
	return must.Get(f.source.Learn(f.Context(), "shop", must.Get(f.session.Masking(&redact.ToolCall{Tool: "db_select"}))))
}

// hides checks what a session makes of some texts, in which each value to be masked is in «».
func hides(t testing.TB, session *redact.Session, texts ...string) {
	t.Helper()
	for _, text := range texts {
		plain := strings.NewReplacer("«", "", "»", "").Replace(text)
		masked := must.Get(session.Redact(t.Context(), plain))
		marked := anyToken.ReplaceAllStringFunc(masked, func(token string) string {
			return "«" + must.Get(session.Restore(t.Context(), token, redact.Recipient{ID: session.Owner()})) + "»"
		})
		if marked != text {
			t.Errorf("got %s, want %s", marked, text)
		}
	}
}

func testLearn(f *fixture) {
	f.exec(workers)
	defer f.exec("DROP TABLE workers")
	f = f.under(f.TB, onlyCues+rules)
	f.source.AllowedTables = []string{"workers", "people"}
	if learnt := f.learn(); learnt.Rows != 8 || learnt.Columns != 6 {
		f.Errorf("%+v", learnt)
	}
	hides(f, f.manager.Session("alice", "ticket"),
		"met «Frank Quillfeather» today", "«QUILLFEATHER, Frank»", "«frank.quillfeather»/notes", "ask «Quillfeather»", "«Zoe Frank»", "«Mark Down»",
		"mark down the price", "Frank Sinatra sang on 1962-02-18", "ring +«47 22 44 22 22»", "昨日«槙野太郎»が来た", "請問«王小明»在嗎", "«Mira Stone»")
	hides(f, f.manager.Session("bob", "ticket"), "met Frank Quillfeather today")
}

func TestLearntValuesFollowTheirDatabase(t *testing.T) {
	f := open(t, "sqlite")
	f.exec(workers)
	vault, key := redact.NewMemoryVault(1<<20), bytes.Repeat([]byte{7}, 32)
	process := func() *redact.Manager {
		m := must.Get(redact.New(must.Get(redact.ParseConfig("test", []byte(onlyCues))), &redact.Options{Vault: vault, Key: key}))
		t.Cleanup(func() { _ = m.Close() })
		return m
	}
	learner, reader := process(), process()
	f.session = learner.Session("alice", "chat")
	hides(t, reader.Session("alice", "1"), "Frank Quillfeather")
	f.learn()
	hides(t, reader.Session("alice", "2"), "«Frank Quillfeather»")

	f.exec("UPDATE workers SET last_name = 'Varrowind' WHERE first_name = 'Frank'")
	f.learn()
	hides(t, reader.Session("alice", "3"), "Frank Quillfeather", "«Frank Varrowind»")

	must.Get(learner.Erase(t.Context(), "alice", "frank varrowind"))
	hides(t, reader.Session("alice", "4"), "Frank Varrowind", "Varrowind, Frank", "«Mark Down»")
	if sessions := strings.Join(must.Get(reader.Sessions(t.Context(), "alice")), " "); strings.Contains(sessions, "learnt") {
		t.Errorf("the sessions are %q", sessions)
	}

	must.Do(learner.Shared("alice").Forget(t.Context()))
	hides(t, reader.Session("alice", "5"), "Mark Down")
}
