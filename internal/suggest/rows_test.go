//go:build cgo

package suggest

import (
	"encoding/json"
	"maps"
	"math/big"

	"github.com/google/go-cmp/cmp"

	"github.com/snowmend/snowmend/generate"
	"github.com/snowmend/snowmend/generate/recipe"
	"github.com/snowmend/snowmend/internal/inspect/inspecttest"
	"github.com/snowmend/snowmend/internal/recovery"
	"github.com/snowmend/snowmend/internal/simulate"
	"github.com/snowmend/snowmend/schema/table"
	"github.com/snowmend/snowmend/warehouse"
)

// buildPlan plans the recipe in text as apply --add-columns does.
func (r *fixture) buildPlan(text string) *generate.Plan {
	r.t.Helper()
	ctx := r.t.Context()
	rules, err := recipe.Parse("fix.yaml", []byte(text))
	assertNoError(r.t, err)
	plan, err := recovery.Request{GoodName: r.Good.Name, FailedName: r.Failed.Name, Input: generate.Input{
		Rules: rules, Schemas: mustSucceed(recovery.CollectSchemas(ctx, r.Resolver, rules)), Window: r.Window, Lookback: r.Lookback, PII: r.PII, AddColumns: true,
	}}.BuildPlan(ctx, r.Warehouse)
	assertNoError(r.t, err)
	return plan
}

// applyRecipe adds the columns that text requires, and runs its INSERT.
func (r *fixture) applyRecipe(text string) {
	r.t.Helper()
	ctx, plan := r.t.Context(), r.buildPlan(text)
	var statements []string
	if patcher, ok := r.Warehouse.(warehouse.Patcher); !ok {
		statements = mustSucceed(plan.RenderAdditions())
	} else if len(plan.Additions) > 0 {
		assertNoError(r.t, patcher.PatchSchema(ctx, r.Good.Name, plan.Additions))
	}
	for _, sql := range append(statements, mustSucceed(plan.Statements.RenderInsert())) {
		assertNoError(r.t, r.Warehouse.RunStatement(ctx, warehouse.Statement{SQL: sql}))
	}
}

// readRows returns the rows of name by event_id, without NULLs and the load time.
func (r *fixture) readRows(name table.Name) map[string]any {
	rows := map[string]any{}
	for _, row := range mustSucceed(r.target.ReadRows(r.t.Context(), name)) {
		id := row["event_id"].(string)
		if rows[id] != nil {
			r.t.Errorf("event %s has two rows", id)
		}
		maps.DeleteFunc(row, func(column string, value any) bool {
			items, isArray := value.([]any)
			return column == "load_tstamp" || column == simulate.DateColumn || isArray && len(items) == 0 // BigQuery stores a NULL array as an empty one
		})
		rows[id] = normalizeJSON(mustSucceed(simulate.DecodeJSON(string(simulate.EncodeJSON(row)))))
	}
	return rows
}

// loadExpectedRows returns the rows that the engine's loader writes for events, which must be valid.
func (r *fixture) loadExpectedRows(events string) map[string]any {
	schemaName := mustSucceed(r.target.NewSchema(r.t.Context()))
	assertNoError(r.t, inspecttest.Load(r.t.Context(), r.target, schemaName, r.target.Style, r.schemas, events, r.Window.Until))
	return r.readRows(schemaName.WithName(r.Dialect.FoldName("events")))
}

func (r *fixture) assertRows(expected map[string]any, recipeText string) {
	r.t.Helper()
	if diff := cmp.Diff(expected, r.readRows(r.Good.Name)); diff != "" {
		r.t.Errorf("the good table differs (-expected +actual):\n%s\nafter:\n%s", diff, recipeText)
	}
}

// exactNumber is a number as a fraction in lowest terms.
type exactNumber string

// normalizeJSON returns value without null members, which every loader stores like absent ones, and with comparable numbers.
func normalizeJSON(value any) any {
	switch value := value.(type) {
	case json.Number:
		number, _ := new(big.Rat).SetString(string(value))
		return exactNumber(number.RatString())
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = normalizeJSON(item)
		}
		return items
	case map[string]any:
		members := map[string]any{}
		for key, member := range value {
			if member != nil {
				members[key] = normalizeJSON(member)
			}
		}
		return members
	}
	return value
}
