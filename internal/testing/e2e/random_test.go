//go:build cgo

package e2e

import (
	"encoding/json"
	"flag"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/snowmend/snowmend/internal/testing/fake"

	"github.com/snowmend/snowmend/internal/simulate"
	"github.com/snowmend/snowmend/internal/testing/engine/engines"
	"github.com/snowmend/snowmend/schema"
	"github.com/snowmend/snowmend/schema/validate"
)

var seed = flag.Uint64("seed", 1, "the first seed of the random schemas")

// TestRandom compares the SQL's validation results with gojsonschema's, and its rows with the loader's.
func TestRandom(t *testing.T) {
	engines.RunOnEach(t, func(t *testing.T, target *engines.Target) {
		var schemaCases []schemaCase
		for n := *seed; n < *seed+uint64(engineCoverage[target.Name].randomSchemas); n++ {
			faker := fake.New(n)
			s := requireValue(simulate.ParseSchema(expandURI(fmt.Sprintf("seed%d/1-0-0", n)), simulate.EncodeJSON(faker.GenerateSchema())))
			testCase := schemaCase{name: fmt.Sprintf("seed %d, %s", n, s.Raw), schema: s, entity: n%2 == 0}
			data, ok := faker.GeneratePayload(s)
			if !ok {
				t.Fatalf("found no valid payload for %s", testCase.name)
			}
			if mutated, fix := faker.MutatePayload(s, data); n%3 == 0 && fix != nil {
				testCase.published, testCase.fix, testCase.samples = true, fix, []sample{{sent: mutated, expected: data, valid: true}}
			} else {
				testCase.samples = generateCorruptSamples(target, faker, s)
			}
			schemaCases = append(schemaCases, testCase)
		}
		runSchemaCases(t, target, schemaCases, 10)
	})
}

// outsideCalendar matches timestamps outside the years 1 to 9999 in UTC. Some warehouses store those, and others hold them.
var outsideCalendar = regexp.MustCompile(`"(0000-01-01T|9999-12-31T23)`)

func generateCorruptSamples(target *engines.Target, faker fake.Faker, s *schema.Schema) (samples []sample) {
	for i := range 30 {
		data, _ := faker.GeneratePayload(s)
		for range i % 3 {
			data = faker.CorruptValue(data)
		}
		if !isLossyPayload(target, s, data) && !outsideCalendar.Match(simulate.EncodeJSON(data)) {
			samples = append(samples, sample{sent: data, expected: data, valid: len(validate.FindViolations(s, data)) == 0})
		}
	}
	return samples
}

// TestNoPayloadFailsAStatement puts invalid values at every path that a case reads. Each event must be inserted or held.
func TestNoPayloadFailsAStatement(t *testing.T) {
	engines.RunOnEach(t, func(t *testing.T, target *engines.Target) {
		for _, name := range []string{"steps", "values"} {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				s := readCase(t, filepath.Join(casesDirectory, name), target.Name)
				caseEventCount := len(s.events)
				for _, targetSchema := range s.schemas {
					s.unpublished = append(s.unpublished, targetSchema.Key)
					addInvalidValues(s, targetSchema, slices.ContainsFunc(s.events, func(e event) bool { return strings.Contains(e.tracked.Contexts, targetSchema.Key.String()) }))
				}
				caseEvents := s.events[:caseEventCount:caseEventCount]
				for events := range slices.Chunk(s.events[caseEventCount:], getMaxEventCount(target)) {
					batch := *s
					batch.events = append(caseEvents, events...)
					loadScenario(t, target, &batch).runPrintedSQL(1)
				}
			})
		}
	})
}

func addInvalidValues(s *scenario, targetSchema *schema.Schema, entity bool) {
	for _, invalidValue := range fake.ListInvalidValues() {
		for _, data := range []any{invalidValue, fillLeaves(targetSchema.Root, invalidValue, 1), fillLeaves(targetSchema.Root, invalidValue, 2), fillLeaves(targetSchema.Root, invalidValue, 3)} {
			e := newEvent(fmt.Sprintf("%s %s", targetSchema.Key, simulate.EncodeJSON(data)), len(s.events), 1)
			e.tracked, e.anyOutcome = attachPayload(e.tracked, simulate.Data{Schema: targetSchema.Key.String(), Data: data}, entity), true
			s.events = append(s.events, e)
		}
	}
}

// fillLeaves builds the structure of node down to depth, with invalidValue at every leaf.
func fillLeaves(node *schema.Node, invalidValue any, depth int) any {
	switch {
	case depth > 0 && node.Items != nil:
		return []any{fillLeaves(node.Items, invalidValue, depth-1)}
	case depth > 0 && len(node.Properties) > 0:
		members := map[string]any{}
		for _, property := range node.Properties {
			members[property.Name] = fillLeaves(property.Schema, invalidValue, depth-1)
		}
		return members
	}
	return invalidValue
}

// TestMalformedFailures uses failed rows that Enrich never writes. None may be inserted or block the others.
func TestMalformedFailures(t *testing.T) {
	engines.RunOnEach(t, func(t *testing.T, target *engines.Target) {
		s := readCase(t, filepath.Join(casesDirectory, "failure-types"), target.Name)
		item, wrapper := expandURI("item/1-0-0"), expandURI("sp/contexts/1-0-1")
		reported := func(problem simulate.Problem) []simulate.Problem { return []simulate.Problem{problem} }
		entity, valid := reported(simulate.Problem{"source": "contexts"}), map[string]any{"n": json.Number("1")}
		for _, failure := range []simulate.Failure{
			{Type: "ValidationError", Schema: item, Data: valid},
			{Type: "ValidationError", Schema: item, Data: valid, Problems: reported(simulate.Problem{})},
			{Type: "ValidationError", Schema: item, Data: valid, Problems: reported(simulate.Problem{"source": []any{}, "keyword": true, "path": []any{}, "targets": "n"})},
			{Type: "ValidationError", Schema: item, Problems: entity},
			{Type: "ValidationError", Schema: wrapper, Data: "text", Problems: entity},
			{Type: "ValidationError", Schema: wrapper, Data: []any{map[string]any{"schema": item}}, Problems: entity},
			{Type: "", Schema: "iglu:", Data: valid, Problems: entity},
		} {
			e := newEvent(string(simulate.EncodeJSON(failure)), len(s.events), 1)
			e.malformedFailure = &failure
			s.events = append(s.events, e)
		}
		loadScenario(t, target, s).runPrintedSQL(1)
	})
}
