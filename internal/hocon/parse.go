package hocon

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

var substitutionPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\$\{(\??) *([\w-]+) *\}`) })

type parser struct {
	scanner
	lookupVariable   func(name string) (string, bool)
	substitutedBytes int
	references       []reference
	// unsetVariableError is reported last, since the variable's name may turn out to be a key of the file.
	unsetVariableError error
}

// reference is one use of ${name} or ${?name}.
type reference struct {
	name   string
	offset int
}

func parseDocument(path, text string, lookupVariable func(string) (string, bool)) (*Document, error) {
	if !strings.Contains(text, "\n") { // with CR line endings, the first comment would otherwise extend to the end of the file
		text = strings.ReplaceAll(text, "\r", "\n")
	}
	document := &Document{path: path, text: text, substitutions: map[string]string{}}
	p := parser{scanner: scanner{Document: document}, lookupVariable: lookupVariable}
	p.skipIgnored()
	start, closer := p.offset, ""
	if p.hasPrefix("[") {
		return nil, p.newError(start, "expected an object, not an array")
	} else if p.hasPrefix("```") {
		return nil, p.newError(start, "remove the ``` lines around the content")
	} else if p.consumePrefix("{") {
		closer = "}"
	}
	var err error
	if document.root, err = p.parseObject(start, closer, 1); err != nil {
		return nil, err
	}
	if p.skipIgnored(); p.offset < len(text) {
		return nil, p.newError(p.offset, "unexpected text after the root object; look for an extra }")
	}
	for _, used := range p.references {
		if document.HasKey(used.name) {
			return nil, p.newError(used.offset, "a substitution of another key of the file is not supported; write the value itself")
		}
	}
	if p.unsetVariableError != nil {
		return nil, p.unsetVariableError
	}
	return document, nil
}

// parseElements calls parseElement for each field or item up to closer, which is "" for the end of the file.
func (p *parser) parseElements(start int, closer string, parseElement func() error) error {
	for isSeparated := true; ; {
		p.skipIgnored()
		switch {
		case p.offset == len(p.text) && closer != "":
			return p.newError(start, "this bracket has no closing %s", closer)
		case p.offset == len(p.text), closer != "" && p.consumePrefix(closer):
			return nil
		case p.isAtAny("}]"):
			return p.newError(p.offset, "this closing bracket matches no opening bracket")
		case !isSeparated:
			return p.newError(p.offset, "expected a comma or a new line; if this character is part of a value, put the value in double quotes")
		}
		if err := parseElement(); err != nil {
			return err
		}
		hasNewline := p.skipIgnored()
		isSeparated = p.consumePrefix(",") || hasNewline
	}
}

func (p *parser) parseObject(start int, closer string, depth int) (*value, error) {
	object := newObject(start)
	return object, p.parseElements(start, closer, func() error { return p.parseField(object, depth) })
}

func (p *parser) parseArray(start, depth int) (*value, error) {
	array := &value{offset: start}
	return array, p.parseElements(start, "]", func() error {
		item, err := p.parseValue(depth + 1)
		if item != nil {
			array.items = append(array.items, item)
		}
		return err
	})
}

func (p *parser) parseField(object *value, depth int) error {
	start := p.offset
	if p.scanUnquoted() == "include" {
		return p.newError(start, "include is not supported; copy the included file's content into this file")
	}
	p.offset = start
	keys, err := p.parseKeyPath()
	if err != nil {
		return err
	}
	p.skipIgnored()
	switch {
	case p.hasPrefix("+="):
		return p.newError(p.offset, "+= is not supported; write the whole array")
	case !p.hasPrefix("{") && !p.consumePrefix(":") && !p.consumePrefix("="):
		return p.newError(start, "expected :, = or { after this key")
	}
	p.skipIgnored()
	member, err := p.parseValue(depth + len(keys))
	if err != nil {
		return err
	}
	for _, key := range slices.Backward(keys[1:]) {
		parent := newObject(start)
		if member != nil {
			parent.setMember(key, member)
		}
		member = parent
	}
	if member != nil {
		object.setMember(keys[0], member)
	}
	return nil
}

// parseKeyPath reads keys that unquoted dots separate.
func (p *parser) parseKeyPath() (keys []string, err error) {
	start := p.offset
	var key strings.Builder
	hasKey, hasEmptyKey := false, false
	endKey := func() {
		keys, hasEmptyKey, hasKey = append(keys, key.String()), hasEmptyKey || !hasKey, false
		key.Reset()
	}
	for spaces := ""; ; spaces = p.scanSpaces() {
		if p.hasPrefix(`"`) {
			text, err := p.scanQuoted()
			if err != nil {
				return nil, err
			}
			key.WriteString(spaces + text)
			hasKey = true
			continue
		}
		text := p.scanUnquoted()
		if text == "" {
			break
		}
		for i, part := range strings.Split(spaces+text, ".") {
			if i > 0 {
				endKey()
			}
			key.WriteString(part)
			hasKey = hasKey || part != ""
		}
	}
	if endKey(); hasEmptyKey {
		return nil, p.newError(start, "expected a key; look for an extra comma, dot or bracket")
	}
	return keys, nil
}

// parseValue returns nil for a value that consists of optional substitutions whose variables are unset.
func (p *parser) parseValue(depth int) (parsed *value, err error) {
	start := p.offset
	switch {
	case depth > maxDepth:
		return nil, p.newError(start, "nested deeper than the limit of %d levels", maxDepth)
	case p.consumePrefix("{"):
		parsed, err = p.parseObject(start, "}", depth)
	case p.consumePrefix("["):
		parsed, err = p.parseArray(start, depth)
	default:
		parsed, err = p.parseScalar()
	}
	if p.scanSpaces(); err == nil && p.isAtAny("{[$") {
		err = p.newError(p.offset, "concatenation with an object or array is not supported; look for a missing comma, or quote the value")
	}
	return parsed, err
}

// parseScalar concatenates the strings and substitutions on one line, with the spaces between them.
func (p *parser) parseScalar() (*value, error) {
	start, end := p.offset, p.offset
	var text strings.Builder
	isDefined := false
	for spaces := ""; ; spaces = p.scanSpaces() {
		partStart := p.offset
		part, isSet, err := p.parseScalarPart()
		if err != nil {
			return nil, err
		}
		if p.offset == partStart {
			break
		}
		text.WriteString(spaces + part)
		end, isDefined = p.offset, isDefined || isSet || spaces != ""
	}
	switch source := p.text[start:end]; {
	case source == "":
		return nil, p.newError(start, "expected a value; look for an extra comma, or put the value in double quotes")
	case source == "true", source == "false", source == "null", source == numberPattern().FindString(source):
		return &value{offset: start, literal: source}, nil
	case !isDefined:
		return nil, nil
	}
	return newString(start, text.String()), nil
}

func (p *parser) parseScalarPart() (text string, isSet bool, err error) {
	switch {
	case p.hasPrefix(`"`):
		text, err = p.scanQuoted()
	case p.hasPrefix("${"):
		return p.parseSubstitution()
	case p.hasPrefix("$"):
		err = p.newError(p.offset, "expected ${NAME} or ${?NAME}; if $ is part of a value, put the value in double quotes")
	default:
		text = numberPattern().FindString(p.getRemainder()) // its exponent may have a +, which is otherwise reserved
		p.offset += len(text)
		text += p.scanUnquoted()
	}
	return text, true, err
}

func (p *parser) parseSubstitution() (text string, isSet bool, err error) {
	start := p.offset
	groups := substitutionPattern().FindStringSubmatch(p.getRemainder())
	if groups == nil {
		return "", false, p.newError(start, "a substitution of a key path is not supported; write ${NAME} or ${?NAME} for an environment variable")
	}
	isOptional, name := groups[1] != "", groups[2]
	p.offset, p.references = start+len(groups[0]), append(p.references, reference{name, start})
	text, isSet = p.lookupVariable(name)
	if p.substitutedBytes += len(text); p.substitutedBytes > maxBytes {
		return "", false, p.newError(start, "the substituted values are larger than the limit of %d bytes", maxBytes)
	}
	if text != "" {
		p.substitutions[text] = name
	}
	if !isSet && !isOptional && p.unsetVariableError == nil {
		p.unsetVariableError = p.newError(start, "the environment variable %s is not set; set it to the value that Enrich runs with", name)
	}
	return text, isSet, nil
}
