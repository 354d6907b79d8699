package export

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/snowmend/snowmend/schema/schematest"
	"github.com/snowmend/snowmend/schema/table"
)

const (
	plainHeader = "table_schema,table_name,column_name,ordinal_position,data_type,is_nullable\n"
	firstRow    = "atomic,events,event_id,1,STRING,NO\n"
	secondRow   = "atomic,events,cart,2,\"STRUCT<a INT64, b STRING>\",YES\n"
	plainCSV    = plainHeader + firstRow + secondRow
	firstJSON   = `{"table_schema": "atomic", "table_name": "events", "column_name": "event_id", "ordinal_position": "1", "data_type": "STRING", "is_nullable": "NO"}`
	secondJSON  = `{"TABLE_SCHEMA": "atomic", "TABLE_NAME": "events", "COLUMN_NAME": "cart", "ORDINAL_POSITION": 2, "DATA_TYPE": "STRUCT<a INT64, b STRING>", "IS_NULLABLE": true, "NUMERIC_SCALE": null}`
)

func readTexts(t testing.TB, texts ...string) (*Export, error) {
	var files []string
	for _, text := range texts {
		files = append(files, schematest.WriteFile(t, filepath.Join(t.TempDir(), "columns"), text))
	}
	return Read(files, schematest.CatalogTypeNames)
}

func readEventsTable(t *testing.T, texts ...string) (*table.Table, error) {
	export, err := readTexts(t, texts...)
	if err != nil {
		return nil, err
	}
	return export.FindTable("atomic.events")
}

func formatColumns(definition *table.Table) string {
	return schematest.FormatType(&table.Type{Kind: table.Struct, Fields: definition.Columns})
}

func TestExportFileVariants(t *testing.T) {
	separated := func(by string) string {
		return strings.NewReplacer(", ", ", ", ",", by, `"`, "").Replace(plainCSV)
	}
	for name, files := range map[string][]string{
		"plain":               {plainCSV},
		"mark and CRLF":       {"\ufeff" + strings.ReplaceAll(plainCSV, "\n", "\r\n")},
		"CR alone":            {strings.ReplaceAll(plainCSV, "\n", "\r")},
		"no last line end":    {strings.TrimSpace(plainCSV)},
		"upper-case header":   {strings.ToUpper(plainHeader) + firstRow + secondRow},
		"header with spaces":  {strings.NewReplacer("_", " ", ",", ", ").Replace(plainHeader) + firstRow + secondRow},
		"semicolons":          {"sep=;\n" + separated(";")},
		"pipes":               {separated("|")},
		"UTF-16 with tabs":    {schematest.Must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(separated("\t")))},
		"title and blanks":    {"Our \"events\" columns,,,,,\n\n" + plainHeader + "\n" + firstRow + ",,,,,\n  \n" + secondRow + "\n"},
		"title in brackets":   {"[prod] columns\n" + plainCSV},
		"empty last column":   {strings.ReplaceAll(plainCSV, "\n", ",\n")},
		"index column":        {"," + plainHeader + "0," + firstRow + "1," + secondRow},
		"numbers reformatted": {strings.NewReplacer(",1,", ",1.0,", ",2,", ",2E+00,").Replace(plainCSV)},
		"any order":           {plainHeader + secondRow + firstRow},
		"files pasted":        {plainHeader + firstRow + plainHeader + secondRow},
		"files that overlap":  {plainHeader + secondRow, plainCSV},
		"JSON array":          {"[\n" + firstJSON + ",\n" + secondJSON + "\n]\n"},
		"JSON lines":          {firstJSON + "\r\n\r\n" + secondJSON + "\r\n"},
		"CSV and JSON":        {plainHeader + firstRow, secondJSON},
		"a broken side table": {plainCSV + "atomic,other,a,7,STRUCT<,YES\n"},
	} {
		t.Run(name, func(t *testing.T) {
			definition, err := readEventsTable(t, files...)
			if err != nil {
				t.Fatal(err)
			}
			schematest.AssertEqual(t, formatColumns(definition), "{event_id:string! cart:{a:int64 b:string}}")
		})
	}
}

func TestBigQueryExport(t *testing.T) {
	definition := schematest.Must(readEventsTable(t, `table_catalog,table_schema,table_name,column_name,ordinal_position,is_nullable,data_type,is_generated,is_hidden,is_partitioning_column
my-project,atomic,events,tr_total,1,YES,NUMERIC,NEVER,NO,NO
my-project,atomic,events,_PARTITIONTIME,,YES,TIMESTAMP,NEVER,YES,YES
my-project,atomic,events,_PARTITIONDATE,null,YES,DATE,NEVER,YES,NO
`))
	schematest.AssertEqual(t, []any{definition.Name, formatColumns(definition), definition.Partition}, "[my-project.atomic.events {tr_total:decimal(38,9)} {_PARTITIONTIME 8784h0m0s false 0s}]")
}

func TestSnowflakeExport(t *testing.T) {
	definition := schematest.Must(readEventsTable(t, `TABLE_SCHEMA,TABLE_NAME,COLUMN_NAME,ORDINAL_POSITION,IS_NULLABLE,DATA_TYPE,CHARACTER_MAXIMUM_LENGTH,NUMERIC_PRECISION,NUMERIC_SCALE
ATOMIC,EVENTS,APP_ID,1,YES,TEXT,16777216,,
ATOMIC,EVENTS,GEO_CITY,2,YES,TEXT,75,,
ATOMIC,EVENTS,MARGIN,3,YES,NUMBER,,9,4
ATOMIC,EVENTS,TR_TAX,4,YES,NUMBER,,,
ATOMIC,EVENTS,TXN_ID,5,YES,NUMBER,,,
ATOMIC,EVENTS,CART,6,YES,OBJECT,,,
`))
	schematest.AssertEqual(t, formatColumns(definition), "{APP_ID:string GEO_CITY:string(75) MARGIN:decimal(9,4) TR_TAX:decimal(18,2) TXN_ID:decimal(38,0) CART:json_object}")
}

func TestSnowflakeVirtualColumnsAreGenerated(t *testing.T) {
	definition := schematest.Must(readEventsTable(t, `TABLE_SCHEMA,TABLE_NAME,COLUMN_NAME,ORDINAL_POSITION,IS_NULLABLE,DATA_TYPE,KIND
ATOMIC,EVENTS,SEEN,1,YES,DATE,COLUMN
ATOMIC,EVENTS,DAY,2,YES,DATE,VIRTUAL_COLUMN
`))
	schematest.AssertEqual(t, []any{definition.Columns[0].Generated, definition.Columns[1].Generated}, "[false true]")
}

func TestDatabricksExport(t *testing.T) {
	definition := schematest.Must(readEventsTable(t, `table_schema,table_name,column_name,ordinal_position,is_nullable,full_data_type,data_type,numeric_precision,numeric_scale,partition_index,is_generated
atomic,events,txn_id,0,YES,int,INT,10,0,null,NO
atomic,events,cart,1,YES,"array<struct<a:decimal(9,2)>>",ARRAY,null,null,null,NO
atomic,events,load_tstamp_date,2,NO,date,DATE,null,null,0,NO
`))
	schematest.AssertEqual(t, formatColumns(definition), "{txn_id:int32 cart:[{a:decimal(9,2)}] load_tstamp_date:date!}")
	schematest.AssertEqual(t, []any{definition.Partition, definition.Columns[2].Generated}, "[{load_tstamp_date 24h0m0s false 0s} true]")
}

func TestInvalidExports(t *testing.T) {
	for expected, text := range map[string]string{
		"columns:2: atomic.events has no column at ordinal_position 1": plainHeader + secondRow,
		"columns:5: atomic.events has no column at ordinal_position 3": "title\n" + plainCSV + "atomic,events,z,4,STRING,NO\n",
		`columns:4: column "z" of atomic.events contradicts`:           plainCSV + "atomic,events,z,2,STRING,NO\n",
		`column "cart" of atomic.events contradicts`:                   plainCSV + "atomic,events,cart,3,STRING,NO\n",
		`columns:4: column "z": it has no ordinal_position`:            plainCSV + "atomic,events,z,,STRING,NO\n",
		`column "_z": it has no ordinal_position`:                      plainCSV + "atomic,events,_z,,STRING,NO\n",
		`ordinal_position is "1,003"`:                                  plainCSV + "atomic,events,z,\"1,003\",STRING,NO\n",
		`ordinal_position is "3.000"`:                                  plainCSV + "atomic,events,z,3.000,STRING,NO\n",
		`is_nullable is "WAHR"`:                                        plainCSV + "atomic,events,z,3,STRING,wahr\n",
		"on Databricks, full_data_type":                                plainCSV + "atomic,events,z,3,STRUCT,NO\n",
		"columns:4:1: the row has 3 cells":                             plainCSV + "atomic,events,z",
		"columns:3:1: the row has 7 cells":                             strings.ReplaceAll(plainCSV, `"`, ""),
		"not valid CSV":                                                plainCSV[:len(plainCSV)-9],
		"columns:4: the row has no column_name":                        plainCSV + "3 rows,events,,,,\n",
		"lacks ordinal_position and is_nullable":                       "table_name,column_name,data_type\nevents,a,STRING\n",
		"no header row names column_name":                              firstRow,
		"exactly 1000 rows":                                            plainHeader + strings.Repeat(firstRow, 1000),
		"remove the ``` lines":                                         "```csv\n" + plainCSV + "```",
		"JSON with no comment":                                         "// exported\n" + firstJSON,
		"lists no columns":                                             plainHeader,
		"not valid JSON":                                               "[" + firstJSON + ",",
		"columns:2:1: not a whole JSON object":                         firstJSON + "\n" + secondJSON[:40],
		"columns:2:1: not valid JSON":                                  firstJSON + "\n]" + secondJSON,
	} {
		_, err := readEventsTable(t, text)
		schematest.AssertError(t, err, expected)
	}
	_, err := Read([]string{"columns.xlsx"}, schematest.CatalogTypeNames)
	schematest.AssertError(t, err, "save the sheet as CSV")
}

func TestFindByTrailingParts(t *testing.T) {
	text := "table_catalog," + plainHeader
	for _, name := range []string{"db,good,events", "db,failed,events", "example.com:p,x,events", "db,good,Users", "db,good,users", "db,failed,USERS", ",bare,lone"} {
		text += name + ",a,1,STRING,YES\n"
	}
	export := schematest.Must(readTexts(t, text))
	for name, expected := range map[string]string{
		"GOOD.EVENTS": "db.good.events", "`db.failed.events`": "db.failed.events", "example.com:p.x.events": "example.com:p.x.events",
		`good."Users"`: "db.good.Users", "lone": "bare.lone", "db.bare.lone": "bare.lone",
	} {
		schematest.AssertEqual(t, schematest.Must(export.FindTable(name)).Name, expected)
	}
	for name, expected := range map[string]string{
		"events": "several tables", "users": "several tables", "good.USERS": "several tables",
		"other.good.events": "has no table", "good.event": `did you mean "good.events"?`,
	} {
		_, err := export.FindTable(name)
		schematest.AssertError(t, err, expected)
	}
}

func TestExportRoundTrip(t *testing.T) {
	timestampType := table.Type{Kind: table.Timestamp}
	tables := []*table.Table{
		{
			Name:      table.Name{Catalog: "db", Schema: "atomic", Name: "events"},
			Columns:   []table.Field{{Name: "=1+1", Type: timestampType}, {Name: "'a,\"b\nc", Type: timestampType, NotNull: true}, {Name: "load_tstamp", Type: timestampType, Generated: true}},
			Partition: table.Partition{Column: "load_tstamp", Span: time.Hour, Required: true, Expiry: 90 * 24 * time.Hour}, PipelineOwned: true,
		},
		{
			Name: table.Name{Catalog: "", Schema: "atomic", Name: "failed"}, Columns: []table.Field{{Name: "load_tstamp_date", Type: timestampType}},
			Partition: table.Partition{Column: "_PARTITIONTIME", Span: 24 * time.Hour}, View: true,
		},
	}
	exportTime := time.Date(2026, 3, 4, 5, 6, 7, 0, time.UTC)
	var out strings.Builder
	if err := Write(&out, tables, func(table.Type) string { return "TIMESTAMP" }, exportTime); err != nil {
		t.Fatal(err)
	}
	export := schematest.Must(readTexts(t, out.String()))
	if diff := cmp.Diff(tables, export.Tables); diff != "" || !export.ExportedAt.Equal(exportTime) {
		t.Errorf("made at %v\n%s", export.ExportedAt, diff)
	}
	if strings.Contains(out.String(), ",=") {
		t.Error("a spreadsheet would run a name as a formula")
	}
	if !schematest.Must(readTexts(t, out.String(), strings.ReplaceAll(plainCSV, "events", "more"))).ExportedAt.IsZero() {
		t.Error("expected a zero export time, since one file has no exported_at")
	}
	before, _, _ := strings.Cut(out.String(), "db,atomic,events,load_tstamp")
	_, err := readEventsTable(t, before)
	schematest.AssertError(t, err, "has 2 of its 3 columns")
}

func FuzzReadExport(f *testing.F) {
	for _, seed := range []string{plainCSV, firstJSON + "\n" + secondJSON, "[" + firstJSON + "]"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if definition, err := readEventsTable(t, text); err == nil && len(definition.Columns) == 0 {
			t.Error("a table with no columns")
		}
	})
}

func BenchmarkReadExport2000(b *testing.B) {
	var text strings.Builder
	text.WriteString(plainHeader)
	for i := range 4000 {
		fmt.Fprintf(&text, "atomic,t%d,c%d,%d,\"ARRAY<STRUCT<%sz BOOL>>\",YES\n", i%2, i, 1+i/2, strings.Repeat("some_field STRING NOT NULL, ", 10))
	}
	files := []string{schematest.WriteFile(b, filepath.Join(b.TempDir(), "columns"), text.String())}
	for b.Loop() {
		schematest.Must(schematest.Must(Read(files, schematest.CatalogTypeNames)).FindTable("t1"))
	}
}
