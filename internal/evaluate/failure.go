package evaluate

import (
	"github.com/snowmend/snowmend/generate/recipe"
	"github.com/snowmend/snowmend/internal/simulate"
	"github.com/snowmend/snowmend/schema"
	"github.com/snowmend/snowmend/schema/table"
)

// BuildFailure returns the failure that Enrich reports for an event or entity. Data that
// passes its schema is assumed to have failed before that schema was published.
func BuildFailure(schemas *schema.Set, source recipe.Source, data simulate.Data) simulate.Failure {
	event := simulate.Tracked{Atomic: newMinimalEvent()}
	switch source {
	case recipe.SourceEvent:
		event.Unstruct = simulate.WrapEvent(data)
	case recipe.SourceDerived:
		event.Derived = []simulate.Data{data}
	default:
		event.Contexts = simulate.WrapEntities(data)
	}
	if failure, failed := findFirstFailure(schemas, event); failed {
		return failure
	}
	return newMinimalFailure("ResolutionError", source, data)
}

// buildAtomicFailure returns the failure, if any, that Enrich reports for the value of a column or tracker parameter.
func buildAtomicFailure(field, value string) (simulate.Failure, bool) {
	event := simulate.Tracked{Atomic: newMinimalEvent()}
	if _, isParameter := table.LookupParameter(field); isParameter {
		event.Params = map[string]string{field: value}
	} else {
		event.Atomic[field] = value
	}
	return findFirstFailure(schema.NewSet(), event)
}

func findFirstFailure(schemas *schema.Set, event simulate.Tracked) (simulate.Failure, bool) {
	enriched, _ := simulate.Enricher{Schemas: schemas}.EnrichEvent(event) // only PII rules can make it fail
	if len(enriched.Failures) == 0 {
		return simulate.Failure{}, false
	}
	return enriched.Failures[0], true
}

// newMinimalFailure returns a failure of failureType whose only error detail is source.
func newMinimalFailure(failureType string, source recipe.Source, data simulate.Data) simulate.Failure {
	return simulate.Failure{Type: failureType, Schema: data.Schema, Data: data.Data, Problems: []simulate.Problem{{"source": string(source)}}}
}
