package evaluate

import (
	"encoding/json"
	"fmt"
	"math/big"
	"strings"
	"time"

	"github.com/snowmend/snowmend/generate/recipe"
	"github.com/snowmend/snowmend/internal/simulate"
	"github.com/snowmend/snowmend/schema/table"
)

const maxDisplayedLength = 200

func (t *exampleRun) checkOutcome(actual Outcome, rules []recipe.Rule) {
	example := t.example
	switch {
	case actual.Rule == NoRule && len(t.rule.Where.Columns) > 0 && len(example.Columns) > 0:
		t.setStatus(Failed, `the rule, with its "where", does not match these columns and this data, which fails with `+describeFailure(t.input.Failure))
	case actual.Rule == NoRule:
		t.setStatus(Failed, "the rule does not match this data, which fails with "+describeFailure(t.input.Failure))
	case rules[actual.Rule].At != t.rule.At:
		t.setStatus(Failed, "the rule at "+rules[actual.Rule].FormatName()+" takes this data instead; it fails with "+describeFailure(t.input.Failure))
	case example.Discarded && actual.Discarded, actual.Held != nil && example.Held != "" && (example.Held == actual.Held.Keyword || example.Held == string(actual.Held.Reason)):
		t.setStatus(Passed)
	case example.Expect == nil || actual.Held != nil || actual.Discarded:
		t.setStatus(Failed, "expected: "+t.describeExpected(), "got:      "+describeOutcome(actual))
	default:
		if notes := describeDifferences(example.Expect.ResolveFor(t.expectedSchema), actual.Payload); notes != nil {
			t.setStatus(Failed, notes...)
		} else {
			t.setStatus(Passed)
		}
	}
	if t.Status == Passed && example.ExpectColumns != nil {
		expected := map[string]any{}
		for column, value := range example.ExpectColumns {
			expected[column] = value.ResolveFor(buildColumnSchema(column))
		}
		if notes := describeDifferences(expected, normalizeTimes(expected, actual.Columns)); notes != nil {
			t.setStatus(Failed, append([]string{"the changed columns differ from expect_columns:"}, notes...)...)
		}
	}
}

// normalizeTimes gives each time in actual the text that expected has for the same instant.
func normalizeTimes(expected map[string]any, actual any) map[string]any {
	columns, _ := actual.(map[string]any)
	for name, value := range columns {
		actualTime, actualErr := time.Parse(time.RFC3339Nano, fmt.Sprint(value))
		expectedTime, expectedErr := time.Parse(time.RFC3339Nano, fmt.Sprint(expected[name]))
		if column, _ := table.LookupAtomicColumn(name); column.Type.Kind == table.Timestamp && actualErr == nil && expectedErr == nil && actualTime.Equal(expectedTime) {
			columns[name] = expected[name]
		}
	}
	return columns
}

func (t *exampleRun) describeExpected() string {
	switch {
	case t.example.Discarded:
		return "discarded"
	case t.example.Held != "":
		return "held: " + t.example.Held
	}
	return formatValue(t.example.Expect.ResolveFor(t.expectedSchema))
}

func describeOutcome(actual Outcome) string {
	switch {
	case actual.Discarded:
		return "discarded"
	case actual.Held == nil:
		return formatValue(actual.Payload)
	case actual.Held.Keyword == "":
		return "held: " + string(actual.Held.Reason)
	}
	return fmt.Sprintf("held: %s (%s at %s), as %s", actual.Held.Keyword, actual.Held.Reason, actual.Held.Path, formatValue(actual.Payload))
}

func describeFailure(failure simulate.Failure) string {
	parts := []string{failure.Type}
	for _, problem := range failure.Problems {
		if problem["keyword"] != nil {
			parts = append(parts, fmt.Sprintf("%s at %s", problem["keyword"], problem["path"]))
		}
	}
	return strings.Join(parts, ", ")
}

// describeDifferences returns one line for each path at which expected and actual differ. Numbers are compared by value.
func describeDifferences(expected, actual any) (lines []string) {
	for _, d := range DiffJSON("$", expected, actual) {
		if !isEqualNumber(d.Before, d.After) {
			lines = append(lines, fmt.Sprintf("%s: expected %s, got %s", strings.TrimPrefix(d.Path, "$."), formatValue(d.Before), formatValue(d.After)))
		}
	}
	return lines
}

func isEqualNumber(expected, actual any) bool {
	expectedNumber, _ := expected.(json.Number)
	actualNumber, _ := actual.(json.Number)
	a, aIsNumber := new(big.Rat).SetString(expectedNumber.String())
	b, bIsNumber := new(big.Rat).SetString(actualNumber.String())
	return aIsNumber && bIsNumber && a.Cmp(b) == 0
}

func formatValue(value any) string {
	if value == (Absent{}) {
		return "nothing"
	}
	text := []rune(string(simulate.EncodeJSON(value)))
	if len(text) > maxDisplayedLength {
		return fmt.Sprintf("%s… (%d characters)", string(text[:maxDisplayedLength]), len(text))
	}
	return string(text)
}
