package query

import (
	"slices"
	"strings"
	"time"

	"github.com/snowmend/snowmend/generate/expr"
	"github.com/snowmend/snowmend/generate/store"
	"github.com/snowmend/snowmend/schema/table"
)

// A run stores "deduplicated" in a work table, and then inserts its selected rows slice by slice. A slice
// is a range of a key along which the failed table can be read in pieces, so that no piece is read twice.

// Slice is a shard's rows in a range of the slice key, with its end left out.
type Slice struct {
	From, To int64
	Shard    Shard
}

// Shard is one of Count parts of the window, by a hash of event_id, so that it has all copies of its events.
// The zero value is the whole window.
type Shard struct{ Index, Count int }

func (s Source) isInShard(shard Shard) *expr.Expr {
	if shard.Count == 0 {
		return expr.True
	}
	index := expr.Abs(expr.Remainder(expr.RowHash(ReadColumn(s.Failed, "", "event_id")), expr.Int(shard.Count)))
	return expr.Compare(index, expr.Equal, expr.Int(shard.Index))
}

// Batch is one INSERT from a work table.
type Batch struct {
	Work  table.Name
	Slice Slice
	// Stamp is the load_tstamp to write, unless the plan keeps the failed rows' own.
	Stamp time.Time
	// WrittenSince bounds the target's rows that the work table may not know of; Earlier are the stamps of this run's own.
	WrittenSince time.Time
	Earlier      []time.Time
	// Fence is SQL that has to be true for any row to be inserted; it may be empty.
	Fence string
}

// batchView is the data of the template "batch".
type batchView struct {
	Batch
	IsInSlice               *expr.Expr
	Recent                  Selection
	HoldsPossibleDuplicates bool
}

var isSelected = expr.InTexts(expr.ReadAlias("outcome", expr.String), Inserted)

func (s Source) buildSliceKey() *expr.Expr {
	if s.hasRowIDs() {
		return rowKey
	}
	return expr.ToMicros(ReadColumn(s.Failed, "", store.LoadTstamp))
}

// GetSliceGranularity is what the ends of slices have to be a multiple of. It is 0 where
// the warehouse would read all of the window for each, so that there should be just one.
func (s *Statements) GetSliceGranularity() int64 {
	switch partition := s.recovery.Failed.Partition; {
	case !s.recovery.Dialect.BillsPartitions:
		return 1
	case strings.EqualFold(partition.Column, store.LoadTstamp) && partition.Span <= day:
		return partition.Span.Microseconds()
	}
	return 0
}

// RenderWorkTable renders the statement that creates a work table from the first shard, or adds another shard to it.
// It stores the payloads of the selected rows only.
func (s *Statements) RenderWorkTable(work table.Name, shard Shard) (string, error) {
	e := s.getBound()
	results, counted := e.assembleRow(expr.Now()).Results, e.listCountedColumns()
	outcomes := e.compileOutcomes(slices.Concat(counted, results)...)
	outcomes.Failures.Rows.Where = expr.And(outcomes.Failures.Rows.Where, e.isInShard(shard))
	var columns []expr.Item
	for _, item := range outcomes.Columns[:len(outcomes.Columns)-len(results)] {
		if item.Name != "" {
			item = expr.Item{Value: expr.ReadAlias(item.Name, item.Value.Type)}
		}
		columns = append(columns, item)
	}
	for _, result := range results {
		columns = append(columns, expr.Item{Name: result.Value.Text, Value: expr.If(isSelected, result.Value, nil)})
	}
	return e.Dialect.Render("work_table", struct {
		Work     table.Name
		Shard    Shard
		Outcomes *outcomesView
		Columns  []expr.Item
	}{work, shard, outcomes, columns})
}

// RenderHistogram renders the query that counts a shard's selected rows in work by slice key, in buckets of a width.
// Its rows are bucket and count, in order.
func (s *Statements) RenderHistogram(work table.Name, shard Shard, width int64) (string, error) {
	return s.recovery.Dialect.Render("histogram", struct {
		Work          table.Name
		Bucket, Where *expr.Expr
	}{work, DivideFloor(s.recovery.buildSliceKey(), width), expr.And(isSelected, s.recovery.isInShard(shard))})
}

func (s Slice) containsKey(key *expr.Expr) *expr.Expr {
	return expr.And(expr.Compare(key, expr.AtLeast, expr.Int(s.From)), expr.Compare(key, expr.Less, expr.Int(s.To)))
}

// narrowWindow returns the part of window that a slice of load_tstamp covers.
func (s Slice) narrowWindow(window Window) Window {
	return Window{time.UnixMicro(max(s.From, window.Since.UnixMicro())), time.UnixMicro(min(s.To, window.Until.UnixMicro()))}
}

// BuildSliceCondition selects a slice's rows of the work table. It compares a bare column, so that partitions are pruned.
func (s *Statements) BuildSliceCondition(slice Slice) *expr.Expr {
	isInRange := slice.containsKey(rowKey)
	if !s.recovery.hasRowIDs() {
		window := slice.narrowWindow(s.recovery.Window)
		isInRange = IsBetween(ReadColumn(s.recovery.Failed, "", store.LoadTstamp), window.Since, window.Until)
	}
	return expr.And(isInRange, s.recovery.isInShard(slice.Shard))
}

// GetLoadTstamp is the load_tstamp that a batch assigns to a row of the work table, as a Timestamp.
func (s *Statements) GetLoadTstamp(b Batch) *expr.Expr {
	if s.recovery.KeepLoadTstamp {
		return expr.ConvertTimestamp(ReadColumn(s.recovery.Failed, "", store.LoadTstamp), expr.Timestamp)
	}
	return expr.NewTimeLiteral(b.Stamp, expr.Timestamp)
}

// RenderBatchInsert renders the INSERT of a slice's selected rows, except those that have reached the target since the work table was created.
func (s *Statements) RenderBatchInsert(b Batch) (string, error) {
	e := s.getBound()
	view := e.buildRows(expr.NewTimeLiteral(b.Stamp, expr.Timestamp))
	if e.hasRowIDs() {
		view.InWindow = expr.And(view.InWindow, b.Slice.containsKey(view.RowKey))
	} else {
		view.InWindow = e.isInWindow(b.Slice.narrowWindow(e.Window))
	}
	view.Batch = &batchView{b, s.BuildSliceCondition(b.Slice), e.selectKeys(e.Layout.Table, b.WrittenSince), e.holdsPossibleDuplicates()}
	loaded := ReadColumn(e.Layout.Table, "", store.LoadTstamp)
	ownStamps := expr.MapSlice(b.Earlier, func(stamp time.Time) *expr.Expr { return expr.NewTimeLiteral(stamp, loaded.Type) })
	view.Batch.Recent.Where = expr.And(view.Batch.Recent.Where, expr.Or(expr.Not(expr.In(loaded, ownStamps...)), expr.IsNull(loaded)))
	return e.Dialect.Render("insert", view)
}
