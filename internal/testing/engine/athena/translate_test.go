package athena

import "testing"

func TestTheFakeRejectsUnsupportedStatements(t *testing.T) {
	const options = " LOCATION 's3://lake/t' TBLPROPERTIES ('table_type' = 'ICEBERG')"
	for _, request := range []Request{
		{QueryString: "CREATE TABLE `d`.`t` (`a` string)"},
		{QueryString: `CREATE TABLE "d"."t" ("a" string)` + options},
		{QueryString: "CREATE TABLE `d`.`t` (`a` varchar)" + options},
		{QueryString: "CREATE TABLE `d`.`t` (`a` string NOT NULL)" + options},
		{QueryString: "CREATE TABLE `d`.`t` (`a` timestamp with time zone)" + options},
		{QueryString: `CREATE TABLE "c"."d"."t" AS SELECT 1 AS n`},
		{QueryString: "ALTER TABLE `d`.`t` ADD COLUMN `a` int"},
		{QueryString: "ALTER TABLE `d`.`t` ADD COLUMNS (`a`.`b` int)"},
		{QueryString: `COMMENT ON TABLE d.t IS 'text'`},
		{QueryString: "START TRANSACTION"},
		{QueryString: "SELECT `a` FROM t"},
		{QueryString: "SELECT current_path"},
		{QueryString: "SELECT 1 WHERE a = ?"},
		{QueryString: "SELECT ? FROM t", ExecutionParameters: []string{"1"}},
		{QueryString: "SELECT (SELECT 1 WHERE TRUE), ?", ExecutionParameters: []string{"1"}},
		{QueryString: "SELECT 1 WHERE a = '?'", ExecutionParameters: []string{"1"}},
		{QueryString: "EXPLAIN SELECT 1 WHERE a = ?", ExecutionParameters: []string{"1"}},
		{QueryString: "DELETE FROM t WHERE a = ?", ExecutionParameters: []string{"1"}},
	} {
		if translated, err := translateStatement(request); err == nil {
			t.Errorf("%s was accepted as %s", request.QueryString, translated.sql)
		}
	}
}
