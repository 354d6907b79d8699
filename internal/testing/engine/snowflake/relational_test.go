package snowflake

import (
	"fmt"
	"strings"
	"testing"

	"github.com/snowmend/snowmend/warehouse"
)

func openSessionWithEntities(t *testing.T) warehouse.Warehouse {
	t.Helper()
	session := openSession(t)
	execStatements(t, session,
		`CREATE TEMPORARY TABLE t (id INTEGER, position INTEGER, tag VARCHAR, v VARIANT)`,
		`INSERT INTO t SELECT column1, column2, column3, PARSE_JSON(column4) FROM VALUES
			(1, 10, 'b', '{"a":[1,2]}'), (1, 9, 'a''', '[[3],[]]'), (1, 11, NULL, 'null'), (1, NULL, 'b', NULL),
			(2, 1, NULL, NULL), (2, 2, NULL, '"x"'), (3, NULL, 'c', '1')`)
	return session
}

func assertRejected(t *testing.T, session warehouse.Warehouse, sql, expectedMessage string) {
	t.Helper()
	if _, err := queryText(t.Context(), session, sql); err == nil || !strings.Contains(err.Error(), expectedMessage) {
		t.Errorf("%s\nerror is %v, expected %q", sql, err, expectedMessage)
	}
}

func TestAggregatesFollowTheReference(t *testing.T) {
	session := openSessionWithEntities(t)
	for selectList, expected := range map[string]string{
		`ARRAY_AGG(v) WITHIN GROUP (ORDER BY position)`:             `[[[3],[]],{"a":[1,2]},null];["x"];[1]`,
		`ARRAY_AGG(tag) WITHIN GROUP (ORDER BY id, position DESC)`:  `["b","b","a'"];[];["c"]`,
		`ARRAY_AGG(DISTINCT tag) WITHIN GROUP (ORDER BY tag DESC)`:  `["b","a'"];[];["c"]`,
		`ARRAY_SIZE(ARRAY_AGG(position)), ARRAY_AGG(NULL)`:          `3|[];2|[];0|[]`,
		`LISTAGG(tag, ''', ') WITHIN GROUP (ORDER BY position)`:     `a'', b', b;;c`,
		`LENGTH(LISTAGG(tag, '--')), LENGTH(LISTAGG(DISTINCT tag))`: `8|3;0|0;1|1`,
		`MIN_BY(v, position), MIN_BY(tag, -position)`:               `[[3],[]]|NULL;NULL|NULL;NULL|NULL`,
		`MIN_BY([id, position], position)`:                          `[1,9];[2,1];NULL`,
		`MIN_BY(OBJECT_CONSTRUCT('p', position), tag)`:              `{"p":9};NULL;{}`,
		`ANY_VALUE([id]), ANY_VALUE(OBJECT_CONSTRUCT('id', id))`:    `[1]|{"id":1};[2]|{"id":2};[3]|{"id":3}`,
	} {
		assertQueryResult(t, session, "SELECT "+selectList+" FROM t GROUP BY id ORDER BY id", expected)
	}
	assertQueryResult(t, session, `SELECT ARRAY_AGG(v), LISTAGG(tag, ','), MIN_BY(v, id) FROM t WHERE id = 0`, "[]||NULL")
	assertQueryResult(t, session, `SELECT id FROM t GROUP BY id HAVING ARRAY_SIZE(ARRAY_AGG(tag)) > 0 AND COUNT(*) > 1`, "1")
	for sql, expectedMessage := range map[string]string{
		`SELECT LISTAGG(tag, tag) FROM t`:                                  "needs to be constant",
		`SELECT ARRAY_AGG(DISTINCT tag) WITHIN GROUP (ORDER BY id) FROM t`: "its own argument",
		`SELECT ARRAY_AGG(tag ORDER BY id) FROM t`:                         "Order",
		`SELECT ARRAY_AGG(tag) WITHIN GROUP (ORDER BY v) FROM t`:           "does not order VARIANT",
		`SELECT MAX(tag) WITHIN GROUP (ORDER BY id) FROM t`:                "this use of MAX",
		`SELECT MIN_BY(tag) FROM t`:                                        "this use of MIN_BY",
	} {
		assertRejected(t, session, sql, expectedMessage)
	}
}

func TestArrayAndObjectFunctionsFollowTheReference(t *testing.T) {
	session := openSession(t)
	for selectList, expected := range map[string]string{
		`ARRAY_REPEAT('a', 2), ARRAY_REPEAT([1], -1), ARRAY_REPEAT(NULL, 1), ARRAY_REPEAT(1, NULL)`:                     `["a","a"]|[]|[undefined]|NULL`,
		`ARRAYS_ZIP([1, NULL], ['a']), ARRAYS_ZIP([], []), ARRAYS_ZIP([1], NULL)`:                                       `[{"$1":1,"$2":"a"},{"$1":null,"$2":null}]|[{}]|NULL`,
		`ARRAY_APPEND([1], [2]), ARRAY_APPEND([], 'a'), ARRAY_APPEND([1], NULL), ARRAY_APPEND(NULL, 1)`:                 `[1,[2]]|["a"]|[1,undefined]|NULL`,
		`OBJECT_DELETE(OBJECT_CONSTRUCT('a', 1, 'b', 2, 'c', 3), 'a', 'c', 'd')`:                                        `{"b":2}`,
		`OBJECT_INSERT(OBJECT_CONSTRUCT('a', 1), 'b', NULL), OBJECT_INSERT(OBJECT_CONSTRUCT('a', 1), 'a', NULL, TRUE)`:  `{"a":1}|{}`,
		`CASE 2 WHEN 1 THEN 'a' WHEN 2 THEN 'b' END, CASE 3 WHEN 1 THEN 'a' END, CASE NULL WHEN NULL THEN 1 ELSE 2 END`: `b|NULL|2`,
	} {
		assertQueryResult(t, session, "SELECT "+selectList, expected)
	}
}

func TestFlattenInSuccessiveCTEs(t *testing.T) {
	session := openSessionWithEntities(t)
	assertQueryResult(t, session, `WITH
		a AS (SELECT t.*, f.index AS outer_index, f.key AS member, f.value AS item FROM t, LATERAL FLATTEN(INPUT => v, OUTER => TRUE) f),
		b AS (SELECT a.*, f.index AS inner_index, f.value AS leaf FROM a, LATERAL FLATTEN(INPUT => item, OUTER => TRUE) f)
		SELECT position, outer_index, member, inner_index, leaf FROM b WHERE id = 1 ORDER BY 1, 2, 4`,
		"9|0|NULL|0|3;9|1|NULL|NULL|NULL;10|NULL|a|0|1;10|NULL|a|1|2;11|NULL|NULL|NULL|NULL;NULL|NULL|NULL|NULL|NULL")
	const withStar = `WITH a AS (SELECT *, f.value AS item FROM t, LATERAL FLATTEN(INPUT => v) f) `
	assertQueryResult(t, session, withStar+`SELECT COUNT(*) FROM a, LATERAL FLATTEN(INPUT => item) f`, "3")
	assertRejected(t, session, withStar+`SELECT key FROM a, LATERAL FLATTEN(INPUT => item) f`, "ambiguous column name 'KEY'")
	assertRejected(t, session, withStar+`SELECT seq FROM a`, "SEQ column")
}

// Each CTE reads the previous one's column twice, so inlining the chain would take exponential time.
func TestLongCTEChainOverWideRows(t *testing.T) {
	session := openSessionWithEntities(t)
	var sql strings.Builder
	sql.WriteString("WITH c0 AS (SELECT id AS n0")
	for i := range 200 {
		fmt.Fprintf(&sql, ", tag AS tag%d", i)
	}
	sql.WriteString(" FROM t)")
	for i := range 60 {
		source := fmt.Sprint("c", i)
		if i%10 == 5 {
			source += fmt.Sprintf(", LATERAL FLATTEN(INPUT => [n%d], OUTER => TRUE) f", i)
		}
		fmt.Fprintf(&sql, ", c%d AS (SELECT c%d.*, IFF(n%[2]d > 0, n%[2]d + 1, 0) AS n%[1]d FROM %[3]s)", i+1, i, source)
	}
	assertQueryResult(t, session, sql.String()+" SELECT n60, tag199 FROM c60 WHERE n60 = 63", "63|c")
}
