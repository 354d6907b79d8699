package step

import (
	"math"
	"strconv"
	"strings"

	"github.com/snowmend/snowmend/generate/check"
	"github.com/snowmend/snowmend/generate/expr"
	"github.com/snowmend/snowmend/schema"
)

// Warehouses differ in how a product of decimals rounds and overflows. So scale multiplies the
// significant digits of the number and the factor as integers, and moves the point in the product's text.

// scaledDecimalCount is the fixed number of decimals to which a product is padded.
const scaledDecimalCount = 20

// scaleNumber multiplies a number by the step's factor. Where it cannot, the event is held: see checkProducts.
func (s stepContext) scaleNumber(old *expr.Expr) change {
	product := s.multiplyExactly(old)
	return change{expr.NotNull(product), product}
}

// checkProducts records the violation of a value that scale cannot multiply, which could otherwise pass validation unscaled.
// c is the step's change of the payload.
func (s stepContext) checkProducts(payload *expr.Document, c objectChange) {
	isSkipped := s.testAnyValue(payload, 0, func(old *expr.Expr) *expr.Expr {
		isNumericText := expr.And(expr.IsJSONType(old, schema.TypeString), s.Checker.Regex.MatchPattern(expr.GetScalarText(old), `\d`))
		product := c.assignments[0].value // outside arrays, it is computed once
		if _, arrays := splitAtFirstArray(s.Path); len(arrays) > 0 {
			product = s.multiplyExactly(old)
		}
		return expr.And(expr.IsNull(product), expr.Or(expr.IsJSONType(old, schema.TypeNumber), isNumericText))
	})
	s.Violations.AddReason(expr.And(s.Applies, isSkipped), check.DoesNotFit, "multipleOf", s.Path)
}

// multiplyExactly is the product for a number, or for a string that holds one, as a JSON number.
// It is NULL for any other value, and for a product with more digits than a warehouse's JSON keeps.
func (s stepContext) multiplyExactly(value *expr.Expr) *expr.Expr {
	re := s.Checker.Regex
	factor, isNegative := strings.CutPrefix(string(s.Factor), "-")
	factorDigits := strings.Trim(strings.ReplaceAll(factor, ".", ""), "0")
	multiplier, _ := strconv.ParseInt(factorDigits, 10, 64) // the parser has limited its digits
	factorExponent := len(factor) - len(strings.TrimRight(factor, "0"))
	if _, fraction, found := strings.Cut(factor, "."); found {
		factorExponent = -len(fraction)
	}
	parseInteger := func(text *expr.Expr) *expr.Expr { return expr.Convert(expr.ParseNumber(text), expr.Int64) }

	isNumber := expr.Or(expr.IsJSONType(value, schema.TypeNumber), re.MatchPattern(expr.GetScalarText(value), numberText))
	text := expr.BindValue("number_text", expr.If(isNumber, expr.Lower(expr.ExactText(value)), nil))
	hasExponent := expr.Contains(text, expr.Text("e"))
	exponent := expr.If(hasExponent, parseInteger(re.ReplacePattern(re.ReplacePattern(text, `^.*e\+?`, ""), `^(-?)0+(\d)`, `\1\2`)), expr.Int(0))
	mantissa := expr.BindValue("mantissa", expr.SplitPart(text, "e", 1))
	fractionLength := expr.If(expr.Contains(mantissa, expr.Text(".")),
		expr.ApplyOperator(expr.Minus, expr.Length(mantissa), expr.Length(expr.SplitPart(mantissa, ".", 1)), expr.Int(1)), expr.Int(0))
	zeroCount := expr.BindValue("zero_count", expr.ApplyOperator(expr.Minus, expr.ApplyOperator(expr.Plus, exponent, expr.Int(scaledDecimalCount+factorExponent)), fractionLength))
	digits := expr.BindValue("digits", parseInteger(re.ReplacePattern(mantissa, `^[-0.]+|\.`, "")))

	// Each operand is NULL where it is out of range, since a condition around the operation would not prevent an error.
	product := expr.ApplyOperator(expr.Times, expr.If(expr.Compare(digits, expr.AtMost, expr.Int(math.MaxInt64/multiplier)), digits, nil), expr.Int(multiplier))
	zeros := expr.Text(strings.Repeat("0", 2*scaledDecimalCount))
	isInRange := expr.And(expr.Compare(zeroCount, expr.AtLeast, expr.Int(0)), expr.Compare(zeroCount, expr.AtMost, expr.Int(2*scaledDecimalCount)))
	padded := expr.Concat(expr.Text(strings.Repeat("0", scaledDecimalCount)), expr.Cast(product, expr.String), expr.Left(zeros, expr.If(isInRange, zeroCount, nil)))
	decimal := re.ReplacePattern(padded, `(\d{`+strconv.Itoa(scaledDecimalCount)+`})$`, `.\1`)
	magnitude := expr.BindValue("magnitude", re.ReplacePattern(decimal, `^0+(\d)|\.?0+$`, `\1`))

	signs := []*expr.Expr{expr.Text("-"), expr.Text("")}
	if isNegative {
		signs[0], signs[1] = signs[1], signs[0]
	}
	isKept := expr.Not(expr.Or(re.MatchPattern(magnitude, `^\d{20}`), s.testRoundedFraction(magnitude)))
	return expr.BindValue("scaled_value", expr.Case([]expr.When{
		{If: re.MatchPattern(mantissa, `^[-0.]+$`), Then: NewLiteral(0)},
		{If: isKept, Then: expr.ParseNumber(expr.Concat(expr.If(expr.StartsWith(text, "-"), signs[0], signs[1]), magnitude))},
	}, nil))
}
