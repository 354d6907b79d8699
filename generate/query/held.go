package query

import (
	"cmp"
	"strconv"
	"time"

	"github.com/snowmend/snowmend/generate/check"
	"github.com/snowmend/snowmend/generate/expr"
)

// HeldFilter selects the held events to list. A zero field selects all.
type HeldFilter struct {
	Reasons []check.Reason
	Limit   int
	// LimitPerReason bounds the events of each HoldReason. Limit then drops the last events of each, not whole reasons.
	LimitPerReason int
	// HasPayloads also reads payloads, in clear text.
	HasPayloads bool
}

// HeldRow is a held event, with its first failure that holds it or, if none does, the first that a rule matches.
type HeldRow struct {
	Reason         HoldReason
	EventID, AppID string
	Collected      time.Time
	// RouteID is empty if no rule matches the failure.
	RouteID string
	// Parameter is the key of TrackedText that failed, for an atomic failure. The texts are JSON, or empty.
	Parameter, TrackedText, RepairedText string
	// TotalCount is the number of events that the filter selects without its limits.
	TotalCount int64
}

// RenderHeldEvents renders the query whose rows ParseHeldRow reads, oldest first.
func (s *Statements) RenderHeldEvents(filter HeldFilter) (string, error) {
	e := s.buildBoundEvents()
	const maxFailureIndex = 1_000_000_000_000_000
	rank := expr.If(expr.NotNull(e.violation), e.failure.Index, expr.ApplyOperator(expr.Plus, e.failure.Index, expr.Int(int64(maxFailureIndex))))
	// An aggregate skips NULL, and would then take another failure's value.
	readFailure := func(name string, text *expr.Expr) expr.Item {
		if text == nil {
			return expr.Item{Name: name, Value: expr.Text("")}
		}
		return expr.Item{Value: e.addAggregate(name, expr.AggregateFirst(expr.Coalesce(text, expr.Text("")), rank))}
	}
	appID := expr.Null(expr.String)
	if column := e.Failed.FindColumn("app_id"); column != nil {
		appID = expr.Column("", *column)
	}
	var tracked, repaired *expr.Expr
	if filter.HasPayloads {
		tracked, repaired = expr.JSONText(e.payload), expr.If(expr.NotNull(e.routeID), expr.JSONText(e.repaired), nil)
	}
	where := expr.InTexts(expr.ReadAlias("outcome", expr.String), Held)
	if len(filter.Reasons) > 0 {
		where = expr.And(where, expr.InTexts(e.reasons[0], filter.Reasons...))
	}
	return e.Dialect.Render("held_events", struct {
		HeldFilter
		Outcomes         *outcomesView
		Where, Collected *expr.Expr
	}{filter, e.compileOutcomes(
		expr.Item{Name: "held_app_id", Value: appID}, readFailure("held_rule_id", expr.Cast(e.routeID, expr.String)),
		readFailure("held_parameter", e.failure.Parameter), readFailure("tracked_text", tracked), readFailure("repaired_text", repaired),
	), where, expr.ToMicros(ReadColumn(e.Failed, "", "collector_tstamp"))})
}

// ParseHeldRow reads a row of RenderHeldEvents, with "" for NULL.
func ParseHeldRow(row []string) (held HeldRow, err error) {
	held = HeldRow{Reason: ParseHoldReason(row), EventID: row[4], AppID: row[5], RouteID: row[6], Parameter: row[7], TrackedText: row[8], RepairedText: row[9]}
	micros, microsErr := strconv.ParseInt(cmp.Or(row[10], "0"), 10, 64)
	if row[10] != "" {
		held.Collected = time.UnixMicro(micros).UTC()
	}
	held.TotalCount, err = strconv.ParseInt(row[11], 10, 64)
	return held, cmp.Or(err, microsErr)
}
