package query

import (
	"time"

	"github.com/snowmend/snowmend/generate/expr"
	"github.com/snowmend/snowmend/schema/table"
)

// readTimestamp returns nil unless the failed table has a timestamp column with that name.
func (s Source) readTimestamp(name string) *expr.Expr {
	if column := s.Failed.FindColumn(name); column != nil && (column.Type.Kind == table.Timestamp || column.Type.Kind == table.ZonedTimestamp) {
		return expr.Column("", *column)
	}
	return nil
}

// buildCreationMicros is when the tracker created the event, by the collector's clock. No copy of the event is older.
func (s Source) buildCreationMicros() *expr.Expr {
	collected := expr.ToMicros(ReadColumn(s.Failed, "", "collector_tstamp"))
	sent, created := s.readTimestamp("dvce_sent_tstamp"), s.readTimestamp("dvce_created_tstamp")
	if sent == nil || created == nil {
		return collected
	}
	delay := expr.ApplyOperator(expr.Minus, expr.ToMicros(sent), expr.ToMicros(created))
	return expr.If(expr.Compare(sent, expr.Greater, expr.ConvertTimestamp(created, sent.Type)), expr.ApplyOperator(expr.Minus, collected, delay), collected)
}

// buildEarliestMicros is the time from which the duplicate check has to cover target for a failed row.
func (s Source) buildEarliestMicros(target *table.Table) *expr.Expr {
	created := s.buildCreationMicros()
	if column := findEventTimePartition(target); column != nil && s.readTimestamp(column.Name) != nil {
		partitioned := expr.ToMicros(s.readTimestamp(column.Name))
		return expr.If(expr.Compare(partitioned, expr.Less, created), partitioned, created)
	}
	return created
}

func isBefore(micros *expr.Expr, at time.Time) *expr.Expr {
	return expr.Compare(micros, expr.Less, expr.ToMicros(expr.NewTimeLiteral(at, expr.Timestamp)))
}

// RenderOldestRow renders the query for the earliest time, in microseconds, that the duplicate check of target has to
// cover for any row in the window. It is NULL unless that time is before lookbackStart. It reads no failure column.
func (s Source) RenderOldestRow(target *table.Table, lookbackStart time.Time) (string, error) {
	earliest := s.buildEarliestMicros(target)
	return s.Dialect.Render("oldest_row", struct {
		Table       table.Name
		Time, Where *expr.Expr
	}{s.Failed.Name, earliest, expr.And(s.isInWindow(s.Window), isBefore(earliest, lookbackStart))})
}

// RenderOldestMatch is RenderOldestRow for only the rows that a rule matches.
func (s Source) RenderOldestMatch(target *table.Table, lookbackStart time.Time) (string, error) {
	r, err := s.buildRouting()
	if err != nil {
		return "", err
	}
	earliest := s.buildEarliestMicros(target)
	view := s.compileFailures(r, r.routeID, r.addRowColumn("earliest_at", earliest))
	view.Rows.Where = expr.And(view.Rows.Where, isBefore(earliest, lookbackStart))
	return s.Dialect.Render("oldest_match", view)
}
