//go:build cgo

package suggest

import (
	"encoding/json"
	"flag"
	"fmt"
	"hash/crc32"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/snowmend/snowmend/generate/failure"
	"github.com/snowmend/snowmend/generate/recipe"
	"github.com/snowmend/snowmend/generate/route"
	"github.com/snowmend/snowmend/internal/evaluate"
	"github.com/snowmend/snowmend/internal/recovery"
	"github.com/snowmend/snowmend/internal/simulate"
	"github.com/snowmend/snowmend/internal/testing/engine/engines"
	"github.com/snowmend/snowmend/internal/testing/fake"
	"github.com/snowmend/snowmend/schema"
	"github.com/snowmend/snowmend/schema/iglu"
	"github.com/snowmend/snowmend/schema/schematest"
)

var (
	centralStride = flag.Int("central-stride", 70, "TestIgluCentralMutations mutates every nth schema; 1 for all")
	centralOffset = flag.Int("central-offset", 0, "the index of the first schema that TestIgluCentralMutations mutates")
	centralSeed   = flag.Uint64("central-seed", 1, "the seed of TestIgluCentralMutations")
)

// result classifies what the unedited recipe does with a mutant.
type result string

const (
	restored result = "restored"
	held     result = "held"
	// otherVersion is data that is unchanged or restored, but recovered as another version of its schema.
	otherVersion result = "other version"
	wrong        result = "wrong"
)

// TestIgluCentralMutations measures the share of mutations that the output of suggest, without --lossy, restores exactly.
func TestIgluCentralMutations(t *testing.T) {
	const minRestoredPercent, schemasPerRun = 95, maxRules / 2 // a malformed URI has a rule of its own
	directory := schematest.RequireCorpus(t, "iglu-central")
	resolver := mustSucceed(iglu.NewResolver([]string{directory}))
	keys := mustSucceed(resolver.ListKeys(t.Context()))
	slices.SortFunc(keys, schema.Key.Compare)
	var criteria []schema.Criterion
	for i, key := range keys {
		// These describe the event or its failure, and are never a payload.
		if i%*centralStride == *centralOffset && !isWrapper(key) && key.String() != failure.AtomicURI && key.Name != "failure" {
			criteria = append(criteria, key.ToCriterion())
		}
	}
	schemas := mustSucceed(resolver.CollectSchemas(t.Context(), criteria))

	counts := map[string]map[result]int{}
	for _, round := range groupMutants(schemas, criteria) {
		for groups := range slices.Chunk(round, schemasPerRun) {
			mutants := slices.Concat(groups...)
			for i, outcome := range recoverMutants(t, resolver, schemas, mutants) {
				class := map[bool]string{false: "lossless", true: "lossy"}[mutants[i].LosesInformation]
				for _, name := range []string{class, class + ", " + mutants[i].Kind, class + " @ " + string(mutants[i].Location)} {
					if counts[name] == nil {
						counts[name] = map[result]int{}
					}
					counts[name][outcome]++
				}
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		t.Logf("%-45s %v", name, counts[name])
	}
	actual := counts["lossless"]
	total := actual[restored] + actual[held] + actual[otherVersion] + actual[wrong]
	t.Logf("%d of %d lossless mutations of %d schemas are restored exactly: %.1f%%", actual[restored], total, len(criteria), 100*float64(actual[restored])/float64(total))
	if 100*actual[restored] < minRestoredPercent*total || total == 0 {
		t.Errorf("expected at least %d%%", minRestoredPercent)
	}
}

// groupMutants returns rounds in which each schema has at most one group of mutants. One rule has to repair a whole group.
func groupMutants(schemas *schema.Set, criteria []schema.Criterion) (rounds [][][]fake.Mutant) {
	const groupSize = 12
	for _, criterion := range criteria {
		key, _ := criterion.GetExactKey()
		faker := fake.New(*centralSeed<<32 + uint64(crc32.ChecksumIEEE([]byte(key.String()))))
		mutants := faker.GenerateMutants(schemas.FindSchema(key))
		// No right row exists for an original that the loader rejects.
		mutants = slices.DeleteFunc(mutants, func(m fake.Mutant) bool {
			loader := simulate.Loader{Style: simulate.Lake, Schemas: schemas}
			_, err := loader.BuildRow(simulate.Enriched{Atomic: simulate.Row{}, Entities: []simulate.Data{m.Original}}, time.Time{})
			return err != nil
		})
		faker.Shuffle(len(mutants), reflect.Swapper(mutants))
		lossy := slices.DeleteFunc(slices.Clone(mutants), func(m fake.Mutant) bool { return !m.LosesInformation })
		mutants = slices.DeleteFunc(mutants, func(m fake.Mutant) bool { return m.LosesInformation })
		for round, group := range slices.AppendSeq(slices.Collect(slices.Chunk(mutants, groupSize)), slices.Chunk(lossy, groupSize)) {
			if round == len(rounds) {
				rounds = append(rounds, nil)
			}
			rounds[round] = append(rounds[round], group)
		}
	}
	return rounds
}

// recoverMutants loads mutants into a failed table, as entities for some schemas and as events for the others, and runs the suggested recipe on them.
func recoverMutants(t *testing.T, resolver *iglu.Resolver, schemas *schema.Set, mutants []fake.Mutant) []result {
	var events strings.Builder
	var cases []evaluate.Case
	for i, m := range mutants {
		source, format := recipe.SourceEntity, `{"entities": [%s]}`
		if len(m.Original.Schema)%2 == 0 {
			source, format = recipe.SourceEvent, `{"event": %s}`
		}
		fmt.Fprintf(&events, format, simulate.EncodeJSON(m.Sent))
		// One valid event makes the loader create the schema's column in the good table.
		if i == 0 || mutants[i-1].Original.Schema != m.Original.Schema {
			fmt.Fprintf(&events, format, simulate.EncodeJSON(m.Original))
		}
		cases = append(cases, evaluate.Case{Failure: evaluate.BuildFailure(schemas, source, m.Sent)})
	}
	r := loadFixture(t, engines.DuckDB.RequireEngine(t), simulate.Lake, resolver, schemas, events.String())
	suggestion := mustSucceed(Suggest(t.Context(), r.Scope, r.Request))
	rules, err := recipe.Parse("fix.yaml", []byte(suggestion.Recipe))
	assertNoError(t, err)
	results := slices.Repeat([]result{held}, len(mutants))
	outcomes := slices.Repeat([]evaluate.Outcome{{Rule: evaluate.NoRule}}, len(mutants))
	if len(rules) > 0 {
		outcomes = mustSucceed(evaluate.Run(t.Context(), rules, mustSucceed(recovery.CollectSchemas(t.Context(), resolver, rules)), cases))
	}
	for i, outcome := range outcomes {
		m := mutants[i]
		if isRepaired(outcome) {
			target, _ := route.GetTargetCriterion(&rules[outcome.Rule])
			results[i] = classifyPayload(m, target.String(), outcome.Payload)
		}
		description := fmt.Sprintf("%s: %s, %s, of %s: %.200s", results[i], m.Kind, m.Location, m.Sent.Schema, simulate.EncodeJSON(evaluate.DiffJSON("$", m.Original.Data, m.Sent.Data)))
		if results[i] == wrong {
			t.Errorf("%s\nresult: %.300s", description, simulate.EncodeJSON(evaluate.DiffJSON("$", m.Original.Data, outcome.Payload)))
		} else if results[i] != restored && !m.LosesInformation {
			t.Log(description, findExplanation(suggestion, m.Sent.Schema))
		}
	}
	return results
}

func findExplanation(suggestion *Suggestion, uri string) string {
	for _, rule := range suggestion.Rules {
		if rule.Match == (match{schema: uri}).String() {
			return fmt.Sprintf("(%s: %.300s)", rule.Status, strings.Join(rule.Explanations, " "))
		}
	}
	return "(no rule)"
}

func classifyPayload(m fake.Mutant, targetURI string, payload any) result {
	isEqual := func(expected simulate.Data) bool {
		return reflect.DeepEqual(normalizeJSON(expected.Data), normalizeJSON(payload))
	}
	// A number that was sent as text is unchanged if it has the same digits.
	isAsSent := !slices.ContainsFunc(evaluate.DiffJSON("$", m.Sent.Data, payload), func(d evaluate.Difference) bool {
		number, isNumber := d.After.(json.Number)
		return !isNumber || d.Before != string(number)
	})
	switch {
	case targetURI == m.Original.Schema && isEqual(m.Original):
		return restored
	case targetURI != m.Original.Schema && (isEqual(m.Original) || isEqual(m.Sent) || isAsSent):
		return otherVersion
	}
	return wrong
}

// TestParameterMutations sends each parameter in all of its notations at once, so that one rule has to repair them all.
func TestParameterMutations(t *testing.T) {
	var sent, original string
	mutants := fake.ListParameterMutants()
	for _, m := range mutants {
		const event = `{"id": "%s=%.27s", "params": {"%[1]s": "%[3]s"}}` + "\n"
		sent, original = sent+fmt.Sprintf(event, m.Parameter, m.Sent, m.Sent), original+fmt.Sprintf(event, m.Parameter, m.Sent, m.Original)
	}
	r := newDuckDBFixture(t, nil, sent)
	text := r.runSuggest().Recipe
	r.applyRecipe(text)
	expected := r.loadExpectedRows(original)
	if len(expected) != len(mutants) {
		t.Fatalf("%d of the %d original events are valid", len(expected), len(mutants))
	}
	r.assertRows(expected, text)
}
