package recipe

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/snowmend/snowmend/internal/regex"
	"github.com/snowmend/snowmend/internal/yamlfile"
	"github.com/snowmend/snowmend/schema"
)

var verbs = []string{"rename", "remove", "prune", "set", "map", "replace", "cast", "split", "scale", "lower", "upper", "trim", "truncate", "clamp", "sql"}

// arguments lists the keys that a verb must have and may have, besides "when" and "if".
var arguments = map[Verb]struct{ required, optional []string }{
	Rename:   {required: []string{"to"}},
	Set:      {optional: []string{"value", "from", "column", "entity"}},
	Map:      {required: []string{"values"}},
	Replace:  {required: []string{"pattern", "with"}},
	Cast:     {optional: []string{"round", "epoch", "offset"}},
	Split:    {optional: []string{"separator"}},
	Scale:    {required: []string{"factor"}},
	Truncate: {optional: []string{"length"}},
	SQL:      {required: []string{"expr"}},
}

func (p *parser) readStep(node *yamlfile.Node, atomic bool) Step {
	step := Step{At: node.At, Verb: p.readVerb(node), When: Always}
	if step.Verb == "" {
		return step
	}
	verb, argumentKeys := string(step.Verb), arguments[step.Verb]
	var nodes nodesByKey
	areKeysValid := p.runWithoutProblems(func() {
		nodes = p.ReadFields(node, "the "+verb+" step", slices.Concat([]string{verb}, argumentKeys.required, argumentKeys.optional, []string{"when", "if"})...)
	})
	for _, key := range argumentKeys.required {
		if areKeysValid && nodes[key] == nil {
			p.AddProblem(step.At, "the %s step needs %q", verb, key)
		}
	}
	if p.runWithoutProblems(func() { p.readArguments(&step, nodes, atomic) }) && areKeysValid {
		p.checkStep(&step, nodes)
	}
	if atomic {
		p.checkAtomicStep(&step, nodes[verb].At)
	}
	return step
}

// readVerb finds the one key that names the step.
func (p *parser) readVerb(node *yamlfile.Node) Verb {
	if len(node.Pairs) == 0 {
		p.AddProblem(node.At, `a step is a map that starts with what to do and where, such as {cast: user_id} or {prune: $}`)
		return ""
	}
	var found Verb
	for _, pair := range node.Pairs {
		if !slices.Contains(verbs, pair.Key.Text) {
			continue
		}
		if found != "" {
			p.AddProblem(pair.Key.At, "%s and %s are two steps; start each with its own dash", found, pair.Key.Text)
			return ""
		}
		found = Verb(pair.Key.Text)
	}
	if first := node.Pairs[0].Key; found == "" {
		p.AddProblem(first.At, "there is no step %q%s", first.Text, yamlfile.FormatHint(first.Text, verbs))
	}
	return found
}

func (p *parser) readArguments(step *Step, nodes nodesByKey, atomic bool) {
	if path := p.readPath(nodes[string(step.Verb)], string(step.Verb), atomic); path != nil {
		step.Path = *path
	}
	if to := p.readPath(nodes["to"], "to", atomic); to != nil {
		step.To = *to
	}
	if when := p.ReadChoice(nodes["when"], "when", string(Always), string(Missing), string(Invalid)); when != "" {
		step.When = When(when)
	}
	if node := nodes["value"]; node != nil {
		step.Value = new(newValue(node))
		if node.IsNull() && node.Text == "" {
			p.AddProblem(node.At, `value is empty; write null, or "" for empty text`)
		}
	}
	step.If = p.readConditions(nodes["if"], step.Path, atomic)
	if nodes["entity"] != nil {
		step.Entity = p.readEntityPath(nodes["entity"], nodes["from"])
	} else {
		step.From = p.readPath(nodes["from"], "from", atomic)
	}
	if node := nodes["column"]; node != nil {
		step.Column = p.readColumn(node)
	}
	for _, pair := range p.ReadPairs(nodes["values"], "values") {
		step.Values = append(step.Values, Swap{From: newValue(pair.Key), To: newValue(pair.Value)})
		if pair.Value.IsNull() && pair.Value.Text == "" {
			p.AddProblem(pair.Key.At, `%q is mapped to nothing; write a value, null, or "" for empty text`, pair.Key.Text)
		}
	}
	step.Pattern, step.With = p.readRawText(nodes["pattern"], "pattern"), p.readRawText(nodes["with"], "with")
	step.Round = Rounding(p.ReadChoice(nodes["round"], "round", string(RoundNearest), string(RoundDown), string(RoundUp)))
	step.Epoch = Epoch(p.ReadChoice(nodes["epoch"], "epoch", string(EpochSeconds), string(EpochMillis)))
	step.Length = parseNode(p, nodes["length"], "length", parseLength)
	step.Expr, _ = p.ReadText(nodes["expr"], "expr")
	if offset := parseNode(p, nodes["offset"], "offset", parseOffset); offset != nil {
		step.Offset = *offset
	}
	if factor := parseNode(p, nodes["factor"], "factor", parseFactor); factor != nil {
		step.Factor = *factor
	}
	if step.Verb == Split {
		step.Separator = p.readSeparator(nodes["separator"])
	}
}

// readRawText reads text that may be blank, if it is in quotes.
func (p *parser) readRawText(node *yamlfile.Node, description string) string {
	switch {
	case node == nil:
		return ""
	case node.Kind != yamlfile.Scalar || node.IsNull():
		p.AddProblem(node.At, "%s must be text; put it in single quotes", description)
	}
	return node.Text
}

func parseLength(text string) (int, error) {
	length, err := strconv.ParseUint(text, 10, 31)
	if err != nil {
		return 0, fmt.Errorf("length must be a whole number, 0 or more, not %q", text)
	}
	return int(length), nil
}

// checkStep reports arguments that are individually valid but conflict.
func (p *parser) checkStep(step *Step, nodes nodesByKey) {
	pathAt := nodes[string(step.Verb)].At
	if step.When == Missing && !slices.Contains([]Verb{Set, Remove, Map, Rename, SQL}, step.Verb) {
		p.AddProblem(nodes["when"].At, "%s does nothing to a missing value; use set to fill one", step.Verb)
	}
	switch step.Verb {
	case Remove:
		if len(step.Path) == 0 {
			p.AddProblem(pathAt, `the whole payload cannot be removed; use "discard: true"`)
		}
	case Rename:
		if nodes["to"] != nil {
			p.checkRename(step, pathAt, nodes["to"].At)
		}
	case Set:
		sources := slices.DeleteFunc([]string{"value", "from", "column"}, func(key string) bool { return nodes[key] == nil })
		if len(sources) != 1 {
			p.AddProblem(step.At, `the set step needs exactly one of "value", "from" and "column"`)
		}
		if step.From != nil {
			p.checkSameArrays(*step.From, step.Path, nodes["from"].At)
		}
	case Map:
		if nodes["values"] != nil && len(step.Values) == 0 {
			p.AddProblem(nodes["values"].At, "values is empty; list each as old: new")
		}
	case Replace:
		if nodes["pattern"] != nil && nodes["with"] != nil {
			p.checkReplace(step, nodes["pattern"].At, nodes["with"].At)
		}
	}
}

func (p *parser) checkRename(step *Step, fromAt, toAt Position) {
	endsInName := func(path schema.Path) bool { return len(path) > 0 && !path[len(path)-1].Each }
	switch {
	case !endsInName(step.Path):
		p.AddProblem(fromAt, "rename moves a property, so its path must end in a name")
	case !endsInName(step.To):
		p.AddProblem(toAt, "rename moves a property, so its path must end in a name")
	case slices.Equal(step.Path, step.To):
		p.AddProblem(toAt, "%s is renamed to itself", step.Path)
	default:
		p.checkSameArrays(step.Path, step.To, toAt)
	}
}

// checkSameArrays rejects a move between different arrays, whose items cannot be paired.
func (p *parser) checkSameArrays(from, to schema.Path, at Position) {
	fromArrays, _ := SplitAtArrays(from)
	toArrays, _ := SplitAtArrays(to)
	if !slices.Equal(fromArrays, toArrays) {
		p.AddProblem(at, "%s and %s must be in the same array item; write both paths in full, as in items[*].old and items[*].new", from, to)
	}
}

func (p *parser) checkReplace(step *Step, patternAt, withAt Position) {
	pattern, err := regex.ParseGo(step.Pattern)
	if err == nil {
		_, _, err = pattern.RenderReplacement(regex.RE2, step.With)
	}
	if err != nil {
		p.AddProblem(patternAt, "cannot use this pattern: %v", err)
		return
	}
	for group := 1; group <= min(pattern.CountGroups(), 9); group++ {
		if strings.Contains(step.With, fmt.Sprint("$", group)) || strings.Contains(step.With, fmt.Sprint("${", group, "}")) {
			p.AddProblem(withAt, `a group is written '\%d', in single quotes, not $%[1]d`, group)
		}
	}
}
