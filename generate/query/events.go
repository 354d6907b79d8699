package query

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/snowmend/snowmend/generate/check"
	"github.com/snowmend/snowmend/generate/diagnostic"
	"github.com/snowmend/snowmend/generate/expr"
	"github.com/snowmend/snowmend/generate/failure"
	"github.com/snowmend/snowmend/generate/route"
	"github.com/snowmend/snowmend/generate/store"
	"github.com/snowmend/snowmend/schema"
	"github.com/snowmend/snowmend/schema/table"
)

// events is the part of a recovery that has one row for each matched failed row.
type events struct {
	*chain
	// aggregates are what the CTE "events" can compute from a row's failures.
	aggregates []expr.Item
	// results are the columns, from "events" or later, that the final SELECT builds a good row from.
	results []*expr.Expr
	after   *Pipeline

	// These are nil where no route has data for them.
	entityPayloads, entityRouteIDs *expr.Expr
	eventPayload, eventRouteID     *expr.Expr
	eventSchema                    *expr.Expr
	atomicValues                   map[string]*expr.Expr     // by lower-case column name
	fixedColumns                   *expr.Expr                // route.ColumnRepair's Payload
	isFixed                        map[string]*expr.Expr     // tests fixedColumns for a column
	supersededRouteIDs             map[schema.Key]*expr.Expr // not NULL if the row has data of that version

	// These are for reports.
	effects, firstRouteID, firstPayload *expr.Expr
	columnRepair                        *route.ColumnRepair // nil unless a rule has "fix_columns"

	// reasons are the columns reason, schema_uri, keyword and path.
	reasons []*expr.Expr
	// createdAt is the event's creation time in microseconds.
	createdAt *expr.Expr
}

func (c *chain) buildEvents(diagnostics *diagnostic.Collector) *events {
	e := &events{chain: c, after: NewPipeline(c.Dialect, "events"), atomicValues: map[string]*expr.Expr{}, isFixed: map[string]*expr.Expr{}, supersededRouteIDs: map[schema.Key]*expr.Expr{}}
	e.aggregatePayloads()
	e.aggregateAtomicValues()
	e.aggregateSamples()
	e.effects = e.addAggregate("effects", expr.AggregateWords(c.listEffects()))
	e.after.AddStage("event_schemas", "The repaired event's vendor, name, format and version.")
	e.eventSchema = e.addResult(e.after.AddColumn("event_schema", e.buildEventSchema()))
	ofColumnSteps := e.addColumnSteps(diagnostics)

	violation := e.addAggregate("first_violation", e.selectFirst(c.violation))
	schemaURI := e.addAggregate("first_schema_uri", e.selectFirst(expr.If(expr.NotNull(c.violation), expr.Coalesce(c.schemaURI, expr.Text("")), nil)))
	ofCopies, ofRepairs := e.checkCopiedColumns()
	ofRow := e.addAggregate("first_row_violation", e.selectFirst(c.addRowColumn("row_violation", ofCopies.FindFirst())))
	ofEvent := slices.Concat(ofRepairs, e.checkEventType(), e.checkDerivedTstamp(), e.checkPartition(diagnostics)).FindFirst()
	e.after.AddStage("reasons", "Why the event is held, if it is: its first such failure, or a column of its own that does not fit.")
	reason, keyword, path := check.SplitViolation(c.getRegex(), expr.BindValue("violation", expr.Coalesce(violation, ofColumnSteps, ofRow, ofEvent)))
	e.reasons = []*expr.Expr{
		e.after.AddColumn("reason", reason), e.after.AddColumn("schema_uri", expr.If(expr.Not(expr.InTexts(schemaURI, "")), schemaURI, nil)),
		e.after.AddColumn("keyword", keyword), e.after.AddColumn("path", path),
	}
	e.createdAt = e.addRowColumn("created_at", e.buildCreationMicros())
	if !e.hasRowIDs() {
		e.rowKey = hashInputs(e.listOutcomeInputs())
	}
	for _, own := range append(slices.Clone(e.results), rowKey, copyNumber, expr.ReadAlias("rowid", expr.Int64)) {
		if e.Failed.FindColumn(own.Text) != nil {
			diagnostics.RejectPlan("%s has a column %s, a name that the SQL needs for itself; rename it, or name a view without it as the failed table", e.Failed.Name, own.Text)
		}
	}
	return e
}

// listOutcomeInputs lists the values of a failed row that its outcome and results depend on.
func (e *events) listOutcomeInputs() []expr.Item {
	_, afterGrouping := e.after.pruneStages(slices.Concat(e.reasons, e.results))
	_, beforeGrouping := e.pruneStages(expr.GetValues(e.aggregates))
	loadTstamp := ReadColumn(e.Failed, "", store.LoadTstamp)
	return append(toItems(slices.Concat(afterGrouping.tableColumns, beforeGrouping.tableColumns, []*expr.Expr{loadTstamp, ReadColumn(e.Failed, "", "event_id")})), e.rowColumns...)
}

// addAggregate offers a column of the CTE "events", and returns it. A nil value adds none.
func (e *events) addAggregate(name string, value *expr.Expr) *expr.Expr {
	if value == nil {
		return nil
	}
	e.aggregates = append(e.aggregates, expr.Item{Name: name, Value: value})
	return expr.ReadAlias(name, value.Type)
}

func (e *events) addResult(column *expr.Expr) *expr.Expr {
	if column != nil {
		e.results = append(e.results, column)
	}
	return column
}

// selectFirst is the value of a row's first failure for which it is not NULL.
func (e *events) selectFirst(value *expr.Expr) *expr.Expr {
	return expr.AggregateFirst(value, e.failure.Index)
}

// isKept tests for a failure that took one of the routes, meets a condition, and is not discarded.
func (e *events) isKept(routes route.Routes, condition *expr.Expr) *expr.Expr {
	if len(routes) == len(e.Routes) { // a failure with no route holds its event
		return expr.And(condition, expr.Not(e.isDiscarded))
	}
	return expr.And(routes.ContainsID(e.routeID), condition, expr.Not(e.isDiscarded))
}

func (e *events) listEntityRoutes() route.Routes {
	return e.Routes.FilterBy(func(r *route.Route) bool { return e.Layout.GetColumns(r).Entity != nil })
}

// listEventRoutes includes those whose data the loader skips, since they still name the event.
func (e *events) listEventRoutes() route.Routes {
	return e.Routes.FilterBy(func(r *route.Route) bool {
		return e.Layout.GetColumns(r).Event != nil || e.Layout.GetColumns(r).IsSkipped
	})
}

// aggregatePayloads gathers all entities in one list, which the final SELECT converts column by column.
// An aggregate for each column would cost time and memory for every event and every rule.
func (e *events) aggregatePayloads() {
	if routes := e.listEntityRoutes(); len(routes) > 0 {
		isEntity := e.isKept(routes, failure.IsEntity(e.failure.Source))
		record := expr.NewRecord(expr.Item{Name: "failure_index", Value: e.failure.Index}, expr.Item{Name: "rule_id", Value: e.routeID}, expr.Item{Name: "payload", Value: e.stored})
		e.entityPayloads = e.addResult(e.addAggregate("entity_payloads", expr.AggregateRecords(record, isEntity)))
		e.entityRouteIDs = e.addResult(e.addAggregate("entity_rule_ids", expr.AggregateNumbers(expr.If(isEntity, e.routeID, nil))))
	}
	if routes := e.listEventRoutes(); len(routes) > 0 {
		isEvent := e.isKept(routes, failure.IsEvent(e.failure.Source))
		e.eventPayload = e.addResult(e.addAggregate("event_payload", e.selectFirst(expr.If(isEvent, e.stored, nil))))
		e.eventRouteID = e.addResult(e.addAggregate("event_rule_id", e.selectFirst(expr.If(isEvent, e.routeID, nil))))
	}
	for i, routes := range e.groupSupersededRoutes() {
		name := fmt.Sprint("superseded_rule_id_", i+1)
		e.supersededRouteIDs[*routes[0].Superseded] = e.addResult(e.addAggregate(name, e.selectFirst(expr.If(e.isKept(routes, expr.True), e.routeID, nil))))
	}
}

func (e *events) groupSupersededRoutes() []route.Routes {
	routes := e.Routes.FilterBy(func(r *route.Route) bool { return r.Superseded != nil })
	return route.GroupBy(routes, func(r *route.Route) schema.Key { return *r.Superseded })
}

func (e *events) aggregateAtomicValues() {
	for _, live := range e.Layout.Table.Columns {
		name := strings.ToLower(live.Name)
		routes := e.Routes.FilterBy(func(r *route.Route) bool {
			return r.Action == route.RepairAtomic && r.Target.Root.FindProperty(name) != nil
		})
		if len(routes) > 0 {
			value := expr.If(e.isKept(routes, expr.True), e.Layout.ConvertAtomicColumn(e.stored, live), nil)
			e.atomicValues[name] = e.addResult(e.addAggregate("repaired_"+name, e.selectFirst(value)))
		}
	}
}

// buildEventSchema is "vendor/name/format/version" for an event whose schema or type was repaired, and otherwise NULL.
// It is nil where no rule can repair either.
func (e *events) buildEventSchema() *expr.Expr {
	var branches []expr.When
	for _, routes := range route.GroupBy(e.listEventRoutes(), func(r *route.Route) *schema.Schema { return r.Target }) {
		branches = append(branches, expr.When{If: routes.ContainsID(e.eventRouteID), Then: expr.Text(strings.TrimPrefix(routes[0].Target.Key.String(), "iglu:"))})
	}
	var builtIn *expr.Expr
	if eventType := e.atomicValues["event"]; eventType != nil {
		builtIn = expr.If(expr.InTexts(eventType, "struct"), expr.Text("com.google.analytics/event/jsonschema/1-0-0"),
			expr.Concat(expr.Text("com.snowplowanalytics.snowplow/"), eventType, expr.Text("/jsonschema/1-0-0")))
	}
	return expr.Case(branches, builtIn)
}

// buildAtomicValue is an atomic column as the good row has it, or nil where there is nothing to put in it.
func (e *events) buildAtomicValue(live table.Field) *expr.Expr {
	var derived *expr.Expr
	if strings.EqualFold(live.Name, "derived_tstamp") {
		if micros := e.deriveTstampMicros(); micros != nil {
			derived = expr.ConvertTimestamp(expr.FromMicros(micros), live.Type)
		}
	}
	value := expr.Coalesce(e.atomicValues[strings.ToLower(live.Name)], derived, e.Layout.CopyColumn(live))
	if isFixed := e.isFixed[strings.ToLower(live.Name)]; isFixed != nil {
		return expr.If(isFixed, e.Layout.ConvertAtomicColumn(e.fixedColumns, live), value)
	}
	return value
}

// deriveTstampMicros computes derived_tstamp again, as Enrich does, for an event with a repaired device time.
// For others it is NULL, and it is nil where no rule repairs one.
func (e *events) deriveTstampMicros() *expr.Expr {
	var isRepaired []*expr.Expr
	readMicros := func(name string) *expr.Expr {
		live := e.Layout.Table.FindColumn(name)
		if live == nil || e.Failed.FindColumn(name) == nil {
			return expr.Null(expr.Int64)
		}
		isRepaired = append(isRepaired, e.testRewritten(name))
		return expr.ToMicros(e.buildAtomicValue(*live))
	}
	collected, certain := readMicros("collector_tstamp"), readMicros("true_tstamp")
	delay := expr.ApplyOperator(expr.Minus, readMicros("dvce_sent_tstamp"), readMicros("dvce_created_tstamp"))
	corrected := expr.If(expr.Compare(delay, expr.Greater, expr.Int(0)), expr.ApplyOperator(expr.Minus, collected, delay), collected)
	return expr.If(expr.Or(isRepaired...), expr.Coalesce(certain, corrected), nil)
}

// checkDerivedTstamp holds an event whose repaired times would put it before the year 1.
func (e *events) checkDerivedTstamp() (violations check.Violations) {
	if micros := e.deriveTstampMicros(); micros != nil {
		violations.AddReason(expr.Compare(micros, expr.Less, expr.Int(time.Time{}.UnixMicro())), check.DoesNotFit, "minimum", schema.Path{{Key: "derived_tstamp"}})
	}
	return violations
}

// checkCopiedColumns says when a failed row's own values do not fit the target. The tests of
// a column that a rule can repair are returned separately, since they count only if it did not.
func (e *events) checkCopiedColumns() (always, unlessRepaired check.Violations) {
	for i, c := range e.Layout.ListCopyChecks() {
		switch {
		case c.Live != nil && e.atomicValues[strings.ToLower(c.Live.Name)] != nil:
			unlessRepaired = append(unlessRepaired, c.Violations.OnlyWhen(expr.Not(e.testRewritten(strings.ToLower(c.Live.Name))))...)
		case c.Live != nil && c.Live.NotNull && slices.Contains(store.EventColumns, strings.ToLower(c.Live.Name)):
			unlessRepaired = append(unlessRepaired, c.Violations.OnlyWhen(expr.Or(expr.NotNull(c.Value), expr.IsNull(e.eventSchema)))...)
		case c.Live != nil && c.Live.NotNull && e.testColumnFilled(c.Live.Name) != expr.False:
			always = append(always, c.Violations.OnlyWhen(expr.NotNull(c.Value))...)
			name := fmt.Sprint("null_violation_", i+1)
			ifNull := e.addAggregate("first_"+name, e.selectFirst(e.addRowColumn(name, c.Violations.OnlyWhen(expr.IsNull(c.Value)).FindFirst())))
			unlessRepaired.AddNullable(expr.If(expr.Not(expr.IsTrue(e.testColumnFilled(c.Live.Name))), ifNull, nil))
		default:
			always = append(always, c.Violations...)
		}
	}
	return always, unlessRepaired
}

// testColumnFilled is true for an event whose repaired data goes to an event or entity column.
func (e *events) testColumnFilled(column string) *expr.Expr {
	var tests []*expr.Expr
	for _, r := range e.Routes {
		switch columns := e.Layout.GetColumns(r); {
		case columns.Event.IsColumn(column):
			tests = append(tests, route.Routes{r}.ContainsID(e.eventRouteID))
		case columns.Entity.IsColumn(column):
			tests = append(tests, expr.ContainsNumber(e.entityRouteIDs, expr.Int(r.ID)))
		}
	}
	return expr.Or(tests...)
}

// checkEventType holds a row that a discard or an atomic step would let in with a NULL "event".
func (e *events) checkEventType() (violations check.Violations) {
	eventType := e.Failed.FindColumn("event")
	if eventType != nil && slices.ContainsFunc(e.Routes, func(r *route.Route) bool { return r.Action != route.RepairData }) {
		isMissing := expr.IsNull(expr.Coalesce(e.atomicValues["event"], expr.Column("", *eventType)))
		violations.AddReason(isMissing, check.NotDiscardable, "", schema.Path{{Key: "event"}})
	}
	return violations
}

// checkPartition holds an event that would be stored where the duplicate check does not look, or where it would expire at once.
func (e *events) checkPartition(diagnostics *diagnostic.Collector) (violations check.Violations) {
	target := e.Layout.Table
	partition := target.Partition
	path := schema.Path{{Key: strings.ToLower(partition.Column)}}
	var at *expr.Expr
	if column := findEventTimePartition(target); column != nil {
		if at = e.buildAtomicValue(*column); at == nil || at.Type.Kind == table.Date {
			diagnostics.RejectPlan("%s is partitioned by %s, which is not one of the failed table's timestamps", target.Name, column.Name)
			return nil
		}
		violations.AddReason(expr.Not(expr.IsTrue(IsBetween(at, e.LookbackStart, time.Time{}))), check.BeforeLookback, "", path)
	} else if e.KeepLoadTstamp && target.FindColumn(partition.Column) != nil {
		at = ReadColumn(e.Failed, "", store.LoadTstamp)
	}
	if at != nil && partition.Expiry > 0 {
		// A partition's age counts from its start.
		oldest := expr.ApplyOperator(expr.Minus, expr.ToMicros(expr.Now()), expr.Int((partition.Expiry - partition.Span).Microseconds()))
		violations.AddReason(expr.Compare(expr.ToMicros(at), expr.Less, oldest), check.Expired, "", path)
	}
	return violations
}

// outcomesView is the data of the template "outcomes", which ends in the CTE "deduplicated".
type outcomesView struct {
	Failures                failuresView
	MayMatch                *expr.Expr
	Keys, Aggregates        []expr.Item
	AfterGrouping           Stages
	Existing                []Selection
	IsBeforeLookback        *expr.Expr
	HoldsPossibleDuplicates bool
	// Columns are those of "deduplicated" besides the outcome and the mask.
	Columns []expr.Item
}

// compileOutcomes compiles the CTEs as far as "deduplicated", which gets the identity, the reasons and the columns.
func (e *events) compileOutcomes(columns ...expr.Item) *outcomesView {
	identity := []*expr.Expr{
		rowKey, ReadColumn(e.Failed, "", "event_id"), expr.ReadAlias("event_key", expr.String),
		ReadColumn(e.Failed, "", "collector_tstamp"), ReadColumn(e.Failed, "", store.LoadTstamp),
	}
	view := &outcomesView{MayMatch: e.mayMatch, Existing: e.listExistingEvents(), Columns: append(toItems(slices.Concat(identity, e.reasons)), columns...)}
	var inputs ColumnSet
	view.AfterGrouping, inputs = e.after.CompileStages(expr.GetValues(view.Columns)...)
	view.Keys = toItems(slices.Concat(identity, e.listRowIdentity(), inputs.tableColumns, []*expr.Expr{e.createdAt}))
	view.IsBeforeLookback, view.HoldsPossibleDuplicates = expr.Or(isBefore(e.createdAt, e.LookbackStart), expr.IsNull(e.createdAt)), e.holdsPossibleDuplicates()
	view.Columns[len(identity)] = expr.Item{Name: "reason", Value: expr.Coalesce(e.reasons[0], expr.ReadAlias("first_reason", expr.String))}
	view.Aggregates = slices.DeleteFunc(slices.Clone(e.aggregates), func(item expr.Item) bool { return !inputs.names[item.Name] })
	view.Failures = e.compileFailures(e.routing, append(expr.GetValues(slices.Concat(view.Keys, view.Aggregates)), e.mayMatch)...)
	return view
}
