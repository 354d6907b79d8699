package ledger

import (
	"context"
	"fmt"
	"time"

	"github.com/snowmend/snowmend/generate"
	"github.com/snowmend/snowmend/generate/expr"
	"github.com/snowmend/snowmend/generate/query"
	"github.com/snowmend/snowmend/schema/table"
	"github.com/snowmend/snowmend/warehouse"
)

// keyState is a value of the keys table's state column.
type keyState string

const (
	pending   keyState = query.PendingKey // its row may or may not have been inserted
	committed keyState = "settled"
	absent    keyState = "absent"          // its batch was committed, but its row was not found: the loader inserted the event first, or it was erased
	deleting  keyState = "deleting"        // its row was there when undo began
	observed  keyState = query.ObservedKey // a row that no run inserted had its identity or, with no event_key, its event_id and collector_tstamp
)

// key identifies one event of the good table. It contains no payload data.
type key struct {
	run, batch, eventID, eventKey string
	state                         keyState
	written, collected            time.Time
	// enriched is the row's etl_tstamp in microseconds, if the run kept its load_tstamp.
	enriched int64
}

func (k *key) listFields() []field {
	return []field{
		{"run_id", &k.run}, {"batch_id", &k.batch}, {"event_id", &k.eventID}, {"event_key", &k.eventKey},
		{"load_tstamp", &k.written}, {"state", (*string)(&k.state)}, {"collector_tstamp", &k.collected}, {"etl_micros", &k.enriched},
	}
}

// keySpan is a key count and the range of those keys' load_tstamp. Key filters use the table alias "k".
type keySpan struct {
	keys        int64
	first, last time.Time
}

func (l *Ledger) readKeySpan(ctx context.Context, keyFilter *expr.Expr) (s keySpan, err error) {
	view := struct {
		tableView
		Written *expr.Expr
	}{tableView{Table: l.keys, Where: l.buildScopeCondition(keyFilter)}, expr.ToMicros(expr.ReadAlias("load_tstamp", expr.Timestamp))}
	err = l.queryTemplate(ctx, "key_span", view, func(row warehouse.Row) error {
		return scanRow(row, []field{{"keys", &s.keys}, {"load_tstamp", &s.first}, {"load_tstamp", &s.last}})
	})
	return s, err
}

// keyJoin is the data of the templates that join keys to good rows on identity and exact load_tstamp.
type keyJoin struct {
	Keys, Good            table.Name
	Chosen, Same, InRange *expr.Expr
	State, Fence          string
}

func (l *Ledger) buildKeyJoin(keyFilter *expr.Expr, s keySpan) keyJoin {
	return keyJoin{
		Keys: l.keys, Good: l.good.Name,
		Chosen:  expr.And(query.BuildLedgerScope(l.dialect, l.good, "k.good_table"), keyFilter),
		Same:    expr.And(l.buildIdentityMatch(), compareKeyColumn("load_tstamp", expr.ConvertTimestamp(query.ReadColumn(l.good, "g", "load_tstamp"), expr.Timestamp))),
		InRange: query.IsLoadedBetween(l.good, "g", s.first, s.last.Add(time.Microsecond)),
	}
}

func compareKeyColumn(column string, value *expr.Expr) *expr.Expr {
	return expr.Compare(expr.ReadAlias("k."+column, value.Type), expr.Equal, value)
}

func (l *Ledger) buildIdentityMatch() *expr.Expr {
	return expr.And(compareKeyColumn("event_id", query.ReadColumn(l.good, "g", "event_id")), compareKeyColumn("event_key", query.BuildEventKey(l.good, "g")))
}

func (l *Ledger) buildJoinWrite(template string, view keyJoin, state keyState) write {
	return write{isLongRunning: true, render: func(fence string) (string, error) {
		view.State, view.Fence = string(state), fence
		return l.dialect.Render(template, view)
	}}
}

// countPresentKeys counts the keys that match keyFilter and have a row in the good table.
func (l *Ledger) countPresentKeys(ctx context.Context, keyFilter *expr.Expr) (int64, error) {
	s, err := l.readKeySpan(ctx, keyFilter)
	if err != nil || s.keys == 0 {
		return 0, err
	}
	return l.queryInteger(ctx, "count_present", l.buildKeyJoin(keyFilter, s))
}

// CountInserted counts the rows that run inserted and undo has not deleted.
func (l *Ledger) CountInserted(ctx context.Context, run *Run) (int64, error) {
	s, err := l.readKeySpan(ctx, expr.And(isIn("k.run_id", run.ID), isIn("k.state", committed, deleting)))
	return s.keys, err
}

// ReconcilePendingKeys keeps the pending keys of batches committed to the good table and deletes the rest.
func (k *Lock) ReconcilePendingKeys(ctx context.Context) error {
	if k.hasTransactions() {
		return nil // keys are never pending there
	}
	pendingSpan, err := k.readKeySpan(ctx, isIn("k.state", pending))
	if err != nil || pendingSpan.keys == 0 {
		return err
	}
	// Only the last batch's keys are matched: with KeepLoadTstamp, delayed keys would match another batch's rows.
	last := isIn("k.batch_id", k.row.lastBatch)
	if err := k.commitWrites(ctx, k.buildJoinWrite("mark_present", k.buildKeyJoin(expr.And(last, isIn("k.state", pending)), pendingSpan), committed)); err != nil {
		return err
	}
	if pendingSpan, err = k.readKeySpan(ctx, isIn("k.state", pending)); err != nil || pendingSpan.keys == 0 {
		return err
	}
	found, err := k.readKeySpan(ctx, expr.And(last, isIn("k.state", committed)))
	if err != nil {
		return err
	}
	var writes []write
	if found.keys > 0 {
		writes = append(writes, k.buildKeyStateUpdate(expr.And(isIn("batch_id", k.row.lastBatch), isIn("state", pending)), absent))
	}
	return k.commitWrites(ctx, append(writes, k.buildWrite("delete", tableView{Table: k.keys, Where: k.buildScopeCondition(isIn("state", pending))}))...)
}

func (l *Ledger) buildKeyStateUpdate(keys *expr.Expr, state keyState) write {
	return l.buildWrite("update", tableView{Table: l.keys, Items: []expr.Item{{Name: "state", Value: expr.Text(string(state))}}, Where: l.buildScopeCondition(keys)})
}

// InsertBatch commits batch and its keys, and adds rows to run.Inserted. It returns warehouse.ErrRowCount if the work table is stale, in
// which case some or all rows were not inserted.
func (k *Lock) InsertBatch(ctx context.Context, run *Run, plan *generate.Plan, batch query.Batch, rows int64) error {
	insertRows := write{expectedRowCount: &rows, isLongRunning: true, render: func(fence string) (string, error) {
		batch.Fence = fence
		return plan.Statements.RenderBatchInsert(batch)
	}}
	id, after := fmt.Sprintf("%s/%d", run.ID, k.row.generation), *run
	after.Inserted += rows
	if k.hasTransactions() {
		err := k.commitWrites(ctx, append([]write{insertRows, k.insertKeys(run, plan, batch, id, committed, rows)}, k.buildRunUpdates(&after)...)...)
		if err == nil {
			*run = after
		}
		return err
	}

	// Without a transaction, write pending keys first, then reconcile them against the good table.
	if err := k.commitWrites(ctx, k.insertKeys(run, plan, batch, id, pending, rows)); err != nil {
		return err
	}
	err := k.writeWithoutTransaction(ctx, insertRows, id, func(ctx context.Context) (bool, error) {
		n, err := k.countPresentKeys(ctx, isIn("k.batch_id", id))
		return n > 0, err
	})
	if err != nil {
		return err
	}
	if err := k.ReconcilePendingKeys(ctx); err != nil {
		return err
	}
	inserted, err := k.CountInserted(ctx, run)
	if err != nil {
		return err
	}
	if run.Inserted = inserted; inserted != after.Inserted {
		return warehouse.ErrRowCount
	}
	return nil
}

func (k *Lock) insertKeys(run *Run, plan *generate.Plan, batch query.Batch, id string, state keyState, rows int64) write {
	insert := k.buildKeyInsert("insert_keys", plan, batch.Work, plan.Statements.BuildSliceCondition(batch.Slice), key{run: run.ID, batch: id, state: state}, plan.Statements.GetLoadTstamp(batch),
		expr.Item{Name: "etl_micros", Value: query.EnrichedMicros})
	insert.expectedRowCount = &rows
	return insert
}

// InsertObservedKeys stores a key for each event of run's work table that is or may be in the good table and is not in the ledger,
// so that the event stays blocked once it is erased. The key's load_tstamp is that of its earliest failed row.
func (k *Lock) InsertObservedKeys(ctx context.Context, run *Run, plan *generate.Plan) error {
	isUnrecorded := expr.Compare(expr.ReadAlias("duplicate_source_mask", expr.Int64), expr.Equal, expr.Int(query.InTable))
	loadTstamp := expr.ConvertTimestamp(query.ReadColumn(plan.Failed, "", "load_tstamp"), expr.Timestamp)
	return k.commitWrites(ctx, k.buildKeyInsert("insert_observed_keys", plan, k.GetWorkTableName(run), isUnrecorded, key{run: run.ID, state: observed}, loadTstamp))
}

// buildKeyInsert copies identities from the rows of work that meet where, with the run, batch and state of constants.
func (k *Lock) buildKeyInsert(template string, plan *generate.Plan, work table.Name, where *expr.Expr, constants key, loadTstamp *expr.Expr, otherItems ...expr.Item) write {
	column := func(name string) expr.Item { return expr.Item{Name: name, Value: expr.ReadAlias(name, expr.String)} }
	items := k.addScopeColumn([]expr.Item{
		{Name: "run_id", Value: expr.Text(constants.run)}, {Name: "batch_id", Value: expr.Text(constants.batch)}, column("event_id"), column("event_key"),
		{Name: "state", Value: expr.Text(string(constants.state))}, {Name: "load_tstamp", Value: loadTstamp},
		{Name: "collector_tstamp", Value: expr.ConvertTimestamp(query.ReadColumn(plan.Failed, "", "collector_tstamp"), expr.Timestamp)},
	})
	return write{isLongRunning: true, render: func(fence string) (string, error) {
		return k.dialect.Render(template, struct {
			tableView
			Work table.Name
		}{tableView{Table: k.keys, Items: append(items, otherItems...), Where: where, Fence: fence}, work})
	}}
}
