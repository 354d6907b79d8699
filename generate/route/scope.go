package route

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"

	"github.com/snowmend/snowmend/generate/diagnostic"
	"github.com/snowmend/snowmend/generate/expr"
	"github.com/snowmend/snowmend/generate/recipe"
	"github.com/snowmend/snowmend/schema"
	"github.com/snowmend/snowmend/schema/table"
)

// Scopes are the different "where" clauses of the recipe files.
type Scopes []scope

type scope struct {
	where     recipe.Where
	condition *expr.Expr
}

// BuildScopes compiles each "where" of the rules into a condition on the failed table.
func BuildScopes(rules []recipe.Rule, failed *table.Table, diagnostics *diagnostic.Collector) (scopes Scopes) {
	for _, rule := range rules {
		if scopes.findIndex(&rule) >= 0 {
			continue
		}
		var tests []*expr.Expr
		for _, filter := range rule.Where.Columns {
			tests = append(tests, compileFilter(filter, failed, diagnostics))
		}
		if rule.Where.SQL != "" {
			tests = append(tests, expr.NewRawSQL(rule.Where.SQL, expr.Bool))
		}
		scopes = append(scopes, scope{rule.Where, expr.And(tests...)})
	}
	return scopes
}

func (scopes Scopes) findIndex(rule *recipe.Rule) int {
	return slices.IndexFunc(scopes, func(s scope) bool { return reflect.DeepEqual(s.where, rule.Where) })
}

// TestAny is true for the failed rows that some rule applies to.
func (scopes Scopes) TestAny() *expr.Expr {
	return expr.Or(expr.MapSlice(scopes, func(s scope) *expr.Expr { return s.condition })...)
}

// ListColumns lists the columns that a failed row has to carry to routing. There are none unless rules differ in scope.
func (scopes Scopes) ListColumns() (items []expr.Item) {
	for i, s := range scopes {
		if len(scopes) > 1 && s.condition != expr.True {
			items = append(items, expr.Item{Name: formatColumnName(i), Value: s.condition})
		}
	}
	return items
}

// testRule reads a rule's column of ListColumns.
func (scopes Scopes) testRule(rule *recipe.Rule) *expr.Expr {
	i := scopes.findIndex(rule)
	if len(scopes) == 1 || scopes[i].condition == expr.True {
		return expr.True
	}
	return expr.ReadAlias(formatColumnName(i), expr.Bool)
}

func formatColumnName(index int) string { return fmt.Sprintf("where_%d", index+1) }

// ReadFailedColumn reads an atomic column that a recipe names at a position.
func ReadFailedColumn(failed *table.Table, name string, at recipe.Position, diagnostics *diagnostic.Collector) *expr.Expr {
	column := failed.FindColumn(name)
	if column == nil {
		diagnostics.ReportProblem(at, "%s has no column %s", failed.Name, name)
		return expr.Null(expr.String)
	}
	return expr.Column("", *column)
}

func compileFilter(filter recipe.ColumnFilter, failed *table.Table, diagnostics *diagnostic.Collector) *expr.Expr {
	column := ReadFailedColumn(failed, filter.Column, filter.At, diagnostics)
	var constants []*expr.Expr
	for _, value := range filter.Values {
		if constant := convertConstant(value, column.Type); constant != nil {
			constants = append(constants, constant)
		} else if _, isScalar := value.GetText(); isScalar {
			diagnostics.ReportProblem(filter.At, "%s holds values of type %s, which one in this list is not; for anything but equal texts, numbers and Booleans, use sql",
				filter.Column, column.Type.Kind)
		}
	}
	if slices.ContainsFunc(filter.Values, func(value recipe.Value) bool { return value.ResolveFor(nil) == nil }) {
		return expr.Or(expr.In(column, constants...), expr.IsNull(column))
	}
	return expr.In(column, constants...)
}

// convertConstant is nil for null, and for a value that a column of type t cannot hold.
func convertConstant(value recipe.Value, t table.Type) *expr.Expr {
	if text, isScalar := value.GetText(); isScalar && t.Kind == table.String {
		return expr.Text(text)
	}
	node := buildTypeNode(t)
	switch constant := value.ResolveFor(node).(type) {
	case bool:
		if t.Kind == table.Bool {
			return map[bool]*expr.Expr{true: expr.True, false: expr.False}[constant]
		}
	case json.Number:
		if n, err := constant.Float64(); err == nil && node.Types&(schema.TypeInteger|schema.TypeNumber) != 0 {
			return expr.Float(n)
		}
	}
	return nil
}
