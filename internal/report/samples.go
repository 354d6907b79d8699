package report

import (
	"context"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/snowmend/snowmend/generate"
	"github.com/snowmend/snowmend/generate/expr"
	"github.com/snowmend/snowmend/generate/pseudonym"
	"github.com/snowmend/snowmend/internal/evaluate"
	"github.com/snowmend/snowmend/internal/recovery"
	"github.com/snowmend/snowmend/internal/simulate"
	"github.com/snowmend/snowmend/warehouse"
)

const (
	samplesPerKey    = 3
	maxDifferences   = 12
	maxValueLength   = 160
	maxPayloadLength = 1000
)

// SampleKey is a rule's index, and the index of one of its steps or wholeRule.
type SampleKey struct{ RuleIndex, StepIndex int }

const wholeRule = -1

// Samples holds up to samplesPerKey distinct samples for each key.
type Samples map[SampleKey][]Sample

func (s Samples) addSample(key SampleKey, sample Sample) {
	if len(sample) > 0 && len(s[key]) < samplesPerKey && !slices.ContainsFunc(s[key], func(other Sample) bool { return slices.Equal(other, sample) }) {
		s[key] = append(s[key], sample)
	}
}

// Sample lists the values of one failure's data that its rule, or one step, changed.
type Sample []Difference

// Difference is a value before and after, as JSON. It is empty where there is none.
type Difference struct{ Path, Before, After string }

// ReadSamples runs the plan once more, for the values that its rules change.
func ReadSamples(ctx context.Context, session warehouse.Warehouse, plan *generate.Plan) (Samples, error) {
	sql, err := plan.Statements.RenderChanges()
	if err != nil {
		return nil, err
	}
	samples := Samples{}
	return samples, session.RunQuery(ctx, recovery.BindSalt(plan, sql), func(row warehouse.Row) error {
		rule, err := plan.Statements.ParseRuleIndex(row[0].String)
		if err != nil {
			return err
		}
		before, after := decodePayloads(row[1].String, row[2].String, row[3].String)
		samples.addSample(SampleKey{rule, wholeRule}, buildSample(plan.Statements.MaskPayloads(row[0].String, before, after)))
		for i, payloads := range decodeStepPairs(row[4].String) {
			if len(payloads) == 2 {
				samples.addSample(SampleKey{rule, i}, buildSample(plan.Statements.MaskPayloads(row[0].String, payloads[0], payloads[1])))
			}
		}
		return nil
	})
}

// decodeStepPairs returns each step's payloads before and after, or none for a step that changed nothing.
func decodeStepPairs(text string) [][]any {
	decoded, _ := simulate.DecodeJSON(text) // text is empty for a rule with no steps
	steps, _ := decoded.([]any)
	return expr.MapSlice(steps, func(step any) []any {
		payloads, _ := step.([]any)
		return payloads
	})
}

// decodePayloads reads JSON texts. For an atomic failure, parameter is the key of beforeText that failed.
func decodePayloads(parameter, beforeText, afterText string) (before, after any) {
	decode := func(text string) any {
		if value, err := simulate.DecodeJSON(text); err == nil {
			return value
		}
		return evaluate.Absent{}
	}
	before = decode(beforeText)
	if fields, isObject := before.(map[string]any); isObject && parameter != "" {
		before = map[string]any{parameter: fields[parameter]}
	}
	return before, decode(afterText)
}

func buildSample(before, after any) (sample Sample) {
	differences := evaluate.DiffJSON("$", before, after)
	for _, d := range differences[:min(len(differences), maxDifferences)] {
		sample = append(sample, Difference{Path: d.Path, Before: formatTruncated(d.Before, maxValueLength), After: formatTruncated(d.After, maxValueLength)})
	}
	return sample
}

// formatTruncated formats value as JSON. Past maxLength it keeps the start and also the end, which a truncate step changes.
func formatTruncated(value any, maxLength int) string {
	if value == (evaluate.Absent{}) {
		return ""
	}
	if masked, isMasked := value.(pseudonym.MaskedValue); isMasked {
		return masked.String()
	}
	text := []rune(string(simulate.EncodeJSON(value)))
	if len(text) <= maxLength {
		return string(text)
	}
	return fmt.Sprintf("%s … %s (%s characters as JSON)", string(text[:maxLength/2]), string(text[len(text)-maxLength/4:]), humanize.Comma(int64(len(text))))
}
