//go:build cgo

package e2e

import (
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"github.com/snowmend/snowmend/generate"
	"github.com/snowmend/snowmend/internal/testing/engine/engines"
	"github.com/snowmend/snowmend/schema"
)

var update = flag.Bool("update", false, "rewrite the golden SQL")

// TestGuideSQL shows a reviewer what a change does to the SQL. It needs no engine.
func TestGuideSQL(t *testing.T) {
	for _, target := range targets {
		t.Run(target.Name, func(t *testing.T) {
			plan, err := readCase(t, filepath.Join(casesDirectory, "guide"), target.Name).planOffline(t, target)
			requireNoError(t, err)
			sql, err := plan.RenderScript(generate.InsertScript, []string{"snowmend apply recipe.yaml"})
			requireNoError(t, err)
			for line := range strings.SplitSeq(sql, "\n") {
				if utf8.RuneCountInString(line) > 120 {
					t.Errorf("a line has over 120 characters: %s", line)
				}
			}
			if count, maxDepth := countLambdas(sql); count > 4 || maxDepth > 1 {
				t.Errorf("the SQL has %d lambdas and expression subqueries, nested %d deep; expected at most 4, none inside another", count, maxDepth)
			}
			golden := filepath.Join(casesDirectory, "guide", target.Name+".sql")
			if *update {
				requireNoError(t, os.WriteFile(golden, []byte(sql), 0o644))
			}
			if diff := cmp.Diff(string(requireValue(os.ReadFile(golden))), sql); diff != "" {
				t.Errorf("the SQL changed; to accept that, run go test ./internal/testing/e2e -run TestGuideSQL -update\n%s", diff)
			}
		})
	}
}

// TestBigQuerySubqueryCount guards against "query is too complex", which has no published threshold.
func TestBigQuerySubqueryCount(t *testing.T) {
	var schemaCases []schemaCase
	for _, s := range loadIgluCentral(t) {
		candidate := schemaCase{name: s.Key.String(), schema: s, entity: true}
		if len(schemaCases) < 100 && s.Key.Version == (schema.Version{Model: 1}) && !envelopes[s.Key.Name] && !strings.Contains(string(s.Raw), `"array"`) {
			schemaCases = append(schemaCases, candidate)
		}
	}
	sql, err := buildScenario(engines.BigQuery, schemaCases...).renderInsert(t, engines.BigQuery)
	requireNoError(t, err)
	count, _ := countLambdas(sql)
	t.Logf("%d schemas: %d expression subqueries in %d bytes", len(schemaCases), count, len(sql))
	if len(schemaCases) != 100 || count > 120 {
		t.Errorf("%d schemas make %d expression subqueries, expected at most 120 for 100", len(schemaCases), count)
	}
}

var sqlToken = regexp.MustCompile(`--[^\n]*|'(?:[^'\\]|\\.)*'|->>?|\w+|[()]`)

// countLambdas counts lambdas and the subqueries that are not a table, and finds how deeply they are nested.
func countLambdas(sql string) (count, maxDepth int) {
	tokens := sqlToken.FindAllString(sql, -1)
	depths := []int{0} // of lambdas, for each open parenthesis
	for i, token := range tokens {
		top := len(depths) - 1
		opensSubquery := token == "SELECT" && i > 1 && tokens[i-1] == "(" && !strings.Contains(" AS FROM JOIN LATERAL ", " "+tokens[i-2]+" ")
		switch {
		case token == "(":
			depths = append(depths, depths[top])
		case token == ")":
			depths = depths[:top]
		case token == "lambda" || token == "->" || opensSubquery:
			count++
			depths[top]++
			maxDepth = max(maxDepth, depths[top])
		}
	}
	return count, maxDepth
}
