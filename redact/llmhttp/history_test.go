package llmhttp_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/redactkit/redactkit/internal/rawjson"
	"github.com/redactkit/redactkit/internal/testutil/must"
	"github.com/redactkit/redactkit/redact"
	"github.com/redactkit/redactkit/redact/llmhttp"
)

// lateValue is found by no rule in prose, and becomes known from learnsValue.
const (
	lateValue   = "tangerine-4471-okapi"
	learnsValue = `{"password":"` + lateValue + `"}`
)

// A thinker plays both a client that keeps a conversation, and a provider that binds each
// thinking block to all that came before it.
type thinker struct {
	testing.TB
	llmhttp.Transport
	vault    redact.Vault
	manager  *redact.Manager
	messages []string
	// prefixes has what each signature was made over.
	prefixes map[string]string
	// sent is the last request that was taken, and rejections counts the others.
	sent       string
	rejections int
}

func newThinker(t testing.TB) *thinker {
	c := &thinker{TB: t, vault: redact.NewMemoryVault(1 << 24), prefixes: map[string]string{}}
	c.Base = roundTrip(c.answer)
	c.restart(redact.Config{})
	return c
}

// restart stands for a new process on the same vault.
func (c *thinker) restart(config redact.Config) {
	manager := must.Get(redact.New(config, &redact.Options{Vault: c.vault, Key: bytes.Repeat([]byte{7}, 32)}))
	c.Cleanup(func() { _ = manager.Close() })
	c.manager = manager
	c.Session = manager.Session("alice", "chat")
}

func (c *thinker) answer(r *http.Request) (*http.Response, error) {
	body := must.Get(io.ReadAll(r.Body))
	respond := func(status int, text string) (*http.Response, error) {
		return &http.Response{StatusCode: status, Header: http.Header{}, Body: io.NopCloser(strings.NewReader(text))}, nil
	}
	prefix := string(rawjson.Get(body, "system"))
	messages, _ := rawjson.Elements(rawjson.Get(body, "messages"))
	for _, message := range messages {
		blocks, _ := rawjson.Elements(rawjson.Get(message, "content"))
		for _, block := range blocks {
			if signature := rawjson.Text(rawjson.Get(block, "signature")); signature != "" && c.prefixes[signature] != prefix {
				c.rejections++
				return respond(http.StatusBadRequest, `{"error":{"message":"thinking is bound to a different conversation"}}`)
			}
		}
		prefix += string(message)
	}
	c.sent = string(body)
	signature := fmt.Sprintf("%040d", len(c.prefixes))
	c.prefixes[signature] = prefix
	return respond(http.StatusOK,
		`{"role":"assistant","content":[{"type":"thinking","thinking":"Hm.","signature":"`+signature+`"},{"type":"text","text":"OK"}]}`)
}

// say adds a turn, and returns the request as the provider took it.
func (c *thinker) say(text string) string {
	c.Helper()
	c.messages = append(c.messages, `{"role":"user","content":`+quote(text)+`}`)
	body := `{"system":"The door code is ` + lateValue + `.","messages":[` + strings.Join(c.messages, ",") + `]}`
	if c.Session == nil {
		c.Session = c.manager.Transient("alice")
		defer func() { c.Session = nil }()
	}
	resp, err := (&http.Client{Transport: &c.Transport}).Post("http://provider.test"+messagesPath, "", strings.NewReader(body))
	must.Do(err)
	defer func() { _ = resp.Body.Close() }()
	reply := string(must.Get(io.ReadAll(resp.Body)))
	if resp.StatusCode != http.StatusOK {
		c.Fatal(reply)
	}
	c.messages = append(c.messages, reply)
	return c.sent
}

// expect checks the last request.
func (c *thinker) expect(values, thinkingBlocks, rejections int) {
	c.Helper()
	got := [3]int{strings.Count(c.sent, lateValue), strings.Count(c.sent, `"signature"`), c.rejections}
	if want := [3]int{values, thinkingBlocks, rejections}; got != want {
		c.Errorf("values, thinking blocks and rejections are %v, want %v: %s", got, want, c.sent)
	}
}

func TestASentTurnGoesUpTheSameWayInAnyProcess(t *testing.T) {
	c := newThinker(t)
	previous := c.say("Ask " + lateValue + " at kai@example.org")
	for i, text := range []string{learnsValue, "Thank " + lateValue, "Ask " + lateValue + " at kai@example.org", "Bye"} {
		if i%2 == 1 {
			c.restart(redact.Config{TokenStyle: "compact"})
		}
		sent := c.say(text)
		if !strings.HasPrefix(sent, strings.TrimSuffix(previous, "]}")) {
			t.Fatalf("an earlier turn changed:\n%s\n%s", previous, sent)
		}
		c.expect(2, i+1, 0)
		previous = sent
	}
}

func TestTextThatWasNotSentGetsAllThatIsKnown(t *testing.T) {
	r := newRig(t)
	ask := func(marked string) string { return `{"messages":[{"role":"user","content":"Ask ` + marked + `"}]}` }
	r.Base = roundTrip(func(*http.Request) (*http.Response, error) {
		return &http.Response{StatusCode: http.StatusTooManyRequests, Body: http.NoBody}, nil
	})
	r.post(chatPath, ask(lateValue+" again"))
	r.Base = nil
	r.masks(chatPath, ask(lateValue))
	r.learn(lateValue)
	r.masks(chatPath, ask("«"+lateValue+"» again"))
	r.masks(chatPath, ask(lateValue))
	// Another provider has not seen it.
	r.provider = newRig(t).provider
	r.masks(chatPath, ask("«"+lateValue+"»"))
}

func TestMovingACacheMarkChangesNoTurn(t *testing.T) {
	r := newRig(t)
	const text = `"Ask ` + lateValue + ` at «kai@example.org»"`
	const mark = `"cache_control":{"type":"ephemeral"}`
	for i, content := range []string{
		`[{"type":"text","text":` + text + `,` + mark + `}]`, text, `[{` + mark + `,"text":` + text + `,"type":"text"}]`,
	} {
		r.masks(messagesPath, `{"messages":[{"role":"user","content":`+content+`}]}`)
		if i == 0 {
			r.learn(lateValue)
		}
	}
}

func TestWithNoSessionSpoiledReasoningIsDroppedAndLaterReasoningKept(t *testing.T) {
	for _, label := range []func(string) string{nil, llmhttp.EnglishLabel} {
		c := newThinker(t)
		c.Label = label
		if label == nil {
			c.Session = nil
		}
		c.say("Hello")
		c.say("Go on")
		c.expect(1, 1, 0)
		c.say(learnsValue)
		c.expect(0, 0, 0)
		c.say("And now")
		c.expect(0, 1, 0)

		// A new process has no record, and learns from the provider's refusal.
		c.restart(redact.Config{})
		c.Session = nil
		c.say("Still there?")
		c.expect(0, 0, 1)
		c.say("Good")
		c.expect(0, 1, 1)
	}
}

func TestANewRuleChangesOnlyTheTurnsThatItFindsSomethingIn(t *testing.T) {
	c := newThinker(t)
	c.say("Hello")
	c.say("The orca is late")
	c.say(learnsValue)
	keyword := func(word string) redact.Config {
		return redact.Config{Rules: map[string]redact.Rule{"k": {Type: "keyword", Category: "K", Values: []string{word}}}}
	}
	must.Do(c.manager.Reload(keyword("narwhal")))
	c.say("Go on")
	c.expect(1, 3, 0)
	must.Do(c.manager.Reload(keyword("orca")))
	if sent := c.say("Go on"); strings.Contains(sent, "orca") {
		t.Error(sent)
	}
	c.expect(1, 1, 0)
	c.restart(keyword("orca"))
	c.say("Go on")
	c.expect(1, 2, 0)
}

func TestAConversationGoesOnAfterItsSessionIsForgotten(t *testing.T) {
	c := newThinker(t)
	c.say("Hello")
	c.say(learnsValue)
	must.Do(c.Session.Forget(context.Background()))
	c.say("Go on")
	c.expect(0, 0, 1)
	c.say("Go on")
	c.expect(0, 1, 1)
}

func TestAnErasedValueStaysMaskedAndItsTokenStaysDead(t *testing.T) {
	c := newThinker(t)
	// Only the session knows this value: no rule finds it in the conversation.
	const value = "quokka-9082-lantern"
	token := anyToken.FindString(must.Get(c.Session.Redact(t.Context(), `{"password":"`+value+`"}`)))
	c.say("Try " + value)
	mail := anyToken.FindAllString(c.say("Tell kai@example.org"), -1)[1]
	must.Get(c.manager.Erase(t.Context(), "alice", value))
	if sent := c.say("Go on"); !strings.Contains(sent, token) {
		t.Error(sent)
	}
	c.expect(1, 2, 0)

	// A rule finds this one again, and gives it a new token.
	must.Get(c.manager.Erase(t.Context(), "alice", "kai@example.org"))
	if sent := c.say("Go on"); strings.Contains(sent, mail) || strings.Contains(sent, "kai@") || strings.Contains(sent, value) {
		t.Error(sent)
	}
	c.expect(1, 1, 0)
}

func TestAOneWayValueInAnEarlierTurnIsMaskedInANewOne(t *testing.T) {
	c := newThinker(t)
	c.restart(redact.Config{Rules: map[string]redact.Rule{
		"badge": {Type: "regex", Category: "BADGE", Pattern: `badge (?P<value>QX\d{6})`, Action: "label"},
	}})
	c.say("Her badge QX482913 is lost")
	if sent := c.say("Block QX482913"); strings.Contains(sent, "482913") {
		t.Error(sent)
	}
}

func TestANewResultFindsItsCallInATurnThatWasSent(t *testing.T) {
	r := newRig(t)
	const call = `{"messages":[{"role":"assistant","tool_calls":[{"id":"c","function":{"name":"mcp__crm__select","arguments":"{\"table\":\"pets\"}"}}]}`
	r.masks(chatPath, call+`]}`)
	r.masks(chatPath, call+`,{"role":"tool","tool_call_id":"c","content":"[{\"nick\":\"rex\"}]"}]}`)
}

func TestTheSentenceOnTokensStaysWhereItFirstStood(t *testing.T) {
	sentence := redact.Instructions[len(redact.Instructions)-40:]
	for _, first := range []string{"Hello", "Hello from kai@example.org"} {
		c := newThinker(t)
		c.Instructions = new(true)
		if got := strings.Contains(c.say(first), sentence); got != strings.Contains(first, "@") {
			t.Error(c.sent)
		}
		c.say("Write to mei@example.org")
		if sent := c.say("And to lin@example.org"); strings.Count(sent, sentence) != 1 {
			t.Error(sent)
		}
		c.expect(1, 2, 0)
	}
}
