package query

import (
	"cmp"
	"fmt"

	"github.com/snowmend/snowmend/generate/diagnostic"
	"github.com/snowmend/snowmend/generate/expr"
	"github.com/snowmend/snowmend/generate/recipe"
	"github.com/snowmend/snowmend/generate/route"
)

// addColumnSteps adds the stages of "fix_columns", if a rule has any, and returns the first violation of their result.
func (e *events) addColumnSteps(diagnostics *diagnostic.Collector) *expr.Expr {
	compiler, entityValues := e.compiler, map[*expr.Expr]*expr.Expr{}
	compiler.ReadEntity = func(s recipe.Step) *expr.Expr {
		value := e.compiler.ReadEntity(s)
		if entityValues[value] == nil {
			entityValues[value] = e.addAggregate("first_"+value.Text, e.selectFirst(value))
		}
		return entityValues[value]
	}
	repair := compiler.CompileColumnRepair(e.Routes, route.EventInputs{
		HashedColumns: e.PII.Columns,
		ReadColumn: func(name string, at recipe.Position) *expr.Expr {
			var repaired *expr.Expr
			if live := e.Layout.Table.FindColumn(name); live != nil {
				repaired = e.rewriteAtomicColumn(*live)
			}
			return cmp.Or(repaired, route.ReadFailedColumn(e.Failed, name, at, diagnostics))
		},
		TakesRoute: func(own route.Routes) *expr.Expr {
			e.policy.CheckColumnSteps(own[0].Rule)
			return expr.NotNull(e.addAggregate(fmt.Sprint("taken_rule_id_", own[0].RuleIndex+1), e.selectFirst(expr.If(own.ContainsID(e.routeID), e.routeID, nil))))
		},
		ProtectValue: func(rule *recipe.Rule, s recipe.Step, value *expr.Expr) *expr.Expr {
			hashed := e.policy.HashColumnValue(rule, s, value)
			if hashed != value {
				e.requireSalt()
			}
			return hashed
		},
	})
	if e.columnRepair = repair; repair == nil {
		return nil
	}
	e.after.AddStage("columns_fixed", "The rules' fix_columns, as an object of the columns that change.")
	e.fixedColumns = e.addResult(e.after.AddColumn("fixed_columns", repair.Payload))
	for _, column := range repair.Route.Target.Root.Properties {
		if live := e.Layout.Table.FindColumn(column.Name); live != nil {
			e.atomicValues[column.Name] = expr.Coalesce(e.Layout.ConvertAtomicColumn(e.fixedColumns, *live), e.atomicValues[column.Name])
			e.isFixed[column.Name] = expr.NotNull(expr.GetMember(e.fixedColumns, column.Name))
		}
	}
	e.after.AddStage("columns_checked", "The changed columns have to be valid, and fit the table.")
	violation := expr.Coalesce(repair.FindViolation(e.fixedColumns), e.Layout.CheckRoute(repair.Route, e.failure, e.fixedColumns, false))
	return e.after.appendColumn(&column{name: "column_violation", otherwise: violation, reportsRegexLimit: true}, violation)
}

// testRewritten is true where a rule has given an atomic column a new value, or NULL. It is False if no rule can.
func (e *events) testRewritten(name string) *expr.Expr {
	return expr.Or(e.isFixed[name], expr.NotNull(e.atomicValues[name]))
}
