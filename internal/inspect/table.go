package inspect

import (
	"context"
	"fmt"

	"github.com/snowmend/snowmend/generate/failure"
	"github.com/snowmend/snowmend/generate/query"
	"github.com/snowmend/snowmend/internal/ledger"
	"github.com/snowmend/snowmend/schema/table"
	"github.com/snowmend/snowmend/templates"
	"github.com/snowmend/snowmend/warehouse"
)

// ReadTable reads the columns of a table as a user names it, and makes sure that it is one of events, or of failed ones.
func ReadTable(ctx context.Context, session warehouse.Warehouse, text string, isFailedTable bool) (*table.Table, error) {
	name, err := session.ResolveName(text)
	if err != nil {
		return nil, err
	}
	table, err := session.ReadTable(ctx, name)
	if err != nil {
		return nil, err
	}
	if err := query.CheckEventsTable(table); err != nil || !isFailedTable {
		return table, err
	}
	_, err = failure.FindColumn(table)
	return table, err
}

// LoadTables sets s.Dialect, s.Good, s.Failed and s.Keys from s.Warehouse and the table names good and failed.
func (s *Scope) LoadTables(ctx context.Context, good, failed string) (err error) {
	if s.Dialect, err = templates.LoadDialect(s.Warehouse.GetDialectName()); err != nil {
		return err
	}
	if s.Good, err = ReadTable(ctx, s.Warehouse, good, false); err != nil {
		return fmt.Errorf("the good table: %w", err)
	}
	if s.Failed, err = ReadTable(ctx, s.Warehouse, failed, true); err != nil {
		return fmt.Errorf("the failed table: %w", err)
	}
	runLedger, err := ledger.New(s.Warehouse, s.Good)
	if err != nil {
		return err
	}
	s.Keys, err = runLedger.FindKeysTable(ctx)
	return err
}
