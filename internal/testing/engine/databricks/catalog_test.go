package databricks

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/snowmend/snowmend/internal/exit"
	"github.com/snowmend/snowmend/internal/testing/workload"
	"github.com/snowmend/snowmend/schema/table"
)

// assertExit runs the binary, and asserts its exit status and a substring of its output.
func (w workloadFixture) assertExit(arguments string, expectedStatus exit.Status, expectedText string) {
	w.Helper()
	command := w.BuildCommand(arguments)
	output, err := command.CombinedOutput()
	if command.ProcessState.ExitCode() != int(expectedStatus) || !strings.Contains(string(output), expectedText) {
		w.Errorf("snowmend %s: %v, expected status %d and %q\n%s", arguments, err, expectedStatus, expectedText, output)
	}
}

func TestNoCommandWritesAnExternalTableOnS3(t *testing.T) {
	w := newWorkload(t, workload.Size{Rows: 12, Schemas: 1})
	w.ExecuteTemplate("create_failed", " TBLPROPERTIES ('test.location' = 's3://lake/failed')")
	w.ExecuteTemplate("fill_failed", "")
	w.ExecuteTemplate("create_good", " TBLPROPERTIES ('test.location' = 's3://lake/events')")
	w.assertQueryResult("CREATE TABLE "+w.SchemaName+".managed AS SELECT * FROM "+w.SchemaName+".events", "")
	const message = "events is unsafe to write: it is an external table on S3"
	for _, arguments := range []string{
		"apply recipe.yaml --yes --add-columns", "apply recipe.yaml --dry-run", "watch recipe.yaml --once", "sql recipe.yaml",
		"stage recipe.yaml --good " + w.SchemaName + ".managed --into " + w.SchemaName + ".events", "doctor",
	} {
		w.assertExit(arguments, exit.Refused, message)
	}
	w.assertQueryResult(fmt.Sprintf("SELECT DISTINCT table_name FROM system.information_schema.columns WHERE table_schema = '%s'", w.table.Schema), "events failed managed")
	w.AssertEventCount("events", 0)

	w.assertExit("sql recipe.yaml --select", exit.Done, "SELECT")
	w.RunSnowmend("stage recipe.yaml")
	w.AssertEventCount("snowmend_staged_events", 12)

	runID := regexp.MustCompile(`\d{8}-\d{6}-\w+`).Find(w.RunSnowmend("apply recipe.yaml --yes --json --good " + w.SchemaName + ".managed"))
	w.assertQueryResult("ALTER TABLE "+w.SchemaName+".managed SET TBLPROPERTIES ('test.location' = 's3a://lake/managed')", "")
	w.assertExit(fmt.Sprintf("undo %s --yes --good %s.managed", runID, w.SchemaName), exit.Refused, "managed is unsafe to write")
	w.AssertEventCount("managed", 12)
}

func TestTableRejectsStaleCatalogColumns(t *testing.T) {
	f := newFixture(t)
	const items = "items ARRAY<STRUCT<`a:b`: INT, `c, d>`: DECIMAL(9,2)>>"
	f.assertQueryResult("CREATE TABLE $t (id VARCHAR(9), tags MAP<STRING, STRUCT<a: INT>>, "+items+")", "")
	const otherColumns = "tags MAP<STRING, STRUCT<a: INT>>, "
	for catalogColumns, expectedColumn := range map[string]string{
		otherColumns + items + ", ID STRING":                                    "", // only the order and the letter case differ
		otherColumns + "id STRING":                                              "items",
		otherColumns + "id STRING, items ARRAY<STRUCT<`a:b`: INT>>":             "items",
		otherColumns + "id STRING, " + strings.Replace(items, "9,2", "9,1", 1):  "items",
		otherColumns + "id STRING, " + strings.Replace(items, "INT", "LONG", 1): "items",
		otherColumns + "id STRING, dropped INT, " + items:                       "dropped",
	} {
		f.assertQueryResult("ALTER TABLE $t SET TBLPROPERTIES ('test.catalogColumns' = '"+catalogColumns+"')", "")
		_, err := f.session.ReadTable(t.Context(), f.table)
		if expectedColumn == "" {
			f.requireNoError(err)
		} else if !regexp.MustCompile(`column "` + expectedColumn + `" .* REPAIR TABLE .* SYNC METADATA`).MatchString(fmt.Sprint(err)) {
			t.Errorf("with catalog columns %s, Table returned %v", catalogColumns, err)
		}
	}
}

func TestInformationSchemaMatchesDescribeAsJSON(t *testing.T) {
	f := newFixture(t)
	var fields []string
	for i := range 40 { // more than the plain DESCRIBE prints
		fields = append(fields, fmt.Sprintf("f%d: DECIMAL(18,2)", i))
	}
	f.assertQueryResult("CREATE TABLE $t (id VARCHAR(36) NOT NULL, at TIMESTAMP, items ARRAY<STRUCT<"+strings.Join(fields, ", ")+">>, load_tstamp_date DATE NOT NULL) "+
		"COMMENT 'events' PARTITIONED BY (load_tstamp_date) TBLPROPERTIES ('test.location' = 's3://lake/events')", "")
	expected, err := f.session.ReadTable(t.Context(), f.table)
	f.requireNoError(err)
	f.assertQueryResult("ALTER TABLE $t SET TBLPROPERTIES ('test.rejectDescribeAsJson' = 'true')", "")
	actual, err := f.session.ReadTable(t.Context(), f.table)
	f.requireNoError(err)
	if diff := cmp.Diff(expected, actual); diff != "" || actual.WriteRestriction == "" || actual.Partition.Column == "" {
		t.Errorf("Table returned %+v\n%s", actual, diff)
	}
}

func TestANullStructViolatesANestedNotNullConstraint(t *testing.T) {
	f := newFixture(t)
	f.assertQueryResult("CREATE TABLE $t (n INT, event STRUCT<id: INT NOT NULL>)", "")
	for _, value := range []string{"NULL", "named_struct('id', CAST(NULL AS INT))"} {
		if _, err := f.queryFirstColumn("INSERT INTO $t SELECT 1, " + value); !strings.Contains(fmt.Sprint(err), "NOT_NULL") {
			t.Errorf("inserting %s returned %v", value, err)
		}
	}
	table, err := f.session.ReadTable(t.Context(), f.table)
	if f.requireNoError(err); !table.FindColumn("event").NotNull {
		t.Error("the driver reports the struct as nullable")
	}
}

func TestApplyHoldsEventsThatViolateANestedNotNullConstraint(t *testing.T) {
	w := newWorkload(t, workload.Size{Rows: 3, Schemas: 1})
	w.ExecuteTemplate("create_failed", "")
	w.ExecuteTemplate("fill_failed", "")
	w.ExecuteTemplate("create_good", "")
	const columnName = "unstruct_event_com_example_order_1"
	good, err := w.session.ReadTable(t.Context(), w.table.WithName("events"))
	w.requireNoError(err)
	good.Columns = append(good.Columns, table.Field{Name: columnName, NotNull: true, Type: table.Type{
		Kind: table.Struct, Fields: []table.Field{{Name: "id", Type: table.Type{Kind: table.Int64}, NotNull: true}},
	}})
	w.assertQueryResult("DROP TABLE "+w.SchemaName+".events", "")
	w.requireNoError(local.CreateTable(t.Context(), good))
	w.assertQueryResult("ALTER TABLE "+w.SchemaName+".failed ADD COLUMNS ("+columnName+" STRUCT<id: BIGINT>)", "")
	// One event has the field, one has a NULL field, and one has a NULL struct.
	w.assertQueryResult("UPDATE "+w.SchemaName+".failed SET "+columnName+
		" = CASE event_id WHEN md5('0') THEN named_struct('id', 7) WHEN md5('1') THEN named_struct('id', NULL) END", "")

	w.assertExit("apply recipe.yaml --yes --json", exit.Done, `"held": 2`)
	w.assertQueryResult("SELECT "+columnName+".id FROM "+w.SchemaName+".events", "7")
}
