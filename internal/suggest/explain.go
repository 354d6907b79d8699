package suggest

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/snowmend/snowmend/generate/check"
	"github.com/snowmend/snowmend/schema"
)

// An explanation gives the reason why there is no repair, and then what the user can do. PATH stands for the value's path.
const (
	undeclaredKeyReason = "the key is not declared in the schema and may be personal data, so no step is proposed for it. Find it with inspect --samples, and write a step for that path."
	nullReason          = "the schema requires a value that is not null, and suggest invents none. " + supplyHint
	malformedJSONReason = "the text starts like JSON, but is malformed or of another type. Correct it with a replace step before {cast: PATH}."
	alternativeReason   = "the constraint holds only in one alternative or tuple position of the schema, so no step can infer the valid value. " + mapHint
	epochReason         = "the numbers are not Unix times between 2001 and 2100, so their unit is unknown. If you know it, write {cast: PATH, epoch: s} or epoch: ms."
	structuredReason    = "the values are codes, identifiers, numbers, URLs or JSON, so a prefix would be a wrong value. Shorten them with map or replace, or raise the limit."

	supplyHint = "Supply one with {set: PATH, value: VALUE, when: missing}, or copy it with from, column or entity instead of value."
	mapHint    = "See the values with inspect --samples, and translate them with {map: PATH, values: {OLD: NEW}} or replace."
	schemaHint = `Publish a schema version that admits them, and name it in "to".`
)

var explanationsByKeyword = map[string]string{
	"required":             "the schema requires a value, and suggest invents none. " + supplyHint,
	"dependencies":         "another property requires this one, and suggest invents no value. " + supplyHint,
	"type":                 "the values cannot be converted to the schema's type. " + mapHint,
	"enum":                 "the values are not variants of any value in the enum. " + mapHint,
	"format":               "the values are in no known notation of the format. " + mapHint,
	"pattern":              "no change of whitespace, letter case or notation makes the values match. " + mapHint,
	"minLength":            "the values are too short, and suggest invents no text. Replace them with {set: PATH, value: VALUE, when: invalid}.",
	"additionalProperties": "the schema forbids keys that resemble none of its properties. To keep their values, rename them, or publish a version that declares them.",
}

var explanationsByHoldReason = map[check.Reason]string{
	check.DoesNotFit:     "the values are valid, but their column's type would change or reject them. Shorten or round them with a step, or widen the column.",
	check.NotDiscardable: "an event cannot go in without this data." + resendHint,
}

const maxExplanations = 20

// listExplanations explains, most frequent first, each cause in the samples for which no step keeps the value.
func (d *draft) listExplanations() []string {
	weights, causes := map[string]float64{}, map[string]bool{}
	add := func(keyword string, path schema.Path, reason string, weight float64) {
		cause := d.formatViolation(keyword, path)
		reason = cmp.Or(reason, explanationsByKeyword[keyword], "no step makes the values pass this keyword. "+schemaHint)
		weights[cause+": "+strings.ReplaceAll(reason, "PATH", formatPath(d.trimUndeclaredKeys(path)))] += weight
		causes[cause] = true
	}
	outcomes := d.evaluations[withGuesses].outcomes
	for i, sample := range d.samples {
		if t := cmp.Or(d.target, d.trackedTarget); t != nil && (outcomes == nil || !isRepaired(d.getOutcome(lossless, i))) {
			for _, f := range t.diagnoseSample(t.buildPayload(sample)) {
				if f.repairs == nil {
					add(f.Keyword, f.Path, f.reason, sample.weight)
				}
			}
		}
	}
	// Evaluation also finds what the diagnosis does not predict.
	explained := maps.Clone(causes)
	for i, outcome := range outcomes {
		if held := outcome.Held; held != nil {
			path, _ := schema.ParsePath(held.Path) // nil if it is masked
			if keyword := cmp.Or(held.Keyword, string(held.Reason)); !explained[d.formatViolation(keyword, path)] {
				add(keyword, path, explanationsByHoldReason[held.Reason], d.samples[i].weight)
			}
		}
	}
	explanations := sortByWeight(weights)
	return explanations[:min(len(explanations), maxExplanations)]
}

// sortByWeight returns the keys of weights, by descending weight.
func sortByWeight(weights map[string]float64) []string {
	return slices.SortedFunc(maps.Keys(weights), func(a, b string) int { return cmp.Or(cmp.Compare(weights[b], weights[a]), cmp.Compare(a, b)) })
}
