package doctor

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/snowmend/snowmend/generate/expr"
	"github.com/snowmend/snowmend/generate/failure"
	"github.com/snowmend/snowmend/generate/query"
	"github.com/snowmend/snowmend/schema/table"
	"github.com/snowmend/snowmend/templates"
	"github.com/snowmend/snowmend/warehouse"
)

// Target is a warehouse to examine. No check changes a row or a table of the user's.
type Target struct {
	warehouse.Warehouse
	SQL *templates.Dialect
}

// CheckConnection runs SELECT 1, since a driver may sign in lazily. It first reads one of tables: a query that names no table would run
// in the default location, which a policy may forbid.
func (target Target) CheckConnection(ctx context.Context, tables ...table.Name) error {
	var err error
	for _, name := range tables {
		if _, err = target.ReadTable(ctx, name); err == nil {
			break
		}
	}
	switch {
	case errors.Is(err, warehouse.ErrNoTable):
		return nil // the warehouse has answered, and the table checks report the error
	case errors.Is(err, warehouse.ErrTransient):
		return err
	}
	return target.RunQuery(ctx, warehouse.Statement{SQL: "SELECT 1", ReadsNoData: true}, func(warehouse.Row) error { return nil })
}

// CheckFailedTable checks that the failed table holds failures, and can be read.
func (target Target) CheckFailedTable(ctx context.Context, name table.Name) Finding {
	const check = "failed"
	table, err := target.checkReadable(ctx, name)
	if err == nil {
		_, err = failure.FindColumn(table)
	}
	if err != nil {
		return NewErrorFinding(check, err)
	}
	return NewFinding(check, OK, "%s has %d columns, and can be read", name, len(table.Columns))
}

// CheckGoodTable checks that the good table holds events, and can be read, inserted into and deleted from.
func (target Target) CheckGoodTable(ctx context.Context, name table.Name) Finding {
	const check = "good"
	table, err := target.checkReadable(ctx, name)
	if err == nil {
		err = warehouse.CheckWritable(table)
	}
	if err != nil {
		return NewErrorFinding(check, err)
	}
	if table.View {
		return NewFinding(check, Failed, "%s is a view; set good to the table that the loader writes", name)
	}
	if err := target.checkPrivilege(ctx, "try_insert", table); errors.Is(err, warehouse.ErrDenied) {
		return NewFinding(check, Warning, "%s can be read but not inserted into, so apply and watch will not work: %v", name, err)
	} else if err != nil {
		return NewFinding(check, Failed, "%s rejects an INSERT: %v", name, err)
	}
	if err := target.checkPrivilege(ctx, "try_delete", table); err != nil {
		return NewFinding(check, Warning, "%s can be inserted into but not deleted from, so undo will not work: %v", name, err)
	}
	if _, err := failure.FindColumn(table); err == nil {
		return NewFinding(check, Warning, "%s has a column of failures, as a failed table does; check that good and failed are not swapped", name)
	}
	if table.PipelineOwned {
		return NewFinding(check, Warning, "%s is a streaming table, so only its pipeline can add columns, and a full refresh may drop recovered rows", name)
	}
	return NewFinding(check, OK, "%s has %d columns, and can be read, inserted into and deleted from", name, len(table.Columns))
}

// privilegeCheckView is the view of the templates in doctor.sql.
type privilegeCheckView struct {
	Table      table.Name
	Columns    []string
	Partitions *expr.Expr // for a table that demands a filter on them
}

func (target Target) renderPrivilegeCheck(template string, table *table.Table) (warehouse.Statement, error) {
	now := time.Now().UTC().Truncate(time.Second)
	view := privilegeCheckView{Table: table.Name, Partitions: query.IsLoadedBetween(table, "", now.Add(-time.Second), now)}
	for _, column := range table.Columns {
		if !column.Generated && (column.NotNull || strings.EqualFold(column.Name, "event_id")) {
			view.Columns = append(view.Columns, target.SQL.ColumnName(column.Name))
		}
	}
	sql, err := target.SQL.Render(template, view)
	return warehouse.Statement{SQL: sql}, err
}

func (target Target) checkReadable(ctx context.Context, name table.Name) (*table.Table, error) {
	table, err := target.ReadTable(ctx, name)
	if errors.Is(err, warehouse.ErrNoTable) {
		return nil, fmt.Errorf("%w%s", err, target.buildMissingTableHint(ctx))
	} else if err != nil {
		return nil, err
	}
	if err := query.CheckEventsTable(table); err != nil {
		return nil, err
	}
	query, err := target.renderPrivilegeCheck("try_select", table)
	if err != nil {
		return nil, err
	}
	return table, target.RunQuery(ctx, query, func(warehouse.Row) error { return nil })
}

// buildMissingTableHint lists up to maxTableCount visible events tables.
func (target Target) buildMissingTableHint(ctx context.Context) string {
	const maxTableCount = 10
	tables, err := target.FindTablesWithColumn(ctx, "collector_tstamp")
	if err != nil || len(tables) == 0 {
		return "\nCheck the setting, and that this user may see the table"
	}
	var names []string
	for _, table := range tables[:min(len(tables), maxTableCount)] {
		names = append(names, table.String())
	}
	return "\nThe events tables that this user can see include " + strings.Join(names, ", ")
}

// checkPrivilege runs a template that changes no row.
func (target Target) checkPrivilege(ctx context.Context, template string, table *table.Table) error {
	statement, err := target.renderPrivilegeCheck(template, table)
	if err != nil {
		return err
	}
	if estimator, ok := target.Warehouse.(warehouse.Estimator); ok {
		_, err := estimator.EstimateBytes(ctx, statement) // a dry run asks for the same privileges
		return err
	}
	return target.RunStatement(ctx, statement)
}
