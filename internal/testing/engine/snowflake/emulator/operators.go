//go:build cgo

package emulator

import (
	"cmp"
	"math"
	"math/big"
	"slices"
	"strings"
	"time"
)

var comparisons = map[string]func(order int) bool{
	"EQ": func(o int) bool { return o == 0 }, "NEQ": func(o int) bool { return o != 0 },
	"LT": func(o int) bool { return o < 0 }, "LTE": func(o int) bool { return o <= 0 },
	"GT": func(o int) bool { return o > 0 }, "GTE": func(o int) bool { return o >= 0 },
}

func (c *compiler) compileOperator(n node) expression {
	class := n.getClass()
	if class == "Case" {
		return c.caseOf(n)
	}
	if n.getChild("this") == nil {
		rejectStatement("the emulator does not accept %s here", class)
	}
	left := c.compileNode(n.getChild("this"))
	switch class {
	case "Not":
		return newStrictCall(booleanType, []expression{coerceExpression(left, booleanType)}, func(v []any) any { return !v[0].(bool) })
	case "Neg":
		return compileArithmetic("Sub", newConstant(newIntegerRat(0), integerType), left)
	case "Is":
		if n.getChild("expression").getClass() != "Null" {
			rejectStatement("syntax error: IS takes only NULL")
		}
		return newNullableCall(booleanType, []expression{left}, func(v []any) any { return v[0] == nil })
	case "Between":
		return compileLogical(false, compileComparison("GTE", left, c.compileNode(n.getChild("low"))), compileComparison("LTE", left, c.compileNode(n.getChild("high"))))
	case "In":
		var matches []expression
		for _, item := range c.compileAll(n.getList("expressions")) {
			matches = append(matches, compileComparison("EQ", left, item))
		}
		if matches == nil {
			rejectStatement("syntax error: IN ()")
		}
		return compileLogical(true, matches...)
	}
	right := c.compileNode(n.getChild("expression"))
	switch class {
	case "And", "Or":
		return compileLogical(class == "Or", left, right)
	case "DPipe":
		return compileCall("CONCAT", []expression{left, right})
	case "Add", "Sub", "Mul", "Div", "Mod":
		return compileArithmetic(class, left, right)
	case "NullSafeEQ", "NullSafeNEQ":
		_, sides := unifyTypes([]expression{left, right})
		return newNullableCall(booleanType, sides, func(v []any) any { return isNullSafeEqual(v[0], v[1]) == (class == "NullSafeEQ") })
	}
	return compileComparison(class, left, right)
}

// compileLogical is OR when shortCircuitValue is true, and AND otherwise. It evaluates every
// operand, because Snowflake does not promise that one shields another.
func compileLogical(shortCircuitValue bool, operands ...expression) expression {
	for i, operand := range operands {
		operands[i] = coerceExpression(operand, booleanType)
	}
	return newNullableCall(booleanType, operands, func(v []any) any {
		switch {
		case slices.Contains(v, any(shortCircuitValue)):
			return shortCircuitValue
		case slices.Contains(v, nil):
			return nil
		}
		return !shortCircuitValue
	})
}

func compileComparison(class string, left, right expression) expression {
	holds := comparisons[class]
	if holds == nil {
		rejectStatement("the emulator does not accept %s here", class)
	}
	_, sides := unifyTypes([]expression{left, right})
	return newStrictCall(booleanType, sides, func(v []any) any { return holds(compareValues(v[0], v[1])) })
}

// isNullSafeEqual is equality under which NULL equals NULL.
func isNullSafeEqual(a, b any) bool {
	if a == nil || b == nil {
		return a == nil && b == nil
	}
	return compareValues(a, b) == 0
}

func compareValues(a, b any) int {
	switch x := a.(type) {
	case string:
		if y, ok := b.(string); ok {
			return strings.Compare(x, y)
		}
	case time.Time:
		if y, ok := b.(time.Time); ok {
			return x.Compare(y)
		}
	case *big.Rat:
		if y, ok := b.(*big.Rat); ok {
			return x.Cmp(y)
		}
	}
	if isNumber(a) && isNumber(b) {
		return cmp.Compare(toFloat(a).(float64), toFloat(b).(float64))
	}
	return strings.Compare(formatJSON(a, storageFormat), formatJSON(b, storageFormat))
}

func isNumber(value any) bool {
	name := typeOf(value)
	return name == "INTEGER" || name == "DECIMAL" || name == "DOUBLE"
}

func (c *compiler) caseOf(n node) expression {
	var subject expression
	if n.hasArg("this") {
		subject = c.compileNode(n.getChild("this"))
	}
	var conditions, results []expression
	for _, branch := range n.getList("ifs") {
		condition := c.compileNode(branch.getChild("this"))
		if n.hasArg("this") {
			condition = compileComparison("EQ", subject, condition)
		}
		conditions, results = append(conditions, condition), append(results, c.compileNode(branch.getChild("true")))
	}
	otherwise := newConstant(nil, nullType)
	if n.hasArg("default") {
		otherwise = c.compileNode(n.getChild("default"))
	}
	return compileCase(conditions, append(results, otherwise))
}

// compileCase returns the result of the first true condition, or else the last result.
// It evaluates them all, so that SQL that counts on a guard fails here first.
func compileCase(conditions, results []expression) expression {
	for i, condition := range conditions {
		conditions[i] = coerceExpression(condition, booleanType)
	}
	t, results := unifyTypes(results)
	count := len(conditions)
	return newNullableCall(t, slices.Concat(conditions, results), func(v []any) any {
		first := slices.Index(v[:count], any(true))
		return v[count+selectIf(first < 0, count, first)]
	})
}

// compileArithmetic takes its result's scale from Snowflake's "Arithmetic operators".
func compileArithmetic(class string, left, right expression) expression {
	t, sides := unifyTypes([]expression{left, right})
	switch {
	case t.hasKind(float):
		return newStrictCall(t, sides, func(v []any) any { return computeFloat(class, v[0].(float64), v[1].(float64)) })
	case !t.hasKind(number, null):
		rejectStatement("Invalid argument types for %s: (%s, %s)", class, left.kind, right.kind)
	case class == "Mul":
		t, sides = newDecimalType(min(left.scale+right.scale, max(left.scale, right.scale, 12))), []expression{left, right}
	case class == "Div":
		t, sides = newDecimalType(max(left.scale, min(left.scale+6, 12))), []expression{left, right}
	}
	return newStrictCall(t, sides, func(v []any) any { return roundToType(computeDecimal(class, v[0].(*big.Rat), v[1].(*big.Rat)), t) })
}

func computeDecimal(class string, a, b *big.Rat) *big.Rat {
	result := new(big.Rat)
	switch class {
	case "Add":
		return result.Add(a, b)
	case "Sub":
		return result.Sub(a, b)
	case "Mul":
		return result.Mul(a, b)
	}
	if b.Sign() == 0 {
		raiseError(100051, "22012", "Division by zero")
	}
	if result.Quo(a, b); class == "Div" {
		return result
	}
	result.SetInt(new(big.Int).Quo(result.Num(), result.Denom()))
	return result.Sub(a, result.Mul(result, b))
}

func computeFloat(class string, a, b float64) float64 {
	switch class {
	case "Add":
		return a + b
	case "Sub":
		return a - b
	case "Mul":
		return a * b
	}
	if b == 0 {
		raiseError(100051, "22012", "Division by zero")
	}
	return selectIf(class == "Div", a/b, math.Mod(a, b))
}
