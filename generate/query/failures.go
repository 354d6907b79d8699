// Package query builds the statements of a recovery.
//
// The failure array is exploded once, and each failure is a row that goes through a flat chain of CTEs: routed,
// repaired, validated, pseudonymized and checked. The rows are then grouped into events and deduplicated.
// All of that reads only key and failure columns: just the selected events are joined back to their wide rows.
package query

import (
	"slices"
	"strings"
	"time"

	"github.com/snowmend/snowmend/generate/expr"
	"github.com/snowmend/snowmend/generate/failure"
	"github.com/snowmend/snowmend/generate/route"
	"github.com/snowmend/snowmend/generate/store"
	"github.com/snowmend/snowmend/schema/table"
	"github.com/snowmend/snowmend/templates"
)

// Source is the failed rows that a set of rules applies to.
type Source struct {
	Dialect *templates.Dialect
	Failed  *table.Table
	Window  Window
	Routes  route.Routes
	Scopes  route.Scopes
}

// AddFailures adds the CTEs that turn a list from failure.ListEntities into one row for each failure.
func (p *Pipeline) AddFailures(entities *expr.Expr, splitter failure.Splitter) failure.Failure {
	stored, index := p.AddExplosion("failure_entities", "One row for each failure entity.", Explosion{Item: "entity", List: entities})
	entity := failure.ReadEntity(stored)
	p.AddStage("failure_sources", "What failed: the event, an entity, an atomic field or a wrapper.")
	source, wrapper := p.AddColumn("failure_source", entity.ReadSource()), p.AddColumn("wrapper", splitter.ParseWrapper(entity))
	f := failure.Failure{Entity: entity, Index: index, EntityIndex: index, Source: source, StoredData: entity.Data}
	p.AddStage("envelopes", "The schema of the envelope that a wrapper has for its data, if it has one.")
	if parts := splitter.ListParts(entity, source, wrapper, p.AddColumn("envelope_uri", failure.ReadEnvelopeURI(wrapper))); parts != nil {
		const comment = "Rarely, one entity reports several failures: the items of a wrapper, or atomic fields. Each gets a row."
		part, partIndex := p.AddExplosion("failure_parts", comment, Explosion{Item: "part", List: parts, Outer: true})
		f = splitter.ReadPart(f, wrapper, part, partIndex)
	}
	p.AddStage("failures", "One row for each failure.")
	f.Index, f.URI, f.Type = p.AddColumn("failure_index", f.Index), p.AddColumn("tracked_uri", f.URI), p.AddColumn("failure_type", f.Type)
	f.Data, f.Errors = p.AddColumn("failure_data", f.Data), p.AddColumn("failure_errors", f.Errors)
	f.Parameter, f.Keyword = p.AddColumn("atomic_parameter", f.Parameter), p.AddColumn("atomic_keyword", f.Keyword)
	f.MaxLength = p.AddColumn("atomic_max_length", f.MaxLength)
	return f
}

// routing is a pipeline with a row for each failure, as far as the route that it takes.
type routing struct {
	*Pipeline
	failure failure.Failure
	payload *expr.Expr
	// rowColumns are what failed_rows can compute for the later CTEs.
	rowColumns []expr.Item
	// rowKey is the value of row_key. It has to cover every column that the outcome depends on.
	rowKey *expr.Expr
	// mayMatch is a cheap test that drops most of the rows that no rule matches before they are grouped.
	mayMatch *expr.Expr
}

func (s Source) getRegex() expr.Regex { return expr.Regex(s.Dialect.Regex) }

func (s Source) hasRowIDs() bool { return s.Dialect.RowID && !s.Failed.View }

func (s Source) isInWindow(window Window) *expr.Expr {
	return expr.And(IsLoadedBetween(s.Failed, "", window.Since, window.Until), s.Scopes.TestAny())
}

func (s Source) buildRouting() (*routing, error) {
	entities, err := failure.ListEntities(s.Failed)
	if err != nil {
		return nil, err
	}
	r := &routing{Pipeline: NewPipeline(s.Dialect, "failed_rows"), rowColumns: s.Scopes.ListColumns()}
	entityCount := r.addRowColumn("entity_count", expr.CountItems(entities))
	r.addRowColumn("event_key", BuildEventKey(s.Failed, ""))
	r.failure = r.AddFailures(r.addRowColumn("failure_list", entities), s.Routes.NewSplitter(s.getRegex()))
	r.AddStage("routed", "Each failure takes the first rule that matches it.")
	r.routes, r.routeID = s.Routes, r.AddColumn("rule_id", s.Routes.SelectID(s.getRegex(), r.failure, s.Scopes))
	r.payload = r.AddColumn("payload", expr.AsJSON(r.failure.Data))
	r.rowKey = expr.RowID()
	r.mayMatch = expr.Or(expr.NotNull(r.routeID), expr.Compare(entityCount, expr.Greater, expr.Int(1)), r.failure.IsPart)
	return r, nil
}

// addRowColumn offers a value of the failed row to the later CTEs, and returns its column. A nil value adds none.
func (r *routing) addRowColumn(name string, value *expr.Expr) *expr.Expr {
	if value == nil {
		return nil
	}
	r.rowColumns = append(r.rowColumns, expr.Item{Name: name, Value: value})
	return expr.ReadAlias(name, value.Type)
}

// failuresView is the data of the template "failures".
type failuresView struct {
	Rows   Selection
	Stages Stages
	// NumbersCopies is set where rows have no id. They then get a copy_number, which with event_id identifies a row.
	NumbersCopies bool
}

// compileFailures compiles the CTEs as far as the consumers require, and reads only the columns that they need.
func (s Source) compileFailures(r *routing, consumers ...*expr.Expr) failuresView {
	stages, inputs := r.CompileStages(consumers...)
	view := failuresView{Rows: Selection{Items: toItems(inputs.tableColumns), Table: s.Failed.Name, Where: s.isInWindow(s.Window)}, Stages: stages}
	for _, item := range r.rowColumns {
		if inputs.names[item.Name] {
			view.Rows.Items = append(view.Rows.Items, item)
		}
	}
	if inputs.names[rowKey.Text] {
		view.Rows.Items = append(view.Rows.Items, expr.Item{Name: rowKey.Text, Value: r.rowKey})
	}
	view.NumbersCopies = inputs.names[copyNumber.Text]
	return view
}

var (
	rowKey     = expr.ReadAlias("row_key", expr.Int64)
	copyNumber = expr.ReadAlias("copy_number", expr.Int64)
)

// hashInputs is the row_key where rows have no id: a hash of all that the items read.
// Two rows with the same hash have the same outcome and payloads, so either will do.
func hashInputs(items []expr.Item) *expr.Expr {
	var inputs []*expr.Expr
	for _, item := range items {
		item.Value.VisitNodes(func(n *expr.Expr) {
			if n.Op == expr.OpColumn || n.Op == expr.OpRaw {
				inputs = append(inputs, n)
			}
		})
	}
	slices.SortFunc(inputs, func(a, b *expr.Expr) int { return strings.Compare(a.Text, b.Text) })
	return expr.RowHash(slices.CompactFunc(inputs, func(a, b *expr.Expr) bool { return a.Text == b.Text })...)
}

// listRowIdentity lists the columns that distinguish the rows of failed_rows.
func (s Source) listRowIdentity() []*expr.Expr {
	if s.hasRowIDs() {
		return []*expr.Expr{rowKey}
	}
	return []*expr.Expr{ReadColumn(s.Failed, "", "event_id"), copyNumber}
}

// RenderColumnUsage renders the query whose rows store.ColumnUsage reads. The list is from store.BuildOverflowList.
func (s Source) RenderColumnUsage(overflowList *expr.Expr) (string, error) {
	r, err := s.buildRouting()
	if err != nil {
		return "", err
	}
	return s.Dialect.Render("column_usage", s.compileFailures(r, r.routeID, r.failure.Source, r.addRowColumn("overflowing_columns", overflowList)))
}

// RenderArrivals renders the query for the count and checksum of the matched rows in the window, and then of those loaded from a time on.
// Its last column counts all of the window's rows. It reads the failed table alone.
func (s Source) RenderArrivals(from time.Time) (string, error) {
	r, err := s.buildRouting()
	if err != nil {
		return "", err
	}
	loaded := ReadColumn(s.Failed, "", store.LoadTstamp)
	// The modulus keeps the sum over 2^32 rows within 64 bits.
	checksum := expr.Remainder(expr.RowHash(ReadColumn(s.Failed, "", "event_id"), BuildEventKey(s.Failed, ""), loaded), expr.Int(1<<31-1))
	keys := toItems(append(s.listRowIdentity(), loaded, r.addRowColumn("row_checksum", checksum)))
	return s.Dialect.Render("window_checksum", struct {
		Failures failuresView
		Keys     []expr.Item
		Late     *expr.Expr
		SumType  table.Type
		RowCount *expr.Expr
	}{s.compileFailures(r, append(expr.GetValues(keys), r.routeID)...), keys, expr.If(IsBetween(loaded, from, time.Time{}), expr.Int(1), nil), expr.Int64, s.buildRowCount()})
}

// toItems makes a select list of columns, without repeats.
func toItems(columns []*expr.Expr) (items []expr.Item) {
	for _, column := range columns {
		if !slices.ContainsFunc(items, func(item expr.Item) bool { return item.Value.Text == column.Text }) {
			items = append(items, expr.Item{Value: column})
		}
	}
	return items
}
