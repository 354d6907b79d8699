package recovery

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/snowmend/snowmend/generate"
	"github.com/snowmend/snowmend/generate/diagnostic"
	"github.com/snowmend/snowmend/templates"
	"github.com/snowmend/snowmend/warehouse"
)

// planWithRetry builds request's plan, and rejects it unless it matches options.Expect.
func (r *Runner) planWithRetry(ctx context.Context, request Request, options Options) (plan *generate.Plan, err error) {
	r.reportProgress("planning", 0, 0)
	err = r.runWithRetry(ctx, func(bool) (err error) {
		plan, err = r.buildCheckedPlan(ctx, request, options)
		return err
	})
	return plan, err
}

func (r *Runner) buildCheckedPlan(ctx context.Context, request Request, options Options) (*generate.Plan, error) {
	plan, err := request.BuildPlan(ctx, r.Session)
	if err != nil {
		return nil, err
	}
	return plan, cmp.Or(warehouse.CheckWritable(plan.Good), CheckExpected(plan, options.Expect), CheckSalt(plan))
}

// CheckExpected returns a rejection if hash is set and is not plan's hash.
func CheckExpected(plan *generate.Plan, hash string) error {
	if hash == "" || plan.HasHash(hash) {
		return nil
	}
	return diagnostic.Rejection{fmt.Sprintf("the plan is now %s, not the reviewed %s: a recipe, a schema, the tables, a column that it writes, the window, an option such as --add-columns, or the PII rules differ. Review it again with sql or stage",
		plan.Hash, hash)}
}

// approvePlan checks options' limits and calls options.Confirm before any write. preview has row counts only if one of them required
// counts.
func (r *Runner) approvePlan(ctx context.Context, plan *generate.Plan, options Options) (preview *Report, err error) {
	if options.Confirm != nil || options.MaxRows > 0 && plan.Keys == nil {
		preview, err = r.previewPlan(ctx, plan)
	} else {
		preview = &Report{}
		err = r.runWithRetry(ctx, func(bool) (err error) {
			preview.Bytes, err = estimateBytes(ctx, r.Session, plan)
			return err
		})
	}
	if err != nil {
		return nil, err
	}
	if preview.Bytes > 0 {
		r.Log.Info("estimated the scan", "bytes", preview.Bytes)
	}
	if err := options.checkLimits(preview.Inserted, preview.Bytes); err != nil || options.Confirm == nil || preview.Inserted == 0 {
		return preview, err
	}
	return preview, options.Confirm(preview)
}

func (r *Runner) previewPlan(ctx context.Context, plan *generate.Plan) (report *Report, err error) {
	r.reportProgress("counting", 0, 0)
	err = r.runWithRetry(ctx, func(bool) (err error) {
		report, err = CountOutcomes(ctx, r.Session, plan)
		return err
	})
	return report, err
}

// DryRun returns the counts for request's own window and checks options' limits, without writing.
func (r *Runner) DryRun(ctx context.Context, request Request, options Options) (*Report, error) {
	plan, err := r.planWithRetry(ctx, request, options)
	if err != nil {
		return nil, err
	}
	report, err := r.previewPlan(ctx, plan)
	if err != nil {
		return nil, err
	}
	backlog, err := r.readBacklog(ctx, plan, options)
	if err != nil {
		return report, err
	}
	report.Warnings = append(report.Warnings, backlog.warnings...)
	for _, run := range backlog.resumable {
		report.Warnings = append(report.Warnings, fmt.Sprintf("apply would first finish the window of run %s, which is not counted here", run.ID))
	}
	return report, options.checkLimits(report.Inserted, report.Bytes)
}

// IsRejection reports whether a guard stopped the work.
func IsRejection(err error) bool {
	_, refused := errors.AsType[diagnostic.Rejection](err)
	_, tooLong := errors.AsType[*templates.TooLongError](err)
	return refused || tooLong || errors.Is(err, warehouse.ErrByteLimitExceeded) || errors.Is(err, warehouse.ErrUnsafeWrite)
}
