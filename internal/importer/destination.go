package importer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/snowmend/snowmend/generate/expr"
	"github.com/snowmend/snowmend/generate/store"
	"github.com/snowmend/snowmend/internal/exit"
	"github.com/snowmend/snowmend/schema/table"
	"github.com/snowmend/snowmend/templates"
	"github.com/snowmend/snowmend/warehouse"
)

// destination is the imported table. Its methods are safe for concurrent use.
type destination struct {
	name    table.Name
	dialect *templates.Dialect

	// mutex guards the session and live.
	mutex   sync.Mutex
	session warehouse.Warehouse
	loader  warehouse.Loader
	live    *table.Table // nil until the table exists
}

// readTable refreshes d.live, and refuses a table that import did not create.
func (d *destination) readTable(ctx context.Context) error {
	live, err := d.session.ReadTable(ctx, d.name)
	if err != nil {
		return err
	}
	if live.View || live.FindColumn(store.ImportRowHash) == nil || live.FindColumn(store.ImportID) == nil || live.FindColumn(store.LoadTstamp) == nil {
		return exit.Refused.Errorf("%s exists and was not created by snowmend import; set --into to a new table", live.Name)
	}
	d.live = live
	return exit.Refused.MarkError(warehouse.CheckWritable(live))
}

// listInitialColumns returns the columns that the table has before any row adds to them.
func (d *destination) listInitialColumns() (columns []table.Field) {
	if d.live != nil {
		return slices.Clone(d.live.Columns)
	}
	for _, column := range table.ListAtomicColumns() {
		columns = append(columns, table.Field{Name: d.dialect.FoldName(column.Name), Type: column.Type})
	}
	return append(columns, table.Field{Name: d.dialect.FoldName(store.ImportRowHash), Type: expr.Int64}, table.Field{Name: d.dialect.FoldName(store.ImportID), Type: expr.Int64})
}

// loadBatch creates or extends the table so that it has the planned columns, and appends the batch.
func (d *destination) loadBatch(ctx context.Context, rows *batch, planned []table.Field) error {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if d.live == nil {
		if err := d.runTemplate(ctx, "create_if_absent", table.Table{Name: d.name, Columns: planned}); err != nil {
			return fmt.Errorf("create %s: %w", d.name, err)
		}
		if err := d.readTable(ctx); err != nil {
			return err
		}
	}
	if err := d.addColumns(ctx, planned); err != nil {
		return fmt.Errorf("add columns to %s: %w; if the warehouse cannot add them, set --into to a new table", d.name, err)
	}
	file := warehouse.RowFile{Path: rows.file.Name(), RowCount: rows.rowCount, Table: d.live.Name}
	for _, column := range d.live.Columns {
		if rows.columnNames[strings.ToLower(column.Name)] {
			file.Columns = append(file.Columns, column)
		}
	}
	if err := d.loader.LoadRows(ctx, file); err != nil {
		return fmt.Errorf("load %s: %w", d.name, err)
	}
	return nil
}

func (d *destination) listAdditions(planned []table.Field) (additions []table.Addition) {
	for _, column := range planned {
		if live := d.live.FindColumn(column.Name); live == nil {
			additions = append(additions, table.Addition{Field: column})
		} else {
			_, fields := store.ExtendColumn(*live, column.Type)
			additions = append(additions, fields...)
		}
	}
	return additions
}

// addColumns continues after an error if the table has fewer additions left, since a concurrent import may have made the same ones.
func (d *destination) addColumns(ctx context.Context, planned []table.Field) error {
	for additions := d.listAdditions(planned); len(additions) > 0; {
		additionErr := d.applyAdditions(ctx, additions)
		if err := d.readTable(ctx); err != nil {
			return errors.Join(additionErr, err)
		}
		remaining := d.listAdditions(planned)
		if len(remaining) >= len(additions) {
			return cmp.Or(additionErr, warehouse.ErrTableChanged)
		}
		additions = remaining
	}
	return nil
}

func (d *destination) applyAdditions(ctx context.Context, additions []table.Addition) error {
	if patcher, ok := d.session.(warehouse.Patcher); ok {
		return patcher.PatchSchema(ctx, d.live.Name, additions)
	}
	for _, addition := range additions {
		sql, err := store.RenderAddition(d.dialect, d.live.Name, addition)
		if err != nil {
			return err
		}
		if err := d.session.RunStatement(ctx, warehouse.Statement{SQL: sql, ReadsNoData: true}); err != nil {
			return err
		}
	}
	return nil
}

func (d *destination) runTemplate(ctx context.Context, template string, view any) error {
	sql, err := d.dialect.Render(template, view)
	if err != nil {
		return err
	}
	return d.session.RunStatement(ctx, warehouse.Statement{SQL: sql})
}
