package redact

import (
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"net/netip"
	"reflect"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/redactkit/redactkit/internal/testutil/must"
)

type audited struct{ CreatedBy string }

type customer struct {
	audited
	ID        int
	LastName  string
	Nickname  string   `redact:"PERSON"`
	Aliases   []string `redact:"PERSON"`
	Support   string   `redact:"keep"`
	Kana      string   `json:"first_name,omitempty"`
	Phone     sql.NullString
	Mobile    int64
	BirthDate time.Time
	Joined    time.Time
	Note      *string
	Mail      []byte
	Photo     []byte
	Extra     map[string]any
	Raw       json.RawMessage
	Gateway   netip.Addr
	private   string
}

func TestValueMasksACopy(t *testing.T) {
	s := newSession(t, "")
	joined := time.Date(2024, 5, 6, 7, 8, 9, 0, time.UTC)
	sample := func() *customer {
		return &customer{
			audited: audited{"ops@example.com"}, ID: 7, LastName: "Varrow", Nickname: `the "boss"`, Aliases: []string{"ov"},
			Support: "help@example.com", Kana: "はなこ", Phone: sql.NullString{String: "090-1234-5678", Valid: true},
			Mobile: 9012345678, BirthDate: time.Date(1984, 2, 3, 0, 0, 0, 0, time.UTC), Joined: joined,
			Note: new("ask Varrow first"), Mail: []byte("To: mei@example.com"), Photo: []byte{0xff, 0xd8, 0},
			Extra:   map[string]any{"phone": 9012345678, "plan": 3, "lin@example.com": errors.New("no mei@example.com")},
			Raw:     json.RawMessage(`{"price": 1.10, "email": "mei@example.com"}`),
			Gateway: netip.MustParseAddr("127.0.0.1"), private: "mei@example.com",
		}
	}
	original := sample()
	got := must.Get(Value(t.Context(), s, original))
	equal(t, reflect.DeepEqual(original, sample()), true)

	texts := []any{got.CreatedBy, got.LastName, got.Nickname, got.Aliases, got.Kana, got.Phone, *got.Note, string(got.Mail), string(got.Raw)}
	equal(t, categorised(fmt.Sprintln(texts...)),
		`<EMAIL> <PERSON> <PERSON> [<PERSON>] <PERSON> {<JP_PHONE> true} ask <PERSON> first To: <EMAIL> {"price": 1.10, "email": "<EMAIL>"}`+"\n")
	equal(t, categorised(fmt.Sprint(got.Extra)), "map[<EMAIL>:no <EMAIL> phone:<PHONE> plan:3]")
	equal(t, fmt.Sprint(got.ID, " ", got.Support, " ", got.Joined.Equal(joined), got.Gateway), "7 help@example.com true 127.0.0.1")
	equal(t, got.Mobile == 0 && got.BirthDate.IsZero() && got.Photo == nil && got.private == "", true)
	equal(t, restored(t, s, got.Nickname, owner), `the "boss"`)
}

func TestValueUsesTheTablesRules(t *testing.T) {
	type row struct {
		Label string `db:"name"`
	}
	s := newSession(t, crm).With(CallOptions{Table: "customers"})
	equal(t, categorised(must.Get(Value(t.Context(), s, []row{{"Bluebird"}}))[0].Label), "<NAME>")
}

func TestValueRefusals(t *testing.T) {
	s := newSession(t, "")
	type node struct{ Left, Right *node }
	loop := &node{}
	loop.Left, loop.Right = loop, loop
	_, err := Value(t.Context(), s, loop)
	equal(t, errors.Is(err, ErrTooLarge), true)

	_, err = Value(t.Context(), s, []string{"\x8e\x52\x93\x63"})
	equal(t, errors.Is(err, ErrInvalidInput), true)

	_, err = Value(t.Context(), s, struct {
		Name string `redact:"person"`
	}{})
	failsWith(t, err, "field Name", "PERSON")
}

func TestValueCopiesWhatNoRuleMasks(t *testing.T) {
	type leaf struct {
		Text   string
		Count  uint16
		Ratio  float32
		On     bool
		Counts map[int8][]int
	}
	type tree struct {
		Leaves []leaf
		ByName map[string]*leaf
		Pair   [2]string
	}
	s := newSession(t, "profiles = []")
	rapid.Check(t, func(rt *rapid.T) {
		want := rapid.Make[tree]().Draw(rt, "value")
		if got := must.Get(Value(t.Context(), s, want)); !reflect.DeepEqual(got, want) {
			rt.Fatalf("got %#v", got)
		}
	})
}

func TestBytesThatWereMarshalledAreMasked(t *testing.T) {
	doc := must.Get(json.Marshal(struct{ Body []byte }{[]byte("mei@example.com")}))
	s := newSession(t, "")
	out := must.Get(s.RedactJSON(t.Context(), doc))
	equal(t, categorised(out), `{"Body":"<EMAIL>"}`)
	equal(t, string(must.Get(s.RestoreJSON(t.Context(), out, owner))), string(doc))
}
