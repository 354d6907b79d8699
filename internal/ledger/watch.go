package ledger

import (
	"context"
	"slices"
	"time"

	"github.com/snowmend/snowmend/generate/expr"
)

// Watch is one watch's stored progress. Its times are values of the failed table's load_tstamp.
type Watch struct {
	ID            string
	Start, Cursor time.Time
	OldestHeld    time.Time
	// LastSweep is the end of the last window that rescanned the previous day.
	LastSweep time.Time
	// MatchingHash covers the inputs that select rows, and HoldingHash those that determine which are held.
	MatchingHash, HoldingHash string
	// OverlapRowCount and Checksum describe the rows matched from OverlapSince to Cursor at the last tick. Different values mean that rows
	// were committed or deleted since.
	OverlapRowCount, Checksum int64
	OverlapSince              time.Time
}

func (w *Watch) listFields() []field {
	return []field{
		{"watch_id", &w.ID}, {"start_at", &w.Start}, {"cursor_at", &w.Cursor}, {"oldest_held_at", &w.OldestHeld}, {"swept_at", &w.LastSweep},
		{"matching_hash", &w.MatchingHash}, {"holding_hash", &w.HoldingHash}, {"counted_rows", &w.OverlapRowCount}, {"counted_since", &w.OverlapSince},
		{"counted_checksum", &w.Checksum},
	}
}

// FindWatch returns the watch with id, or nil.
func (l *Ledger) FindWatch(ctx context.Context, id string) (*Watch, error) {
	watches, err := readRecords[Watch](ctx, l, l.watches, l.buildScopeCondition(isIn("watch_id", id)))
	if len(watches) == 0 {
		return nil, err
	}
	// Without transactions, a retried INSERT can produce a duplicate row.
	return slices.MaxFunc(watches, func(a, b *Watch) int { return a.Cursor.Compare(b.Cursor) }), err
}

// StartWatch inserts watch unless its ID exists, and returns the stored watch.
func (k *Lock) StartWatch(ctx context.Context, watch *Watch) (*Watch, error) {
	if found, err := k.FindWatch(ctx, watch.ID); found != nil || err != nil {
		return found, err
	}
	return watch, k.commitWrites(ctx, k.buildWrite("insert_row", tableView{Table: k.watches, Items: k.addScopeColumn(buildLiterals(watch.listFields()))}))
}

// AdvanceWatch replaces from with to, unless another tick has moved the cursor. It needs no lock: both ticks processed every row from the
// same start to their own cursor.
func (l *Ledger) AdvanceWatch(ctx context.Context, from, to *Watch) error {
	unmoved := expr.Compare(expr.ReadAlias("cursor_at", expr.Timestamp), expr.Equal, expr.NewTimeLiteral(from.Cursor, expr.Timestamp))
	return l.runTemplate(ctx, "update", tableView{Table: l.watches, Items: buildLiterals(to.listFields()), Where: l.buildScopeCondition(isIn("watch_id", from.ID), unmoved)})
}
