package recipe

import (
	"slices"
	"strings"

	"github.com/snowmend/snowmend/internal/hint"
	"github.com/snowmend/snowmend/internal/yamlfile"
	"github.com/snowmend/snowmend/schema"
	"github.com/snowmend/snowmend/schema/table"
)

// immutableColumns identify an event and the run that inserted it, so no step may change them.
var immutableColumns = []string{"event_id", "event_fingerprint", "collector_tstamp", "load_tstamp"}

func isAtomicSchema(criterion *schema.Criterion) bool {
	return criterion != nil && criterion.Vendor == "com.snowplowanalytics.snowplow" && criterion.Name == "atomic"
}

// readColumn reads the name of an atomic column, in either letter case.
func (p *parser) readColumn(node *yamlfile.Node) string {
	text, ok := p.ReadText(node, "the column")
	name := strings.ToLower(text)
	if _, known := table.LookupAtomicColumn(name); !ok || known {
		return name
	}
	var names []string
	for _, column := range table.ListAtomicColumns() {
		names = append(names, column.Name)
	}
	suggestion := hint.FormatSuggestion(name, names)
	if isParameter(name) {
		suggestion = "; it is a tracker parameter, so name the column that it fills"
	}
	p.AddProblem(node.At, "%q is not an atomic column%s", text, suggestion)
	return name
}

// readPath reads a step's path, which in an atomic rule is a column.
func (p *parser) readPath(node *yamlfile.Node, description string, atomic bool) *schema.Path {
	if node != nil && node.Kind == yamlfile.List {
		p.AddProblem(node.At, `%s takes one path; write a step for each, and put a path that starts with [ in single quotes`, description)
		return nil
	}
	if atomic && node != nil {
		return &schema.Path{{Key: p.readColumn(node)}}
	}
	return parseNode(p, node, "the path of "+description, schema.ParsePath)
}

func (p *parser) checkAtomicStep(step *Step, at Position) {
	if step.Verb == Rename || step.Verb == Prune || step.Verb == Split {
		p.AddProblem(step.At, "%s does not apply to atomic columns", step.Verb)
	}
	if len(step.Path) > 0 && slices.Contains(immutableColumns, step.Path[0].Key) {
		p.AddProblem(at, "a recipe cannot change %s, which is needed to insert each event once and to undo it", step.Path[0].Key)
	}
}

func isParameter(name string) bool {
	_, ok := table.LookupParameter(name)
	return ok
}

// readAtomicField reads the field of an atomic failure: a column name or a tracker parameter.
func (p *parser) readAtomicField(node *yamlfile.Node) string {
	if isParameter(node.Text) {
		return node.Text
	}
	return p.readColumn(node)
}
