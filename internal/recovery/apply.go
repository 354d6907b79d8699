package recovery

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/snowmend/snowmend/generate"
	"github.com/snowmend/snowmend/generate/query"
	"github.com/snowmend/snowmend/generate/recipe"
	"github.com/snowmend/snowmend/internal/ledger"
	"github.com/snowmend/snowmend/schema/table"
	"github.com/snowmend/snowmend/warehouse"
)

// The commands that the ledger records.
const (
	applyCommand = "apply"
	watchCommand = "watch"
)

// Options configure ApplyRequest, DryRun and RunTick.
type Options struct {
	Limits
	// Expect, if set, is the hash of the only plan that may run.
	Expect string
	// Confirm, if set, is shown the counts before anything is written, and stops the run with an error.
	Confirm func(*Report) error
	// BatchRows is about how many rows to commit at a time; 0 leaves it to the dialect.
	BatchRows int64
	// RowsPerSecond limits the average rate; 0 for none.
	RowsPerSecond float64
	// Note is stored with each run.
	Note string
}

// ApplyRequest resumes the unfinished windows of request's rules, then applies request to the good table. If rows may have been written,
// it returns a report even with an error.
func (r *Runner) ApplyRequest(ctx context.Context, request Request, options Options) (*Report, error) {
	plan, err := r.planWithRetry(ctx, request, options)
	if err != nil {
		return nil, err
	}
	backlog, err := r.readBacklog(ctx, plan, options)
	if err != nil {
		return nil, err
	}
	resumed, err := r.resumeRuns(ctx, request, options, &backlog)
	if err == nil && len(backlog.resumable) > 0 {
		plan, err = r.planWithRetry(ctx, request, options) // the columns may have changed in the meantime
	}
	var report *Report
	if err == nil {
		options.priorRowCount = sumInserted(resumed)
		report, err = r.applyPlan(ctx, request, options, plan, runTrigger{command: applyCommand, id: r.ID, closesRuns: backlog.hasCoveredRuns})
	}
	if report != nil {
		report.addUnmatchedRuleWarnings()
	}
	if report, err = mergeResumedReports(resumed, report, err); report != nil {
		report.Warnings = append(report.Warnings, backlog.warnings...)
	}
	return report, err
}

// runTrigger identifies the command that starts a run.
type runTrigger struct {
	command, id string
	// resumedRun is the id of the run whose window this one finishes, if any.
	resumedRun string
	// postRunWatch is the id of the watch that starts the run, if that watch has a post-run command.
	postRunWatch string
	// closesRuns is set if the ledger has an unfinished run to close, even when there is no row to insert.
	closesRuns bool
	// checkPrecondition, if set, runs under the lock; its error cancels the run.
	checkPrecondition func(*ledger.Ledger) error
}

// execution is the state of one run under the lock. A retry evaluates the whole window again, and counts the rows already inserted as
// duplicates, so it needs no checkpoint.
type execution struct {
	*Runner
	request Request
	options Options
	plan    *generate.Plan
	run     *ledger.Run
	// isUnconfirmed is set if Confirm was skipped because the preview had no row to insert.
	isUnconfirmed bool

	// good is the good table as this attempt expects it, with the columns that it has added.
	good *table.Table
	// shards are those in which this attempt evaluated the window. No batch spans two, since it would need as much memory.
	shards []query.Shard

	report       *Report
	loadTstamps  []time.Time // of the batches sent so far
	addedColumns []string    // the columns and fields made so far
	maxBatchRows int64       // if set, the batch size after a batch had too many partitions
}

// applyPlan approves plan (plan.go), takes the lock (runner.go), evaluates the window (evaluate.go),
// commits the selected rows (commit.go) and records the run (record.go).
func (r *Runner) applyPlan(ctx context.Context, request Request, options Options, plan *generate.Plan, trigger runTrigger) (*Report, error) {
	preview, err := r.approvePlan(ctx, plan, options)
	if err != nil {
		return nil, err
	}
	// With no row to insert, Confirm was not called, so only the ledger may be written.
	isUnconfirmed := options.Confirm != nil && preview.Inserted == 0
	if isUnconfirmed && !preview.hasUnrecordedDuplicates && !trigger.closesRuns {
		preview.Status, preview.AddedColumns = ledger.Done, nil
		return preview, nil
	}
	e := &execution{Runner: r, request: request, options: options, plan: plan, isUnconfirmed: isUnconfirmed, run: &ledger.Run{
		Options: encodeOptions(plan.Input, options), ResumedRun: trigger.resumedRun, Note: options.Note, PostRunWatch: trigger.postRunWatch,
		ID: trigger.id, State: ledger.Running, Command: trigger.command, UserName: r.UserName,
		FailedTable: plan.Failed.Name.String(), Recipes: formatRecipeFiles(plan.Rules), Window: plan.Window,
		Plan: plan.Hash, RuleHashes: generate.ComputeRuleHashes(plan.Rules), SchemaHash: generate.ComputeSchemaHash(plan.Schemas), Job: computeJobHash(plan.Input),
	}}
	e.storeReport()
	err = r.runWithLock(ctx, plan.Good, func() error {
		if trigger.checkPrecondition != nil {
			if err := r.runWithRetry(ctx, func(bool) error { return trigger.checkPrecondition(r.lock.Ledger) }); err != nil {
				return err
			}
		}
		e.run.Started = r.lock.GetTime()
		err := r.runWithRetry(ctx, func(isRetry bool) error {
			if err := e.beginAttempt(ctx, isRetry); err != nil {
				return err
			}
			e.good = e.plan.Good
			evaluatedAt := r.lock.GetTime()
			outcomes, err := e.evaluateWindow(ctx)
			if err == nil && outcomes.Inserted > 0 && e.run.PostRunWatch != "" {
				err = e.lock.SaveRuns(ctx, e.run) // without transactions, a crash would lose the post-run command's report
			}
			if err == nil && outcomes.Inserted > 0 {
				err = e.commitRows(ctx, outcomes, evaluatedAt)
			}
			return e.wrapTableChangeError(ctx, err)
		})
		return e.recordRun(ctx, err)
	})
	if e.report != nil {
		e.report.Bytes = preview.Bytes
	}
	return e.report, err
}

func formatRecipeFiles(rules []recipe.Rule) string {
	var files []string
	for _, rule := range rules {
		files = append(files, rule.At.File)
	}
	return strings.Join(slices.Compact(files), ", ")
}

// wrapTableChangeError wraps err in warehouse.ErrTableChanged if a table's columns changed or the work table was dropped.
func (e *execution) wrapTableChangeError(ctx context.Context, err error) error {
	if err == nil || isRetryableError(err) || IsRejection(err) || errors.Is(err, context.Canceled) || ctx.Err() != nil ||
		errors.Is(err, ledger.ErrWriteInProgress) || errors.Is(err, ledger.ErrLost) {
		return err
	}
	if errors.Is(err, warehouse.ErrNoTable) {
		return fmt.Errorf("%w: %w", warehouse.ErrTableChanged, err)
	}
	if changed := checkUnchanged(ctx, e.Session, e.plan.Failed, e.good); errors.Is(changed, warehouse.ErrTableChanged) {
		return fmt.Errorf("%w, after which: %w", changed, err)
	}
	return err
}
