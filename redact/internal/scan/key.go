package scan

import (
	"slices"
	"strings"
	"unicode"
)

// A keyRole is what one pattern of the keys' automaton is for.
type keyRole struct {
	as   keyUse
	cue  *cue
	list int // the number of a list of words
}

// A keyUse says which of a [Cue]'s key patterns, or of a [Form]'s lists of words, a pattern is.
type keyUse uint8

const (
	cueKey keyUse = iota
	labelKey
	exceptKey
	personKey
	evidenceKey
	personType
	contextWords
	exceptionWords
)

// A key runs through its automaton between these two characters.
const keyStart, keyEnd = "\x01", "\x02"

const longestKey = 120

// A Part is what a key does in the structure of its record, whatever the rules make of it.
type Part uint8

const (
	// TypePart is a key, such as "kind", whose value says what the record is.
	TypePart Part = 1 << iota
	// NamePart is a key whose value is itself a key, as in {name: DB_PASSWORD, value: x}.
	NamePart
	// ValuePart is the key that holds the value in such a record.
	ValuePart
	// DataPart is the key under which a Kubernetes Secret has its secrets.
	DataPart
	// wrapperPart only boxes the value of its parent: Go's sql.NullString, protobuf's and Avro's wrappers,
	// DynamoDB's and MongoDB's typed values, a date in pieces, and XML converted to JSON.
	wrapperPart
)

var parts = func() map[string]Part {
	byWords := map[string]Part{}
	for part, list := range map[Part]string{
		TypePart: "type,kind,entity type,object,typename",
		NamePart: "name,key,k,id,field,field name,attribute,attribute name,attr,property,property name,label,header," +
			"column,column name,param,parameter,parameter key,parameter name,option name,meta key,setting,variable," +
			"variable name,var,env,question,title,trait type,項目,項目名,欄位",
		ValuePart: "value,values,val,v,field value,attribute value,property value,parameter value,option value," +
			"meta value,string value,current value,old value,new value,default,default value,content,answer," +
			"old,new,before,after,from string,to string,値,内容,值",
		DataPart: "data,string data",
		wrapperPart: "value,values,val,v,string,str,text,raw,content,string value,some,time,date,int 64,int 32,long," +
			"number long,integer value,s,n,ss,l,year,month,day,item,element,old,new,before,after,from,to," +
			"current,previous,old value,new value,plain,plaintext,plain text,rich text,default," +
			"var char value,long value,text value,query,eq,ne,in,equals,like,contains,regex,0,1,2,3,4,5,6,7,8,9",
	} {
		for words := range strings.SplitSeq(list, ",") {
			byWords[words] |= part
		}
	}
	return byWords
}()

// A Key is what the rules make of a key, a column header or a label. It is immutable.
type Key struct {
	// Evidence is set for a key, such as "birthday", that only a person's record has.
	Evidence bool

	part         Part
	isPersonType bool
	isLowerCase  bool
	isUpperCase  bool // as an environment variable is
	words        string
	cues         []*cue
	labelCues    []*cue
	personCues   []*cue
	contexts     []int // the lists of context words that it holds one of, by pattern id
	exceptions   []int // likewise, of the words that switch a form off
}

// Key judges a name, alone and after its parent's: "number" under "passport" is a passport number, and
// "String" under "last_name" is a last name. The parent may be nil.
func (s *Search) Key(parent *Key, name string) (*Key, error) {
	if len(name) > longestKey {
		return &Key{}, nil
	}
	slot := s.keys.slot(parent, name)
	if slot.key != nil && slot.parent == parent && slot.name == name {
		return slot.key, nil
	}
	key, err := s.judgeKey(parent, name)
	if err != nil {
		return nil, err
	}
	*slot = cachedKey{parent, name, key}
	return key, nil
}

func (s *Search) judgeKey(parent *Key, name string) (*Key, error) {
	k, spelling := s.keys.newKey(strings.TrimSuffix(name, "__c")) // which ends each of Salesforce's custom fields
	k.part = parts[k.words]
	excepted, err := s.matchKey(k, spelling, nil)
	if err == nil && parent != nil && parent.words != "" {
		excepted, err = s.matchKey(k, keyStart+parent.words+" "+k.words+keyEnd, excepted)
	}
	if err != nil {
		return nil, err
	}
	if len(k.cues)+len(k.labelCues)+len(k.personCues) > 0 {
		k.isUpperCase = !strings.ContainsFunc(name, unicode.IsLower)
		k.isLowerCase = !strings.ContainsFunc(name, unicode.IsUpper)
	}
	isExcepted := func(c *cue) bool { return slices.Contains(excepted, c) }
	k.cues = slices.DeleteFunc(k.cues, isExcepted)
	k.labelCues = slices.DeleteFunc(k.labelCues, isExcepted)
	if len(k.cues) == 0 && parent.HasRules() && k.Is(wrapperPart) {
		boxed := *parent
		boxed.part = k.part
		boxed.Evidence = false
		return &boxed, nil
	}
	return k, nil
}

// matchKey records in k the patterns that one spelling of it matches, and appends the cues that except it.
func (s *Search) matchKey(k *Key, spelling string, excepted []*cue) ([]*cue, error) {
	ids, err := s.keyMatcher.Scan(s.ctx, spelling)
	for _, id := range ids {
		switch r := s.scanner.keyRoles[id]; r.as {
		case cueKey:
			k.cues = appendNew(k.cues, r.cue)
		case labelKey:
			k.labelCues = appendNew(k.labelCues, r.cue)
		case exceptKey:
			excepted = append(excepted, r.cue)
		case personKey:
			k.personCues = appendNew(k.personCues, r.cue)
		case evidenceKey:
			k.Evidence = true
		case personType:
			k.isPersonType = true
		case contextWords:
			k.contexts = append(k.contexts, r.list)
		case exceptionWords:
			k.exceptions = append(k.exceptions, r.list)
		}
	}
	return excepted, err
}

func appendNew(cues []*cue, c *cue) []*cue {
	if slices.Contains(cues, c) {
		return cues
	}
	return append(cues, c)
}

func (k *Key) hasContext(id int) bool { return k != nil && slices.Contains(k.contexts, id) }

func (k *Key) hasException(id int) bool { return k != nil && slices.Contains(k.exceptions, id) }

// Is reports whether the key plays one of the parts.
func (k *Key) Is(part Part) bool { return k != nil && k.part&part != 0 }

// IsCue reports whether the key masks values in any record.
func (k *Key) IsCue() bool { return len(k.cues) > 0 }

// IsLabel reports whether the key may mask a value that has no quotes, though not one that has.
func (k *Key) IsLabel() bool { return len(k.labelCues) > 0 }

// IsContext reports whether the key holds a context word of some pattern.
func (k *Key) IsContext() bool { return len(k.contexts) > 0 }

// NeedsPerson reports whether the key is a cue only in a person's record.
func (k *Key) NeedsPerson() bool { return k != nil && len(k.personCues) > 0 && len(k.cues) == 0 }

// IsPersonType reports whether the name is a word such as "person" or "customer".
func (k *Key) IsPersonType() bool { return k.isPersonType }

// HasRules reports whether the key is a cue or a context word, in some record.
func (k *Key) HasRules() bool { return k != nil && len(k.cues)+len(k.personCues)+len(k.contexts) > 0 }

// Words returns the key's name as [Words] spells it.
func (k *Key) Words() string { return k.words }

// Rules returns the rules that mask values under this key in any record.
func (k *Key) Rules() (rules []int) {
	for _, c := range k.cues {
		if !c.skipsCells && !c.isForText {
			rules = append(rules, c.rule)
		}
	}
	return rules
}
