package probe

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"fmt"
	"time"

	"github.com/snowmend/snowmend/generate/check"
	"github.com/snowmend/snowmend/generate/expr"
	"github.com/snowmend/snowmend/schema/table"
	"github.com/snowmend/snowmend/templates"
)

const specialCharacters = "it's \"x\" \\' \\n \n\t`*/ -- ${x} $1 é😀"

func listTextProbes(d *templates.Dialect) []Probe {
	re, text, nullText := expr.Regex(d.Regex), expr.Text, expr.Null(expr.String)
	boundNull, boundSum := expr.BindValue("v", expr.Upper(nullText)), expr.BindValue("total", expr.ApplyOperator(expr.Plus, expr.Int(1), expr.Int(2)))
	probes := []Probe{
		{"quoting", specialCharacters, text(specialCharacters)},
		{"length in code points", "3 a😀", joinWithSpaces(formatNumber(expr.Length(text("a😀é"))), expr.Left(text("a😀é"), expr.Int(2)))},
		{"UTF-16 length", "4", formatNumber(check.UTF16Length(re, text("a😀é")))},
		{"letter case", "ABÉЖ abéж", joinWithSpaces(expr.Upper(text("aBéЖ")), expr.Lower(text("aBéЖ")))},
		{"texts compare exactly", "FF", formatBooleans(expr.InTexts(text("a"), "A"), expr.InTexts(text("a"), "a "))},
		{"concatenation of NULL", Null, expr.Concat(text("a"), nullText)},
		{"substrings", "TFTF", formatBooleans(expr.StartsWith(text("a%b"), "a%"), expr.StartsWith(text("ab"), "a%"), expr.Contains(text("a.b"), text(".b")), expr.Contains(text("ab"), text(".b")))},
		{"splitting", "b", expr.SplitPart(text("a/b/c"), "/", 2)},
		{"splitting into a list", "+a++b+ a+b axb", joinWithSpaces(expr.JoinTexts(expr.SplitText(text("|a||b|"), "|"), "+"),
			expr.JoinTexts(expr.SplitText(text(`a\E$'b`), `\E$'`), "+"), expr.JoinTexts(expr.SplitText(text("axb"), "."), "+"))},
		{"replacing with an unmatched group", "<><b>", re.ReplacePattern(text("ab"), `a|(b)`, `<\1>`)},
		{"matching", "TFFTN", formatBooleans(re.MatchPattern(text("xa1y"), `a\d`), re.MatchPattern(text("a\n"), `^a$`), re.MatchPattern(text("b\na"), `^a`), re.MatchPattern(text(`]\-`), `^[\]\\-]+$`), re.MatchPattern(nullText, `a`))},
		{"replacing", `<1>$\b<2>$\`, re.ReplacePattern(text("a1ba2"), `a(\d)`, `<\1>$\\`)},
		{"bound values", "NULL 6", joinWithSpaces(expr.Concat(boundNull, boundNull), formatNumber(expr.ApplyOperator(expr.Plus, boundSum, boundSum)))},
		{"row hash", "TF", formatBooleans(expr.Compare(expr.RowHash(text("a"), nullText), expr.Equal, expr.RowHash(text("a"), nullText)), expr.Compare(expr.RowHash(text("a"), nullText), expr.Equal, expr.RowHash(text("b"), nullText)))},
	}
	input := []byte("é😀")
	digests := map[string]any{"MD5": md5.Sum(input), "SHA-1": sha1.Sum(input), "SHA-256": sha256.Sum256(input), "SHA-384": sha512.Sum384(input), "SHA-512": sha512.Sum512(input)}
	for _, algorithm := range d.Hashes {
		probes = append(probes, Probe{algorithm, fmt.Sprintf("%x", digests[algorithm]), expr.ComputeDigest(algorithm, text(string(input)))})
	}
	return probes
}

func listNumberProbes() []Probe {
	formatInteger := func(n *expr.Expr) *expr.Expr { return formatNumber(expr.Cast(n, expr.Int64)) }
	double := func(text string) *expr.Expr { return expr.Convert(parseJSON(text), expr.Double) }
	integer := func(text string) *expr.Expr { return formatNumber(expr.Convert(parseJSON(text), expr.Int64)) }
	cents := expr.NewDecimalType(2)
	hasRemainder := func(text string) *expr.Expr {
		return expr.Compare(expr.Remainder(expr.Convert(parseJSON(text), cents), expr.Cast(expr.Text("0.05"), cents)), expr.NotEqual, expr.Int(0))
	}
	return []Probe{
		{"integers", "9223372036854775807 NULL 5 NULL", joinWithSpaces(integer("9223372036854775807"), integer("9223372036854775808"), integer("5.0"), integer("null"))},
		{"conversions never raise", "ok", expr.Left(expr.Concat(expr.Text("ok"), joinWithSpaces(integer(`"x"`), integer("[1]"), integer("1e300"), formatNumber(expr.Convert(parseJSON("{}"), cents)))), expr.Int(2))},
		{"rounding", "-3 -2 -3 3 2", joinWithSpaces(formatInteger(expr.Floor(double("-2.5"))), formatInteger(expr.Ceil(double("-2.5"))), formatInteger(expr.Round(double("-2.5"))), formatInteger(expr.Round(double("2.5"))), formatInteger(expr.Abs(double("-2"))))},
		{"doubles", "TTN", formatBooleans(expr.Compare(double("0.1"), expr.Equal, expr.Float(0.1)), expr.Compare(double("1e300"), expr.Greater, expr.Float(1e299)), expr.Compare(double("null"), expr.Equal, expr.Int(0)))},
		{"exact decimals", "FFTT", formatIsTrue(check.IsInexact(parseJSON("19.99"), cents), check.IsInexact(parseJSON("1e2"), cents), check.IsInexact(parseJSON("19.999"), cents), check.IsInexact(parseJSON("1e300"), cents))},
		{"remainder", "FT", formatBooleans(hasRemainder("1.15"), hasRemainder("1.16"))},
		{"Booleans", "TFN", formatBooleans(expr.Convert(parseJSON("true"), expr.Bool), expr.Convert(parseJSON("false"), expr.Bool), expr.Convert(parseJSON("null"), expr.Bool))},
	}
}

func listTimeProbes() []Probe {
	at := time.Date(2024, 2, 29, 23, 2, 3, 123456000, time.UTC)
	micros := fmt.Sprint(at.UnixMicro())
	parses := func(text string, t table.Type) *expr.Expr { return expr.NotNull(expr.Parse(expr.Text(text), t)) }
	return []Probe{
		{"timestamp literals", micros, formatNumber(expr.ToMicros(expr.NewTimeLiteral(at, expr.Timestamp)))},
		{"timestamps with offsets", micros, formatNumber(expr.ToMicros(expr.Parse(expr.Text("2024-03-01T02:02:03.123456+03:00"), expr.Timestamp)))},
		{"formatting a timestamp", "2024-02-29T23:02:03.123Z", expr.ISOText(expr.FromMicros(expr.Int(at.UnixMicro())))},
		{"dates that do not exist", "TFTFF", formatBooleans(parses("2024-02-29", expr.Date), parses("2023-02-29", expr.Date),
			parses("2024-02-29T00:00:00Z", expr.Timestamp), parses("2023-02-29T00:00:00Z", expr.Timestamp), parses("x", expr.Timestamp))},
		{"date literals", "T", formatBooleans(expr.Compare(expr.NewTimeLiteral(at, expr.Date), expr.Equal, expr.Parse(expr.Text("2024-02-29"), expr.Date)))},
		{"current timestamp", "T", formatBooleans(expr.Compare(expr.Now(), expr.Greater, expr.NewTimeLiteral(at, expr.Timestamp)))},
	}
}
