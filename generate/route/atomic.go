package route

import (
	"encoding/json"

	"github.com/snowmend/snowmend/generate/expr"
	"github.com/snowmend/snowmend/generate/failure"
	"github.com/snowmend/snowmend/generate/recipe"
	"github.com/snowmend/snowmend/schema"
	"github.com/snowmend/snowmend/schema/table"
)

// An atomic failure is repaired as a small payload of its own: an object with the one
// or two columns that failed, under a schema built from Enrich's constraints on those columns.

// SessionIDColumn is a UUID, which Enrich puts in lower case.
const SessionIDColumn = "domain_sessionid"

// builtInEvents are the values of "event" that determine event_name.
var builtInEvents = []any{"page_view", "page_ping", "struct", "transaction", "transaction_item"}

var platforms = []any{"web", "mob", "pc", "srv", "app", "tv", "cnsl", "iot", "headset"}

func buildTypeNode(t table.Type) *schema.Node {
	switch t.Kind {
	case table.Bool:
		return &schema.Node{Types: schema.TypeBoolean}
	case table.Int32, table.Int64:
		return &schema.Node{Types: schema.TypeInteger, Minimum: "-2147483648", Maximum: "2147483647"}
	case table.Double:
		return &schema.Node{Types: schema.TypeNumber}
	case table.Decimal:
		return &schema.Node{Types: schema.TypeNumber, MultipleOf: "0.01"}
	case table.Timestamp, table.ZonedTimestamp:
		return &schema.Node{Types: schema.TypeString, Format: "date-time"}
	}
	return &schema.Node{Types: schema.TypeString}
}

// buildColumnsSchema covers the columns that steps name, and their other halves.
func buildColumnsSchema(steps []recipe.Step, target *table.Table) *schema.Schema {
	root := &schema.Node{Types: schema.TypeObject}
	for _, step := range steps {
		columns := []string{step.Path[0].Key}
		if pair, ok := findSizeParameter(columns[0]); ok {
			columns = pair.Columns
		}
		for _, name := range columns {
			if root.FindProperty(name) == nil {
				root.Properties = append(root.Properties, schema.Property{Name: name, Schema: buildColumnNode(name, target)})
			}
		}
	}
	key, _ := schema.ParseKey(failure.AtomicURI) // a constant
	return &schema.Schema{Key: key, Root: root}
}

func findSizeParameter(column string) (table.Parameter, bool) {
	for _, name := range table.ListParameterNames(column) {
		if parameter, _ := table.LookupParameter(name); len(parameter.Columns) == 2 {
			return parameter, true
		}
	}
	return table.Parameter{}, false
}

func buildColumnNode(name string, target *table.Table) *schema.Node {
	atomic, _ := table.LookupAtomicColumn(name)
	node := buildTypeNode(atomic.Type)
	node.Nullable = !atomic.NotNull
	if limit := atomic.Limit; limit > 0 {
		if live := target.FindColumn(name); live != nil && live.Type.Length > 0 {
			limit = min(limit, live.Type.Length)
		}
		node.MaxLength = &limit
	}
	if _, isSize := findSizeParameter(name); isSize {
		node.Minimum = json.Number("0")
	}
	switch name {
	case "event":
		node.Enum = builtInEvents
	case "platform":
		node.Enum = platforms
	case SessionIDColumn:
		node.Format = "uuid"
	}
	return node
}

// buildAtomicPayload is NULL for a failure of a column that the rule has no step for.
func buildAtomicPayload(re expr.Regex, root *schema.Node, parameter, data *expr.Expr) *expr.Expr {
	empty := expr.JSONLiteral("{}")
	var branches []expr.When
	add := func(name string, payload *expr.Expr) {
		branches = append(branches, expr.When{If: expr.InTexts(parameter, name), Then: payload})
	}
	sent := func(name string) *expr.Expr {
		return expr.Coalesce(expr.GetMember(data, name), expr.JSONLiteral("null"))
	}
	for _, column := range root.Properties {
		pair, isHalf := findSizeParameter(column.Name)
		switch {
		case !isHalf:
			if column.Schema.MaxLength != nil {
				add(column.Name, expr.SetMember(empty, column.Name, sent(column.Name)))
			}
			for _, name := range table.ListParameterNames(column.Name) {
				add(name, expr.SetMember(empty, column.Name, sent(name)))
			}
		case column.Name == pair.Columns[0]:
			size := expr.BindValue("size_text", expr.Coalesce(expr.GetScalarText(expr.GetMember(data, pair.Name)), expr.Text("")))
			width := expr.ToJSON(expr.SplitPart(expr.Concat(size, expr.Text("x")), "x", 1))
			height := expr.ToJSON(expr.If(expr.Contains(size, expr.Text("x")), re.ReplacePattern(size, `^[^x]*x`, ""), expr.Text("")))
			add(pair.Name, expr.SetMember(expr.SetMember(empty, pair.Columns[0], width), pair.Columns[1], height))
		}
	}
	return expr.Case(branches, expr.Null(expr.JSON))
}

// addParsingSteps adds Enrich's own parsing to a rule's steps, wherever a text that
// is by now a number, Boolean or time has to be taken for one. Added steps have no position.
func addParsingSteps(ruleSteps []recipe.Step, root *schema.Node) []recipe.Step {
	parse := func(steps []recipe.Step, column schema.Property) []recipe.Step {
		cast := recipe.Step{Verb: recipe.Cast, When: recipe.Always, Path: schema.Path{{Key: column.Name}}}
		if column.Schema.Format == "date-time" {
			cast.Epoch = recipe.EpochMillis
		} else if column.Schema.Types == schema.TypeString {
			return steps
		}
		return append(steps, cast)
	}
	var steps []recipe.Step
	for _, step := range ruleSteps {
		if name := step.Path[0].Key; step.When == recipe.Invalid || step.Verb == recipe.Clamp {
			steps = parse(steps, schema.Property{Name: name, Schema: root.FindProperty(name)})
		}
		steps = append(steps, step)
	}
	for _, column := range root.Properties {
		steps = parse(steps, column)
	}
	return steps
}
