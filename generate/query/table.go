package query

import (
	"fmt"
	"strings"
	"time"

	"github.com/snowmend/snowmend/generate/expr"
	"github.com/snowmend/snowmend/generate/store"
	"github.com/snowmend/snowmend/schema/table"
)

const day = 24 * time.Hour

// Window is a range of the failed table's load_tstamp, with its end left out.
type Window struct {
	Since time.Time `json:"since"`
	Until time.Time `json:"until"`
}

// Selection is a SELECT from one table, and the data of the template "selection".
type Selection struct {
	Items []expr.Item
	Table table.Name
	Where *expr.Expr
}

// CheckEventsTable makes sure that a table has the columns that identify events and date them.
func CheckEventsTable(definition *table.Table) error {
	for _, name := range []string{"event_id", "collector_tstamp", store.LoadTstamp} {
		column := definition.FindColumn(name)
		if column == nil {
			return fmt.Errorf("%s has no column %s, so it is not a Snowplow events table; check the good and failed settings", definition.Name, name)
		}
		atomic, _ := table.LookupAtomicColumn(name)
		if kind := column.Type.Kind; kind != atomic.Type.Kind && (kind != table.ZonedTimestamp || name == "event_id") {
			return fmt.Errorf("%s in %s is not of the type that Snowplow's loaders give it, %s", name, definition.Name, atomic.Type.Kind)
		}
	}
	return nil
}

// ReadColumn reads a column that the table is known to have.
func ReadColumn(table *table.Table, alias, name string) *expr.Expr {
	return expr.Column(alias, *table.FindColumn(name))
}

// BuildEventKey distinguishes the events that share an event_id. The ledger stores it, so it may never change.
func BuildEventKey(table *table.Table, alias string) *expr.Expr {
	collected := expr.Concat(expr.Text("@"), expr.Cast(expr.ToMicros(ReadColumn(table, alias, "collector_tstamp")), expr.String))
	if table.FindColumn("event_fingerprint") == nil {
		return collected
	}
	return expr.Coalesce(ReadColumn(table, alias, "event_fingerprint"), collected)
}

// IsBetween tests a time column against literals, so that partitions are pruned. A zero time is no bound.
func IsBetween(column *expr.Expr, since, until time.Time) *expr.Expr {
	var tests []*expr.Expr
	if !since.IsZero() {
		tests = append(tests, expr.Compare(column, expr.AtLeast, expr.NewTimeLiteral(since, column.Type)))
	}
	switch {
	case until.IsZero():
	case column.Type.Kind == table.Date:
		tests = append(tests, expr.Compare(column, expr.AtMost, expr.NewTimeLiteral(until.Add(-time.Microsecond), column.Type)))
	default:
		tests = append(tests, expr.Compare(column, expr.Less, expr.NewTimeLiteral(until, column.Type)))
	}
	return expr.And(tests...)
}

// IsLoadedBetween selects the rows whose load_tstamp is in a range, and adds every condition that follows for the partitions.
func IsLoadedBetween(definition *table.Table, alias string, since, until time.Time) *expr.Expr {
	return filterLoadTime(definition, alias, since, until, func(column table.Field, since, until time.Time) *expr.Expr {
		return IsBetween(expr.Column(alias, column), since, until)
	})
}

// MayBeLoadedSince selects the rows whose load_tstamp is at least since, or NULL.
func MayBeLoadedSince(definition *table.Table, since time.Time) *expr.Expr {
	return filterLoadTime(definition, "", since, time.Time{}, func(column table.Field, since, _ time.Time) *expr.Expr { return isNullOrSince(column, since) })
}

// isNullOrSince names no other column, so that partitions are still pruned.
func isNullOrSince(column table.Field, since time.Time) *expr.Expr {
	value := expr.Column("", column)
	if column.NotNull {
		return IsBetween(value, since, time.Time{})
	}
	return expr.Or(IsBetween(value, since, time.Time{}), expr.IsNull(value))
}

func filterLoadTime(table *table.Table, alias string, since, until time.Time, isInRange func(column table.Field, since, until time.Time) *expr.Expr) *expr.Expr {
	tests := []*expr.Expr{isInRange(*table.FindColumn(store.LoadTstamp), since, until)}
	partition := table.Partition
	switch column := table.FindColumn(partition.Column); {
	case strings.EqualFold(partition.Column, store.LoadDate) && column != nil:
		// The date is in the zone of whichever session wrote the row.
		tests = append(tests, isInRange(*column, shiftTime(since, -day), shiftTime(until, day)))
	case partition.Column != "" && column == nil:
		// Rows are ingested after they are stamped, and have no ingestion time while they are buffered.
		ingested := expr.ReadAlias(strings.TrimPrefix(alias+"."+partition.Column, "."), expr.Timestamp)
		tests = append(tests, expr.Or(IsBetween(ingested, shiftTime(since, -partition.Span-day), time.Time{}), expr.IsNull(ingested)))
	case partition.Required && findEventTimePartition(table) != nil:
		// An event's own times do not bound its load_tstamp, so this filter only satisfies the rule.
		anyTime := time.Date(1, 1, 2, 0, 0, 0, 0, time.UTC)
		tests = append(tests, isInRange(*column, anyTime, time.Time{}))
	}
	return expr.And(tests...)
}

func shiftTime(at time.Time, by time.Duration) time.Time {
	if at.IsZero() {
		return at
	}
	return at.Add(by)
}

// findEventTimePartition is the partition column of a table that is not partitioned by load time, or nil.
func findEventTimePartition(table *table.Table) *table.Field {
	if name := strings.ToLower(table.Partition.Column); name == store.LoadTstamp || name == store.LoadDate {
		return nil
	}
	return table.FindColumn(table.Partition.Column)
}

// DivideFloor divides an integer below 2^53, rounding down.
func DivideFloor(n *expr.Expr, divisor int64) *expr.Expr {
	return expr.Cast(expr.Floor(expr.ApplyOperator(expr.Over, expr.Cast(n, expr.Double), expr.Float(float64(divisor)))), expr.Int64)
}
