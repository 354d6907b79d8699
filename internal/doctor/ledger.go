package doctor

import (
	"context"
	"crypto/rand"
	"strings"

	"github.com/snowmend/snowmend/internal/ledger"
	"github.com/snowmend/snowmend/schema/table"
	"github.com/snowmend/snowmend/warehouse"
)

// CheckLedger checks that the good table's ledger can be read if there is one, and that tables can be made beside it.
func (target Target) CheckLedger(ctx context.Context, good table.Name) Finding {
	const check = "ledger"
	definition, err := target.ReadTable(ctx, good)
	if err != nil {
		return NewFinding(check, Skipped, "there is no good table")
	}
	if warehouse.CheckWritable(definition) != nil {
		return NewFinding(check, Skipped, "the good table is unsafe to write, so no ledger is needed")
	}
	if _, err := ledger.Read(ctx, target.Warehouse, definition, func(runLedger *ledger.Ledger) ([]*ledger.Run, error) { return runLedger.ListRuns(ctx) }); err != nil {
		return NewFinding(check, Failed, "the snowmend_* tables beside %s cannot be read: %v", good, err)
	}
	// The name is random, so that the DROP cannot affect another table.
	temporaryTable := table.Table{
		Name:    good.WithName(target.SQL.FoldName("snowmend_doctor_" + strings.ToLower(rand.Text()))),
		Columns: []table.Field{{Name: target.SQL.FoldName("unused"), Type: table.Type{Kind: table.String}}},
	}
	if err := target.runTemplate(ctx, "create_if_absent", temporaryTable); err != nil {
		return NewFinding(check, Warning, "no table can be made beside %s, which apply and watch need for their ledger and work tables: %v", good, err)
	}
	if err := target.runTemplate(context.WithoutCancel(ctx), "drop_table", temporaryTable.Name); err != nil {
		return NewFinding(check, Warning, "the empty table %s was made but cannot be dropped, so runs will leave work tables behind too: %v", temporaryTable.Name, err)
	}
	return NewFinding(check, OK, "its tables can be made beside %s", good)
}

func (target Target) runTemplate(ctx context.Context, template string, view any) error {
	sql, err := target.SQL.Render(template, view)
	if err != nil {
		return err
	}
	return target.RunStatement(ctx, warehouse.Statement{SQL: sql})
}
