package namemodel

// describe fills r.features for a reading.
func (r *cjkReader) describe(name *reading) {
	r.features = r.features[:0]
	f := &r.features
	length := min(name.end-name.start, 7)
	form := int(name.form)
	advantage := min(max(name.advantage, -12), 20) >> 1
	own := r.term(name.start, name.end)

	scripts := uint64(0)
	for i := name.start; i < name.end; i++ {
		if i == name.start || r.units[i].script != r.units[i-1].script {
			scripts = scripts<<4 | uint64(r.units[i].script)
		}
	}
	f.add(1, scripts, 0)
	f.add(2, scripts, pack(form, length))
	f.add(3, pack(advantage), 0)
	f.add(4, scripts, pack(form, advantage))
	f.add(5, pack(form, length, min(name.cost, 60)/2), 0)
	f.add(6, pack(own.class(), own.frequency()/2, min(length, 4)), scripts)
	f.add(7, pack(own.surname(), own.given(), own.whole()), scripts)
	f.add(8, pack(own.class(), own.frequency()/2, max(own.surname(), own.given(), own.whole())), 0)
	f.add(9, pack(own.personal(), min(length, 4)), scripts)
	f.add(10, pack(length, min(name.foreignCost/(name.end-name.start), 16)), scripts)
	if name.end-name.start <= maxTerm {
		f.add(11, r.units[name.start].hashes[name.end-name.start-1], 0)
	}
	if name.form == formFull {
		r.describeParts(name)
	}
	r.describeUnits(name)
	r.describeContext(name, pack(form, min(length, 4), int(r.units[name.start].script)))
}

// describeParts adds the features of a full name's family name and given name.
func (r *cjkReader) describeParts(name *reading) {
	f := &r.features
	surname := r.term(name.start, name.surnameEnd)
	given := r.term(name.givenStart, name.end)
	lengths := pack(name.surnameEnd-name.start, name.end-name.givenStart)
	f.add(20, lengths, pack(surname.surname(), given.given()))
	f.add(21, lengths, pack(surname.class(), surname.frequency()/2))
	f.add(22, lengths, pack(given.class(), given.frequency()/2, bit(given.given() > 0)))
	f.add(23, lengths, pack(r.givenCost(name.givenStart, name.end), bit(surname.surname() > 0)))
	f.add(24, r.units[name.start].hashes[name.surnameEnd-name.start-1], 0)
}

// describeUnits adds the features of the name's characters, and of the ordinary words that they could spell.
func (r *cjkReader) describeUnits(name *reading) {
	f := &r.features
	isForeign := bit(name.form == formForeign)
	for i := name.start; i < name.end; i++ {
		u := &r.units[i]
		role := bit(i == name.start)<<1 | bit(i == name.end-1)
		switch u.script {
		case scriptKatakana:
			r.describeKatakana(u, role)
		case scriptHan, scriptHiragana:
			f.add(30, uint64(u.char), pack(role, isForeign))
			f.add(31, pack(role, isForeign, u.facts.inText()/2, u.facts.inGiven()/2, u.facts.inForeign()/3), 0)
		}
	}
	if name.end-name.start > 2 {
		head := r.term(name.start, name.start+2)
		tail := r.term(name.end-2, name.end)
		f.add(32, pack(head.class(), head.frequency()/2, head.personal()/2, isForeign), 0)
		f.add(33, pack(tail.class(), tail.frequency()/2, tail.personal()/2, isForeign), 0)
	}
}

func (r *cjkReader) describeKatakana(u *unit, role int) {
	f := &r.features
	term := u.terms[0]
	word := r.text[u.start:u.end]
	f.add(40, pack(role, term.class(), term.frequency()/2), 0)
	f.add(41, pack(role, term.surname(), term.given(), term.whole()), 0)
	f.add(42, pack(role, min(len(word)/len("ア"), 10), bit(term == 0)), 0)
	f.add(43, pack(role, term.personal()), 0)
	if term != 0 || len(word) > 20*len("ア") {
		return
	}
	// Only its spelling says anything about a word that is not listed. It may join two that are.
	var previous rune
	for i, char := range word {
		f.add(44, uint64(previous), uint64(char))
		previous = char
		if i < len("アア") || len(word)-i < len("アア") {
			continue
		}
		head := termEntry(r.lexicon.lookUp(Hash(word[:i])))
		tail := termEntry(r.lexicon.lookUp(Hash(word[i:])))
		if head != 0 && tail != 0 {
			f.add(45, pack(head.frequency()/4, tail.frequency()/4, head.surname()/2, tail.given()/2), 0)
		}
	}
	f.add(46, Hash(word[max(len(word)-len("アア"), 0):]), 0)
}

// describeContext adds the features of the text on both sides. The kind stands for the name's form and length.
func (r *cjkReader) describeContext(name *reading, kind uint64) {
	f := &r.features
	total := r.units[edgeUnits].after
	first := &r.units[name.start]
	last := &r.units[name.end-1]
	previous := &r.units[name.start-1]
	next := &r.units[name.end]

	// A name seldom starts or ends inside a word.
	f.add(50, pack(min(first.before+first.after-total, 12)), kind)
	f.add(51, pack(min(next.before+next.after-total, 12)), kind)
	f.add(52, pack(int(previous.script), int(next.script)), kind)
	f.add(53, uint64(previous.char), 0)
	f.add(54, uint64(next.char), 0)
	f.add(55, uint64(previous.char), uint64(next.char))
	f.add(56, uint64(previous.char), uint64(r.units[name.start-2].char))
	f.add(57, uint64(next.char), uint64(r.units[name.end+1].char))
	f.add(58, pack(previous.facts.inForeign()/2, bit(name.form == formForeign)), 0)
	f.add(59, pack(next.facts.inForeign()/2, next.facts.inGiven()/2, int(name.form)), 0)
	f.add(60, uint64(last.char), uint64(next.char))

	before := name.start - bit(previous.script == scriptSpace)
	hash, term := r.wordEndingAt(before)
	before = max(before-r.units[before].wordBefore, edgeUnits)
	farHash, farTerm := r.wordEndingAt(before)
	r.describeWords(70, hash, term, farHash, farTerm, kind)
	classBefore := term.class()

	after := name.end + bit(next.script == scriptSpace)
	hash, term = r.wordStartingAt(after)
	after += r.units[after].wordAfter
	farHash, farTerm = r.wordStartingAt(after)
	r.describeWords(80, hash, term, farHash, farTerm, kind)
	farthest, _ := r.wordStartingAt(after + r.units[after].wordAfter)
	f.add(61, farthest, 0)
	f.add(62, pack(classBefore, term.class(), int(name.form)), 0)
	f.add(63, pack(term.class(), r.term(name.start, name.end).class(), min(max(name.advantage, -12), 12)>>2), 0)
}

// describeWords adds the features of the two nearest words on one side.
func (r *cjkReader) describeWords(side, hash uint64, term termEntry, farHash uint64, farTerm termEntry, kind uint64) {
	f := &r.features
	f.add(side, hash, 0)
	f.add(side+1, hash, kind)
	f.add(side+2, pack(term.class(), term.frequency()/3), kind)
	f.add(side+3, farHash, 0)
	f.add(side+4, hash, farHash)
	f.add(side+5, hash, pack(farTerm.class(), bit(farTerm.surname()+farTerm.whole() > 2)))
	f.add(side+6, pack(term.personal(), term.surname()/2, term.given()/2, term.whole()/2), 0)
}
