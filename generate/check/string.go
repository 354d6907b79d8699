package check

import (
	"strconv"
	"strings"
	"time"

	"github.com/snowmend/snowmend/generate/expr"
	"github.com/snowmend/snowmend/internal/regex"
	"github.com/snowmend/snowmend/schema"
	"github.com/snowmend/snowmend/schema/validate"
)

func (c *Checker) checkString(s checkedValue, node *schema.Node) Violations {
	var violations Violations
	text := expr.GetScalarText(s.value)
	length := expr.Length(text)
	if c.UTF16 {
		length = UTF16Length(c.Regex, text)
	}
	violations.addBounds(length, "Length", node.MinLength, nil, s.path)
	if node.MaxLength != nil {
		violations.AddKeyword(expr.Compare(length, expr.Greater, c.ResolveMaxLength(s.path, *node.MaxLength)), "maxLength", s.path)
	}
	if node.Pattern != nil {
		if matches := c.matchPattern(text, *node.Pattern, "pattern", s.path); matches != nil {
			violations.AddKeyword(expr.Not(matches), "pattern", s.path)
		}
	}
	violations.AddKeyword(expr.Not(HasFormat(c.Regex, text, node.Format)), "format", s.path)
	guard := buildTypeGuard(s.value, node, schema.TypeString)
	// A loader parses dates and times, so no digest can stand for one.
	if format, _ := validate.LookupFormat(node.Format); c.TestDigest != nil && !format.RequiresValidDate {
		guard = expr.And(guard, expr.Not(c.TestDigest(s.path, text)))
	}
	return violations.OnlyWhen(guard)
}

// ResolveMaxLength is the limit on the length of the string at a path, whose schema has schemaLimit.
func (c *Checker) ResolveMaxLength(path schema.Path, schemaLimit int) *expr.Expr {
	if c.GetMaxLength == nil {
		return expr.Int(schemaLimit)
	}
	return c.GetMaxLength(path, schemaLimit)
}

// addBounds adds a pair of keywords such as minLength and maxLength.
func (f *Violations) addBounds(size *expr.Expr, noun string, least, most *int, path schema.Path) {
	if least != nil && *least > 0 {
		f.AddKeyword(expr.Compare(size, expr.Less, expr.Int(*least)), "min"+noun, path)
	}
	if most != nil {
		f.AddKeyword(expr.Compare(size, expr.Greater, expr.Int(*most)), "max"+noun, path)
	}
}

// matchPattern tests text against a schema's pattern, or is nil when that is refused.
func (c *Checker) matchPattern(text *expr.Expr, source, keyword string, path schema.Path) *expr.Expr {
	pattern, err := regex.ParseJava(source)
	rendered := ""
	if err == nil {
		rendered, err = pattern.RenderSearch(regex.Flavour(c.Regex))
	}
	if err != nil {
		c.reportUnsupported(keyword, path, err.Error())
		return nil
	}
	return expr.MatchRegex(text, rendered)
}

// HasFormat tests text against a format. It is NULL for NULL, and True for a format that Enrich ignores.
func HasFormat(re expr.Regex, text *expr.Expr, name string) *expr.Expr {
	format, _ := validate.LookupFormat(name)
	var tests []*expr.Expr
	for _, pattern := range format.Patterns {
		tests = append(tests, re.MatchPattern(text, pattern))
	}
	if format.RequiresValidDate {
		date := expr.Parse(expr.Left(text, expr.Int(len(time.DateOnly))), expr.Date)
		tests = append(tests, expr.Or(expr.IsNull(text), expr.NotNull(date)))
	}
	if format.RequiresKnownTLD {
		ending := expr.Upper(re.ReplacePattern(text, `^.*\.| +$`, ``))
		known := expr.Text("." + strings.ToUpper(strings.Join(validate.ListTLDs(), ".")) + ".")
		listed := expr.Contains(known, expr.Concat(expr.Text("."), ending, expr.Text(".")))
		tests = append(tests, expr.Or(re.MatchPattern(text, `\] *$`), listed))
	}
	return expr.And(tests...)
}

// ParseDateTime reads text of the date-time format, cut to so many decimals of a second.
func ParseDateTime(re expr.Regex, text *expr.Expr, decimals int) *expr.Expr {
	cut := re.ReplacePattern(expr.Upper(text), `(\.\d{`+strconv.Itoa(decimals)+`})\d+`, `\1`)
	return expr.Parse(cut, expr.Timestamp)
}

// Astral matches a character that takes two UTF-16 units.
const Astral = `[\x{10000}-\x{10FFFF}]`

// UTF16Length is the length that Enrich's limits on atomic columns apply to.
func UTF16Length(re expr.Regex, text *expr.Expr) *expr.Expr {
	return expr.Length(re.ReplacePattern(text, Astral, "__"))
}
