package step

import (
	"cmp"
	"encoding/json"
	"math/big"

	"github.com/snowmend/snowmend/generate/check"
	"github.com/snowmend/snowmend/generate/expr"
	"github.com/snowmend/snowmend/schema"
)

// truncateValue cuts a string or an array to the schema's limit, or to the step's own.
func (s stepContext) truncateValue(old *expr.Expr) change {
	limits := check.GetLimits(s.node)
	var cuts []change
	if limit := cmp.Or(s.Length, limits.MaxLength); limit != nil && limits.Types&schema.TypeString != 0 {
		maxLength := expr.Int(*limit)
		if s.Length == nil {
			maxLength = s.Checker.ResolveMaxLength(s.Path, *limit)
		}
		cuts = append(cuts, s.cutString(old, maxLength))
	}
	if limit := cmp.Or(s.Length, limits.MaxItems); limit != nil && limits.Types&schema.TypeArray != 0 {
		items := expr.ListItems(old)
		cuts = append(cuts, change{expr.Compare(expr.CountItems(items), expr.Greater, expr.Int(*limit)), expr.ArrayOf(expr.TakeItems(items, *limit))})
	}
	switch {
	case len(cuts) > 0:
		return combineChanges(cuts)
	case limits.Types&schema.TypeArray != 0 && check.GetLimits(check.GetItemNode(s.node)).MaxLength != nil:
		return s.reportProblem("the schema has no maxItems at %s; to cut each of its strings, write %q", s.Path, s.Path.AppendItems())
	}
	return s.reportProblem("the schema has no maxLength or maxItems at %s; check the path, or give a length", s.Path)
}

func (s stepContext) cutString(old, limit *expr.Expr) change {
	text := expr.GetScalarText(old)
	length, kept := expr.Length(text), limit
	if re := s.Checker.Regex; s.Checker.UTF16 {
		// Replace each character's last unit by "_" and a first of two by "-"; the "_" within the limit are whole characters.
		units := re.ReplacePattern(re.ReplacePattern(text, "-", "_"), check.Astral, "-_")
		length, kept = check.UTF16Length(re, text), expr.Length(re.ReplacePattern(expr.Left(units, kept), "-", ""))
	}
	tooLong := expr.And(expr.IsJSONType(old, schema.TypeString), expr.Compare(length, expr.Greater, limit))
	return change{tooLong, expr.ToJSON(expr.Left(text, kept))}
}

// combineChanges makes the first change whose condition is true.
func combineChanges(changes []change) change {
	last := len(changes) - 1
	all := changes[last]
	for i := last - 1; i >= 0; i-- {
		all = change{expr.Or(changes[i].when, all.when), changes[i].applyTo(all.to)}
	}
	return all
}

// clampNumber brings a number within the schema's bounds.
func (s stepContext) clampNumber(old *expr.Expr) change {
	limits := check.GetLimits(s.node)
	whole := limits.Types&schema.TypeNumber == 0
	var changes []change
	if nearest, ok := nearestAllowed(limits.Minimum, limits.ExclusiveMinimum, whole, +1); ok {
		changes = append(changes, change{check.BelowMinimum(old, &limits), NewLiteral(nearest)})
	}
	if nearest, ok := nearestAllowed(limits.Maximum, limits.ExclusiveMaximum, whole, -1); ok {
		changes = append(changes, change{check.AboveMaximum(old, &limits), NewLiteral(nearest)})
	}
	if len(changes) == 0 {
		return s.reportProblem("the schema has no minimum or maximum at %s that a number can be brought to; check the path, or use set", s.Path)
	}
	c := combineChanges(changes)
	return change{expr.And(expr.IsJSONType(old, schema.TypeNumber), c.when), c.to}
}

// nearestAllowed is the allowed number nearest to a bound; inward is +1 for a minimum.
// No fraction is nearest to an exclusive bound.
func nearestAllowed(bound json.Number, exclusive, whole bool, inward int64) (json.Number, bool) {
	exact, ok := new(big.Rat).SetString(string(bound))
	if !ok || !whole {
		return bound, ok && !exclusive
	}
	floor := new(big.Int).Div(exact.Num(), exact.Denom())
	if exclusive && exact.IsInt() || inward > 0 && !exact.IsInt() {
		floor.Add(floor, big.NewInt(inward))
	}
	return json.Number(floor.String()), true
}
