// Package evaluate applies rules to payloads by running the generated SQL in an in-memory DuckDB.
package evaluate

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/snowmend/snowmend/generate"
	"github.com/snowmend/snowmend/generate/pii"
	"github.com/snowmend/snowmend/generate/query"
	"github.com/snowmend/snowmend/generate/recipe"
	"github.com/snowmend/snowmend/internal/ducktable"
	"github.com/snowmend/snowmend/internal/simulate"
	"github.com/snowmend/snowmend/schema"
	"github.com/snowmend/snowmend/schema/table"
	"github.com/snowmend/snowmend/warehouse"
	"github.com/snowmend/snowmend/warehouse/duckdb"
)

// NoRule is the Rule of an Outcome whose failure no rule matches.
const NoRule = -1

// Case is an event with one failure.
type Case struct {
	Failure  simulate.Failure
	Columns  simulate.Row    // atomic columns, where a rule reads them
	Entities []simulate.Data // valid entities, where a rule reads them
}

// Outcome is the result of applying the rules to a Case.
type Outcome struct {
	Rule      int // an index into the rules, or NoRule
	Held      *query.HoldReason
	Discarded bool
	Payload   any // after the steps, even if it is held
	Columns   any // an object of the columns that "fix_columns" changed
}

// Run returns the outcome of each case, using one statement. Nothing is hashed. An SQL condition
// in "where" is taken to be true, and DuckDB must be able to evaluate each sql step.
func Run(ctx context.Context, rules []recipe.Rule, schemas *schema.Set, cases []Case) (outcomes []Outcome, err error) {
	environment, err := newSandbox("duckdb", stripWarehouseSQL(rules), schemas, &pii.Config{})
	if err != nil {
		return nil, err
	}
	sql, err := environment.plan.Statements.RenderTrace()
	if err != nil {
		return nil, err
	}
	session, err := duckdb.Open(ctx, duckdb.Memory, warehouse.Options{})
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, session.Close()) }()
	if err := environment.loadCases(ctx, session, cases); err != nil {
		return nil, err
	}
	if err := disableExternalAccess(ctx, session); err != nil {
		return nil, err
	}
	outcomes = slices.Repeat([]Outcome{{Rule: NoRule}}, len(cases))
	err = session.RunQuery(ctx, warehouse.Statement{SQL: sql}, func(row warehouse.Row) error {
		number, err := strconv.Atoi(row[0].String)
		if err == nil {
			outcomes[number], err = parseOutcome(environment.plan, row)
		}
		return err
	})
	return outcomes, err
}

func parseOutcome(plan *generate.Plan, row warehouse.Row) (outcome Outcome, err error) {
	reason, rule, payload := row[1], row[5], row[6]
	if reason.Valid {
		outcome.Held = new(query.ParseHoldReason(row.ListTexts()[1:]))
	}
	if outcome.Rule, err = plan.Statements.ParseRuleIndex(rule.String); err != nil {
		return outcome, err
	}
	if outcome.Columns, err = simulate.DecodeJSON(row[7].String); err != nil {
		return outcome, err
	}
	outcome.Discarded = !reason.Valid && !payload.Valid
	if payload.Valid {
		outcome.Payload, err = simulate.DecodeJSON(payload.String)
	}
	return outcome, err
}

func stripWarehouseSQL(rules []recipe.Rule) []recipe.Rule {
	rules = slices.Clone(rules)
	for i := range rules {
		rule := &rules[i]
		rule.Where.SQL = ""
		rule.Where.Columns = slices.DeleteFunc(slices.Clone(rule.Where.Columns), func(filter recipe.ColumnFilter) bool { return isSyntheticColumn(filter.Column) })
	}
	return rules
}

// isSyntheticColumn reports whether Run generates column's value, ignoring Case.Columns.
func isSyntheticColumn(column string) bool { return column == "event_id" || column == "load_tstamp" }

// loadCases creates the tables, with a failed row for each case. Its event_id is the case's index.
func (s *sandbox) loadCases(ctx context.Context, session warehouse.Warehouse, cases []Case) error {
	rows := make([]simulate.Row, len(cases))
	for i, c := range cases {
		columns := newMinimalEvent()
		maps.Copy(columns, c.Columns)
		columns["event_id"] = strconv.Itoa(i)
		var err error
		if rows[i], err = s.failed.BuildRow(simulate.Enriched{Atomic: columns, Entities: c.Entities, Failures: []simulate.Failure{c.Failure}}, loadedAt); err != nil {
			return fmt.Errorf("build a failed row: %w", err)
		}
	}
	tables, err := ducktable.NewTables(session)
	if err != nil {
		return err
	}
	for _, table := range []*table.Table{s.plan.Good, s.plan.Failed} {
		if err := tables.CreateTable(ctx, table); err != nil {
			return err
		}
	}
	return tables.Load(ctx, s.plan.Failed.Name, rows)
}

var loadedAt = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

// newMinimalEvent returns a row with only the required atomic columns.
func newMinimalEvent() simulate.Row {
	at := simulate.FormatTime(loadedAt)
	return simulate.Row{"event": "page_view", "collector_tstamp": at, "etl_tstamp": at, "v_collector": "collector", "v_etl": "enrich"}
}
