package recipe

import (
	"github.com/snowmend/snowmend/internal/yamlfile"
	"github.com/snowmend/snowmend/schema"
)

const expectSyntax = `the repaired payload, {held: KEYWORD} or discarded`

func (p *parser) readExample(node *yamlfile.Node, rule *Rule) Example {
	example := Example{At: node.At}
	var nodes nodesByKey
	if !p.runWithoutProblems(func() {
		nodes = p.ReadFields(node, "an example", "data", "expect", "schema", "columns", "entities", "expect_columns")
	}) {
		return example
	}
	data, expect := nodes["data"], nodes["expect"]
	if data == nil || expect == nil {
		p.AddProblem(node.At, `an example needs "data", the payload as tracked, and "expect": %s`, expectSyntax)
		return example
	}
	example.Data = newValue(data)
	if rule.IsAtomic() && (len(data.Pairs) != 1 || data.Pairs[0].Value.Kind != yamlfile.Scalar) {
		p.AddProblem(data.At, "an atomic example's data is one column or tracker parameter with its value, such as {vp: 1280x-20}")
	} else if rule.IsAtomic() {
		example.Data = Value{map[string]any{p.readAtomicField(data.Pairs[0].Key): data.Pairs[0].Value.Text}}
	}
	example.Schema = parseNode(p, nodes["schema"], "schema", schema.ParseKey)
	if example.Schema != nil && rule.Match.Schema != nil && (rule.Match.MalformedURI != "" || !rule.Match.Schema.MatchesKey(*example.Schema)) {
		p.AddProblem(nodes["schema"].At, "the rule does not match %s", example.Schema)
	}
	example.Columns = p.readColumnValues(nodes["columns"], "columns")
	if node := nodes["expect_columns"]; node != nil {
		example.ExpectColumns = p.readColumnValues(node, "expect_columns")
	}
	for _, item := range nodes["entities"].ListItems() {
		example.Entities = append(example.Entities, p.readExampleEntity(item))
	}
	switch {
	case expect.Plain && expect.Text == "discarded":
		example.Discarded = true
	case expect.Plain && (expect.Text == "held" || expect.Text == "discard" || expect.Text == ""):
		p.AddProblem(expect.At, "expect takes %s", expectSyntax)
	case len(expect.Pairs) == 1 && expect.Pairs[0].Key.Plain && expect.Pairs[0].Key.Text == "held":
		example.Held, _ = p.ReadText(expect.Pairs[0].Value, "held")
	default:
		example.Expect = new(newValue(expect))
	}
	return example
}

func (p *parser) readColumnValues(node *yamlfile.Node, description string) map[string]Value {
	values := map[string]Value{}
	for _, pair := range p.ReadPairs(node, description) {
		values[p.readColumn(pair.Key)] = newValue(pair.Value)
	}
	return values
}

func (p *parser) readExampleEntity(node *yamlfile.Node) (entity ExampleEntity) {
	var nodes nodesByKey
	if !p.runWithoutProblems(func() { nodes = p.ReadFields(node, "an entity", "schema", "data") }) {
		return entity
	}
	if nodes["schema"] == nil || nodes["data"] == nil {
		p.AddProblem(node.At, `an entity needs "schema" and "data"`)
	} else if key := parseNode(p, nodes["schema"], "schema", schema.ParseKey); key != nil {
		entity = ExampleEntity{*key, newValue(nodes["data"])}
	}
	return entity
}
