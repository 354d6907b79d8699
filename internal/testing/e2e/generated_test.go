//go:build cgo

package e2e

import (
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"testing"

	"github.com/snowmend/snowmend/internal/testing/fake"

	"github.com/snowmend/snowmend/generate/recipe"
	"github.com/snowmend/snowmend/internal/simulate"
	"github.com/snowmend/snowmend/internal/testing/engine/engines"
	"github.com/snowmend/snowmend/schema"
	"github.com/snowmend/snowmend/schema/validate"
)

// schemaCase is one schema, one rule and some payloads. Several share a statement.
type schemaCase struct {
	name   string
	schema *schema.Schema
	family []*schema.Schema // all its versions, where it has others
	entity bool
	// published says that Enrich had the schema, and so that every payload is an invalid one.
	published bool
	fix       []fake.Step
	samples   []sample
}

// sample is a payload as sent, and as it should be once the rule's steps have run.
type sample struct {
	name           string
	sent, expected any
	valid          bool // expected is valid for the schema
}

// buildScenario combines schemaCases. An event is expected to be held if it is invalid or its loader cannot store it.
func buildScenario(target *engines.Target, schemaCases ...schemaCase) *scenario {
	s := &scenario{}
	var rules []any
	for _, testCase := range schemaCases {
		for _, version := range append(slices.Clip(testCase.family), testCase.schema) {
			if !slices.Contains(s.schemas, version) {
				s.schemas = append(s.schemas, version)
			}
		}
		if !testCase.published {
			s.unpublished = append(s.unpublished, testCase.schema.Key)
		}
		rule := map[string]any{"match": map[string]any{"schema": testCase.schema.Key.String()}}
		if testCase.fix != nil {
			rule["fix"] = testCase.fix
		}
		rules = append(rules, rule)
	}
	s.rules = requireValue(recipe.Parse("generated.yaml", simulate.EncodeJSON(map[string]any{"rules": rules})))

	loader := &simulate.Loader{Style: target.Style, Schemas: schema.NewSet(s.schemas...)}
	for _, testCase := range schemaCases {
		uri := testCase.schema.Key.String()
		s.columnsFor = append(s.columnsFor, schemaUsage{uri, testCase.entity})
		for _, sample := range testCase.samples {
			e := newEvent(fmt.Sprintf("%s: %s %.400s", testCase.name, sample.name, simulate.EncodeJSON(sample.sent)), len(s.events), 1)
			expected := simulate.Data{Schema: uri, Data: sample.expected}
			enriched := simulate.Enriched{Atomic: simulate.Row{}, Event: &expected}
			if testCase.entity {
				enriched.Event, enriched.Entities = nil, []simulate.Data{expected}
			}
			if _, loadErr := loader.BuildRow(enriched, until); sample.valid && loadErr == nil {
				e.repaired = new(attachPayload(e.tracked, expected, testCase.entity))
			} else {
				e.held = "any"
			}
			e.tracked = attachPayload(e.tracked, simulate.Data{Schema: uri, Data: sample.sent}, testCase.entity)
			s.events = append(s.events, e)
		}
	}
	return s
}

// findPlanError plans testCase without an engine and returns the error, if any.
func findPlanError(t *testing.T, target *engines.Target, testCase schemaCase) error {
	t.Helper()
	_, err := buildScenario(target, testCase).renderInsert(t, target)
	return err
}

// runSchemaCases runs schemaCases in statements of at most perStatement rules.
func runSchemaCases(t *testing.T, target *engines.Target, schemaCases []schemaCase, perStatement int) {
	for batch := range slices.Chunk(schemaCases, perStatement) {
		t.Run(batch[0].schema.Key.Name, func(t *testing.T) {
			t.Parallel()
			loadScenario(t, target, buildScenario(target, batch...)).runPrintedSQL(1)
		})
	}
}

// getMaxEventCount limits the events of one statement. The ZetaSQL evaluator has a fixed 128 MiB for intermediate rows.
func getMaxEventCount(target *engines.Target) int {
	if target.Style == simulate.BigQuery {
		return 400
	}
	return math.MaxInt
}

// isLossyPayload reports whether the warehouse loses information that determines the validity of data. Some round very long
// numbers. Snowflake also strips null members, which hides a null that was invalid, and a missing property that may be null.
func isLossyPayload(target *engines.Target, s *schema.Schema, data any) bool {
	if long, ok := longNumbers[target.Style]; ok && long.Match(simulate.EncodeJSON(data)) {
		return true
	}
	if target.Style != simulate.Snowflake {
		return false
	}
	violations := validate.FindViolations(s, data)
	if len(violations) == 0 {
		return false
	}
	restored := simulate.CloneJSON(data)
	for _, violation := range violations {
		if violation.Keyword == "required" || violation.Keyword == "dependencies" {
			fillNull(restored, violation.Path)
		}
	}
	return hasNullMember(data) || len(validate.FindViolations(s, restored)) == 0
}

var longNumbers = map[simulate.Style]*regexp.Regexp{
	simulate.BigQuery:       regexp.MustCompile(`\d{20}|-9223372036854775809`),
	simulate.LakeDatabricks: regexp.MustCompile(`\d{39}`),
	simulate.Snowflake:      regexp.MustCompile(`\d{39}`),
}

func fillNull(value any, path schema.Path) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			fillNull(item, path[min(1, len(path)-1):])
		}
	case map[string]any:
		if member, present := value[path[0].Key]; len(path) > 1 {
			fillNull(member, path[1:])
		} else if !present {
			value[path[0].Key] = nil
		}
	}
}

func hasNullMember(value any) bool {
	switch value := value.(type) {
	case []any:
		return slices.ContainsFunc(value, hasNullMember)
	case map[string]any:
		return slices.ContainsFunc(slices.Collect(maps.Values(value)), func(member any) bool { return member == nil || hasNullMember(member) })
	}
	return false
}
