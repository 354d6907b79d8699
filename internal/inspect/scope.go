// Package inspect counts and samples failed events by cause.
package inspect

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/snowmend/snowmend/generate/expr"
	"github.com/snowmend/snowmend/generate/failure"
	"github.com/snowmend/snowmend/generate/query"
	"github.com/snowmend/snowmend/schema"
	"github.com/snowmend/snowmend/schema/table"
	"github.com/snowmend/snowmend/templates"
	"github.com/snowmend/snowmend/warehouse"
)

const day = 24 * time.Hour

// Scope selects the tables and the failures to read.
type Scope struct {
	Warehouse    warehouse.Warehouse
	Dialect      *templates.Dialect
	Good, Failed *table.Table
	// Keys is the ledger's table of keys, where there is one.
	Keys *table.Table

	Window   query.Window
	Lookback time.Duration
	Schemas  []schema.Criterion // none for all
	AppIDs   []string           // none for all
}

// scan is the data of the template "group_by_shape".
type scan struct {
	Rows     query.Selection
	Existing []query.Selection // the events that are recovered already
	Stages   query.Stages
	// IsRequested is the filter on a failure's schema.
	IsRequested *expr.Expr
	// OnlyUnrecovered leaves out the events that are recovered already.
	OnlyUnrecovered bool
}

// CastSum casts column to a 64-bit integer, since a warehouse may widen a sum to a type that drivers cannot read.
func (scan) CastSum(column string) *expr.Expr {
	return expr.Cast(readIntegerColumn(column), expr.Int64)
}

func (s *Scope) readAppID() *expr.Expr {
	if s.Failed.FindColumn("app_id") == nil {
		return expr.Null(expr.String)
	}
	return query.ReadColumn(s.Failed, "", "app_id")
}

// buildScan counts the window's rows by shape, bucket and day, and explodes the failures of one row in each group.
// addColumns adds the query's columns to the pipeline of those failures, and returns them.
func (s *Scope) buildScan(bucket *expr.Expr, splitsAtomic bool, addColumns func(*query.Pipeline, failure.Failure) []*expr.Expr) (scan, error) {
	entities, err := failure.ListEntities(s.Failed)
	if err != nil {
		return scan{}, err
	}
	where := query.IsLoadedBetween(s.Failed, "", s.Window.Since, s.Window.Until)
	if len(s.AppIDs) > 0 {
		where = expr.And(where, expr.InTexts(s.readAppID(), s.AppIDs...))
	}
	loaded := expr.ToMicros(query.ReadColumn(s.Failed, "", "load_tstamp"))
	view := scan{
		Rows: query.Selection{Table: s.Failed.Name, Where: where, Items: append(buildIdentityItems(s.Failed),
			expr.Item{Name: "bucket_key", Value: bucket}, expr.Item{Name: "loaded_at", Value: loaded},
			expr.Item{Name: "day_number", Value: query.DivideFloor(loaded, day.Microseconds())},
			expr.Item{Name: "shape", Value: hashShape(entities)}, expr.Item{Name: "failure_list", Value: entities})},
		Existing: []query.Selection{{
			Table: s.Good.Name, Items: buildIdentityItems(s.Good), Where: query.MayBeLoadedSince(s.Good, s.Window.Since.Add(-s.Lookback)),
		}},
		IsRequested: expr.True,
	}
	if s.Keys != nil {
		view.Existing = append(view.Existing, query.Selection{
			Table: s.Keys.Name, Items: []expr.Item{{Value: readTextColumn("event_id")}, {Value: readTextColumn("event_key")}},
			Where: query.IsBlockingKey(s.Dialect, s.Good),
		})
	}
	pipeline := query.NewPipeline(s.Dialect, "shapes")
	f := pipeline.AddFailures(expr.ReadAlias("failure_list", entities.Type), failure.Splitter{Regex: s.getRegex(), Wrappers: true, Atomic: splitsAtomic})
	if len(s.Schemas) > 0 {
		view.IsRequested = expr.False
		for _, criterion := range s.Schemas {
			view.IsRequested = expr.Or(view.IsRequested, failure.MatchesURI(s.getRegex(), f.URI, criterion))
		}
	}
	view.Stages, _ = pipeline.CompileStages(append(addColumns(pipeline, f), view.IsRequested)...)
	return view, nil
}

func buildIdentityItems(table *table.Table) []expr.Item {
	return []expr.Item{{Value: query.ReadColumn(table, "", "event_id")}, {Name: "event_key", Value: query.BuildEventKey(table, "")}}
}

func readTextColumn(column string) *expr.Expr { return expr.ReadAlias(column, expr.String) }

func readIntegerColumn(column string) *expr.Expr { return expr.ReadAlias(column, expr.Int64) }

func (s *Scope) getRegex() expr.Regex { return expr.Regex(s.Dialect.Regex) }

// runTemplate runs a template whose columns are some texts and then whole numbers. NULL text is "".
func (s *Scope) runTemplate(ctx context.Context, template string, view any, textColumns int, each func(texts []string, numbers []int64)) error {
	sql, err := s.Dialect.Render(template, view)
	if err != nil {
		return err
	}
	return s.Warehouse.RunQuery(ctx, warehouse.Statement{SQL: sql}, func(row warehouse.Row) error {
		texts, numbers := make([]string, textColumns), make([]int64, len(row)-textColumns)
		for i, cell := range row {
			if i < textColumns {
				texts[i] = cell.String
			} else if numbers[i-textColumns], err = strconv.ParseInt(cell.String, 10, 64); err != nil {
				return fmt.Errorf("reading the counts: %w", err)
			}
		}
		each(texts, numbers)
		return nil
	})
}
