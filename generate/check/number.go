package check

import (
	"encoding/json"
	"math"
	"math/big"

	"github.com/snowmend/snowmend/generate/expr"
	"github.com/snowmend/snowmend/schema"
	"github.com/snowmend/snowmend/schema/table"
)

// MaxExactDouble is the magnitude from which doubles cannot represent every integer.
const MaxExactDouble = 1 << 53

// maxScale reserves digits of a Decimal for the integer part.
const maxScale = 30

func (c *Checker) checkNumber(s checkedValue, node *schema.Node) Violations {
	var violations Violations
	violations.AddKeyword(BelowMinimum(s.value, node), "minimum", s.path)
	violations.AddKeyword(AboveMaximum(s.value, node), "maximum", s.path)
	if node.MultipleOf != "" {
		violations.AddKeyword(c.notMultiple(s, node.MultipleOf), "multipleOf", s.path)
	}
	return violations.OnlyWhen(buildTypeGuard(s.value, node, schema.TypeNumber|schema.TypeInteger))
}

// BelowMinimum tests a JSON number against a node's minimum.
func BelowMinimum(value *expr.Expr, node *schema.Node) *expr.Expr {
	if node.ExclusiveMinimum {
		return compareNumber(value, expr.AtMost, node.Minimum)
	}
	return compareNumber(value, expr.Less, node.Minimum)
}

// AboveMaximum tests a JSON number against a node's maximum.
func AboveMaximum(value *expr.Expr, node *schema.Node) *expr.Expr {
	if node.ExclusiveMaximum {
		return compareNumber(value, expr.AtLeast, node.Maximum)
	}
	return compareNumber(value, expr.Greater, node.Maximum)
}

// AsExactDouble returns a JSON constant that is a number small enough to be compared as a double.
func AsExactDouble(constant any) (float64, bool) {
	number, _ := constant.(json.Number)
	nearest, err := number.Float64()
	return nearest, err == nil && math.Abs(nearest) < MaxExactDouble
}

// compareNumber compares as doubles, which is how warehouses read JSON's fractions,
// and as decimals where the constant is too large for that to be exact.
func compareNumber(value *expr.Expr, comparison expr.Comparison, constant json.Number) *expr.Expr {
	if constant == "" {
		return expr.False
	}
	nearest, _ := constant.Float64() // out of range, it is infinite
	nearest = max(-math.MaxFloat64, min(nearest, math.MaxFloat64))
	roughly := expr.Compare(expr.Convert(value, expr.Double), comparison, expr.Float(nearest))
	if math.Abs(nearest) < MaxExactDouble || math.Abs(nearest) >= 1e37 {
		return roughly
	}
	whole := expr.NewDecimalType(0)
	exact, _ := new(big.Rat).SetString(string(constant))
	exactly := expr.Compare(expr.Convert(value, whole), comparison, expr.Cast(expr.Text(exact.FloatString(0)), whole))
	return expr.Coalesce(exactly, roughly)
}

// IsInexact is true for a JSON number that the decimal type would round or overflow on.
func IsInexact(value *expr.Expr, t table.Type) *expr.Expr {
	double := expr.Convert(value, expr.Double)
	same := expr.Compare(expr.ToDouble(expr.Convert(value, t)), expr.Equal, double)
	return expr.And(expr.IsJSONType(value, schema.TypeNumber), expr.Not(expr.IsTrue(same)))
}

func (c *Checker) notMultiple(s checkedValue, unit json.Number) *expr.Expr {
	if size, _ := unit.Float64(); size < 1e-30 || size > 1e30 {
		c.reportUnsupported("multipleOf", s.path, "its value is beyond SQL's decimals")
		return expr.False
	}
	exact, _ := new(big.Rat).SetString(string(unit))
	scale, _ := exact.FloatPrec()
	text := exact.FloatString(scale)
	if scale > maxScale || len(text) > 37 {
		c.reportUnsupported("multipleOf", s.path, "it has more digits than SQL's decimals")
		return expr.False
	}
	decimal := expr.NewDecimalType(scale)
	powerOfTen := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(scale)), nil)
	if exact.Num().Cmp(big.NewInt(1)) == 0 && exact.Denom().Cmp(powerOfTen) == 0 {
		return IsInexact(s.value, decimal)
	}
	remainder := expr.Remainder(expr.Convert(s.value, decimal), expr.Cast(expr.Text(text), decimal))
	return expr.Or(IsInexact(s.value, decimal), expr.Compare(remainder, expr.NotEqual, expr.Int(0)))
}
