//go:build cgo

package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/snowmend/snowmend/internal/simulate"
	"github.com/snowmend/snowmend/internal/testing/engine/engines"
)

type draft4Group struct {
	Description string
	Schema      json.RawMessage
	Tests       []struct {
		Description string
		Data        json.RawMessage
		Valid       bool
	}
}

// enrichDeviations lists the suite's tests on which Enrich has the opposite result: it applies keywords beside a $ref.
var enrichDeviations = map[string]bool{
	"ref overrides any sibling keywords/ref valid, maxItems ignored": true,
}

// TestDraft4 runs the JSON Schema test suite through the generated SQL. A dialect may reject a schema, but each payload's result must be correct.
func TestDraft4(t *testing.T) {
	engines.RunOnEach(t, func(t *testing.T, target *engines.Target) {
		var schemaCases []schemaCase
		total, checked := 0, 0
		for _, file := range requireValue(filepath.Glob(filepath.Join(getCorpusDirectory(t), "json-schema-draft4", "*.json"))) {
			var groups []draft4Group
			requireNoError(t, json.Unmarshal(requireValue(os.ReadFile(file)), &groups))
			for i, group := range groups {
				name := fmt.Sprintf("%s_%d", strings.TrimSuffix(filepath.Base(file), ".json"), i)
				if group.hasUnsupportedRef(name) {
					continue
				}
				total += len(group.Tests)
				testCase, err := group.buildSchemaCase(target, name)
				if err == nil {
					err = findPlanError(t, target, testCase)
				}
				if err != nil {
					t.Logf("rejected %s (%s): %v", name, group.Description, err)
					continue
				}
				checked += len(testCase.samples)
				schemaCases = append(schemaCases, testCase)
			}
		}
		t.Logf("%s: %d of %d cases checked (%.1f%%)", target.Name, checked, total, 100*float64(checked)/float64(total))
		if minPercent := engineCoverage[target.Name].draft4Percent; total == 0 || checked*100 < total*minPercent {
			t.Errorf("fewer than %d%% of the cases were checked", minPercent)
		}
		rulesPerStatement := 40
		if sampledTests[target.Name] != nil {
			rulesPerStatement = 10 // the sample is one statement
		}
		runSchemaCases(t, target, schemaCases, rulesPerStatement)
	})
}

// hasUnsupportedRef reports a group with a remote or recursive $ref. Enrich fetches nothing, and SQL cannot recurse.
func (g draft4Group) hasUnsupportedRef(name string) bool {
	return strings.HasPrefix(name, "refRemote") || strings.Contains(string(g.Schema), "json-schema.org/draft-04") ||
		g.Description == "root pointer ref" || g.Description == "Recursive references between schemas"
}

// buildSchemaCase puts the tested value in an array, where every loader keeps a null, unless a $ref needs the schema at the root.
func (g draft4Group) buildSchemaCase(target *engines.Target, name string) (schemaCase, error) {
	document, wrap := string(g.Schema), func(data any) any { return data }
	if !strings.Contains(document, `"$ref"`) {
		document = `{"type": "object", "additionalProperties": {"items": ` + document + `}}`
		wrap = func(data any) any { return map[string]any{"values": []any{data}} }
	}
	parsed, err := simulate.ParseSchema(expandURI(name+"/1-0-0"), []byte(document))
	if err != nil {
		return schemaCase{}, err
	}
	testCase := schemaCase{name: name + " (" + g.Description + ")", schema: parsed, entity: true}
	for _, test := range g.Tests {
		data := wrap(requireValue(simulate.DecodeJSON(string(test.Data))))
		if !isLossyPayload(target, parsed, data) {
			valid := test.Valid != enrichDeviations[g.Description+"/"+test.Description]
			testCase.samples = append(testCase.samples, sample{name: test.Description, sent: data, expected: data, valid: valid})
		}
	}
	return testCase, nil
}
