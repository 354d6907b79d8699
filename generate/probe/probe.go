// Package probe tests a dialect's templates against the contracts of their primitives, with
// SELECTs of literals. It is a dialect's conformance test, and doctor runs it on the real warehouse.
package probe

import (
	"fmt"
	"slices"

	"github.com/snowmend/snowmend/generate/expr"
	"github.com/snowmend/snowmend/templates"
)

// Null represents SQL NULL in Probe.Expected.
const Null = "NULL"

// Probe is one expression of type text, and its expected result.
type Probe struct {
	Name     string
	Expected string
	expr     *expr.Expr
}

// ListProbes lists the probes for a dialect.
func ListProbes(d *templates.Dialect) []Probe {
	return slices.Concat(listTextProbes(d), listNumberProbes(), listTimeProbes(), listJSONProbes(), listArrayProbes())
}

// RenderQuery is a read-only SELECT of one row, with a text column that is never NULL for each probe.
func RenderQuery(d *templates.Dialect, probes []Probe) (string, error) {
	items := make([]expr.Item, len(probes))
	for i, p := range probes {
		items[i] = expr.Item{Name: fmt.Sprintf("probe_%d", i+1), Value: expr.Coalesce(p.expr, expr.Text(Null))}
	}
	return d.Render("probe", items)
}

func parseJSON(text string) *expr.Expr { return expr.ParseJSON(expr.Text(text)) }

func formatNumber(n *expr.Expr) *expr.Expr { return expr.Cast(n, expr.String) }

// formatBooleans formats each condition as T, F or, for NULL, N.
func formatBooleans(conditions ...*expr.Expr) *expr.Expr {
	return expr.Concat(expr.MapSlice(conditions, func(condition *expr.Expr) *expr.Expr {
		return expr.Case([]expr.When{{If: condition, Then: expr.Text("T")}, {If: expr.Not(condition), Then: expr.Text("F")}}, expr.Text("N"))
	})...)
}

// formatIsTrue formats each condition as T if it is true, and F if it is false or NULL.
func formatIsTrue(conditions ...*expr.Expr) *expr.Expr {
	return expr.Concat(expr.MapSlice(conditions, func(test *expr.Expr) *expr.Expr { return expr.If(test, expr.Text("T"), expr.Text("F")) })...)
}

// joinWithSpaces joins texts, formatting a NULL as Null.
func joinWithSpaces(texts ...*expr.Expr) *expr.Expr {
	var parts []*expr.Expr
	for _, text := range texts {
		parts = append(parts, expr.Text(" "), expr.Coalesce(text, expr.Text(Null)))
	}
	return expr.Concat(parts[1:]...)
}
