// Package recovery runs plans on a warehouse: counted, staged, applied in batches under the lock, undone, or watched.
package recovery

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"time"

	"github.com/snowmend/snowmend/generate"
	"github.com/snowmend/snowmend/generate/diagnostic"
	"github.com/snowmend/snowmend/generate/query"
	"github.com/snowmend/snowmend/generate/recipe"
	"github.com/snowmend/snowmend/generate/route"
	"github.com/snowmend/snowmend/generate/store"
	"github.com/snowmend/snowmend/internal/ledger"
	"github.com/snowmend/snowmend/schema"
	"github.com/snowmend/snowmend/schema/iglu"
	"github.com/snowmend/snowmend/schema/table"
	"github.com/snowmend/snowmend/templates"
	"github.com/snowmend/snowmend/warehouse"
)

// Request is a generate.Input without the fields that BuildPlan reads from the warehouse.
type Request struct {
	generate.Input
	GoodName, FailedName table.Name
}

// CollectSchemas fetches the schemas that rules require. A missing schema is reported at the rule that names it.
func CollectSchemas(ctx context.Context, resolver *iglu.Resolver, rules []recipe.Rule) (*schema.Set, error) {
	set, err := resolver.CollectSchemas(ctx, route.ListRequiredSchemas(rules))
	joined, isJoined := err.(interface{ Unwrap() []error }) //nolint:errorlint // only the outermost join is meant
	if !isJoined {
		return set, err
	}
	var problems recipe.Problems
	for _, cause := range joined.Unwrap() {
		criterionErr, ok := errors.AsType[*iglu.CriterionError](cause)
		if !ok || errors.Is(cause, iglu.ErrUnreachable) {
			return nil, cause
		}
		for i := range rules {
			if criterion, hasTarget := route.GetTargetCriterion(&rules[i]); hasTarget && criterion == criterionErr.Criterion {
				problems.AddProblem(rules[i].At, "%v", criterionErr.Err)
			}
		}
	}
	return set, problems.GetError()
}

// readTables fills in the dialect and both tables' columns. The window is fixed by then.
func (r *Request) readTables(ctx context.Context, session warehouse.Warehouse) (err error) {
	if r.Dialect, err = templates.LoadDialect(session.GetDialectName()); err != nil {
		return err
	}
	if r.Good, err = session.ReadTable(ctx, r.GoodName); err != nil {
		return fmt.Errorf("the good table: %w", err)
	}
	if r.Failed, err = session.ReadTable(ctx, r.FailedName); err != nil {
		return fmt.Errorf("the failed table: %w", err)
	}
	return nil
}

// BuildPlan reads the tables and plans the request.
func (r Request) BuildPlan(ctx context.Context, session warehouse.Warehouse) (*generate.Plan, error) {
	if err := r.readTables(ctx, session); err != nil {
		return nil, err
	}
	goodLedger, err := ledger.New(session, r.Good)
	if err != nil {
		return nil, err
	}
	if r.Keys, err = goodLedger.FindKeysTable(ctx); err != nil {
		return nil, err
	}
	usageSQL, err := generate.RenderColumnUsage(r.Input)
	if err != nil {
		return nil, err
	}
	// If usageSQL is empty, no column missing from the target affects the plan.
	r.Usage = store.NewColumnUsage()
	if usageSQL != "" {
		err = session.RunQuery(ctx, warehouse.Statement{SQL: usageSQL}, func(row warehouse.Row) error {
			r.Usage.AddRow(row[0].String, row[1].String, row[2].String)
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	if err := FindNullableFields(ctx, session, r.Input); err != nil {
		return nil, err
	}
	if r.OldestCandidate, err = FindOldestCandidate(ctx, session, r.Input); err != nil {
		return nil, err
	}
	return generate.New(r.Input)
}

// FindNullableFields runs the queries of generate.FindNullableFields.
func FindNullableFields(ctx context.Context, session warehouse.Warehouse, in generate.Input) error {
	return generate.FindNullableFields(in, func(sql string) (texts []string, err error) {
		err = session.RunQuery(ctx, warehouse.Statement{SQL: sql}, func(row warehouse.Row) error {
			texts = append(texts, row[0].String)
			return nil
		})
		return texts, err
	})
}

// FindOldestCandidate runs the queries of generate.FindOldestCandidate.
func FindOldestCandidate(ctx context.Context, session warehouse.Warehouse, in generate.Input) (time.Time, error) {
	return generate.FindOldestCandidate(in, func(sql string) (oldest time.Time, err error) {
		err = session.RunQuery(ctx, warehouse.Statement{SQL: sql}, func(row warehouse.Row) error {
			if !row[0].Valid {
				return nil
			}
			micros, err := strconv.ParseInt(row[0].String, 10, 64)
			oldest = time.UnixMicro(max(micros, 0)).UTC() // the year 1 would be the zero time.Time
			return err
		})
		return oldest, err
	})
}

// checkUnchanged returns warehouse.ErrTableChanged if a loader has altered any of tables since it was read.
func checkUnchanged(ctx context.Context, session warehouse.Warehouse, tables ...*table.Table) error {
	for _, planned := range tables {
		live, err := session.ReadTable(ctx, planned.Name)
		if err != nil {
			return err
		}
		if !reflect.DeepEqual(live.Columns, planned.Columns) {
			return fmt.Errorf("%w: %s", warehouse.ErrTableChanged, planned.Name)
		}
	}
	return nil
}

// BindSalt returns sql as a statement, with plan's PII salt as a parameter if plan uses one.
func BindSalt(plan *generate.Plan, sql string) warehouse.Statement {
	if !plan.Statements.IsSalted() {
		return warehouse.Statement{SQL: sql}
	}
	return warehouse.Statement{SQL: sql, Params: map[string]string{query.SaltParameter: plan.PII.Salt}}
}

// CheckSalt rejects a plan that hashes without a salt.
func CheckSalt(plan *generate.Plan) error {
	if plan.Statements.IsSalted() && plan.PII.Salt == "" {
		return diagnostic.Rejection{"the PII rules cover this data and their file has no salt; set SNOWMEND_PII_SALT to the pipeline's"}
	}
	return nil
}

// addColumns makes a plan's additions to its target.
func addColumns(ctx context.Context, session warehouse.Warehouse, plan *generate.Plan) error {
	if len(plan.Additions) == 0 {
		return nil
	}
	if patcher, ok := session.(warehouse.Patcher); ok {
		return patcher.PatchSchema(ctx, plan.Target.Name, plan.Additions)
	}
	statements, err := plan.RenderAdditions()
	if err != nil {
		return err
	}
	return runStatements(ctx, session, statements...)
}

func runStatements(ctx context.Context, session warehouse.Warehouse, statements ...string) error {
	for _, sql := range statements {
		if err := session.RunStatement(ctx, warehouse.Statement{SQL: sql}); err != nil {
			return err
		}
	}
	return nil
}
