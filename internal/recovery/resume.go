package recovery

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/snowmend/snowmend/generate"
	"github.com/snowmend/snowmend/generate/query"
	"github.com/snowmend/snowmend/internal/ledger"
)

// backlog is the unfinished apply runs of one command's rules.
type backlog struct {
	resumable []unfinishedRun
	// hasCoveredRuns is set if the command's own run finishes a window as a side effect.
	hasCoveredRuns bool
	// warnings name the windows that stay unfinished.
	warnings []string
}

// unfinishedRun is a run that did not reach the end of its window.
type unfinishedRun struct {
	*ledger.Run
	// attempts are the runs that resumed it and did not finish either, oldest first.
	attempts []*ledger.Run
}

func (r *Runner) readBacklog(ctx context.Context, plan *generate.Plan, options Options) (found backlog, err error) {
	err = r.runWithRetry(ctx, func(bool) (err error) {
		found, err = ledger.Read(ctx, r.Session, plan.Good, func(store *ledger.Ledger) (backlog, error) { return buildBacklog(ctx, store, plan, options) })
		return err
	})
	return found, err
}

func buildBacklog(ctx context.Context, store *ledger.Ledger, plan *generate.Plan, options Options) (found backlog, err error) {
	runs, err := store.ListRuns(ctx, ledger.Running, ledger.Interrupted, ledger.Failed)
	if err != nil {
		return found, err
	}
	for _, run := range runs {
		if run.FinishedBy != "" || run.Command != applyCommand || run.ResumedRun != "" {
			continue
		}
		in, _, err := restoreOptions(run, plan.Input, options)
		if err != nil {
			return found, err
		}
		if run.Job != computeJobHash(in) {
			continue
		}
		unfinished := unfinishedRun{run, slices.DeleteFunc(slices.Clone(runs), func(other *ledger.Run) bool { return other.ResumedRun != run.ID })}
		isPermanent, err := unfinished.hasPermanentError(ctx, store)
		isCovered := containsWindow(plan.Window, run.Window)
		switch {
		case err != nil:
			return found, err
		case isCovered && (options.Expect != "" || encodeOptions(in, Options{}) == encodeOptions(plan.Input, Options{})):
			found.hasCoveredRuns = true
		case options.Expect != "":
			found.addWarning(run, "--expect allows only the reviewed window")
		case isPermanent && !isCovered:
			found.addWarning(run, "it failed again when it was resumed, so it is no longer resumed automatically")
		default:
			found.resumable = append(found.resumable, unfinished)
		}
	}
	return found, nil
}

// hasPermanentError reports whether the last attempt failed and a later run inserted rows, which shows that the
// cause is in this window. After an outage, in which every run fails, all windows are still resumed.
func (u unfinishedRun) hasPermanentError(ctx context.Context, store *ledger.Ledger) (bool, error) {
	if len(u.attempts) == 0 || u.attempts[len(u.attempts)-1].State != ledger.Failed {
		return false, nil
	}
	laterRuns, err := store.ListDoneRunsAfter(ctx, applyCommand, u.attempts[len(u.attempts)-1].Started)
	return slices.ContainsFunc(laterRuns, func(run *ledger.Run) bool { return run.Inserted > 0 }), err
}

func (b *backlog) addWarning(run *ledger.Run, cause string) {
	b.warnings = append(b.warnings, fmt.Sprintf(
		"the window of run %s is unfinished: %s. To finish it, apply with --since %s --until %s; to give it up, run \"snowmend undo %[1]s\"",
		run.ID, cause, run.Window.Since.Format(time.RFC3339Nano), run.Window.Until.Format(time.RFC3339Nano)))
}

// resumeRuns finishes the resumable windows. An error that concerns one window becomes a warning, so that it blocks no other.
func (r *Runner) resumeRuns(ctx context.Context, request Request, options Options, pending *backlog) (reports []*Report, err error) {
	var confirmErr error
	if confirm := options.Confirm; confirm != nil {
		options.Confirm = func(preview *Report) error {
			confirmErr = confirm(preview)
			return confirmErr
		}
	}
	hasLimits := options.MaxRows > 0 || options.MaxBytes > 0
	for _, run := range pending.resumable {
		options.priorRowCount = sumInserted(reports)
		report, err := r.resumeRun(ctx, request, options, run)
		if report != nil {
			reports = append(reports, report)
		}
		switch {
		case err == nil, errors.Is(err, errFinished):
		case errors.Is(err, ledger.ErrHeld): // most likely by that very run
			return reports, err
		case confirmErr != nil, ctx.Err() != nil, r.Drain.Err() != nil, errors.Is(err, ledger.ErrLost), errors.Is(err, ledger.ErrWriteInProgress),
			errors.Is(err, ErrPartial), hasLimits && IsRejection(err):
			return reports, fmt.Errorf("finishing the window of run %s, which \"snowmend undo %[1]s\" would give up: %w", run.ID, err)
		default:
			pending.addWarning(run.Run, err.Error())
		}
	}
	return reports, nil
}

func (r *Runner) resumeRun(ctx context.Context, request Request, options Options, run unfinishedRun) (report *Report, err error) {
	r.Log.Info("first finishing an earlier run's window", "run", run.ID, "since", run.Window.Since, "until", run.Window.Until)
	if options.MaxRows == 0 { // the run's own limit applies, to all that went into its window
		options.priorRowCount = run.Inserted
		for _, attempt := range run.attempts {
			options.priorRowCount += attempt.Inserted
		}
	}
	if request.Input, options, err = restoreOptions(run.Run, request.Input, options); err != nil {
		return nil, err
	}
	plan, err := r.planWithRetry(ctx, request, options)
	if err != nil {
		return nil, err
	}
	return r.applyPlan(ctx, request, options, plan, runTrigger{command: applyCommand, id: NewRunID(time.Now()), resumedRun: run.ID, closesRuns: true,
		checkPrecondition: func(store *ledger.Ledger) error {
			runs, err := store.ListRuns(ctx, ledger.Interrupted, ledger.Failed)
			if err == nil && !slices.ContainsFunc(runs, func(left *ledger.Run) bool { return left.ID == run.ID && left.FinishedBy == "" }) {
				return errFinished
			}
			return err
		}})
}

// errFinished means that a window was finished, or undone, while this run waited for the lock.
var errFinished = errors.New("the window needs no finishing")

func containsWindow(outer, inner query.Window) bool {
	return !inner.Since.Before(outer.Since) && !inner.Until.After(outer.Until)
}

func sumInserted(reports []*Report) (rowCount int64) {
	for _, report := range reports {
		rowCount += report.Inserted
	}
	return rowCount
}

// mergeResumedReports attaches resumed to report, so that their rows are reported even if err is set.
func mergeResumedReports(resumed []*Report, report *Report, err error) (*Report, error) {
	if sumInserted(resumed) > 0 {
		err = wrapAsPartial(err)
	}
	if last := len(resumed) - 1; report == nil && last >= 0 {
		report, resumed = resumed[last], resumed[:last]
	}
	if report != nil {
		report.Resumed = resumed
	}
	return report, err
}
