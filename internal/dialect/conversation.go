package dialect

import (
	"bytes"
	"regexp"

	"github.com/redactkit/redactkit/internal/rawjson"
	"github.com/redactkit/redactkit/internal/shape"
	"github.com/redactkit/redactkit/internal/token"
)

// A Conversation describes requests that repeat all of the turns before them.
type Conversation struct {
	shape.Conversation

	// system is the key of the system prompt. If it is "", the prompt is the first turn.
	system string
	// addToSystem returns the system prompt, which may be nil, with a sentence after it.
	addToSystem func(prompt []byte, sentence string) []byte
	// addToTurn returns a turn that the client wrote, with a sentence after its content.
	addToTurn func(turn []byte, sentence string) []byte
	// onlyWith, if set, is a member without which a request is not known to take a sentence.
	onlyWith string
	// hasDefaultPrompt is set if a system turn of ours would replace one that the server keeps.
	hasDefaultPrompt bool
}

// wrappedIn returns the conversation of a request that is the value of a key.
func (c Conversation) wrappedIn(key string) *Conversation {
	c.Wrapper = key
	return &c
}

// FinishRequest makes a masked request acceptable to the provider. With a sentence, it
// also explains the tokens that the request holds. The turns' ranges may be nil.
func (e Endpoint) FinishRequest(masked []byte, turns []shape.Range, sentence func(token.Style) string) []byte {
	if e.Conversation != nil && sentence != nil {
		masked = e.Conversation.explainTokens(masked, turns, sentence)
	}
	if e.mendNames != nil && hasMaskedName(masked) {
		masked = e.mendNames(masked)
	}
	return masked
}

// addText returns content, which is a string or a list of blocks, with a sentence after it.
func (block noticeMaker) addText(content []byte, sentence string) []byte {
	switch {
	case len(content) > 0 && content[0] == '[':
		return appendElement(content, []byte(block(sentence)))
	case rawjson.Text(content) == "":
		return rawjson.Quote(sentence)
	}
	return editText(content, func(text string) string { return text + "\n\n" + sentence })
}

// addToContent is addText for a turn's content.
func (block noticeMaker) addToContent(turn []byte, sentence string) []byte {
	return editAt(turn, func(content []byte) []byte { return block.addText(content, sentence) }, "content")
}

// addBlock is addText for content that is always a list.
func (block noticeMaker) addBlock(content []byte, sentence string) []byte {
	return appendElement(content, []byte(block(sentence)))
}

// blockOf returns the maker of blocks that have a type, or none, and their text under "text".
func blockOf(blockType string) noticeMaker {
	opening := `{"text":`
	if blockType != "" {
		opening = `{"type":"` + blockType + `","text":`
	}
	return func(text string) string { return opening + string(rawjson.Quote(text)) + "}" }
}

// dropBlocks removes some blocks from a turn's content. The providers refuse a turn that has none.
func (block noticeMaker) dropBlocks(turn []byte, isDropped func(block []byte) bool) []byte {
	return editAt(turn, func(content []byte) []byte {
		kept := editElements(content, func(element []byte) []byte {
			if isDropped(element) {
				return nil
			}
			return element
		})
		if !bytes.Equal(kept, content) && isEmptyList(kept) {
			return block.addBlock(nil, "(no content)")
		}
		return kept
	}, "content")
}

// boundElsewhere matches what a provider says of reasoning whose signature does not fit the turns before it.
var boundElsewhere = regexp.MustCompile(`(?i)different conversation|prefix.mismatch|invalid .?signature.? in .?thinking`)

// RejectsReasoning reports whether the body of a provider's 400 blames signed reasoning.
func RejectsReasoning(body []byte) bool { return boundElsewhere.Match(body) }
