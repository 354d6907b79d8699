package query

import (
	"time"

	"github.com/snowmend/snowmend/generate/expr"
	"github.com/snowmend/snowmend/generate/store"
	"github.com/snowmend/snowmend/schema/table"
	"github.com/snowmend/snowmend/templates"
)

// Where an event exists already. A row's duplicate_source_mask is the sum of those that apply.
// That of a held row records where another row has its event_id and collector_tstamp.
const (
	InTable     = 1
	InOldLedger = 2
	InLedger    = 4 // with a load_tstamp at which the duplicate check would have found its row
	IsObserved  = 8 // with InLedger or InOldLedger: the key's state is ObservedKey
)

// BuildLedgerScope is true where column, a ledger table's good_table, names good as the warehouse resolves names.
func BuildLedgerScope(dialect *templates.Dialect, good *table.Table, column string) *expr.Expr {
	stored, name := expr.ReadAlias(column, expr.String), expr.Text(good.Name.Name)
	if dialect.CaseInsensitiveTables || good.IgnoresCase {
		stored, name = expr.Lower(stored), expr.Lower(name)
	}
	return expr.Compare(stored, expr.Equal, name)
}

// The states of a ledger key that a plan depends on.
const (
	// PendingKey does not block its event yet.
	PendingKey = "pending"
	// ObservedKey blocks an event that a run found in the good table and did not insert.
	ObservedKey = "observed"
)

// IsBlockingKey selects a good table's keys in the ledger, but for pending ones: their rows are in the table if they are anywhere.
func IsBlockingKey(dialect *templates.Dialect, good *table.Table) *expr.Expr {
	return expr.And(BuildLedgerScope(dialect, good, "good_table"), expr.Not(expr.InTexts(expr.ReadAlias("state", expr.String), PendingKey)))
}

// holdsPossibleDuplicates is false without fingerprints too: an event's key is then its collector_tstamp.
func (rec Recovery) holdsPossibleDuplicates() bool {
	return !rec.AllowPossibleDuplicates && rec.Failed.FindColumn("event_fingerprint") != nil
}

// listExistingEvents lists where to look for events that exist already.
func (rec Recovery) listExistingEvents() (selections []Selection) {
	for _, table := range rec.Existing {
		selection := rec.selectKeys(table, rec.LookbackStart)
		selection.Items = append(selection.Items, expr.Item{Name: "in_table", Value: expr.Int(InTable)}, expr.Item{Name: "in_ledger", Value: expr.Int(0)})
		selections = append(selections, selection)
	}
	if rec.LedgerKeys == nil {
		return selections
	}
	eventKey := expr.ReadAlias("event_key", expr.String)
	collected := expr.FromMicros(expr.Cast(expr.If(expr.StartsWith(eventKey, "@"), expr.SplitPart(eventKey, "@", 2), nil), expr.Int64))
	if rec.LedgerKeys.FindColumn("collector_tstamp") != nil { // format 1 has no such column
		collected = expr.Coalesce(expr.ReadAlias("collector_tstamp", expr.Timestamp), collected)
	}
	isInLookback := IsBetween(expr.ReadAlias(store.LoadTstamp, expr.Timestamp), rec.LookbackStart, time.Time{})
	observed := expr.If(expr.InTexts(expr.ReadAlias("state", expr.String), ObservedKey), expr.Int(IsObserved), expr.Int(0))
	return append(selections, Selection{Table: rec.LedgerKeys.Name, Where: IsBlockingKey(rec.Dialect, rec.Existing[0]), Items: []expr.Item{
		{Value: expr.ReadAlias("event_id", expr.String)}, {Value: eventKey}, rec.selectCollectorTstamp(collected),
		{Name: "in_table", Value: expr.Int(0)}, {Name: "in_ledger", Value: expr.ApplyOperator(expr.Plus, expr.If(isInLookback, expr.Int(InLedger), expr.Int(InOldLedger)), observed)},
	}})
}

// selectCollectorTstamp converts value to the type of the failed table's collector_tstamp, which it is compared with.
func (rec Recovery) selectCollectorTstamp(value *expr.Expr) expr.Item {
	item := expr.Item{Value: expr.ConvertTimestamp(value, rec.Failed.FindColumn("collector_tstamp").Type)}
	if item.Value.Op != expr.OpColumn {
		item.Name = "collector_tstamp"
	}
	return item
}

// selectKeys selects the identities of a good table's rows that may have been loaded since a time and may be copies of the failed events.
func (rec Recovery) selectKeys(table *table.Table, since time.Time) Selection {
	isRecent := MayBeLoadedSince(table, since)
	if column := findEventTimePartition(table); column != nil {
		isRecent = expr.And(isNullOrSince(*table.FindColumn(store.LoadTstamp), since), isNullOrSince(*column, rec.LookbackStart))
	}
	return Selection{Table: table.Name, Where: isRecent, Items: []expr.Item{
		{Value: ReadColumn(table, "", "event_id")}, {Name: "event_key", Value: BuildEventKey(table, "")},
		rec.selectCollectorTstamp(ReadColumn(table, "", "collector_tstamp")),
	}}
}
