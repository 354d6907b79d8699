package recipe

import (
	"cmp"
	"slices"
	"strings"

	"github.com/snowmend/snowmend/internal/yamlfile"
	"github.com/snowmend/snowmend/schema"
)

const noRulesMessage = `the recipe has no rules; list them under "rules:", or delete the # before some`

// parser reads recipes and accumulates their problems.
type parser struct{ yamlfile.Reader }

type nodesByKey = map[string]*yamlfile.Node

// parseNode applies parse to node's text. It returns nil if node is absent or invalid; description names it in errors.
func parseNode[T any](p *parser, node *yamlfile.Node, description string, parse func(string) (T, error)) *T {
	text, ok := p.ReadText(node, description)
	if !ok {
		return nil
	}
	value, err := parse(text)
	if err != nil {
		p.AddProblem(node.At, "%v", err)
		return nil
	}
	return &value
}

// runWithoutProblems calls read and reports whether it added no problem.
func (p *parser) runWithoutProblems(read func()) bool {
	before := len(p.Problems)
	read()
	return len(p.Problems) == before
}

func (p *parser) readRecipe(file string, text []byte) []Rule {
	root := p.Parse(file, text)
	if root == nil {
		return nil
	}
	if root.Kind != yamlfile.Map {
		p.AddProblem(root.At, `a recipe starts with "rules:", followed by a list of rules`)
		return nil
	}
	var rootNodes nodesByKey
	if p.runWithoutProblems(func() { rootNodes = p.ReadFields(root, "a recipe", "where", "rules") }) && rootNodes["rules"] == nil {
		p.AddProblem(root.At, noRulesMessage)
	}
	// A draft whose rules are all commented out must not make loading its directory fail.
	if rootNodes["rules"] != nil && rootNodes["rules"].IsNull() {
		delete(rootNodes, "rules")
	}
	var where Where
	isWhereValid := p.runWithoutProblems(func() { where = p.readWhere(rootNodes["where"]) })
	var rules []Rule
	for _, node := range rootNodes["rules"].ListItems() {
		rule := Rule{At: node.At, Where: where}
		if p.runWithoutProblems(func() { p.readRule(&rule, node) }) && isWhereValid {
			rules = append(rules, rule)
		}
	}
	return rules
}

func (p *parser) readWhere(node *yamlfile.Node) Where {
	var where Where
	for _, pair := range p.ReadPairs(node, "where") {
		if pair.Key.Text == "sql" {
			where.SQL, _ = p.ReadText(pair.Value, "sql")
			continue
		}
		filter := ColumnFilter{At: pair.Key.At, Column: p.readColumn(pair.Key)}
		for _, item := range pair.Value.ListItems() {
			if item.Kind != yamlfile.Scalar || item.IsNull() {
				p.AddProblem(item.At, `%s takes a value or a list of values; for anything else, write a condition under "sql"`, pair.Key.Text)
			}
			filter.Values = append(filter.Values, newValue(item))
		}
		if len(filter.Values) == 0 {
			p.AddProblem(pair.Value.At, "the list is empty, so no event can match")
		}
		where.Columns = append(where.Columns, filter)
	}
	slices.SortFunc(where.Columns, func(a, b ColumnFilter) int { return cmp.Compare(a.Column, b.Column) })
	return where
}

// combineWhere returns the condition that both a file's "where" and a rule's own hold. It has one filter for each column.
func (p *parser) combineWhere(file, own Where) Where {
	combined := Where{Columns: slices.Clone(file.Columns), SQL: cmp.Or(file.SQL, own.SQL)}
	if file.SQL != "" && own.SQL != "" {
		combined.SQL = "(" + file.SQL + "\n) AND (" + own.SQL + "\n)" // either may end in a line comment
	}
	for _, filter := range own.Columns {
		i, found := slices.BinarySearchFunc(combined.Columns, filter.Column, func(f ColumnFilter, column string) int { return cmp.Compare(f.Column, column) })
		if !found {
			combined.Columns = slices.Insert(combined.Columns, i, filter)
			continue
		}
		if filter.Values = combined.Columns[i].listAllowedValues(filter.Values); len(filter.Values) == 0 {
			p.AddProblem(filter.At, `the file's "where" allows none of these values of %s, so no event can match`, filter.Column)
		}
		combined.Columns[i] = filter
	}
	return combined
}

func (p *parser) readRule(rule *Rule, node *yamlfile.Node) {
	var nodes nodesByKey
	areKeysValid := p.runWithoutProblems(func() {
		nodes = p.ReadFields(node, "a rule", "match", "where", "to", "as", "fix", "fix_columns", "discard", "otherwise", "pii", "digests", "unchecked", "examples")
	})
	rule.To = parseNode(p, nodes["to"], "to", schema.ParseKey)
	isMatchValid := p.runWithoutProblems(func() { rule.Match = p.readMatch(nodes["match"], rule.To) })
	rule.Where = p.combineWhere(rule.Where, p.readWhere(nodes["where"]))
	rule.As = map[string]Source{"event": SourceEvent, "entity": SourceEntity}[p.ReadChoice(nodes["as"], "as", "event", "entity")]
	rule.Discard = p.readBoolean(nodes["discard"], "discard")
	rule.OtherwiseDiscard = p.ReadChoice(nodes["otherwise"], "otherwise", "discard") != ""
	rule.PIITarget = p.ReadChoice(nodes["pii"], "pii", "target") != ""
	rule.Digests = Digests(p.ReadChoice(nodes["digests"], "digests", string(HashDigests), string(KeepDigests)))
	for _, item := range nodes["unchecked"].ListItems() {
		rule.Unchecked = append(rule.Unchecked, p.readKeyword(item, "unchecked", keywords))
	}
	for _, item := range nodes["fix"].ListItems() {
		rule.Fix = append(rule.Fix, p.readStep(item, rule.IsAtomic()))
	}
	for _, item := range nodes["fix_columns"].ListItems() {
		rule.FixColumns = append(rule.FixColumns, p.readStep(item, true))
	}
	for _, item := range nodes["examples"].ListItems() {
		rule.Examples = append(rule.Examples, p.readExample(item, rule))
	}
	if areKeysValid && isMatchValid {
		p.checkRule(rule, nodes)
	}
}

func (p *parser) readBoolean(node *yamlfile.Node, description string) bool {
	text, ok := p.ReadText(node, description)
	value, isBoolean := unquoted(text).parseBoolean()
	if ok && !isBoolean {
		p.AddProblem(node.At, "%s must be true or false", description)
	}
	return value
}

// checkRule finds the keys of a rule that contradict each other.
func (p *parser) checkRule(rule *Rule, nodes nodesByKey) {
	forbid := func(reason string, keys ...string) {
		for _, key := range keys {
			if nodes[key] != nil {
				p.AddProblem(nodes[key].At, "%q is not allowed in %s", key, reason)
			}
		}
	}
	match := rule.Match
	switch {
	case nodes["match"] == nil:
		p.AddProblem(rule.At, `the rule needs "match", to say which failures it is for`)
	case rule.Discard:
		forbid("a rule that discards; to discard only the data that the steps leave invalid, use \"otherwise: discard\"", "to", "fix", "otherwise", "digests", "unchecked")
		if len(rule.FixColumns) == 0 {
			forbid(`a rule that discards and has no "fix_columns"`, "pii")
		}
	case rule.IsAtomic():
		forbid("a rule for atomic columns", "to", "as", "digests", "unchecked")
		if len(rule.Fix) == 0 {
			p.AddProblem(rule.At, `a rule for atomic columns needs "fix" or "discard: true"`)
		}
	case strings.HasPrefix(match.Type, enrichmentError):
		p.AddProblem(rule.At, `a failed enrichment cannot be run again; "discard: true" lets the event in without its output`)
	case match.Schema == nil:
		p.AddProblem(nodes["match"].At, `match needs "schema", unless the rule discards or has "source: atomic_field"`)
	}
	if rule.As != "" && match.Source != "" && !rule.IsAtomic() && (rule.As == SourceEvent) != (match.Source == SourceEvent) {
		p.AddProblem(nodes["as"].At, "\"as: %s\" contradicts \"source: %s\"", nodes["as"].Text, match.Source)
	}
	if !rule.Discard && !rule.OtherwiseDiscard {
		return
	}
	at := cmp.Or(nodes["otherwise"], nodes["discard"]).At
	if match.Source == SourceEvent || rule.As == SourceEvent {
		p.AddProblem(at, "the self-describing event cannot be discarded, since it defines the row's event type; repair it, or leave it held")
	}
	if match.matchesPIIEnrichment() {
		p.AddProblem(at, "a failure of the PII enrichment cannot be discarded, since the event may hold clear text")
	}
}
