package step

import (
	"regexp"
	"time"

	"github.com/snowmend/snowmend/generate/check"
	"github.com/snowmend/snowmend/generate/expr"
	"github.com/snowmend/snowmend/generate/recipe"
	"github.com/snowmend/snowmend/schema"
)

// numberText is a number as JSON writes it, with no more digits than a warehouse's JSON keeps.
// "007" and "+7" are not: the number would lose something that may have had a meaning.
const numberText = `^-?(0|[1-9]\d{0,18})(\.\d{1,17})?([eE][+-]?\d\d?)?$`

// fractionText finds a fraction in the text itself, where a double may be too coarse to keep it.
const fractionText = `\.\d*[1-9]\d*$`

// listTextPattern matches text that looks like a list or JSON. As an array's only item it would be valid, and wrong.
const listTextPattern = `[,;|\t\n]|` + jsonTextPattern

var listTextRegexp = regexp.MustCompile(listTextPattern)

// IsListText reports whether text looks like a list or JSON, which cast does not wrap in an array.
func IsListText(text string) bool { return listTextRegexp.MatchString(text) }

const scalars = schema.TypeString | schema.TypeNumber | schema.TypeBoolean

// castValue converts a value to the schema's type where nothing is lost.
func (s stepContext) castValue(old *expr.Expr) change {
	limits := check.GetLimits(s.node)
	if s.node == check.Forbidden || limits.Types == check.AllTypes {
		return s.reportProblem("the schema gives %s no type to cast to", s.Path)
	}
	isScalar := expr.IsJSONType(old, scalars)
	switch {
	case s.Epoch != "":
		zoned := s.appendOffset(old)
		if limits.Format != "date-time" {
			return change{isScalar, expr.Coalesce(s.convertEpoch(zoned, limits), old)}
		}
		return change{isScalar, expr.Coalesce(s.convertEpoch(old, limits), zoned)}
	case s.Offset != "" && limits.Format != "date-time":
		return s.reportProblem("offset needs a schema that declares a date-time at %s, or an integer and epoch", s.Path)
	case s.Offset != "":
		return change{isScalar, s.appendOffset(old)}
	}
	converted, isConvertible := s.convertScalar(old, s.node), isScalar
	if limits.Types&schema.TypeArray != 0 {
		converted, isConvertible = expr.If(isScalar, converted, nil), expr.IsJSONType(old, scalars|schema.TypeObject)
	}
	if limits.Types&schema.TypeString == 0 || limits.Types&schema.TypeArray != 0 {
		converted = expr.Coalesce(converted, s.convertStructure(old, limits.Types))
	}
	return change{expr.And(isConvertible, expr.Not(check.HasType(old, limits.Types))), expr.Coalesce(converted, old)}
}

// appendOffset makes an RFC 3339 date-time of a date and time that has no offset. It returns any other value as it is.
func (s stepContext) appendOffset(value *expr.Expr) *expr.Expr {
	if s.Offset == "" {
		return value
	}
	const date, minutes = `^\d{4}-\d\d-\d\d[Tt ]`, `\d\d:\d\d`
	re, text := s.Checker.Regex, expr.GetScalarText(value)
	appendText := func(suffix string) *expr.Expr {
		return expr.ToJSON(expr.Concat(re.ReplacePattern(text, `[t ]`, "T"), expr.Text(suffix)))
	}
	return expr.BindValue("zoned", expr.Case([]expr.When{
		{If: re.MatchPattern(text, date+minutes+`:\d\d(\.\d+)?$`), Then: appendText(s.Offset)},
		{If: re.MatchPattern(text, date+minutes+`$`), Then: appendText(":00" + s.Offset)},
	}, value))
}

// convertScalar is a scalar in the first target type that can hold it, or NULL.
func (s stepContext) convertScalar(value *expr.Expr, node *schema.Node) *expr.Expr {
	types := check.GetLimits(node).Types
	var tries []*expr.Expr
	switch {
	case types&schema.TypeNumber != 0:
		tries = append(tries, s.toNumber(value))
	case types&schema.TypeInteger != 0:
		whole := s.toInteger(expr.BindValue("as_number", s.toNumber(value)))
		if s.Round == "" {
			whole = expr.If(expr.Not(s.Checker.Regex.MatchPattern(expr.GetScalarText(value), fractionText)), whole, nil)
		}
		tries = append(tries, whole)
	}
	if types&schema.TypeBoolean != 0 {
		word := expr.Upper(expr.GetScalarText(value))
		tries = append(tries, expr.Case([]expr.When{
			{If: expr.InTexts(word, "TRUE"), Then: NewLiteral(true)},
			{If: expr.InTexts(word, "FALSE"), Then: NewLiteral(false)},
		}, nil))
	}
	if types&schema.TypeString != 0 {
		text := expr.ExactText(value)
		tries = append(tries, expr.If(expr.NotNull(text), expr.ToJSON(text), nil))
	}
	if types&schema.TypeArray != 0 {
		item := s.convertItem(value, check.GetItemNode(node), scalars|schema.TypeInteger)
		isListText := expr.IsTrue(s.Checker.Regex.MatchPattern(expr.GetScalarText(value), listTextPattern))
		tries = append(tries, expr.If(expr.Not(isListText), expr.ArrayOf(expr.NewList(item)), nil))
	}
	if types&schema.TypeBoolean != 0 && types&(schema.TypeString|schema.TypeArray|schema.TypeNumber|schema.TypeInteger) == 0 {
		text := expr.GetScalarText(value)
		tries = append(tries, expr.Case([]expr.When{
			{If: expr.InTexts(text, "1", "1.0"), Then: NewLiteral(true)},
			{If: expr.InTexts(text, "0", "0.0"), Then: NewLiteral(false)},
		}, nil))
	}
	return expr.Coalesce(tries...)
}

// convertItem is a scalar of one of valueTypes in the type of an array's items, or else the scalar itself.
func (s stepContext) convertItem(value *expr.Expr, node *schema.Node, valueTypes schema.JSONTypes) *expr.Expr {
	types := check.GetLimits(node).Types
	if types&schema.TypeArray != 0 || valueTypes&^types == 0 {
		return value
	}
	return expr.If(check.HasType(value, types), value, expr.Coalesce(s.convertScalar(value, node), value))
}

// testRoundedFraction is true for the text of a fraction that has more significant digits than a double keeps.
func (s stepContext) testRoundedFraction(text *expr.Expr) *expr.Expr {
	return expr.And(s.Checker.Regex.MatchPattern(text, `[.eE]`), s.Checker.Regex.MatchPattern(text, `[1-9](\.?\d){16}\.?\d*[1-9]`))
}

// toNumber is a scalar as a JSON number, or NULL.
func (s stepContext) toNumber(value *expr.Expr) *expr.Expr {
	text := expr.GetScalarText(value)
	readable := s.Checker.Regex.MatchPattern(text, numberText)
	if s.Round == "" {
		readable = expr.And(readable, expr.Not(s.testRoundedFraction(text)))
	}
	return expr.Case([]expr.When{
		{If: expr.IsJSONType(value, schema.TypeNumber), Then: value},
		{If: readable, Then: expr.ParseNumber(text)},
	}, nil)
}

// toInteger is a JSON number as an integer, or NULL.
func (s stepContext) toInteger(number *expr.Expr) *expr.Expr {
	n := expr.Convert(number, expr.Double)
	rounded, lossless := s.roundNumber(n)
	small := expr.Compare(expr.Abs(n), expr.Less, expr.Float(check.MaxExactDouble))
	return expr.Case([]expr.When{
		{If: expr.IsInteger(number), Then: number},
		{If: small, Then: expr.If(lossless, expr.ToJSON(expr.Cast(rounded, expr.Int64)), nil)},
	}, nil)
}

// roundNumber rounds a double to an integer, and returns the condition under which the step allows that.
func (s stepContext) roundNumber(n *expr.Expr) (whole, allowed *expr.Expr) {
	switch s.Round {
	case recipe.RoundNearest:
		return expr.Round(n), expr.True
	case recipe.RoundDown:
		return expr.Floor(n), expr.True
	case recipe.RoundUp:
		return expr.Ceil(n), expr.True
	}
	return n, expr.Compare(expr.Floor(n), expr.Equal, n)
}

// convertEpoch converts between a Unix time and a date-time string, whichever the schema requires.
func (s stepContext) convertEpoch(value *expr.Expr, limits schema.Node) *expr.Expr {
	millisPerUnit := 1.0
	if s.Epoch == recipe.EpochSeconds {
		millisPerUnit = 1000
	}
	switch {
	case limits.Format == "date-time":
		return s.formatDateTime(expr.BindValue("unix_time", expr.Convert(s.toNumber(value), expr.Double)), millisPerUnit)
	case limits.Types&schema.TypeInteger != 0:
		text := expr.GetScalarText(value)
		micros := expr.Cast(expr.ToMicros(check.ParseDateTime(s.Checker.Regex, text, 6)), expr.Double)
		unixTime := expr.BindValue("unix_time", expr.ApplyOperator(expr.Over, micros, expr.Float(1000*millisPerUnit)))
		whole, allowed := s.roundNumber(unixTime)
		units := expr.If(expr.And(expr.NotNull(unixTime), allowed), expr.ToJSON(expr.Cast(whole, expr.Int64)), nil)
		isDateTime := expr.And(expr.IsJSONType(value, schema.TypeString), check.HasFormat(s.Checker.Regex, text, "date-time"))
		return expr.If(isDateTime, units, nil)
	}
	s.reportProblem("epoch needs a schema that declares a date-time or an integer at %s", s.Path)
	return nil
}

var lastMilli = float64(time.Date(9999, 12, 31, 23, 59, 59, 0, time.UTC).UnixMilli())

// formatDateTime formats a Unix time to the millisecond. One that is finer needs "round".
func (s stepContext) formatDateTime(n *expr.Expr, millisPerUnit float64) *expr.Expr {
	millis := expr.ApplyOperator(expr.Times, n, expr.Float(millisPerUnit))
	whole, allowed := s.roundNumber(millis)
	if s.Round == "" {
		// 1.001 s is a whole number of milliseconds, though its double times 1000 is not.
		whole = expr.Round(millis)
		allowed = expr.Compare(expr.ApplyOperator(expr.Over, whole, expr.Float(millisPerUnit)), expr.Equal, n)
	}
	inRange := expr.And(expr.Compare(n, expr.AtLeast, expr.Int(0)), expr.Compare(n, expr.AtMost, expr.Float(lastMilli/millisPerUnit)))
	micros := expr.ApplyOperator(expr.Times, expr.Cast(whole, expr.Int64), expr.Int(1000))
	return expr.If(inRange, expr.If(allowed, expr.ToJSON(expr.ISOText(expr.FromMicros(micros))), nil), nil)
}
