package recovery

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/snowmend/snowmend/generate"
	"github.com/snowmend/snowmend/generate/diagnostic"
	"github.com/snowmend/snowmend/generate/query"
	"github.com/snowmend/snowmend/internal/ledger"
	"github.com/snowmend/snowmend/warehouse"
)

// sweepInterval is how often a watch rescans the last day, for rows committed later than its overlap.
const sweepInterval = 24 * time.Hour

// WatchOptions identifies and configures a watch.
type WatchOptions struct {
	// Recipes are the input paths, which distinguish watches on the same tables.
	Recipes []string
	// Overlap is how far before the cursor to look for rows that were committed late.
	Overlap time.Duration
	// HasPostRun makes each run that inserts rows pending until CompletePostRun.
	HasPostRun bool
	// DryRun counts what the tick would do, and writes nothing.
	DryRun bool
}

// RunTick recovers what is new since the watch last ran, up to the end of the request's window.
// The window's start counts only the first time.
func (r *Runner) RunTick(ctx context.Context, request Request, watching WatchOptions, options Options) (*Report, error) {
	r.reportProgress("planning", 0, 0)
	from, undone, err := r.findWatch(ctx, &request, watching)
	if err != nil {
		return nil, err
	}
	until := request.Window.Until
	to := *from
	to.Cursor, to.OverlapSince = until, maxTime(from.Start, until.Add(-watching.Overlap))
	to.MatchingHash, to.HoldingHash = computeMatchingHash(request.Input, undone), computeHoldingHash(request.Input)
	since, isRewound := computeTickStart(from, &to)
	request.Window.Since = since

	report := &Report{
		Status: Idle, Table: request.Good.Name.String(), Window: request.Window,
		Rules: []RuleCounts{}, Reasons: []ReasonCount{}, Days: []Day{},
	}
	if until.Before(from.Cursor) {
		return report, nil // a tick that began later has overtaken this one
	}
	// Counting before recovering means that a row committed in between changes the next count.
	arrivalCount, checksum, err := r.countArrivals(ctx, request, &to, report)
	if err != nil {
		return nil, err
	}
	if arrivalCount > 0 && (isRewound || arrivalCount != from.OverlapRowCount || checksum != from.Checksum) {
		plan, err := r.planWithRetry(ctx, request, options)
		if err != nil {
			return nil, err
		}
		// An undo may have had the lock while this tick waited for it.
		checkPrecondition := func(store *ledger.Ledger) error {
			_, err := checkNotUndone(ctx, store, generate.ComputeRuleHashes(request.Rules))
			return err
		}
		trigger := runTrigger{command: watchCommand, id: r.ID, checkPrecondition: checkPrecondition}
		if watching.HasPostRun {
			trigger.postRunWatch = from.ID
		}
		if !watching.DryRun {
			report, err = r.applyPlan(ctx, request, options, plan, trigger)
		} else if report, err = r.previewPlan(ctx, plan); err == nil {
			err = options.checkLimits(report.Inserted, report.Bytes)
		}
		if err != nil {
			return report, err
		}
	}
	if isEvaluated := report.Status != Idle || arrivalCount == 0; isEvaluated && (from.OldestHeld.IsZero() || !from.OldestHeld.Before(since)) {
		to.OldestHeld = report.oldestHeld
	}
	return report, r.runWithRetry(ctx, func(bool) error {
		store, err := ledger.New(r.Session, request.Good)
		if err == nil && watching.HasPostRun {
			report.PendingPostRuns, err = listPendingPostRuns(ctx, store, request, from.ID, report)
		}
		if err != nil || watching.DryRun {
			return err
		}
		return store.AdvanceWatch(ctx, from, &to)
	})
}

func maxTime(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

// computeTickStart returns the start of the tick's window, and whether rows that an earlier tick evaluated must be evaluated again.
func computeTickStart(from, to *ledger.Watch) (since time.Time, isRewound bool) {
	since = from.OverlapSince
	rewindTo := func(at time.Time) { since, isRewound = maxTime(from.Start, minTime(since, at)), true }
	if from.MatchingHash != to.MatchingHash {
		rewindTo(from.Start)
		to.LastSweep = to.Cursor
	}
	if from.HoldingHash != to.HoldingHash && !from.OldestHeld.IsZero() {
		rewindTo(from.OldestHeld)
	}
	if to.Cursor.Sub(from.LastSweep) >= sweepInterval {
		rewindTo(from.LastSweep.Add(-sweepInterval))
		to.LastSweep = to.Cursor
	}
	if to.OverlapSince.Before(since) { // the overlap has been widened
		rewindTo(to.OverlapSince)
	}
	return since, isRewound
}

// findWatch reads the tables into request, and returns the stored watch and the undone runs. A new watch is stored first, so that its
// start persists if its first ticks fail.
func (r *Runner) findWatch(ctx context.Context, request *Request, watching WatchOptions) (watch *ledger.Watch, undone []*ledger.Run, err error) {
	var id string
	err = r.runWithRetry(ctx, func(bool) error {
		if err := request.readTables(ctx, r.Session); err != nil {
			return err
		}
		store, err := ledger.New(r.Session, request.Good)
		if err != nil {
			return err
		}
		// A clock that is ahead would move the cursor past rows that have yet to be loaded.
		now, err := store.ReadClock(ctx)
		if err != nil {
			return err
		}
		request.Window.Until = minTime(request.Window.Until, now)
		id = computeWatchID(request.Failed.Name, watching.Recipes)
		watch, err = ledger.Read(ctx, r.Session, request.Good, func(store *ledger.Ledger) (_ *ledger.Watch, err error) {
			if undone, err = checkNotUndone(ctx, store, generate.ComputeRuleHashes(request.Rules)); err != nil {
				return nil, err
			}
			if !store.HasCurrentFormat() && !watching.DryRun {
				return nil, nil // taking the lock migrates the ledger, and StartWatch then finds the watch
			}
			return store.FindWatch(ctx, id)
		})
		return cmp.Or(err, warehouse.CheckWritable(request.Good), query.CheckEventsTable(request.Good), query.CheckEventsTable(request.Failed))
	})
	if watch != nil || err != nil {
		return watch, undone, err
	}
	// Tables that no plan could use, such as swapped ones, must not get a ledger.
	if _, err := generate.RenderArrivals(request.Input, request.Window.Since); err != nil {
		return nil, nil, err
	}
	start := minTime(request.Window.Since, request.Window.Until)
	newWatch := &ledger.Watch{ID: id, Start: start, Cursor: start, OverlapSince: start, LastSweep: start}
	if watching.DryRun {
		return newWatch, undone, nil
	}
	err = r.runWithLock(ctx, request.Good, func() error {
		return r.runWithRetry(ctx, func(bool) (err error) {
			watch, err = r.lock.StartWatch(ctx, newWatch)
			return err
		})
	})
	return watch, undone, err
}

// checkNotUndone rejects rules that were undone and have not since been changed or applied manually. It returns all undone runs.
func checkNotUndone(ctx context.Context, store *ledger.Ledger, rules []string) ([]*ledger.Run, error) {
	// Taking a rule out of a watch's recipes changes them; adding one leaves the undone ones as they were.
	hasSameRules := func(run *ledger.Run) bool {
		return containsAll(rules, run.RuleHashes) || run.Command == applyCommand && containsAll(run.RuleHashes, rules)
	}
	undone, err := store.ListRuns(ctx, ledger.Undoing, ledger.Undone)
	if err != nil {
		return nil, err
	}
	for _, run := range undone {
		if !hasSameRules(run) {
			continue
		}
		since, err := store.ListDoneRunsAfter(ctx, applyCommand, run.UndoneAt)
		if err != nil {
			return nil, err
		}
		approves := func(again *ledger.Run) bool {
			return containsAll(again.RuleHashes, run.RuleHashes) || containsAll(again.RuleHashes, rules)
		}
		if !slices.ContainsFunc(since, approves) {
			return nil, diagnostic.Rejection{fmt.Sprintf("run %s of these rules was undone, so watch leaves them alone; change the recipe, or apply it once by hand", run.ID)}
		}
	}
	return undone, nil
}

func containsAll(all, some []string) bool {
	return !slices.ContainsFunc(some, func(hash string) bool { return !slices.Contains(all, hash) })
}

// countArrivals returns the count and checksum of the window's matched rows, and stores those of the next tick's overlap in next.
// It sets the unmatched row count in report.
func (r *Runner) countArrivals(ctx context.Context, request Request, next *ledger.Watch, report *Report) (arrivalCount, checksum int64, err error) {
	sql, err := generate.RenderArrivals(request.Input, next.OverlapSince)
	if err != nil {
		return 0, 0, err
	}
	err = r.runWithRetry(ctx, func(bool) error {
		return r.Session.RunQuery(ctx, warehouse.Statement{SQL: sql}, func(row warehouse.Row) (err error) {
			for i, target := range []*int64{&arrivalCount, &checksum, &next.OverlapRowCount, &next.Checksum, &report.windowRowCount} {
				if *target, err = strconv.ParseInt(row[i].String, 10, 64); err != nil {
					return err
				}
			}
			return nil
		})
	})
	report.Unmatched = report.windowRowCount - arrivalCount
	return arrivalCount, checksum, err
}
