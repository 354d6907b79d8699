// Package generate turns rules, schemas and the two tables' columns into a Plan. It does no I/O.
package generate

import (
	"cmp"
	"fmt"
	"time"

	"github.com/snowmend/snowmend/generate/diagnostic"
	"github.com/snowmend/snowmend/generate/failure"
	"github.com/snowmend/snowmend/generate/pii"
	"github.com/snowmend/snowmend/generate/query"
	"github.com/snowmend/snowmend/generate/recipe"
	"github.com/snowmend/snowmend/generate/route"
	"github.com/snowmend/snowmend/generate/store"
	"github.com/snowmend/snowmend/schema"
	"github.com/snowmend/snowmend/schema/table"
	"github.com/snowmend/snowmend/templates"
)

// Input is all that a plan depends on.
type Input struct {
	Rules   []recipe.Rule
	Schemas *schema.Set // holds what route.ListRequiredSchemas lists
	Dialect *templates.Dialect

	Good, Failed *table.Table
	// Copy, if set, receives the rows instead of Good. Duplicates are looked for in both.
	Copy *table.Table
	// Keys is the ledger's table of keys, where there is one.
	Keys *table.Table

	Window   query.Window
	Lookback time.Duration
	// OldestCandidate is the result of FindOldestCandidate; zero when there is no connection. It is not in the plan's hash.
	OldestCandidate time.Time

	PII           *pii.Config
	SkipSchemas   []schema.Criterion
	LegacySchemas []schema.Criterion // those that the loader keeps in legacy columns

	KeepLoadTstamp bool
	AddColumns     bool
	// AllowPossibleDuplicates inserts an event although another row has its event_id and collector_tstamp.
	AllowPossibleDuplicates bool
	// Usage is the result of RenderColumnUsage; nil when there is no connection.
	Usage *store.ColumnUsage
}

// Plan is a recovery, ready to be rendered. It is not modified after construction.
type Plan struct {
	Input
	Routes route.Routes
	// Target is the table that takes the rows, as it is after the Additions.
	Target    *table.Table
	Additions []table.Addition
	Warnings  []diagnostic.Warning
	// Hash names the plan, for apply --expect.
	Hash       string
	Statements *query.Statements

	hashWithoutCatalogs string
}

// New makes a plan. Its error is a recipe.Problems, a diagnostic.Rejection, or an error in the tables.
func New(in Input) (*Plan, error) {
	diagnostics := &diagnostic.Collector{}
	source, err := in.buildSource(diagnostics)
	if err != nil {
		return nil, err
	}
	layout := store.PlanLayout(in.getLayoutOptions(), source.Routes, diagnostics)
	recovery := query.Recovery{
		Source: source, Layout: layout, PII: in.PII,
		Existing: []*table.Table{in.Good}, LedgerKeys: in.Keys, LookbackStart: in.getLookbackStart(),
		KeepLoadTstamp: in.KeepLoadTstamp, AllowPossibleDuplicates: in.AllowPossibleDuplicates,
	}
	if in.Copy != nil {
		recovery.Existing = append(recovery.Existing, in.Copy)
	}
	statements, err := query.NewStatements(recovery, diagnostics)
	if err := cmp.Or(err, diagnostics.GetError()); err != nil {
		return nil, err
	}
	return &Plan{
		Input: in, Routes: source.Routes, Target: layout.Table, Additions: layout.Additions, Warnings: diagnostics.Warnings, Statements: statements,
		Hash: computePlanHash(in, source.Routes, layout, true), hashWithoutCatalogs: computePlanHash(in, source.Routes, layout, false),
	}, nil
}

// RenderArrivals renders the query for the count and checksum of the matched rows in the window, and then of those loaded from a time on.
func RenderArrivals(in Input, from time.Time) (string, error) {
	source, err := in.buildValidSource()
	if err != nil {
		return "", err
	}
	return source.RenderArrivals(from)
}

// buildValidSource is buildSource for the queries that come before a plan.
func (in Input) buildValidSource() (query.Source, error) {
	diagnostics := &diagnostic.Collector{}
	source, err := in.buildSource(diagnostics)
	return source, cmp.Or(err, diagnostics.GetError())
}

// RenderColumnUsage renders the query that finds which of the columns that the target lacks are really required.
// It is empty when the plan does not depend on that.
func RenderColumnUsage(in Input) (string, error) {
	source, err := in.buildValidSource()
	if err != nil {
		return "", err
	}
	if overflowList := store.BuildOverflowList(in.getLayoutOptions(), source.Routes); overflowList != nil {
		return source.RenderColumnUsage(overflowList)
	}
	return "", nil
}

// buildSource leaves mistakes in the rules to diagnostics, so that they can be reported with the later ones.
func (in Input) buildSource(diagnostics *diagnostic.Collector) (query.Source, error) {
	if in.PII == nil {
		return query.Source{}, diagnostic.Rejection{"the pii setting is not set. Failed events hold their data in clear text, so name the pipeline's PII enrichment JSON, or set it to none if the pipeline hashes nothing"}
	}
	if err := in.checkTables(); err != nil {
		return query.Source{}, err
	}
	return query.Source{
		Dialect: in.Dialect, Failed: in.Failed, Window: in.Window,
		Routes: route.BuildRoutes(in.Rules, in.Schemas, cmp.Or(in.Copy, in.Good), diagnostics), Scopes: route.BuildScopes(in.Rules, in.Failed, diagnostics),
	}, nil
}

func (in Input) getLayoutOptions() store.Options {
	return store.Options{
		Dialect: in.Dialect, Schemas: in.Schemas, Failed: in.Failed, Target: cmp.Or(in.Copy, in.Good),
		SkipSchemas: in.SkipSchemas, LegacySchemas: in.LegacySchemas, AddColumns: in.AddColumns, Usage: in.Usage,
	}
}

func (in Input) checkTables() error {
	target := cmp.Or(in.Copy, in.Good)
	for _, table := range []*table.Table{in.Good, in.Failed, target} {
		if err := query.CheckEventsTable(table); err != nil {
			return err
		}
	}
	if target.Name == in.Failed.Name || in.Good.Name == in.Failed.Name {
		return diagnostic.Rejection{fmt.Sprintf("%s is the failed table, which is never written; check the good and failed settings", in.Failed.Name)}
	}
	if (target.FindColumn("event_fingerprint") == nil) != (in.Failed.FindColumn("event_fingerprint") == nil) {
		return diagnostic.Rejection{fmt.Sprintf("only one of %s and %s has event_fingerprint, so duplicates cannot be detected; add the column", target.Name, in.Failed.Name)}
	}
	_, err := failure.FindColumn(in.Failed)
	return err
}
