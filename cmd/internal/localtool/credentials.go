package localtool

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"hash/maphash"
	"slices"
	"strings"
	"time"

	"github.com/redactkit/redactkit/cmd/internal/localtool/credfile"
	"github.com/redactkit/redactkit/internal/jsontape"
	"github.com/redactkit/redactkit/internal/shape"
	"github.com/redactkit/redactkit/internal/token"
	"github.com/redactkit/redactkit/redact"
)

const (
	credentialCategory = "SECRET"
	// maxCommandBytes is the longest argument that is searched for the names of files.
	maxCommandBytes = 8 << 10
)

var resultSeed = maphash.MakeSeed()

// A resultKey identifies a call's arguments together with its result.
type resultKey struct{ args, result uint64 }

// maskCredentials masks the values of credentials files in tools' results, and has the session
// learn those of the project's own files.
func (t *turn) maskCredentials(ctx context.Context, edits *editList, exchanges []exchange) error {
	tape := edits.tape
	var named, values []string
	found := map[int32]credfile.Format{}
	for _, x := range exchanges {
		if x.result == jsontape.None {
			continue
		}
		key := resultKey{maphash.String(resultSeed, tape.Raw(x.args)), maphash.String(resultSeed, tape.Raw(x.result))}
		if _, isClean := t.cleanResults.Get(key); isClean {
			continue
		}
		files, format := filesNamedBy(tape, x.args)
		named = append(named, files...)
		before := len(values)
		for node := range stringsIn(tape, x.result) {
			count := len(values)
			replaceCredentials(tape.Text(node), format, func(value string) string {
				values = append(values, value)
				return value
			})
			if len(values) > count {
				found[node] = format
			}
		}
		if len(values) == before {
			t.cleanResults.Add(key, struct{}{})
		}
	}
	if t.Project != nil {
		if err := t.learn(ctx, t.Project.Values(named)); err != nil {
			return err
		}
	}
	tokens, err := t.tokensFor(ctx, values)
	if err != nil {
		return err
	}
	for node, format := range found {
		edits.setText(node, replaceCredentials(tape.Text(node), format, func(value string) string { return tokens[value] }))
	}
	return nil
}

// learn has the session learn some values. It leaves out one that a rule blocks, since that rule
// stops a request only if the agent reads the value.
func (t *turn) learn(ctx context.Context, values []string) error {
	_, err := t.tokensFor(ctx, values)
	switch {
	case !errors.Is(err, redact.ErrBlocked):
		return err
	case len(values) == 1:
		return nil
	}
	return errors.Join(t.learn(ctx, values[:len(values)/2]), t.learn(ctx, values[len(values)/2:]))
}

// contentKeys hold what a tool writes, where the name of a file is only text.
var contentKeys = []string{"content", "new_string", "old_string", "newString", "oldString", "description", "prompt"}

func filesNamedBy(t *jsontape.Tape, args int32) (files []string, printed credfile.Format) {
	for node := range stringsIn(t, args) {
		isContent := node > args && slices.Contains(contentKeys, t.Raw(node-1))
		if !isContent && len(t.Raw(node)) <= maxCommandBytes {
			named, format := credfile.Named(t.Text(node))
			files = append(files, named...)
			printed = cmp.Or(printed, format)
		}
	}
	return files, printed
}

// outputKeys mark JSON in which a tool has wrapped what a command printed.
var outputKeys = []string{"output", "stdout", "content"}

// replaceCredentials returns a tool's text with a replacement for each value in it.
func replaceCredentials(text string, format credfile.Format, replacement func(value string) string) string {
	if tape, ok := asWrappedOutput(text); ok {
		inner := &editList{tape: &tape}
		for node := range stringsIn(&tape, 0) {
			if replaced := replaceCredentials(tape.Text(node), format, replacement); replaced != tape.Text(node) {
				inner.setText(node, replaced)
			}
		}
		return string(inner.apply())
	}
	var out strings.Builder
	done := 0
	for _, value := range credfile.Values(text, format) {
		if replaced := replacement(value.Text); replaced != value.Text {
			out.WriteString(text[done:value.Start])
			if value.Text != text[value.Start:value.End] {
				replaced = jsontape.Escape(replaced, 1)
			}
			out.WriteString(replaced)
			done = value.End
		}
	}
	return out.String() + text[done:]
}

func asWrappedOutput(text string) (_ jsontape.Tape, ok bool) {
	hasKey := func(key string) bool { return strings.Contains(text, `"`+key+`":`) }
	if !strings.HasPrefix(text, "{") && !strings.HasPrefix(text, "[") || !slices.ContainsFunc(outputKeys, hasKey) {
		return jsontape.Tape{}, false
	}
	tape, err := jsontape.Parse(text)
	return tape, err == nil
}

// A credentialKey is a keyed hash of a session and a value.
type credentialKey string

// A standIn is the text that masking gave a credential.
type standIn struct {
	text string
	made time.Time
}

// standInLife is how long the session is trusted to know a value. It may expire, or be forgotten.
const standInLife = time.Minute

// tokensFor returns what stands for each value.
func (t *turn) tokensFor(ctx context.Context, values []string) (map[string]string, error) {
	tokens := map[string]string{}
	keyOf := func(value string) credentialKey { return credentialKey(t.journal.hash(t.journalID, value)) }
	var missing []string
	for _, value := range values {
		if known, ok := t.standIns.Get(keyOf(value)); ok && time.Since(known.made) < standInLife {
			tokens[value] = known.text
		} else {
			missing = append(missing, value)
		}
	}
	made, err := t.makeTokens(ctx, missing)
	if err != nil {
		return nil, err
	}
	for value, text := range made {
		tokens[value] = text
		t.standIns.Add(keyOf(value), standIn{text: text, made: time.Now()})
	}
	return tokens, nil
}

// makeTokens masks each value whole. The rules have the first say, so that a mail
// address keeps its category, and the password inside a URL is known by itself too.
func (t *turn) makeTokens(ctx context.Context, values []string) (map[string]string, error) {
	slices.Sort(values)
	values = slices.Compact(values)
	byRules, err := maskAll(ctx, t.session, values, "")
	if err != nil {
		return nil, err
	}
	config, _ := t.runtime.Snapshot(ctx).Redaction() // its mistakes have stopped the request
	var rest []string
	tokens := map[string]string{}
	for i, value := range values {
		tokens[value] = byRules[i]
		if !isOneToken(byRules[i]) && !slices.Contains(config.Allow, value) {
			rest = append(rest, value)
		}
	}
	whole, err := maskAll(ctx, t.session, rest, credentialCategory)
	for i := range whole {
		tokens[rest[i]] = whole[i]
	}
	return tokens, err
}

func isOneToken(text string) bool {
	match, status := token.Read(text)
	return status == token.Found && match.Len == len(text)
}

// textList is a request, so that no setting of [redaction.sources] lets its texts pass.
var textList = shape.OfRequest(&shape.Request{Layout: shape.Frame(shape.Members{"texts": shape.Prose})})

// maskAll masks texts by the rules, or with a category each as one value.
func maskAll(ctx context.Context, session *redact.Session, texts []string, category string) ([]string, error) {
	if len(texts) == 0 {
		return nil, nil
	}
	options := redact.CallOptions{Shape: textList}
	if category != "" {
		options.Detectors = []redact.Detector{wholeText(category)}
	}
	var list struct {
		Texts []string `json:"texts"`
	}
	list.Texts = slices.Clone(texts)
	document, err := json.Marshal(list)
	if err != nil {
		return nil, err
	}
	document, err = session.With(options).RedactJSON(ctx, document)
	if err != nil {
		return nil, err
	}
	err = json.Unmarshal(document, &list)
	return list.Texts, err
}

// wholeText is a detector that finds all of each text, under a category.
type wholeText string

func (wholeText) Revision() string { return "local-tools" }

func (category wholeText) Detect(_ context.Context, samples []redact.Sample) ([][]redact.Entity, error) {
	found := make([][]redact.Entity, len(samples))
	for i, sample := range samples {
		if !sample.IsKey && sample.Text != "" {
			found[i] = []redact.Entity{{End: len(sample.Text), Label: string(category)}}
		}
	}
	return found, nil
}
