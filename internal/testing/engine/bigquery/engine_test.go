package bigquery_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/snowmend/snowmend/internal/testing/engine"
	"github.com/snowmend/snowmend/internal/testing/engine/bigquery"
	"github.com/snowmend/snowmend/schema/table"
	"github.com/snowmend/snowmend/warehouse"
)

var (
	testEngine *bigquery.Engine
	errStart   error
)

func TestMain(m *testing.M) {
	started, err := bigquery.StartServer(context.Background())
	if errStart = err; err == nil {
		testEngine = started.(*bigquery.Engine)
		defer testEngine.Close()
	}
	m.Run()
}

// dataset is a test's own dataset, which its SQL calls ~.
type dataset struct {
	*testing.T
	name    table.Name
	session warehouse.Warehouse
}

func newDataset(t *testing.T) dataset {
	t.Helper()
	engine.RequireStarted(t, errStart)
	name, err := testEngine.NewSchema(t.Context())
	requireNoError(t, err)
	session, err := testEngine.Open(t.Context(), warehouse.Options{})
	requireNoError(t, err)
	return dataset{t, name, session}
}

func requireNoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (d dataset) buildStatement(sql string) warehouse.Statement {
	return warehouse.Statement{SQL: strings.ReplaceAll(sql, "~", d.name.String())}
}

func (d dataset) execStatements(statements ...string) {
	d.Helper()
	for _, sql := range statements {
		requireNoError(d.T, d.session.RunStatement(d.Context(), d.buildStatement(sql)))
	}
}

// assertQueryResult checks a query's first column, with its rows joined by spaces.
func (d dataset) assertQueryResult(sql, expected string) {
	d.Helper()
	var actual []string
	requireNoError(d.T, d.session.RunQuery(d.Context(), d.buildStatement(sql), func(row warehouse.Row) error {
		actual = append(actual, row[0].String)
		return nil
	}))
	if strings.Join(actual, " ") != expected {
		d.Errorf("%s returned %q, expected %q", sql, actual, expected)
	}
}

func newColumn(name string, kind table.Kind) table.Field {
	return table.Field{Name: name, Type: table.Type{Kind: kind}}
}

func TestLoadedRowsRoundTrip(t *testing.T) {
	d := newDataset(t)
	item := table.Type{Kind: table.Struct, Fields: []table.Field{newColumn("Select", table.String), newColumn("data", table.JSON)}}
	table := &table.Table{Name: d.name.WithName("odd table-1"), Columns: []table.Field{
		newColumn("text", table.String), newColumn("flag", table.Bool), newColumn("whole", table.Int64), newColumn("real", table.Double),
		newColumn("day", table.Date), newColumn("at", table.Timestamp),
		{Name: "price", Type: table.Type{Kind: table.Decimal, Precision: 18, Scale: 2}},
		{Name: "fine", Type: table.Type{Kind: table.Decimal, Precision: 38, Scale: 20}},
		{Name: "one", Type: item}, {Name: "many", Type: table.Type{Kind: table.Array, Element: &item}},
	}}
	rows := []engine.Row{{
		"text": "'\"\\\n\x00é😀`", "flag": false, "whole": json.Number("-9223372036854775808"), "real": json.Number("1.5e+300"),
		"day": "1969-12-31", "at": "1960-01-02T03:04:05.000006Z", "price": json.Number("-10.5"), "fine": json.Number("0.00000000000000000001"),
		"one":  map[string]any{"data": json.RawMessage(`null`)},
		"many": []any{map[string]any{"select": "", "data": json.RawMessage(`{"a":[1]}`)}, map[string]any{}},
	}}
	for i := range 250 {
		rows = append(rows, engine.Row{"whole": json.Number(fmt.Sprint(i)), "price": json.Number("0")})
	}
	requireNoError(t, testEngine.CreateTable(t.Context(), table))
	requireNoError(t, testEngine.Load(t.Context(), table.Name, rows))
	actual, err := testEngine.ReadRows(t.Context(), table.Name)
	requireNoError(t, err)
	if diff := cmp.Diff(rows, actual); diff != "" {
		t.Error(diff)
	}
}

func TestStatementsChangeTables(t *testing.T) {
	d := newDataset(t)
	d.execStatements(
		"CREATE TABLE `~.t` (id INT64 NOT NULL, note STRING(5), seen TIMESTAMP) CLUSTER BY id OPTIONS (description = 'mine')",
		"INSERT INTO `~.t` (id, note) VALUES (1, 'a'), (2, 'b'), (3, NULL), (4, 'd')",
		"CREATE TABLE IF NOT EXISTS `~.t` AS SELECT 1 AS other",
		"CREATE TABLE `~.gone` OPTIONS (expiration_timestamp = TIMESTAMP_ADD(CURRENT_TIMESTAMP(), INTERVAL 1 DAY)) AS WITH x AS (SELECT 2 AS id) SELECT * FROM x",
		"UPDATE `~.t` SET note = (note || 'x') || 'y', seen = NULL WHERE (id = 1) OR (note = 'd')",
		"DELETE FROM `~`.`t` AS t WHERE EXISTS (SELECT 1 FROM `~.gone` AS g WHERE g.id = t.id)",
		"CREATE OR REPLACE TABLE `~.copy` LIKE `~.t`",
		"INSERT INTO `~.copy` SELECT * FROM `~.t`",
		"DROP TABLE `~.gone`", "DROP TABLE IF EXISTS `~.gone`",
	)
	d.assertQueryResult("SELECT FORMAT('%d=%t', id, note) FROM `~.copy` ORDER BY id", "1=axy 3=NULL 4=dxy")
	if _, err := d.session.ReadTable(t.Context(), d.name.WithName("gone")); !errors.Is(err, warehouse.ErrNoTable) {
		t.Errorf("the dropped table returned %v", err)
	}
	for _, values := range []string{"(NULL, 'a')", "(5, 'longer')"} {
		if d.session.RunStatement(t.Context(), d.buildStatement("INSERT INTO `~.copy` (id, note) VALUES "+values)) == nil {
			t.Errorf("%s was stored", values)
		}
	}
}

func TestJSONKeys(t *testing.T) {
	d := newDataset(t)
	for document, expected := range map[string]string{
		`{"b": {"c": 1}, "a": [{"d": "\n  \"x\": "}], "é -": null, "": 0}`: `["","a","b","é -"]`,
		`{"a.b": 1, "q\"": 2}`: `["\"a.b\"","\"q\\\"\""]`,
		`[{"a": 1}]`:           `[]`,
		`null`:                 `[]`,
	} {
		d.assertQueryResult(fmt.Sprintf("SELECT TO_JSON_STRING(JSON_KEYS((j), 1)) FROM (SELECT PARSE_JSON(%q) AS j)", document), expected)
	}
	d.assertQueryResult("SELECT JSON_KEYS(NULL, 1) IS NULL", "true")
	d.assertQueryResult(`SELECT JSON_KEYS(j[JSON_KEYS(j, 1)[0]], 1)[0] FROM (SELECT JSON '{"a": {"b": 1}}' AS j)`, "b")
}

func TestRejectsUndocumentedSQL(t *testing.T) {
	d := newDataset(t)
	d.execStatements("CREATE TABLE `~.t` (id INT64, tags ARRAY<STRING>)")
	for sql, expected := range map[string]string{
		"SELECT ARRAY_INCLUDES([1], 1)":                   "function not found",
		"SELECT CAST('a' AS STRING(1))":                   "parameterized",
		"SELECT CAST(1 AS INT32)":                         "Type not found",
		"SELECT [1] = [1]":                                "Equality is not defined",
		"SELECT JSON_QUERY(JSON '1', tags[0]) FROM `~.t`": "JSONPath",
		"SELECT 1 AS a, 2 AS A":                           "",
		"SELECT [1, NULL]":                                "",
		"SELECT (SELECT MAX(id) FROM `~.t` AS b WHERE b.id = a.id) FROM `~.t` AS a":                           "de-correlated",
		"SELECT id FROM `~.t` AS a WHERE id = 1 OR EXISTS (SELECT 1 FROM `~.t` AS b WHERE b.id = a.id)":       "de-correlated",
		"SELECT id FROM `~.t` AS a WHERE EXISTS (SELECT 1 FROM `~.t` AS b WHERE b.id = a.id OR b.id IS NULL)": "de-correlated",
		"SELECT a.id FROM `~.t` AS a LEFT JOIN `~.t` AS b ON a.id = b.id OR b.id IS NULL":                     "equality",
	} {
		if err := d.session.RunStatement(t.Context(), d.buildStatement(sql)); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%s returned %v, expected %q", sql, err, expected)
		}
	}
	d.assertQueryResult("SELECT COUNT(*) FROM `~.t` AS a WHERE EXISTS (SELECT 1 FROM UNNEST(tags)) AND NOT EXISTS (SELECT 1 FROM `~.t` AS b WHERE b.id = a.id)", "0")
}

func TestBillsColumnsTimesPartitions(t *testing.T) {
	d := newDataset(t)
	requireNoError(t, testEngine.CreateTable(t.Context(), &table.Table{
		Name:      d.name.WithName("t"),
		Columns:   []table.Field{newColumn("loaded", table.Timestamp), newColumn("id", table.Int64), newColumn("wide", table.String)},
		Partition: table.Partition{Column: "loaded", Required: true},
	}))
	d.execStatements("INSERT INTO `~.t` VALUES ('2026-01-01 10:00:00', 1, REPEAT('x', 98)), ('2026-01-02 10:00:00', 2, REPEAT('x', 98))")
	const firstHour = " WHERE loaded >= '2026-01-01' AND loaded < TIMESTAMP '2026-01-01 01:00:00+00'"
	for sql, expected := range map[string]int64{
		"SELECT * FROM `~.t` WHERE loaded >= '2026-01-01'":                                       2 * 116,
		"SELECT id FROM `~.t` WHERE loaded < '2026-01-02'":                                       16,
		"WITH a AS (SELECT *, LENGTH(wide) AS n FROM `~.t`" + firstHour + ") SELECT id FROM a":   16,
		"WITH a AS (SELECT *, LENGTH(wide) AS n FROM `~.t`" + firstHour + ") SELECT n FROM a":    108,
		"SELECT COUNT(*) FROM `~.t`" + firstHour + " GROUP BY wide":                              108,
		"INSERT INTO `~.t` SELECT * FROM `~.t`" + firstHour:                                      116,
		"DELETE FROM `~.t`" + firstHour:                                                          116,
		"SELECT id FROM `~.t`" + firstHour + " UNION ALL SELECT id + 1 FROM `~.t`" + firstHour:   16,
		"SELECT 1 FROM `~.t`" + firstHour + " QUALIFY ROW_NUMBER() OVER (PARTITION BY wide) = 1": 108,
	} {
		actual, err := d.session.(warehouse.Estimator).EstimateBytes(t.Context(), d.buildStatement(sql))
		if err != nil || actual != expected {
			t.Errorf("%s: %d bytes, %v; expected %d", sql, actual, err, expected)
		}
	}
	err := d.session.RunStatement(t.Context(), d.buildStatement("SELECT id FROM `~.t` WHERE id = 1 OR loaded > '2026-01-01'"))
	if err == nil || !strings.Contains(err.Error(), "partition elimination") {
		t.Errorf("a query with no partition filter returned %v", err)
	}
}

// BigQuery's JSON text of 67.174118 is not the shortest one, so exact parsing rejects that number.
func TestJSONNumberThatDoesNotRoundTrip(t *testing.T) {
	d := newDataset(t)
	d.assertQueryResult("SELECT SAFE.PARSE_JSON('67.174118') IS NULL", "true")
	d.assertQueryResult("SELECT SAFE.PARSE_JSON('[1, 67.174118]') IS NULL", "true")
	d.assertQueryResult("SELECT TO_JSON_STRING(PARSE_JSON('[67.174118, 1.25]', wide_number_mode => 'round'))", "[67.17411800000001,1.25]")
	d.assertQueryResult("SELECT JSON_VALUE(PARSE_JSON('67.174118', wide_number_mode => 'round'))", "67.17411800000001")
}
