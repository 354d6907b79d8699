// Package validate validates JSON values against a schema, as Enrich does.
package validate

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/xeipuuv/gojsonschema"

	"github.com/snowmend/snowmend/schema"
)

// Violation is one failed schema constraint. It contains no value from the data.
type Violation struct {
	Keyword string      // JSON Schema's, such as "type" or "required"
	Path    schema.Path // to the offending value, or to the missing or forbidden property
}

// keywordsByErrorType renames gojsonschema's error types, where they are not JSON Schema's keywords already.
var keywordsByErrorType = map[string]string{
	"invalid_type": "type", "unique": "uniqueItems", "string_gte": "minLength", "string_lte": "maxLength",
	"array_min_items": "minItems", "array_max_items": "maxItems", "array_no_additional_items": "additionalItems",
	"array_min_properties": "minProperties", "array_max_properties": "maxProperties",
	"additional_property_not_allowed": "additionalProperties", "missing_dependency": "dependencies",
	"number_any_of": "anyOf", "number_one_of": "oneOf", "number_not": "not",
}

// FindViolations validates data as Enrich would, and fetches nothing. Numbers are best given as json.Number,
// because 1.0 is no integer. A failed anyOf or oneOf comes with the violations of its closest alternative.
// A pattern that regex.ParseJava rejects is not checked, and uniqueItems compares numbers as doubles.
func FindViolations(s *schema.Schema, data any) []Violation {
	copied, err := gojsonschema.NewGoLoader(data).LoadJSON()
	value, inRange := markDecimals(copied)
	if err != nil || !inRange {
		return []Violation{{Keyword: "type"}}
	}
	result, _ := getValidator(s.Root).Validate(gojsonschema.NewRawLoader(value)) // fails only to load, and it is loaded
	var violations []Violation
	for _, failure := range result.Errors() {
		// A failed allOf duplicates the errors of its subschemas.
		if failure.Type() != "number_all_of" {
			violations = append(violations, convertError(failure, value))
		}
	}
	compare := func(a, b Violation) int {
		return cmp.Or(strings.Compare(a.Path.String(), b.Path.String()), strings.Compare(a.Keyword, b.Keyword))
	}
	slices.SortFunc(violations, compare)
	return slices.CompactFunc(violations, func(a, b Violation) bool { return compare(a, b) == 0 })
}

func convertError(failure gojsonschema.ResultError, value any) Violation {
	const separator = "\xff" // in no key, as it is not UTF-8
	violation := Violation{Keyword: cmp.Or(keywordsByErrorType[failure.Type()], failure.Type())}
	for _, step := range strings.Split(failure.Context().String(separator), separator)[1:] {
		switch parent := value.(type) {
		case []any:
			index, _ := strconv.Atoi(step)
			violation.Path, value = violation.Path.AppendItems(), parent[index]
		case map[string]any:
			violation.Path, value = violation.Path.AppendKey(step), parent[step]
		}
	}
	detail := func(name string) string { return fmt.Sprint(failure.Details()[name]) }
	switch violation.Keyword {
	case "required", "additionalProperties":
		violation.Path = violation.Path.AppendKey(detail("property"))
	case "dependencies":
		violation.Path = violation.Path.AppendKey(detail("dependency"))
	case "format":
		violation.Keyword, _, _ = strings.Cut(detail("format"), checkSeparator)
	}
	return violation
}
