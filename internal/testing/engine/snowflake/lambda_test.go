package snowflake

import (
	"strings"
	"testing"

	"github.com/snowmend/snowmend/warehouse"
)

func TestLambdaNamesOnlyItsOwnArgumentsAndTableColumns(t *testing.T) {
	session := openSessionWithEntities(t)
	execStatements(t, session, `SET salt = 's'`)
	for sql, expectedMessage := range map[string]string{
		`SELECT TRANSFORM([1], a INT -> TRANSFORM([2], b INT -> a + b))`:     "another lambda's argument A",
		`SELECT REDUCE([1], [], (a, b) -> FILTER(a, c -> c = b))`:            "another lambda's argument B",
		`SELECT TRANSFORM([1], id INT -> TRANSFORM([2], b -> id)) FROM t`:    "another lambda's argument ID",
		`SELECT TRANSFORM(['a'], a VARCHAR -> a || :salt)`:                   "bind variable :salt",
		`SELECT TRANSFORM(['a'], a VARCHAR -> a || (SELECT :salt))`:          "bind variable :salt",
		`SELECT TRANSFORM(['a'], a VARCHAR -> a || $salt)`:                   "session variable $SALT",
		`WITH c AS (SELECT :salt AS s) SELECT TRANSFORM([1], a -> s) FROM c`: "comes from a CTE",
	} {
		err := session.RunStatement(t.Context(), warehouse.Statement{SQL: sql, Params: map[string]string{"salt": "pepper"}})
		if err == nil || !strings.Contains(err.Error(), expectedMessage) {
			t.Errorf("%s\nerror is %v, expected %q", sql, err, expectedMessage)
		}
	}
	assertQueryResult(t, session, `SELECT TRANSFORM([[1]], a -> [TRANSFORM(a, a INT -> a + id), a]), TRANSFORM([$salt], a -> a) FROM t WHERE id = 3`,
		`[[[4],[1]]]|["s"]`)
}
