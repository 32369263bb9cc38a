// Package tokenizer runs a Hugging Face tokenizer.json, and keeps each token's
// place in the text. A step that it does not know is refused, never skipped.
//
// Special tokens are not looked for: "[SEP]" in a text is read as any other word.
package tokenizer

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// A Token is an id and the bytes that it came from, widened to whole characters.
type Token struct{ ID, Start, End int32 }

// A Tokenizer is safe for concurrent use.
type Tokenizer struct {
	// Before and After are the ids that the model expects around a text.
	Before, After []int32

	raw, normal addedWords
	normalizers []normalizer
	splitters   []splitter
	model       wordModel
	// trim is set if offsets leave out spaces, and keepPrefix if the first token keeps one.
	trim, keepPrefix bool
}

// A char is one character on its way to the model, and the bytes that it came from.
type char struct {
	r          rune
	start, end int32
}

type chars []char

func (c chars) String() string {
	var b strings.Builder
	b.Grow(len(c))
	for _, x := range c {
		b.WriteRune(x.r)
	}
	return b.String()
}

func (c chars) token(id int32) Token { return Token{id, c[0].start, c[len(c)-1].end} }

// A wordModel appends the tokens of a word, which is never empty.
type wordModel interface {
	encode(out []Token, word chars) []Token
}

// A step is any normalizer, pre-tokenizer or post-processor, as the file has it.
type step struct {
	Type          string `json:"type"`
	Normalizers   []step `json:"normalizers"`
	PreTokenizers []step `json:"pretokenizers"`
	Processors    []step `json:"processors"`

	CleanText    bool   `json:"clean_text"`
	Chinese      bool   `json:"handle_chinese_chars"`
	StripAccents *bool  `json:"strip_accents"`
	Lowercase    bool   `json:"lowercase"`
	StripLeft    bool   `json:"strip_left"`
	StripRight   bool   `json:"strip_right"`
	Content      string `json:"content"`
	Charsmap     []byte `json:"precompiled_charsmap"`

	Pattern          struct{ String, Regex string } `json:"pattern"`
	Behavior         string                         `json:"behavior"`
	Invert           bool                           `json:"invert"`
	IndividualDigits bool                           `json:"individual_digits"`
	Replacement      string                         `json:"replacement"`
	PrependScheme    string                         `json:"prepend_scheme"`
	AddPrefixSpace   *bool                          `json:"add_prefix_space"`
	Split            *bool                          `json:"split"`
	UseRegex         *bool                          `json:"use_regex"`

	TrimOffsets bool   `json:"trim_offsets"`
	CLS         [2]any `json:"cls"`
	SEP         [2]any `json:"sep"`
	Single      []map[string]struct {
		ID string `json:"id"`
	} `json:"single"`
	SpecialTokens map[string]struct {
		IDs []int32 `json:"ids"`
	} `json:"special_tokens"`
}

func isOn(setting *bool) bool { return setting == nil || *setting }

// flat lists the steps of a sequence, or of none.
func (s step) flat() (steps []step) {
	if s.Type != "Sequence" && s.Type != "" {
		return []step{s}
	}
	for _, inner := range slices.Concat(s.Normalizers, s.PreTokenizers, s.Processors) {
		steps = append(steps, inner.flat()...)
	}
	return steps
}

type modelFile struct {
	Type         string         `json:"type"`
	Vocab        jsontext.Value `json:"vocab"`
	Merges       jsontext.Value `json:"merges"`
	Unknown      string         `json:"unk_token"`
	UnknownID    *int32         `json:"unk_id"`
	Prefix       string         `json:"continuing_subword_prefix"`
	Suffix       string         `json:"end_of_word_suffix"`
	MaxWord      int            `json:"max_input_chars_per_word"`
	IgnoreMerges bool           `json:"ignore_merges"`
	ByteFallback bool           `json:"byte_fallback"`
}

// Parse reads a tokenizer.json.
func Parse(data []byte) (*Tokenizer, error) {
	var file struct {
		Added         []addedWord `json:"added_tokens"`
		Normalizer    step        `json:"normalizer"`
		PreTokenizer  step        `json:"pre_tokenizer"`
		PostProcessor step        `json:"post_processor"`
		Model         modelFile   `json:"model"`
	}
	if err := json.Unmarshal(data, &file); err != nil {
		return nil, err
	}
	t := &Tokenizer{}
	var err error
	for _, s := range file.Normalizer.flat() {
		err = errors.Join(err, t.addNormalizer(s))
	}
	byteLevel := false
	for _, s := range file.PreTokenizer.flat() {
		err = errors.Join(err, t.addSplitter(s))
		byteLevel = s.Type == "ByteLevel"
	}
	for _, s := range file.PostProcessor.flat() {
		err = errors.Join(err, t.addFrame(s))
	}
	if err != nil {
		return nil, err
	}
	// Older files do not name their model's type.
	switch m := file.Model; {
	case m.Merges != nil && byteLevel && m.Prefix+m.Suffix == "":
		t.model, err = newBPE(m)
	case m.Merges == nil && m.Vocab.Kind() == '[':
		t.model, err = newUnigram(m)
	case m.Merges == nil && m.MaxWord > 0:
		t.model, err = newWordPiece(m)
	default:
		err = errors.New("the model must be byte-level BPE, WordPiece or Unigram")
	}
	if err != nil {
		return nil, err
	}
	return t, t.addWords(file.Added)
}

func (t *Tokenizer) addFrame(s step) error {
	t.trim = t.trim || s.TrimOffsets
	t.keepPrefix = t.keepPrefix || s.TrimOffsets && isOn(s.AddPrefixSpace)
	switch s.Type {
	case "ByteLevel":
	case "BertProcessing", "RobertaProcessing":
		first, _ := s.CLS[1].(float64)
		last, _ := s.SEP[1].(float64)
		t.Before = []int32{int32(first)}
		t.After = []int32{int32(last)}
	case "TemplateProcessing":
		side := &t.Before
		for _, piece := range s.Single {
			if special, ok := piece["SpecialToken"]; ok {
				*side = append(*side, s.SpecialTokens[special.ID].IDs...)
			} else {
				side = &t.After
			}
		}
	default:
		return fmt.Errorf("the post-processor %s is not supported", s.Type)
	}
	return nil
}

func charsOf(text string) chars {
	all := make(chars, 0, utf8.RuneCountInString(text))
	for at := 0; at < len(text); {
		r, size := utf8.DecodeRuneInString(text[at:])
		all = append(all, char{r, int32(at), int32(at + size)})
		at += size
	}
	return all
}

// Encode returns a text's own tokens, without Before and After. Its error never quotes the text.
func (t *Tokenizer) Encode(text string) (tokens []Token, err error) {
	// No step can fail but a pattern, so its error is kept to one side.
	run := &run{}
	added := func(token Token) { tokens = append(tokens, token) }
	t.raw.split(charsOf(text), added, func(part chars) {
		t.normal.split(t.normalize(run, part), added, func(part chars) {
			words := []chars{part}
			for _, split := range t.splitters {
				var next []chars
				for _, word := range words {
					next = split(run, next, word)
				}
				words = next
			}
			for _, word := range words {
				tokens = t.model.encode(tokens, word)
			}
		})
	})
	if t.trim {
		t.trimSpaces(text, tokens)
	}
	return tokens, run.err
}

func (t *Tokenizer) normalize(run *run, text chars) chars {
	for _, normalize := range t.normalizers {
		text = normalize(run, text)
	}
	return text
}

func (t *Tokenizer) trimSpaces(text string, tokens []Token) {
	for i := range tokens {
		token := &tokens[i]
		piece := text[token.Start:token.End]
		if lead := len(piece) - len(strings.TrimLeft(piece, " ")); lead != 1 || !t.keepPrefix || i > 0 {
			token.Start += int32(lead)
		}
		token.End = token.Start + int32(len(strings.TrimRight(text[token.Start:token.End], " ")))
	}
}
