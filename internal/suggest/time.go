package suggest

import (
	"regexp"
	"slices"

	"github.com/snowmend/snowmend/generate/check"
	"github.com/snowmend/snowmend/generate/query"
	"github.com/snowmend/snowmend/schema"
)

var (
	localTimePattern = regexp.MustCompile(`^\d{4}-\d\d-\d\d[Tt ]\d\d:\d\d(:[\d.]+)?$`)
	dateTimePattern  = regexp.MustCompile(`^` + localTime + `(Z|[+-]\d\d:\d\d)$`)
	datePattern      = regexp.MustCompile(`^(\d{4}-\d\d-\d\d)$`)
)

// addTimeRepairs converts between date-time strings and Unix times, and adds a missing offset. conversions are the candidate inputs.
func (v pathValue) addTimeRepairs(f *finding, conversions []conversion) {
	for _, c := range conversions {
		text, _ := c.data.(string)
		var steps option
		switch isDateTime := v.limits.Format == "date-time"; {
		case isDateTime && localTimePattern.MatchString(text) && (v.isValid(text+"Z") || v.isValid(text+":00Z")):
			steps = option{newCandidate(castsWithArguments, "cast", v.path, `offset: "+00:00"`).
				asGuess("the times have no UTC offset. Replace +00:00 with the offset of the clock that sent them")}
		case isDateTime && datePattern.MatchString(text) && v.isValid(text+"T00:00:00Z"):
			steps = option{newReplace(v.path, datePattern.String(), `\1T00:00:00Z`).asGuess("the dates have no time of day; this assumes midnight UTC")}
		case isDateTime:
			steps = v.listEpochSteps(f, c.data)
		case v.admitsType(schema.TypeInteger) && dateTimePattern.MatchString(text):
			steps = option{newCandidate(convertsMillis, "cast", v.path, "epoch: ms").asGuess("the schema does not give the unit of the Unix time, which may be s")}
		}
		if steps != nil {
			f.repairs = append(f.repairs, slices.Concat(c.steps, steps))
			return
		}
	}
}

// diagnoseHeldTime returns the finding, if any, for a valid date-time that is held because it has a space for the T, which loaders reject.
func (t *target) diagnoseHeldTime(held *query.HoldReason) diagnosis {
	if held == nil || held.Reason != check.DoesNotFit {
		return nil
	}
	path, err := schema.ParsePath(held.Path)
	if err != nil || !isDeclared(t.schema.Root, path) || t.newValue(path, nil).limits.Format != "date-time" {
		return nil
	}
	return diagnosis{{repairs: []option{{newReplace(path, `^(\d{4}-\d\d-\d\d) `, `\1T`)}}}}
}

// listEpochSteps converts a Unix time. Its magnitude determines the unit if it is between the years 2001 and 2100.
func (v pathValue) listEpochSteps(f *finding, data any) option {
	const minSeconds, maxSeconds, maxMillis = 1e9, 4.1e9, 2.6e14
	number, isNumber := parseNumber(data)
	if !isNumber {
		return nil
	}
	// The step for seconds comes first and skips milliseconds as out of range, so the pair is right for both units.
	steps := option{newCandidate(convertsSeconds, "cast", v.path, "epoch: s"), newCandidate(convertsMillis, "cast", v.path, "epoch: ms")}
	switch unixTime, _ := number.Float64(); {
	case unixTime >= minSeconds && unixTime <= maxSeconds:
		return steps[:1]
	case unixTime >= 1000*minSeconds && unixTime <= 1000*maxSeconds && number.IsInt():
		return steps
	case unixTime >= 1000*minSeconds && unixTime <= 1000*maxSeconds:
		return option{steps[0], newCandidate(castsWithArguments, "cast", v.path, "epoch: ms", "round: down").asLossy()}
	case unixTime >= 0 && unixTime <= maxMillis:
		f.reason = epochReason
		for _, step := range steps {
			f.conflicts = append(f.conflicts, step.asGuess("some of the numbers are not Unix times between 2001 and 2100, and would become wrong dates"))
		}
	}
	return nil
}
