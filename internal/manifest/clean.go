package manifest

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/snowmend/snowmend/internal/manifest/enriched"
)

// Selection identifies the items that one run wrote for the events in its directory.
type Selection struct {
	Run *enriched.Run
	// Time, if nonzero, overrides the ETL times in Run.
	Time time.Time
}

func (s Selection) matchesItem(event enriched.Event, stored item) bool {
	seconds, ok := stored.getETLTime()
	if !s.Time.IsZero() {
		return ok && seconds == s.Time.Unix()
	}
	// Old loaders store each event's own time, and new ones the earliest of the batch.
	return ok && (seconds == s.Run.Earliest || slices.Contains(event.ETLTimes, seconds))
}

// CountItems looks every event up and writes nothing. Progress is in events, from several goroutines.
func (t *Table) CountItems(ctx context.Context, selection Selection, progress func(events int64)) (Counts, error) {
	return t.scanEvents(ctx, selection, progress, func(context.Context, []item) error { return nil })
}

// DeleteResult is the result of DeleteItems, which is partial after an error.
type DeleteResult struct {
	Counts
	Deleted int64 `json:"deleted"`
	// Changed counts the run's items that were replaced or removed between reading and deleting them.
	Changed int64 `json:"changed"`
}

// DeleteItems deletes the selected items, each only after it is safely in the backup.
func (t *Table) DeleteItems(ctx context.Context, selection Selection, backup *Backup, progress func(events int64)) (DeleteResult, error) {
	var deleted, changed atomic.Int64
	counts, err := t.scanEvents(ctx, selection, progress, func(ctx context.Context, owned []item) error {
		if err := backup.saveItems(owned); err != nil {
			return err
		}
		return writeItems(ctx, owned, t.deleteItem, &deleted, &changed)
	})
	return DeleteResult{counts, deleted.Load(), changed.Load()}, err
}

// scanEvents counts the events in selection and passes each batch's matching items to handleItems.
func (t *Table) scanEvents(ctx context.Context, selection Selection, progress func(int64), handleItems func(context.Context, []item) error) (Counts, error) {
	var mutex sync.Mutex
	counts := countAccumulator{otherTimes: map[int64]int64{}}
	err := processBatches(ctx, t.rateLimit, selection.Run.VisitEvents, func(ctx context.Context, events []enriched.Event) error {
		found, err := t.getItems(ctx, events)
		if err != nil {
			return err
		}
		var owned []item
		mutex.Lock()
		for _, event := range events {
			switch stored, exists := found[event.Key]; {
			case !exists:
				counts.Absent++
			case selection.matchesItem(event, stored):
				counts.ThisRun++
				owned = append(owned, stored)
			default:
				counts.addOtherRunItem(stored)
			}
		}
		mutex.Unlock()
		defer progress(int64(len(events)))
		return handleItems(ctx, owned)
	})
	return counts.buildCounts(), err
}

// writeItems sends a conditional write for each item, and counts those whose condition was met and unmet.
func writeItems(ctx context.Context, items []item, write func(context.Context, item) (bool, error), met, unmet *atomic.Int64) error {
	for _, next := range items {
		switch written, err := write(ctx, next); {
		case err != nil:
			return err
		case written:
			met.Add(1)
		default:
			unmet.Add(1)
		}
	}
	return nil
}
