package step

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/snowmend/snowmend/generate/check"
	"github.com/snowmend/snowmend/generate/expr"
	"github.com/snowmend/snowmend/generate/recipe"
	"github.com/snowmend/snowmend/schema"
)

// DescribeStep summarizes what steps[index] does to a payload of the schema root.
func DescribeStep(steps []recipe.Step, index int, root *schema.Node) string {
	s := steps[index]
	final, _ := TraceDestination(s.Path, steps[index+1:])
	node := check.GetNodeAt(root, final)
	description := fmt.Sprintf("%s %s%s", s.Verb, s.Path, describeArguments(s, node))
	if s.Verb == recipe.Lower || s.Verb == recipe.Upper {
		description = fmt.Sprintf("convert %s to %s case", s.Path, s.Verb)
	}
	if s.When != recipe.Always {
		description += " when " + string(s.When)
	}
	for i, condition := range s.If {
		description += map[bool]string{true: " if ", false: " and "}[i == 0] + describeCondition(condition)
	}
	return description
}

// DescribeSchema formats a criterion as "vendor/name version".
func DescribeSchema(criterion schema.Criterion) string {
	return fmt.Sprintf("%s/%s %s", criterion.Vendor, criterion.Name, criterion.Version)
}

func describeCondition(condition recipe.Condition) string {
	const maxListedCount = 5
	if len(condition.Values) > maxListedCount {
		return fmt.Sprintf("%s is one of %d values", condition.Path, len(condition.Values))
	}
	return condition.Path.String() + " is " + strings.Join(expr.MapSlice(condition.Values, func(value recipe.Value) string {
		if value.IsNull() {
			return "missing"
		}
		return describeValue(value, nil)
	}), " or ")
}

func describeValue(value recipe.Value, node *schema.Node) string {
	text, _ := json.Marshal(value.ResolveFor(node)) // a recipe holds only JSON's values
	return fmt.Sprintf("%.60s", text)
}

func describeArguments(s recipe.Step, node *schema.Node) string {
	limits := check.GetLimits(node)
	switch {
	case s.Verb == recipe.Rename:
		return " to " + s.To.String()
	case s.Value != nil:
		return " to " + describeValue(*s.Value, node)
	case s.Entity != nil:
		return fmt.Sprintf(" from %s in the event's entity %s", s.Entity.Path, DescribeSchema(s.Entity.Schema))
	case s.Verb == recipe.Split:
		return fmt.Sprintf(" into an array at each %q", s.Separator)
	case s.Verb == recipe.Scale:
		return " by a factor of " + string(s.Factor)
	case s.Verb == recipe.Trim:
		return " of white space at both ends"
	case s.From != nil:
		return " from " + s.From.String()
	case s.Column != "":
		return " from the column " + s.Column
	case s.Verb == recipe.Map:
		return fmt.Sprintf(" by a list of %d", len(s.Values))
	case s.Verb == recipe.Replace:
		return fmt.Sprintf(" matches of %q with %q", s.Pattern, s.With)
	case s.Verb == recipe.Cast:
		return describeCast(s, limits)
	case s.Verb == recipe.Truncate:
		if limit := cmp.Or(s.Length, limits.MaxLength, limits.MaxItems); limit != nil {
			return fmt.Sprintf(" to %d", *limit)
		}
	}
	return ""
}

func describeCast(s recipe.Step, limits schema.Node) string {
	var names []string
	for _, candidate := range []struct {
		types schema.JSONTypes
		name  string
	}{
		{schema.TypeNumber, "number"}, {schema.TypeInteger, "integer"}, {schema.TypeBoolean, "boolean"},
		{schema.TypeString, cmp.Or(limits.Format, "string")}, {schema.TypeArray, "array"}, {schema.TypeObject, "object"},
	} {
		if limits.Types&candidate.types != 0 && (candidate.types != schema.TypeInteger || names == nil) {
			names = append(names, candidate.name)
		}
	}
	description := " to " + cmp.Or(strings.Join(names, " or "), "the schema's type")
	if s.Epoch != "" {
		description += ", as Unix time in " + string(s.Epoch)
	}
	if s.Offset != "" {
		description += ", with the offset " + s.Offset + " where it has none"
	}
	if s.Round != "" {
		description += ", rounding " + string(s.Round)
	}
	return description
}
