package snowflake

import (
	"strings"
	"testing"
)

// The results are those that Snowflake's SQL reference states for each function.
func TestExpressionsMatchReference(t *testing.T) {
	session := openSession(t)
	for sql, expected := range map[string]string{
		`'a''b\'c\\d\e\u00e9\x41'`: `a'b'c\deéA`,
		`TYPEOF(PARSE_JSON('null')), TYPEOF(PARSE_JSON('-17')), TYPEOF(PARSE_JSON('123.12')), TYPEOF(PARSE_JSON('1.912e2'))`: "NULL_VALUE|INTEGER|DECIMAL|DOUBLE",
		`TO_JSON(PARSE_JSON('{"b":1.912e2,"a":[2]}')), PARSE_JSON(''), TRY_PARSE_JSON('{"a":1,"a":2}'), PARSE_JSON('{r:1}')`: `{"a":[2],"b":1.912000000000000e+02}|NULL|NULL|{"r":1}`,
		`PARSE_JSON('null') IS NULL, PARSE_JSON('null')::VARCHAR, GET(PARSE_JSON('{"a":1}'), 'A'), PARSE_JSON('[1]')['a']`:   "false|NULL|NULL|NULL",
		`OBJECT_CONSTRUCT('a', NULL, 'b', PARSE_JSON('null')), OBJECT_INSERT(OBJECT_CONSTRUCT('a', 1), 'a', 2, TRUE)`:        `{"b":null}|{"a":2}`,
		`TRANSFORM([1, 2], v INT -> v + NULL), FILTER([1, NULL, 3], a -> a IS NOT NULL), TRANSFORM(NULL, a -> a)`:            "[undefined,undefined]|[1,3]|NULL",
		`TRANSFORM([1, 2], a INT -> TRANSFORM([a], b INT -> 10 + b)), REDUCE([1, 2, 3], 0, (acc, val INT) -> acc + val)`:     "[[11],[12]]|6",
		`ARRAY_FLATTEN([[1], NULL]), ARRAY_FLATTEN([[1], [NULL]]), ARRAY_CAT([1], NULL), ARRAY_SLICE([0, 1, 2, 3], 1, -1)`:   "NULL|[1,undefined]|NULL|[1,2]",
		`ARRAY_TO_STRING(PARSE_JSON('[true, -1.2e-3, "Abc", ["x"]]'), ', '), ARRAY_TO_STRING(['A', NULL, 'B'], ',')`:         `true, -0.0012, Abc, ["x"]|A,,B`,
		`ARRAY_MIN([NULL, 'b', 'a'])::VARCHAR, ARRAY_MIN([]), ARRAY_SIZE(ARRAY_DISTINCT(['A', 'A', NULL, NULL]))`:            "a|NULL|2",
		`TRY_TO_NUMBER('345.5'), TRY_TO_NUMBER('345.123', 10, 2), TRY_TO_NUMBER('345.123', 4, 2), TRY_TO_NUMBER('aaa')`:      "346|345.12|NULL|NULL",
		`2 / 7, MOD(-7.5, 2), ROUND(-2.5), FLOOR(-2.5), CEIL(2.1)`:                                                           "0.285714|-1.5|-3|-3|3",
		`REGEXP_LIKE('abc', 'b'), REGEXP_LIKE('a\nb', 'a.b', 's'), REGEXP_REPLACE('cold $', '(.old)', 'very \\1')`:           "false|true|very cold $",
		`LENGTH('é😀'), LEFT('é😀x', 2), SUBSTR('abc', 2), SPLIT_PART('a/b', '/', 3), SHA1('Snowflake')`:                       "2|é😀|bc||fda76b0bcc1e87cf259b1d1e3271d76f590fb5dd",
		`DATE_PART(EPOCH_MICROSECOND, '1970-01-01T02:00:00+02:00'::TIMESTAMP_NTZ), TRY_TO_DATE('2023-02-29', 'YYYY-MM-DD')`:  "7200000000|NULL",
		`CONVERT_TIMEZONE('UTC', TRY_TO_TIMESTAMP_TZ('2024-01-01T02:00:00.5+02:00'))::TIMESTAMP_NTZ::VARCHAR`:                "2024-01-01 00:00:00.500",
	} {
		assertQueryResult(t, session, "SELECT "+sql, expected)
	}
}

func TestQueries(t *testing.T) {
	session := openSession(t)
	execStatements(t, session,
		`CREATE TEMPORARY TABLE t (id INTEGER, tag VARCHAR, items ARRAY)`,
		`INSERT INTO t SELECT column1, column2, AS_ARRAY(PARSE_JSON(column3)) FROM VALUES (1, 'a', '[1,2]'), (2, 'a', '[]'), (3, NULL, NULL)`,
		`SET wanted = (SELECT tag FROM t WHERE id = 1)`)
	for sql, expected := range map[string]string{
		`SELECT UPPER(tag), COUNT(*), SUM(id) FROM t GROUP BY UPPER(tag) HAVING COUNT(*) > 0 ORDER BY 1`:          "A|2|3;NULL|1|3",
		`SELECT id FROM t QUALIFY ROW_NUMBER() OVER (PARTITION BY tag ORDER BY id DESC) = 1 ORDER BY id`:          "2;3",
		`SELECT t.id, f.index, f.value FROM t, LATERAL FLATTEN(INPUT => t.items) AS f ORDER BY 2`:                 "1|0|1;1|1|2",
		`SELECT COUNT(*) FROM t, LATERAL FLATTEN(INPUT => items, OUTER => TRUE)`:                                  "4",
		`WITH u AS (SELECT id + 1 AS id FROM t) SELECT t.id FROM t LEFT JOIN u ON u.id = t.id WHERE u.id IS NULL`: "1",
		`SELECT id FROM t WHERE tag = $wanted AND NOT EXISTS (SELECT 1 FROM t AS o WHERE o.id = t.id - 1)`:        "1",
		`SELECT COUNT(DISTINCT tag), (SELECT MAX(id) FROM t) FROM t`:                                              "1|3",
		`SELECT NULL AS n UNION ALL SELECT 1.5 UNION ALL SELECT 1 ORDER BY n LIMIT 2`:                             "1.0;1.5",
	} {
		assertQueryResult(t, session, sql, expected)
	}
}

func TestRejects(t *testing.T) {
	session := openSession(t)
	execStatements(t, session, `CREATE TEMPORARY TABLE t (id INTEGER NOT NULL, tag VARCHAR(2), items ARRAY, v VARIANT)`,
		`CREATE TEMPORARY TABLE narrow AS SELECT '' AS tag, 0 AS n`)
	for sql, expected := range map[string]string{
		`SELECT LIST_FILTER(items, x -> TRUE) FROM t`:                                     "Unknown function LIST_FILTER",
		`SELECT ARRAY_LENGTH(items) FROM t`:                                               "Unknown function ARRAY_LENGTH",
		`SELECT (SELECT COUNT(*) FROM TABLE(FLATTEN(INPUT => t.items))) FROM t`:           "invalid identifier 'T.ITEMS'",
		`SELECT EXISTS (SELECT 1 FROM t) FROM t`:                                          "Unsupported subquery",
		`SELECT 1 FROM t WHERE id = 1 OR EXISTS (SELECT 1 FROM t AS o WHERE o.id = t.id)`: "invalid identifier 'T.ID'",
		`SELECT 1 FROM t WHERE EXISTS (SELECT 1 FROM t AS o WHERE o.id > t.id)`:           "invalid identifier 'T.ID'",
		`SELECT 1 FROM t LEFT JOIN LATERAL FLATTEN(INPUT => items) AS f ON TRUE`:          "OUTER JOIN syntax",
		`WITH c AS (SELECT * FROM t) SELECT TRANSFORM(items, x -> id) FROM c`:             "comes from a CTE",
		`SELECT TRANSFORM(items, (x, i) -> i) FROM t`:                                     "lambda with 1",
		`SELECT TRANSFORM(items, x -> MAX(id)) FROM t`:                                    "aggregate",
		`SELECT TRY_CAST(v AS INTEGER) FROM t`:                                            "TRY_CAST cannot be used",
		`SELECT TYPEOF(tag) FROM t`:                                                       "expected VARIANT",
		`SELECT REGEXP_LIKE(tag, '(?:a)') FROM t`:                                         "not POSIX",
		`SELECT REGEXP_LIKE(tag, 'a+?') FROM t`:                                           "not POSIX",
		`SELECT REGEXP_LIKE(tag, '\\p{L}') FROM t`:                                        "not POSIX",
		`SELECT CURRENT_TIMESTAMP()`:                                                      "Unknown function",
		`SELECT '2024-01-01'::TIMESTAMP`:                                                  "type TIMESTAMP",
		`SELECT id AS sample FROM t`:                                                      "syntax error",
		`SELECT "id" FROM t`:                                                              "invalid identifier 'id'",
		`SELECT id, COUNT(*) FROM t`:                                                      "GROUP BY",
		`SELECT $unset`:                                                                   "does not exist",
		`SELECT 1; SELECT 2`:                                                              "000008",
		`INSERT INTO t (id, v) VALUES (1, PARSE_JSON('1'))`:                               "VALUES clause",
		`INSERT INTO t (id, v) SELECT 1, 'text'`:                                          "expecting VARIANT",
		`INSERT INTO t (id, tag) SELECT 1, 'abc'`:                                         "100078",
		`UPDATE narrow SET tag = 'ab'`:                                                    "100078",
		`UPDATE narrow SET n = 10`:                                                        "100039",
		`INSERT INTO t (tag) SELECT 'a'`:                                                  "100072",
		`SELECT OBJECT_INSERT(OBJECT_CONSTRUCT('a', 1), 'a', 2)`:                          "100103",
		`SELECT FALSE AND PARSE_JSON('"x"')::INTEGER > 0`:                                 "100071",
	} {
		if _, err := queryText(t.Context(), session, sql); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%s\n actual %v\nwant %s", sql, err, expected)
		}
	}
}
