package query

import (
	"strconv"

	"github.com/snowmend/snowmend/generate/expr"
	"github.com/snowmend/snowmend/generate/pseudonym"
	"github.com/snowmend/snowmend/generate/route"
)

// These queries read payloads out in clear text.

// MaskPayloads makes the decoded payloads of a failure with this rule_id safe to show, by pseudonym.MaskPayloads.
func (s *Statements) MaskPayloads(routeID string, tracked, repaired any) (maskedTracked, maskedRepaired any) {
	id, _ := strconv.Atoi(routeID) // 0 is no route
	return pseudonym.MaskPayloads(s.recovery.PII, s.recovery.Routes.FindByID(id), tracked, repaired)
}

func (e *events) formatStoredPayload() *expr.Expr {
	return expr.If(expr.Not(e.isDiscarded), expr.JSONText(e.stored), nil)
}

// RenderTrace renders the query for what the rules make of each matched row's first failure. Its columns are event_id; those
// of ParseHoldReason; the rule_id; the repaired payload as JSON text, or NULL if it was discarded; and the
// columns that "fix_columns" changed, as a JSON object, or null if no rule has that key.
func (s *Statements) RenderTrace() (string, error) {
	e := s.getBound()
	return e.Dialect.Render("trace", e.compileOutcomes(expr.Item{Name: "repair_reason", Value: e.reasons[0]}, expr.Item{Value: e.firstRouteID}, expr.Item{Value: e.firstPayload},
		expr.Item{Name: "changed_columns", Value: expr.JSONText(expr.Coalesce(e.fixedColumns, expr.JSONLiteral("null")))}))
}

// RenderChanges renders the query for a few failures of each rule and set of changed steps, from events that will be inserted.
// Its columns are the rule_id; for an atomic failure, the key of the data that failed; the data as tracked; as it will
// be stored, or ""; and formatStepPayloads, or "".
func (s *Statements) RenderChanges() (string, error) {
	e := s.buildBoundEvents()
	e.AddStage("step_samples", "The payload before and after each step that changed it.")
	orEmpty := func(text *expr.Expr) *expr.Expr { return expr.Coalesce(text, expr.Text("")) }
	fields := []expr.Item{
		{Name: "rule_id", Value: e.routeID}, {Name: "parameter", Value: orEmpty(e.failure.Parameter)},
		{Name: "before_text", Value: orEmpty(expr.JSONText(e.payload))}, {Name: "after_text", Value: orEmpty(e.formatStoredPayload())},
		{Name: "steps_text", Value: e.addRouteColumn("step_payloads", expr.Text(""), e.formatStepPayloads)}, {Name: "effects", Value: e.listEffects()},
	}
	record := expr.NewRecord(append([]expr.Item{{Name: "failure_index", Value: e.failure.Index}}, fields...)...)
	changes := e.addAggregate("changes", expr.AggregateRecords(record, expr.NotNull(e.routeID)))
	p := NewPipeline(e.Dialect, "inserted")
	change, _ := p.AddExplosion("each_change", "One row for each failure.", Explosion{Item: "sampled", List: changes})
	var columns []expr.Item
	for _, field := range fields {
		columns = append(columns, expr.Item{Name: "sampled_" + field.Name, Value: expr.GetField(change, field.Name)})
	}
	stages, _ := p.CompileStages()
	return e.Dialect.Render("changes", struct {
		Outcomes *outcomesView
		Stages   Stages
		Columns  []expr.Item
		Shuffled *expr.Expr
	}{e.compileOutcomes(expr.Item{Value: changes}), stages, columns, expr.RowHash(expr.ReadAlias("sampled_before_text", expr.String))})
}

func (e *events) aggregateSamples() {
	e.firstRouteID = e.addAggregate("first_rule_id", e.selectFirst(e.routeID))
	e.firstPayload = e.addAggregate("first_payload", e.selectFirst(e.formatStoredPayload()))
}

// formatStepPayloads is formatStepPairs of r's whole payloads, or nil if r has no steps.
func (e *events) formatStepPayloads(r *route.Route) *expr.Expr {
	var steps []route.StepValues
	for i, snapshot := range e.repairs[r].Snapshots {
		steps = append(steps, route.StepValues{Before: snapshot[0].Read(nil), After: snapshot[1].Read(nil), IsChanged: e.repairs[r].IsChanged[i]})
	}
	if steps == nil {
		return nil
	}
	return formatStepPairs(steps)
}
