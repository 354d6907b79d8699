package suggest

import (
	"slices"
	"strings"

	"github.com/snowmend/snowmend/generate/diagnostic"
	"github.com/snowmend/snowmend/generate/failure"
	"github.com/snowmend/snowmend/generate/recipe"
	"github.com/snowmend/snowmend/generate/route"
	"github.com/snowmend/snowmend/schema"
	"github.com/snowmend/snowmend/schema/table"
	"github.com/snowmend/snowmend/schema/validate"
)

// newAtomicTarget returns the schema under which the generated SQL repairs field, a column or tracker parameter.
// It returns nil if field fills no column.
func newAtomicTarget(field, keyword string, good *table.Table) *target {
	columns := []string{field}
	if parameter, isParameter := table.LookupParameter(field); isParameter {
		columns = parameter.Columns
	} else if _, isColumn := table.LookupAtomicColumn(field); !isColumn {
		return nil
	}
	if len(columns) == 0 {
		return nil
	}
	rule := recipe.Rule{Match: recipe.Match{Source: recipe.SourceAtomic}, Fix: []recipe.Step{{Verb: recipe.Cast, Path: schema.Path{{Key: columns[0]}}}}}
	atomic := route.BuildRoutes([]recipe.Rule{rule}, nil, good, &diagnostic.Collector{})[0].Target
	return &target{key: atomic.Key, schema: atomic, atomicColumns: columns, atomicKeyword: keyword}
}

func (t *target) isAtomic() bool { return t.atomicColumns != nil }

// buildAtomicPayload returns the value that failed in s, by column. A size is split at its first x, as the generated SQL does.
func (t *target) buildAtomicPayload(s sample) map[string]any {
	fields, _ := s.data.(map[string]any)
	field, _ := s.reported["path"].(string)
	if len(t.atomicColumns) == 1 {
		return map[string]any{t.atomicColumns[0]: fields[field]}
	}
	size, _ := fields[field].(string)
	width, height, _ := strings.Cut(size, "x")
	return map[string]any{t.atomicColumns[0]: width, t.atomicColumns[1]: height}
}

const sizeSeparator = `[X×*]`

// diagnoseAtomic completes found, the findings of an atomic payload, with what the target's schema cannot show.
func (t *target) diagnoseAtomic(payload any, found diagnosis) diagnosis {
	columns, _ := payload.(map[string]any)
	first := t.newValue(schema.Path{{Key: t.atomicColumns[0]}}, columns[t.atomicColumns[0]])
	violation := validate.Violation{Keyword: t.atomicKeyword, Path: first.path}
	switch {
	case len(t.atomicColumns) == 2:
		text, _ := first.data.(string)
		second := schema.Path{{Key: t.atomicColumns[1]}}
		if pair := compileReplacements(`^ *([\d.]+) *`+sizeSeparator+` *([\d.]+) *$`, "")[0].pattern; pair.MatchString(text) {
			isEmpty := formatCondition(second, `""`)
			// The first step keeps a width without any separator invalid, so that it is never taken for the height too.
			guard := newReplace(first.path, `^([^`+strings.Trim(sizeSeparator, "[]")+`]+)$`, `\1x`, isEmpty)
			guard.phase = renames
			return diagnosis{{Violation: violation, repairs: []option{{
				guard, newCandidate(setsNull, "set", second, "from: "+formatPath(first.path), isEmpty),
				newReplace(first.path, pair.String(), `\1`), newReplace(second, pair.String(), `\2`),
			}}}}
		}
		return t.mirrorSizeRepairs(found)
	case len(found) > 0:
		return found
	case t.atomicKeyword == "maxLength":
		// The pipeline's limit is below the default, or the value has characters of two UTF-16 units.
		f := finding{Violation: violation, drop: t.buildDrop(first.path)}
		first.addLimitRepairs(&f)
		return diagnosis{f}
	}
	// The column admits a value that Enrich's parser rejects, such as a time in ISO 8601.
	return diagnosis{{Violation: violation, repairs: []option{{newCast(first.path)}}, drop: t.buildDrop(first.path)}}
}

// mirrorSizeRepairs extends each repair of a width to the height and vice versa, since a sample can miss one of them.
func (t *target) mirrorSizeRepairs(found diagnosis) diagnosis {
	swap := strings.NewReplacer(t.atomicColumns[0], t.atomicColumns[1], t.atomicColumns[1], t.atomicColumns[0])
	for _, f := range found {
		for i, steps := range f.repairs {
			for _, step := range slices.Clone(steps) {
				step.text, step.path = swap.Replace(step.text), schema.Path{{Key: swap.Replace(step.path[0].Key)}}
				f.repairs[i] = append(f.repairs[i], step)
			}
		}
	}
	return found
}

func isWrapper(key schema.Key) bool { return failure.IsWrapperSchema(key.ToCriterion()) }
