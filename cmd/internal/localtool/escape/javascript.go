package escape

import (
	"slices"
	"strings"
)

// Codex gives its LLM one tool, exec, whose input is JavaScript that calls the others:
//
//	const patch = "*** Begin Patch\n…";
//	await tools.apply_patch(patch);
//	text(await tools.exec_command({cmd: `grep -r 'TOKEN' .`}));
//
// This file follows string literals through constants, sums, templates and joined lists, to the
// tool that gets them. A value that it cannot follow must be a plain word.

const errUntraced Error = "a token stands in JavaScript whose result cannot be followed to a tool. " +
	"Write it in a string literal inside the call, as in tools.exec_command({cmd: \"…\"})"

// maxNesting bounds the depth of an expression, and maxTextBytes what a sum of constants can grow to.
const (
	maxNesting   = 64
	maxTextBytes = 16 << 20
)

// A program is JavaScript that is being read.
type program struct {
	*Call
	lexemes []lexeme
	at      int
	// constants has what each declared name holds.
	constants map[string]any
	// traced marks the lexemes whose values were followed.
	traced map[int]bool
	// uses counts the places in tools' inputs where each slot stands.
	uses  map[*Slot]int
	tools []string
	depth int
}

func (c *Call) readJavaScript(code string) {
	all := lexJavaScript(code)
	p := &program{Call: c, constants: map[string]any{}, traced: map[int]bool{}, uses: map[*Slot]int{}}
	p.lexemes = slices.DeleteFunc(slices.Clone(all), func(l lexeme) bool { return l.kind == comment })
	for i := range p.lexemes {
		p.at = i
		p.readStatement()
	}
	p.restrictUntraced(code)
	c.quoteJavaScript(all)
}

// accept moves past some words or punctuation marks, if they come next.
func (p *program) accept(sources ...string) bool {
	for i, source := range sources {
		if next := p.peek(i); next.source != source || next.isString() {
			return false
		}
	}
	p.at += len(sources)
	return true
}

func (p *program) peek(ahead int) lexeme {
	if p.at+ahead >= len(p.lexemes) {
		return lexeme{punctuation, ";"}
	}
	return p.lexemes[p.at+ahead]
}

func (p *program) readStatement() {
	switch {
	case p.accept("const"), p.accept("let"), p.accept("var"):
		name := p.peek(0).source
		p.traced[p.at] = true
		if p.accept(name, "=") {
			p.constants[name] = p.expression()
		}
	case p.accept("tools", "."):
		p.readToolCall(p.peek(0).source, 1)
	case p.accept("tools", "["):
		p.readToolCall(p.peek(0).source, 2)
	}
}

func (p *program) readToolCall(tool string, nameLength int) {
	p.tools = append(p.tools, tool)
	p.at += nameLength
	if !p.accept("(") {
		return
	}
	input := p.expression()
	before := map[*Slot]Destination{}
	p.eachSlot(input, func(slot *Slot) {
		if _, seen := before[slot]; !seen && p.uses[slot] > 0 {
			before[slot] = slot.To
		}
	})
	p.eachSlot(input, func(slot *Slot) { p.uses[slot]++ })
	p.readTool(tool, input)
	for slot, earlier := range before {
		if slot.To != earlier {
			slot.To = Destination{}
			slot.add(failing(errUntraced))
		}
	}
}

func (p *program) eachSlot(value any, visit func(*Slot)) {
	eachString("", value, func(_, text string) {
		for _, slot := range p.slotsIn(text) {
			visit(slot)
		}
	})
}

// expression evaluates a sum. What is not known of it becomes [computed].
func (p *program) expression() any {
	p.depth++
	defer func() { p.depth-- }()
	start := p.at
	value := p.operand()
	for p.accept("+") {
		left, _ := value.(string)
		right, _ := p.operand().(string)
		value = (left + right)[:min(len(left)+len(right), maxTextBytes)]
	}
	next := p.peek(0)
	if next.kind != punctuation || strings.Contains(",;)]}", next.source) {
		return value
	}
	// An operator that we do not know makes something else of the value.
	for i := start; i < p.at; i++ {
		delete(p.traced, i)
	}
	p.skipExpression()
	return computed
}

func (p *program) skipExpression() {
	for depth := 0; p.at < len(p.lexemes); p.at++ {
		switch next := p.peek(0); {
		case next.kind != punctuation:
		case strings.Contains("([{", next.source):
			depth++
		case depth == 0 && strings.Contains(",;)]}", next.source):
			return
		case strings.Contains(")]}", next.source):
			depth--
		}
	}
}

func (p *program) operand() any {
	var value any = computed
	switch next := p.peek(0); {
	case p.depth > maxNesting:
	case next.isString():
		value = next.value()
		p.traced[p.at] = true
		p.at++
	case next.kind == word:
		if constant, ok := p.constants[next.source]; ok {
			value = constant
			p.traced[p.at] = true
		}
		p.at++
	case p.accept("("):
		value = p.expression()
		p.accept(")")
	case p.accept("["):
		value = p.list()
	case p.accept("{"):
		value = p.object()
	}
	if list, ok := value.([]any); ok && p.accept(".", "join", "(") {
		separator, _ := p.expression().(string)
		p.accept(")")
		var parts []string
		eachString("", list, func(_, part string) { parts = append(parts, part) })
		return strings.Join(parts, separator)
	}
	return value
}

func (p *program) list() []any {
	var elements []any
	for !p.accept("]") {
		elements = append(elements, p.expression())
		if !p.accept(",") {
			p.accept("]")
			break
		}
	}
	return elements
}

func (p *program) object() map[string]any {
	members := map[string]any{}
	for !p.accept("}") {
		key := p.peek(0).source
		if p.peek(1) == (lexeme{punctuation, ":"}) {
			p.traced[p.at] = true
			p.at += 2
		}
		members[key] = p.expression() // which for {cmd} is the key itself
		if !p.accept(",") {
			p.accept("}")
			break
		}
	}
	return members
}

// restrictUntraced deals with each value that goes anywhere but to one place in one tool's input.
func (p *program) restrictUntraced(code string) {
	strays := map[*Slot]bool{}
	for i, l := range p.lexemes {
		isMember := i > 0 && p.lexemes[i-1] == lexeme{punctuation, "."}
		if l.kind == word && !p.traced[i] && !isMember {
			p.eachSlot(p.constants[l.source], func(slot *Slot) { strays[slot] = true })
		}
	}
	staysLocal := remoteProgramIn(code) == "" && !slices.ContainsFunc(p.tools, func(tool string) bool {
		return !ReadsLocally(tool)
	})
	for _, slot := range p.slotsIn(code) {
		switch {
		case p.uses[slot] == 1 && !strays[slot]:
		case len(p.tools) == 0: // the program only prints
			slot.To = Destination{Kind: LLM}
		case staysLocal:
			slot.steps = []step{onlyTraceless}
		default:
			slot.To = Destination{}
			slot.steps = []step{failing(errUntraced)}
		}
	}
}

func onlyTraceless(value string) (string, error) {
	if !hasOnly(value, wordPunctuation) {
		return "", errUntraced
	}
	return value, nil
}
