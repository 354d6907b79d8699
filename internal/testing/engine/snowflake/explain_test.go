package snowflake

import (
	"testing"

	"github.com/snowmend/snowmend/warehouse"
)

func TestExplainCompilesWithoutRunning(t *testing.T) {
	session := openSessionWithEntities(t)
	for _, sql := range []string{
		"EXPLAIN SELECT 1 / 0, tag::INTEGER, :salt FROM t",
		"-- header\nexplain\n-- comment\nWITH c AS (SELECT tag || :salt AS salted FROM t) SELECT * FROM c;",
		"EXPLAIN INSERT INTO t (id, tag) WITH c AS (SELECT * FROM t) SELECT id, :salt FROM c",
	} {
		rowCount := 0
		requireNoError(t, session.RunQuery(t.Context(), warehouse.Statement{SQL: sql, Params: map[string]string{"salt": "pepper"}},
			func(warehouse.Row) error { rowCount++; return nil }))
		if rowCount == 0 {
			t.Errorf("%s returned no plan", sql)
		}
	}
	assertQueryResult(t, session, "SELECT COUNT(*) FROM t", "7")
	for sql, expectedMessage := range map[string]string{
		`EXPLAIN SELECT missing FROM t`:        "invalid identifier 'MISSING'",
		`EXPLAIN SELECT 1 FROM missing`:        "does not exist",
		`EXPLAIN SELECT id, COUNT(*) FROM t`:   "GROUP BY",
		`EXPLAIN SELECT :salt`:                 "not set",
		`EXPLAIN INSERT INTO t (v) SELECT 'a'`: "expecting VARIANT",
	} {
		assertRejected(t, session, sql, expectedMessage)
	}
}
