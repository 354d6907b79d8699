package evaluate

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/snowmend/snowmend/generate/recipe"
	"github.com/snowmend/snowmend/internal/simulate"
	"github.com/snowmend/snowmend/schema"
	"github.com/snowmend/snowmend/schema/iglu"
	"github.com/snowmend/snowmend/schema/table"
	"github.com/snowmend/snowmend/schema/validate"
)

// Status is the result category of an example.
type Status string

// The statuses.
const (
	Passed  Status = "passed"
	Failed  Status = "failed"
	Skipped Status = "skipped"
	// Incomplete is the status of a test run in which no example failed and some were skipped.
	Incomplete Status = "incomplete"
)

// ExampleStatus is the result of one example.
type ExampleStatus struct {
	Example string   `json:"example"` // file:line:column
	Rule    string   `json:"rule"`
	Status  Status   `json:"status"`
	Notes   []string `json:"notes,omitempty"` // one line per item
}

func (v *ExampleStatus) setStatus(status Status, notes ...string) { v.Status, v.Notes = status, notes }

// exampleRun is an example that is ready to run.
type exampleRun struct {
	*ExampleStatus
	example        *recipe.Example
	rule           *recipe.Rule
	input          Case
	expectedSchema *schema.Node // determines the types of the expected payload's scalars
}

// RunExamples runs the rules' examples. Each is evaluated against all rules, so an earlier rule may match it.
// The resolver, which may be nil if no rule names a schema, supplies the schemas that the examples were tracked with.
func RunExamples(ctx context.Context, rules []recipe.Rule, schemas *schema.Set, resolver *iglu.Resolver, userSQL UserSQL) ([]*ExampleStatus, error) {
	statuses := []*ExampleStatus{}
	byCondition := map[string][]exampleRun{}
	for i := range rules {
		rule := &rules[i]
		if len(rule.Examples) == 0 {
			continue
		}
		tracked, err := fetchTrackedSchemas(ctx, rule, schemas, resolver)
		if err != nil {
			return nil, err
		}
		for j := range rule.Examples {
			t := exampleRun{ExampleStatus: &ExampleStatus{Example: rule.Examples[j].At.String(), Rule: rule.FormatName()}, example: &rule.Examples[j], rule: rule}
			statuses = append(statuses, t.ExampleStatus)
			if t.prepareCase(tracked, schemas, userSQL); t.Status == "" {
				byCondition[rule.Where.SQL] = append(byCondition[rule.Where.SQL], t)
			}
		}
	}
	for condition, runs := range byCondition {
		// An example is assumed to satisfy the SQL in its own rule's "where", and no other's.
		inScope := slices.DeleteFunc(userSQL.disableUnsupportedSteps(rules), func(rule recipe.Rule) bool { return rule.Where.SQL != "" && rule.Where.SQL != condition })
		cases := make([]Case, len(runs))
		for i, t := range runs {
			cases[i] = t.input
		}
		outcomes, err := Run(ctx, inScope, schemas, cases)
		if err != nil {
			return nil, err
		}
		for i, t := range runs {
			t.checkOutcome(outcomes[i], inScope)
			if outcomes[i].Rule != NoRule && inScope[outcomes[i].Rule].At == t.rule.At {
				userSQL.qualifyResult(t)
			}
		}
	}
	return statuses, nil
}

// fetchTrackedSchemas fetches the schemas that rule matches, if they differ from its targets. They need not exist.
func fetchTrackedSchemas(ctx context.Context, rule *recipe.Rule, targets *schema.Set, resolver *iglu.Resolver) (*schema.Set, error) {
	if rule.Match.Schema == nil || resolver == nil || rule.To == nil && !rule.Discard {
		return targets, nil
	}
	tracked, err := resolver.CollectSchemas(ctx, []schema.Criterion{*rule.Match.Schema})
	if err != nil && !errors.Is(err, iglu.ErrUnreachable) && ctx.Err() == nil {
		return schema.NewSet(), nil
	}
	return tracked, err
}

// prepareCase builds t.input, or sets a status if the example cannot be run.
func (t *exampleRun) prepareCase(tracked, targets *schema.Set, userSQL UserSQL) {
	switch {
	case userSQL.findEvaluationError(t.rule) != "":
		t.setStatus(Skipped, "its rule has an sql step that DuckDB cannot evaluate; try it with snowmend stage", userSQL.findEvaluationError(t.rule))
	case readsSyntheticColumn(t.rule):
		t.setStatus(Skipped, "its rule reads event_id or load_tstamp, which an example cannot give; try it with snowmend stage")
	case !Available:
		t.setStatus(Skipped, "examples need DuckDB, which this build lacks; build snowmend with CGO_ENABLED=1")
	case t.rule.IsAtomic():
		t.prepareAtomic()
	default:
		t.prepareData(tracked, targets)
	}
	t.prepareEntities(targets)
	t.input.Columns = simulate.Row{}
	for _, filter := range t.rule.Where.Columns {
		t.input.Columns[filter.Column] = filter.Values[0].ResolveFor(buildColumnSchema(filter.Column))
	}
	for column, value := range t.example.Columns {
		t.input.Columns[column] = value.ResolveFor(buildColumnSchema(column))
		if !isValidColumnValue(t.input.Columns[column], column) {
			t.setStatus(Failed, fmt.Sprintf("the column %s cannot hold %s; give a text, number, Boolean or RFC 3339 time, as its type is", column, formatValue(t.input.Columns[column])))
		}
	}
}

func (t *exampleRun) prepareAtomic() {
	for field, value := range t.example.Data.ResolveFor(nil).(map[string]any) {
		var failed bool
		if t.input.Failure, failed = buildAtomicFailure(field, value.(string)); !failed {
			t.setStatus(Failed, fmt.Sprintf("Enrich accepts this value of %s, so no rule would see it", field))
		}
	}
	t.expectedSchema = &schema.Node{}
	for _, column := range table.ListAtomicColumns() {
		t.expectedSchema.Properties = append(t.expectedSchema.Properties, schema.Property{Name: column.Name, Schema: buildColumnSchema(column.Name)})
	}
}

// readsSyntheticColumn reports whether a step copies or tests a column that an example cannot set.
func readsSyntheticColumn(rule *recipe.Rule) bool {
	for i, step := range rule.ListSteps() {
		isColumnPath := rule.IsAtomic() || i >= len(rule.Fix)
		isSynthetic := func(path schema.Path) bool { return isColumnPath && isSyntheticColumn(path[0].Key) }
		if isSyntheticColumn(step.Column) || step.From != nil && isSynthetic(*step.From) || slices.ContainsFunc(step.If, func(c recipe.Condition) bool { return isSynthetic(c.Path) }) {
			return true
		}
	}
	return false
}

func (t *exampleRun) prepareEntities(schemas *schema.Set) {
	for _, entity := range t.example.Entities {
		isRead := func(step recipe.Step) bool { return step.Entity != nil && step.Entity.Schema.MatchesKey(entity.Schema) }
		source := schemas.FindSchema(entity.Schema)
		if source == nil || !slices.ContainsFunc(t.rule.ListSteps(), isRead) {
			t.setStatus(Failed, fmt.Sprintf("the entity %s is not in the registries, or no step of the rule reads it", entity.Schema))
			return
		}
		data := entity.Data.ResolveFor(source.Root)
		if violations := validate.FindViolations(source, data); len(violations) > 0 {
			t.setStatus(Failed, fmt.Sprintf("the entity %s breaks %s at %s, and steps read only valid entities", entity.Schema, violations[0].Keyword, violations[0].Path))
		}
		t.input.Entities = append(t.input.Entities, simulate.Data{Schema: entity.Schema.String(), Data: data})
	}
}

func (t *exampleRun) prepareData(tracked, targets *schema.Set) {
	match, key := t.rule.Match, t.selectTrackedKey(tracked)
	source := cmp.Or(match.Source, t.rule.As, recipe.SourceEntity)
	data := simulate.Data{Schema: cmp.Or(match.MalformedURI, key.String()), Data: t.example.Data.ResolveFor(nil)}
	if t.input.Failure = BuildFailure(tracked, source, data); !strings.HasPrefix(t.input.Failure.Type, match.Type) {
		t.input.Failure = newMinimalFailure(match.Type, source, data)
	}
	target := targets.FindSchema(*cmp.Or(t.rule.To, &key))
	if target != nil && target.SupersededBy != nil {
		target = targets.FindSchema(target.Key.WithVersion(*target.SupersededBy))
	}
	if target != nil {
		t.expectedSchema = target.Root
	}
}

// selectTrackedKey is the example's own schema, or else the latest that its rule matches.
func (t *exampleRun) selectTrackedKey(tracked *schema.Set) schema.Key {
	if t.example.Schema != nil {
		return *t.example.Schema
	}
	matched := cmp.Or(t.rule.Match.Schema, &schema.Criterion{Vendor: "com.example", Name: "any", Format: "jsonschema"})
	for _, key := range slices.Backward(tracked.ListMatching(*matched)) {
		if t.rule.To == nil || key != *t.rule.To {
			return key
		}
	}
	v := matched.Version
	return schema.Key{
		Vendor: matched.Vendor, Name: matched.Name, Format: matched.Format,
		Version: schema.Version{Model: max(v.Model, 1), Revision: max(v.Revision, 0), Addition: max(v.Addition, 0)},
	}
}

func buildColumnSchema(name string) *schema.Node {
	switch column, _ := table.LookupAtomicColumn(name); column.Type.Kind {
	case table.String:
		return &schema.Node{Types: schema.TypeString}
	case table.Bool:
		return &schema.Node{Types: schema.TypeBoolean}
	}
	return &schema.Node{Types: schema.TypeNumber}
}

// isValidColumnValue reports whether a JSON value is one that an atomic column can hold.
func isValidColumnValue(value any, name string) bool {
	column, _ := table.LookupAtomicColumn(name)
	kind := column.Type.Kind
	switch value := value.(type) {
	case nil:
		return !column.NotNull
	case bool:
		return kind == table.Bool
	case string:
		_, err := time.Parse(time.RFC3339Nano, value)
		return kind == table.String || kind == table.Timestamp && err == nil
	case json.Number:
		_, err := strconv.ParseInt(value.String(), 10, 32)
		return kind == table.Double || kind == table.Decimal || kind == table.Int32 && err == nil
	}
	return false
}
