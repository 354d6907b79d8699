package query

import (
	"slices"
	"strings"

	"github.com/snowmend/snowmend/generate/expr"
	"github.com/snowmend/snowmend/generate/route"
	"github.com/snowmend/snowmend/generate/store"
	"github.com/snowmend/snowmend/schema"
	"github.com/snowmend/snowmend/schema/table"
)

// assembly is the final SELECT, which builds good rows from the CTE "selected".
type assembly struct {
	// Inputs computes what several columns share.
	Inputs Stages
	// Changed are the columns that the recovery writes, and Copied those that keep the failed row's values.
	Changed, Copied []expr.Item
	// changedNames are those of Changed, as the catalog has them.
	changedNames []string
	// Results are the events' columns that it reads.
	Results []expr.Item
}

// assembleRow stamps the rows with loadTstamp, unless they keep their own. A column with nothing to put in it is left out.
func (e *events) assembleRow(loadTstamp *expr.Expr) assembly {
	if e.KeepLoadTstamp {
		loadTstamp = ReadColumn(e.Failed, "", store.LoadTstamp)
	}
	p := NewPipeline(e.Dialect, "selected")
	p.routes, p.routeID = e.listEventRoutes(), e.eventRouteID
	for _, column := range e.Failed.Columns {
		p.takenNames[strings.ToLower(column.Name)] = true
	}
	entityRoutes := map[string]route.Routes{}
	for _, r := range e.listEntityRoutes() {
		name := e.Layout.GetColumns(r).Entity.Column
		entityRoutes[name] = append(entityRoutes[name], r)
	}

	var a assembly
	var changed []*expr.Expr
	p.AddStage("converted", "What several of the new values have in common.")
	// What a load writes itself comes last.
	columns := slices.Clone(e.Layout.Table.Columns)
	getRank := func(column table.Field) int {
		return slices.Index([]string{store.LoadTstamp, store.LoadDate}, strings.ToLower(column.Name))
	}
	slices.SortStableFunc(columns, func(a, b table.Field) int { return getRank(a) - getRank(b) })
	for _, live := range columns {
		name, quoted, copied := strings.ToLower(live.Name), e.Dialect.ColumnName(live.Name), e.Layout.CopyColumn(live)
		var value *expr.Expr
		switch {
		case live.Generated:
			continue
		case name == store.LoadTstamp:
			value = p.AddColumn(quoted, expr.ConvertTimestamp(loadTstamp, live.Type))
		case name == store.LoadDate:
			value = p.AddColumn(quoted, expr.Parse(expr.Left(expr.ISOText(loadTstamp), expr.Int(len("2006-01-02"))), expr.Date))
		case strings.HasPrefix(name, "contexts_"):
			value = p.AddColumn(quoted, e.appendEntities(live, copied, entityRoutes[name]))
		case strings.HasPrefix(name, "unstruct_event_"):
			value = p.addRouteColumn(quoted, copied, func(r *route.Route) *expr.Expr { return e.convertEvent(r, name) })
		default:
			value = p.AddColumn(quoted, e.rewriteAtomicColumn(live))
		}
		if value != nil && value != copied {
			changed, a.changedNames = append(changed, value), append(a.changedNames, live.Name)
		} else if copied != nil {
			a.Copied = append(a.Copied, expr.Item{Name: quoted, Value: copied})
		}
	}

	stages, inputs := p.CompileStages(changed...)
	converted := stages.List[0]
	last := len(converted.Layers) - 1
	a.Changed, a.Inputs.Last = converted.Layers[last].Items, converted.Layers[last].From
	if converted.Layers = converted.Layers[:last]; last > 0 {
		converted.Name = a.Inputs.Last
		a.Inputs.List = []Stage{converted}
	}
	a.Results = toItems(slices.DeleteFunc(slices.Clone(e.results), func(column *expr.Expr) bool { return !inputs.names[column.Text] }))
	return a
}

// rewriteAtomicColumn is nil for a column that no rule changes.
func (e *events) rewriteAtomicColumn(live table.Field) *expr.Expr {
	name := strings.ToLower(live.Name)
	if index := slices.Index(store.EventColumns, name); index >= 0 && e.eventSchema != nil {
		return expr.Coalesce(e.buildAtomicValue(live), expr.SplitPart(e.eventSchema, "/", index+1))
	}
	if e.atomicValues[name] != nil || name == "derived_tstamp" && e.deriveTstampMicros() != nil {
		return e.buildAtomicValue(live)
	}
	return nil
}

func (e *events) convertPayload(payload *expr.Expr, r *route.Route, d *store.Destination) *expr.Expr {
	return e.Layout.NewLoader(d).ConvertPayload(payload, e.Layout.GetSlot(d, r.Target))
}

// convertEvent is nil unless the route's events go to the column.
func (e *events) convertEvent(r *route.Route, column string) *expr.Expr {
	if d := e.Layout.GetColumns(r).Event; d != nil && d.Column == column {
		return e.convertPayload(e.eventPayload, r, d)
	}
	return nil
}

// appendEntities puts the routes' repaired entities after their valid siblings. With none of either, the column stays NULL.
// It is nil for a column that no route adds to.
func (e *events) appendEntities(live table.Field, siblings *expr.Expr, routes route.Routes) *expr.Expr {
	own := store.ListEntities(siblings)
	list := own
	var hasNew []*expr.Expr
	if len(routes) > 0 {
		list = expr.AppendList(list, e.convertEntities(routes))
		hasNew = expr.MapSlice(routes, func(r *route.Route) *expr.Expr { return expr.ContainsNumber(e.entityRouteIDs, expr.Int(r.ID)) })
		if len(routes) == len(e.listEntityRoutes()) {
			hasNew = []*expr.Expr{expr.NotEmpty(e.entityPayloads)}
		}
	}
	if e.Layout.IsValidationInfoColumn(live.Name) {
		for _, superseded := range e.groupSupersededRoutes() {
			entity, isPresent := e.Layout.BuildValidationInfo(superseded[0], own)
			isNew := expr.BindValue("needs_validation_info", expr.And(expr.NotNull(e.supersededRouteIDs[*superseded[0].Superseded]), expr.Not(isPresent)))
			list, hasNew = expr.AppendList(list, expr.If(isNew, expr.NewList(entity), expr.NewEmptyList(entity.Type))), append(hasNew, isNew)
		}
	}
	if hasNew == nil {
		return nil
	}
	return expr.If(expr.Or(hasNew...), store.ConvertEntityList(list, live.Type), siblings)
}

// convertEntities lists the payloads that took one of the routes, in the type of their column's items.
func (e *events) convertEntities(routes route.Routes) *expr.Expr {
	isOwn := func(entity *expr.Expr) *expr.Expr {
		if len(routes) == len(e.listEntityRoutes()) {
			return expr.True
		}
		return routes.ContainsID(expr.GetField(entity, "rule_id"))
	}
	return expr.FilterMap("entity", e.entityPayloads, isOwn, func(entity *expr.Expr) *expr.Expr {
		var branches []expr.When
		payload := expr.GetField(entity, "payload")
		for _, group := range route.GroupBy(routes, func(r *route.Route) *schema.Schema { return r.Target }) {
			value := e.convertPayload(payload, group[0], e.Layout.GetColumns(group[0]).Entity)
			branches = append(branches, expr.When{If: group.ContainsID(expr.GetField(entity, "rule_id")), Then: value})
		}
		last := len(branches) - 1
		return expr.Case(branches[:last], branches[last].Then)
	})
}
