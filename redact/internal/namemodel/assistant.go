package namemodel

import "strings"

// Assistants have people's names, and are spoken of as people are, so no feature tells them apart.
var (
	assistants     = hashSet("claude gemini codex copilot cortana grok llama")
	assistantWords = hashSet(`code cli api sdk ai app agent desktop chat sonnet opus haiku instant pro max flash ultra nano`)
)

// isAssistant reports whether a name is that of an AI assistant, alone or with a word for one of its products.
// "Claude Monet" is not.
func isAssistant(name string) bool {
	words := assistants
	for word := range strings.FieldsFuncSeq(name, func(r rune) bool { return r == ' ' || r == '-' }) {
		if !words[readWord(word, 0).hash] {
			return false
		}
		words = assistantWords
	}
	return true
}
