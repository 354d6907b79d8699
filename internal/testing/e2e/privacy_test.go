//go:build cgo

package e2e

import (
	"slices"
	"strings"
	"testing"

	"github.com/snowmend/snowmend/generate/pii"
	"github.com/snowmend/snowmend/internal/simulate"
	"github.com/snowmend/snowmend/internal/testing/engine/engines"
	"github.com/snowmend/snowmend/templates"
	"github.com/snowmend/snowmend/warehouse"
)

// TestEveryHash expects the pipeline's digest, or an error that names the hash. The pii case covers SHA-256.
func TestEveryHash(t *testing.T) {
	engines.RunOnEach(t, func(t *testing.T, target *engines.Target) {
		for _, hash := range []string{"MD5", "SHA-1", "SHA-384", "SHA-512"} {
			t.Run(hash, func(t *testing.T) {
				t.Parallel()
				s := buildPIIScenario(target, "$.email")
				if s.pii.Hash = hash; slices.Contains(requireValue(templates.LoadDialect(target.Name)).Hashes, hash) {
					loadScenario(t, target, s).runPrintedSQL(1)
				} else if _, err := s.renderInsert(t, target); err == nil || !strings.Contains(err.Error(), hash) {
					t.Errorf("actual %v, expected a rejection", err)
				}
			})
		}
	})
}

func TestJSONPaths(t *testing.T) {
	engines.RunOnEach(t, func(t *testing.T, target *engines.Target) {
		loadScenario(t, target, buildPIIScenario(target, "$..email", "$.list[1]", "$.open.*", "$.open.list[*].a", "$['odd.key']")).runPrintedSQL(1)
	})
}

func TestUnsetSaltFails(t *testing.T) {
	engines.RunOnEach(t, func(t *testing.T, target *engines.Target) {
		r := loadScenario(t, target, buildPIIScenario(target, "$.email"))
		err := r.session.RunStatement(t.Context(), warehouse.Statement{SQL: requireValue(r.buildPlan().Statements.RenderInsert())})
		if err == nil || !strings.Contains(strings.ToLower(err.Error()), "snowmend_pii_salt") {
			t.Errorf("actual %v, expected an error that names the salt", err)
		}
		if rows := requireValue(target.ReadRows(t.Context(), r.good.Name)); len(rows) > 0 {
			t.Errorf("stored %v", rows)
		}
	})
}

// buildPIIScenario is a scenario of one entity, with PII rules for some paths in it.
func buildPIIScenario(target *engines.Target, paths ...string) *scenario {
	const text = `{"type": ["string", "null"]}`
	contact := requireValue(simulate.ParseSchema(expandURI("contact/1-0-0"), []byte(`{"type": "object", "additionalProperties": false, "properties": {
		"email": `+text+`, "odd.key": `+text+`, "list": {"type": "array", "items": `+text+`},
		"friends": {"type": "array", "items": {"type": "object", "additionalProperties": false, "properties": {"email": `+text+`, "name": `+text+`}}},
		"open": {"type": "object", "additionalProperties": false, "properties": {"a": `+text+`, "n": {"type": "integer"},
			"list": {"type": "array", "items": {"type": "object", "additionalProperties": false, "properties": {"a": `+text+`}}}}}}}`)))
	testCase := schemaCase{name: "contact", schema: contact, entity: true}
	for _, payload := range []string{
		`{"email": "zoë@example.com", "odd.key": "k", "list": ["a", "b", "c"], "friends": [{"email": "f", "name": "n"}, {}], "open": {"a": "a", "n": 1, "list": [{"a": "b"}]}}`,
		`{"email": null, "list": ["a"], "open": {}}`,
	} {
		data := requireValue(simulate.DecodeJSON(payload))
		testCase.samples = append(testCase.samples, sample{sent: data, expected: data, valid: true})
	}
	s := buildScenario(target, testCase)
	s.pii = pii.Config{Hash: "SHA-256", Salt: "pepper"}
	for _, path := range paths {
		s.pii.Rules = append(s.pii.Rules, pii.Rule{Field: "contexts", Schema: contact.Key.ToCriterion(), JSONPath: path})
	}
	return s
}
