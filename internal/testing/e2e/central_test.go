//go:build cgo

package e2e

import (
	"cmp"
	"slices"
	"testing"

	"github.com/snowmend/snowmend/internal/testing/fake"

	"github.com/snowmend/snowmend/internal/testing/engine/engines"
	"github.com/snowmend/snowmend/schema"
)

// TestIgluCentral generates a valid payload, mutates it, recovers it, and expects the loader's row.
func TestIgluCentral(t *testing.T) {
	engines.RunOnEach(t, func(t *testing.T, target *engines.Target) {
		registry := loadIgluCentral(t)
		var schemaCases []schemaCase
		attemptedCount := 0
		for i, s := range registry {
			if i%cmp.Or(*centralStride, engineCoverage[target.Name].centralStride) != 0 {
				continue
			}
			attemptedCount++
			if s.Key.Vendor == "com.snowplowanalytics.snowplow" && envelopes[s.Key.Name] {
				t.Logf("left out %s: it describes the event or its failure, and is never a payload", s.Key)
				continue
			}
			faker := fake.New(uint64(i))
			testCase := schemaCase{name: s.Key.String(), schema: s, entity: faker.IntN(2) == 0}
			testCase.family = slices.DeleteFunc(slices.Clone(registry), func(other *schema.Schema) bool { return other.Key.WithVersion(s.Key.Version) != s.Key })
			for range 3 {
				data, ok := faker.GeneratePayload(s)
				if !ok {
					t.Fatalf("found no valid payload for %s", s.Key)
				}
				testCase.samples = append(testCase.samples, sample{sent: data, expected: data, valid: true})
			}
			testCase.samples[0].sent, testCase.fix = faker.MutatePayload(s, testCase.samples[0].expected)
			// The model has validation_info built in, so that one cannot be published late.
			if testCase.published = testCase.fix != nil && (faker.IntN(3) == 0 || s.Key.Name == "validation_info"); testCase.published {
				testCase.samples = testCase.samples[:1]
			}
			if err := findPlanError(t, target, testCase); err != nil {
				t.Logf("rejected %s: %v", s.Key, err)
				continue
			}
			schemaCases = append(schemaCases, testCase)
		}
		t.Logf("%s: %d of %d schemas take the round trip", target.Name, len(schemaCases), attemptedCount)
		if minCount := engineCoverage[target.Name].minRoundTrips; len(schemaCases) < minCount && *centralStride == 0 {
			t.Errorf("%d schemas were tested, expected at least %d", len(schemaCases), minCount)
		}
		runSchemaCases(t, target, schemaCases, 12)
	})
}

var envelopes = map[string]bool{"atomic": true, "contexts": true, "unstruct_event": true, "failure": true}
