package ledger

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/snowmend/snowmend/generate/diagnostic"
	"github.com/snowmend/snowmend/generate/expr"
	"github.com/snowmend/snowmend/schema/table"
	"github.com/snowmend/snowmend/warehouse"
)

// Each format adds nullable columns to the shared tables, and may add states. To add a column, append it to
// its record's fields and increment Format.
//
// A migration adds the columns, and then sets format_version in the UPDATE that takes the lock. Older versions name
// the columns that they use, so a migration that is killed or loses the lock leaves a valid ledger of the old format.

// HasCurrentFormat reports whether the ledger needed no migration when its lock row was last read. TryLock migrates it.
func (l *Ledger) HasCurrentFormat() bool { return l.format == Format }

// readFormat sets l.format, and rejects a format newer than Format.
func (l *Ledger) readFormat(ctx context.Context) error {
	l.format = 0
	_, err := l.session.ReadTable(ctx, l.lock)
	if errors.Is(err, warehouse.ErrNoTable) {
		return nil
	} else if err != nil {
		return err
	}
	// Only this column exists in every format.
	l.format, err = l.queryInteger(ctx, "selection", tableView{Table: l.lock, Items: []expr.Item{{Value: expr.ReadAlias("format_version", expr.Int64)}}, Where: expr.True})
	return cmp.Or(err, checkFormat(l.format, l.lock))
}

func checkFormat(format int64, table table.Name) error {
	if format > Format {
		return diagnostic.Rejection{fmt.Sprintf("%s is in ledger format %d, and this snowmend knows only %d; upgrade snowmend", table, format, Format)}
	}
	return nil
}

// createIfAbsent creates the lock table last, so that its format_version holds for the shared tables. It is safe to race and to repeat.
func (l *Ledger) createIfAbsent(ctx context.Context) error {
	exists, err := l.CheckExists(ctx)
	if err != nil || l.format != 0 {
		return err
	}
	if err := l.migrateSharedTables(ctx); err != nil {
		return err
	}
	row := lockRow{format: Format}
	if exists { // the lock table was dropped, perhaps to free it after a crash
		if row.lastBatch, err = l.findLastPendingBatch(ctx); err != nil {
			return err
		}
	}
	return l.runTemplate(ctx, "create_with_row", tableView{Table: l.lock, Items: buildLiterals(row.listFields())})
}

// findLastPendingBatch returns "" if no key is pending. A batch id is RUN/GENERATION, and both parts grow with time.
func (l *Ledger) findLastPendingBatch(ctx context.Context) (batchID string, err error) {
	err = l.queryTemplate(ctx, "last_batch", tableView{Table: l.keys, Where: l.buildScopeCondition(isIn("state", pending))}, func(row warehouse.Row) error {
		batchID = row[0].String
		return nil
	})
	return batchID, err
}

// migrateSharedTables creates the missing tables and columns. It is safe to race and to repeat.
func (l *Ledger) migrateSharedTables(ctx context.Context) error {
	for _, table := range []table.Table{
		*l.DescribeKeys(), l.describeSharedTable(l.runs, new(Run).listFields()), l.describeSharedTable(l.watches, new(Watch).listFields()),
	} {
		if err := l.runTemplate(ctx, "create_if_absent", table); err != nil {
			return err
		}
		if err := l.addMissingColumns(ctx, table); err != nil {
			return fmt.Errorf("migrating %s to ledger format %d: %w", table.Name, Format, err)
		}
	}
	return nil
}

func (l *Ledger) describeSharedTable(name table.Name, fields []field) table.Table {
	definition := table.Table{Name: name}
	for _, f := range append([]field{{"good_table", new(string)}}, fields...) {
		definition.Columns = append(definition.Columns, table.Field{Name: l.dialect.FoldName(f.column), Type: f.buildLiteral().Type})
	}
	return definition
}

func (l *Ledger) addMissingColumns(ctx context.Context, expected table.Table) error {
	actual, err := l.session.ReadTable(ctx, expected.Name)
	if err != nil {
		return err
	}
	for _, column := range expected.Columns {
		if actual.FindColumn(column.Name) != nil {
			continue
		}
		if addErr := l.addColumn(ctx, expected.Name, column); addErr != nil {
			// A concurrent migration may have added it first.
			if actual, err = l.session.ReadTable(ctx, expected.Name); err != nil || actual.FindColumn(column.Name) == nil {
				return cmp.Or(err, addErr)
			}
		}
	}
	return nil
}

func (l *Ledger) addColumn(ctx context.Context, tableName table.Name, column table.Field) error {
	addition := table.Addition{Field: column}
	if patcher, ok := l.session.(warehouse.Patcher); ok {
		return patcher.PatchSchema(ctx, tableName, []table.Addition{addition})
	}
	return l.runTemplate(ctx, "add_column", struct {
		Table table.Name
		table.Addition
	}{tableName, addition})
}
