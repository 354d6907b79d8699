package table_test

import (
	"testing"

	"github.com/snowmend/snowmend/schema/schematest"
	"github.com/snowmend/snowmend/schema/table"
)

func TestAtomicColumns(t *testing.T) {
	columns := table.ListAtomicColumns()
	schematest.AssertEqual(t, []any{len(columns), columns[0].Name, columns[128].Name}, "[129 app_id load_tstamp]")
	for name, expected := range map[string]string{
		"EVENT_ID": "[string true 36]", "page_url": "[string false 10000]", "tr_total": "[decimal(18,2) false 0]",
		"collector_tstamp": "[timestamp true 0]", "txn_id": "[int32 false 0]",
	} {
		column, _ := table.LookupAtomicColumn(name)
		schematest.AssertEqual(t, []any{schematest.FormatType(&column.Type), column.NotNull, column.Limit}, expected)
	}
	if _, found := table.LookupAtomicColumn("contexts"); found {
		t.Error("contexts is no column")
	}
}
