package query

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/snowmend/snowmend/generate/check"
	"github.com/snowmend/snowmend/generate/diagnostic"
	"github.com/snowmend/snowmend/generate/expr"
	"github.com/snowmend/snowmend/generate/failure"
	"github.com/snowmend/snowmend/generate/pii"
	"github.com/snowmend/snowmend/generate/pseudonym"
	"github.com/snowmend/snowmend/generate/recipe"
	"github.com/snowmend/snowmend/generate/route"
	"github.com/snowmend/snowmend/generate/store"
	"github.com/snowmend/snowmend/schema"
	"github.com/snowmend/snowmend/schema/table"
)

// SaltParameter names the bound parameter, or the user's setting in printed SQL, that holds the PII salt.
const SaltParameter = "snowmend_pii_salt"

// Recovery is all that a recovery's statements depend on.
type Recovery struct {
	Source
	Layout *store.Layout
	PII    *pii.Config

	// Existing are the tables that may have an event already: the good one, and any copy of it that takes the rows.
	Existing []*table.Table
	// LedgerKeys is the ledger's table of keys, where there is one.
	LedgerKeys *table.Table
	// LookbackStart is the time from which the duplicate check covers Existing.
	LookbackStart time.Time

	KeepLoadTstamp          bool
	AllowPossibleDuplicates bool
}

// chain is the part of a recovery that has one row for each failure.
type chain struct {
	Recovery
	*routing
	compiler route.Compiler
	policy   pseudonym.Policy
	repairs  map[*route.Route]route.Repair
	// repaired is the payload after the steps, and stored the same after hashing.
	repaired, stored *expr.Expr
	violation        *expr.Expr
	schemaURI        *expr.Expr
	isDiscarded      *expr.Expr
	isSalted         bool
}

func (rec Recovery) buildChain(salt *expr.Expr, diagnostics *diagnostic.Collector) (*chain, error) {
	r, err := rec.buildRouting()
	if err != nil {
		return nil, err
	}
	c := &chain{Recovery: rec, routing: r}
	entities := &entityReader{chain: c, diagnostics: diagnostics, values: map[string]*expr.Expr{}}
	c.compiler = route.Compiler{Dialect: rec.Dialect, Failed: rec.Failed, Target: rec.Layout.Table, Failure: r.failure, Diagnostics: diagnostics, ReadEntity: entities.readValue}
	c.repairs = c.compiler.CompileRepairs(rec.Routes, r.payload)
	c.AddStage("repaired", "The rules' steps.")
	c.repaired = c.addRouteColumn("repaired_payload", r.payload, func(r *route.Route) *expr.Expr { return c.repairs[r].Payload })
	c.addRouteColumn(changedSteps.Text, expr.Text(""), c.listChangedSteps)

	c.policy = pseudonym.Policy{
		Config: rec.PII, Regex: rec.getRegex(), Salt: salt, Failed: rec.Failed, Diagnostics: diagnostics,
		StripsNulls: rec.Dialect.StripsNulls, Tracked: r.payload, ReadEntity: entities.readValue,
	}
	c.AddStage("validated", "The first violation of the target schema: reason, keyword and path.")
	schemaViolation := c.addRouteColumn("schema_violation", nil, func(r *route.Route) *expr.Expr {
		if r.Target == nil {
			return nil
		}
		return expr.Coalesce(c.repairs[r].Violation, c.compiler.CompileValidation(r, c.repaired, c.buildLoaderDigestTest(r)))
	})

	c.policy.Revalidation = c.addRevalidation()
	c.addPseudonymization()
	c.addChecks(schemaViolation)
	return c, nil
}

// buildLoaderDigestTest is nil unless the failed table is imported, since no other has a loader's failures.
func (c *chain) buildLoaderDigestTest(r *route.Route) func(schema.Path, *expr.Expr) *expr.Expr {
	if c.Failed.FindColumn(store.ImportRowHash) == nil {
		return nil
	}
	return func(path schema.Path, text *expr.Expr) *expr.Expr {
		return c.policy.TestLoaderDigest(r, c.failure, path, text)
	}
}

// changedSteps has ",N" for each step N, from 0, that changed the payload. It exists where some rule has steps.
var changedSteps = expr.ReadAlias("changed_steps", expr.String)

func (c *chain) listChangedSteps(r *route.Route) *expr.Expr {
	var marks []*expr.Expr
	for i, isChanged := range c.repairs[r].IsChanged {
		marks = append(marks, expr.If(isChanged, expr.Text(fmt.Sprintf(",%d", i)), expr.Text("")))
	}
	if len(marks) == 0 {
		return nil
	}
	return expr.Concat(marks...)
}

func (c *chain) addRevalidation() failure.Revalidation {
	entities, _ := failure.ListEntities(c.Failed) // buildRouting has checked the column
	tests := c.failure.TestRevalidation(c.getRegex(), c.Failed, c.addRowColumn("enriched_failure_marks", failure.MarkEnrichedFailures(entities)))
	c.AddStage("revalidated", "Enrich validates data that a script has set after hashing it, so a failure can hold digests.")
	return failure.Revalidation{IsPossible: c.AddColumn("may_be_hashed", tests.IsPossible), IsCertain: c.AddColumn("is_known_hashed", tests.IsCertain)}
}

func (c *chain) addPseudonymization() {
	c.AddStage("pseudonymized", "What the PII enrichment would have hashed.")
	c.stored = c.addRouteColumn("hashed_payload", c.repaired, func(r *route.Route) *expr.Expr {
		return c.policy.HashPayload(r, c.Layout.ListStoredSources(r), c.failure, c.repaired)
	})
	if c.stored != c.repaired {
		c.requireSalt()
	}
}

// requireSalt records that the statements hash.
func (c *chain) requireSalt() {
	c.isSalted = true
	if !slices.Contains(c.Dialect.Hashes, c.PII.Hash) {
		c.policy.Diagnostics.RejectPlan("the pipeline hashes with %s, which %s cannot do, so these events cannot be recovered without leaking what it hides", c.PII.Hash, c.Dialect.Title)
	}
	if c.PII.AnonymousOnly {
		c.policy.Diagnostics.AddWarning(recipe.Position{}, "the pipeline hashes only anonymously tracked events, and no column says which those are, so all that the PII rules cover is hashed")
	}
}

func (c *chain) addChecks(schemaViolation *expr.Expr) {
	c.AddStage("checked", "Why this failure holds its event, if it does: the data has to be valid, and fit the table.")
	unmatched := expr.If(expr.IsNull(c.routeID), check.NewConstantViolation(check.Unmatched, "", ""), nil)
	c.violation = c.addRouteColumn("failure_violation", unmatched, func(r *route.Route) *expr.Expr {
		switch r.Action {
		case route.Discard:
			return nil
		case route.HoldEssential:
			return check.NewConstantViolation(check.NotDiscardable, "", "")
		}
		sources := c.Layout.ListStoredSources(r)
		conversion := expr.Coalesce(c.policy.CheckRoute(r, sources, c.failure, c.repaired), c.Layout.CheckRoute(r, c.failure, c.stored, c.policy.CoversRoute(r, sources)))
		if !r.Rule.OtherwiseDiscard {
			return expr.Coalesce(schemaViolation, conversion)
		}
		return expr.Case([]expr.When{{If: expr.IsNull(schemaViolation), Then: conversion}, {If: c.failure.IsEventData(), Then: schemaViolation}}, nil)
	})
	if columns := c.stages[len(c.stages)-1].columns; len(columns) > 0 {
		columns[0].reportsRegexLimit = true
	}
	c.schemaURI = c.addRouteColumn("failure_schema_uri", c.failure.URI, func(r *route.Route) *expr.Expr {
		if r.Action != route.RepairData || r.Rule.To == nil && r.Superseded == nil {
			return nil
		}
		return expr.Text(r.Target.Key.String())
	})
	c.isDiscarded = c.addRouteColumn("is_discarded", expr.False, func(r *route.Route) *expr.Expr {
		if r.Rule.OtherwiseDiscard {
			return expr.NotNull(schemaViolation)
		}
		if r.Action == route.Discard {
			return expr.True
		}
		return nil
	})
}

// listEffects is a token that encodes the rules' effect on a failure: the route's id, and then ",discarded" or its changedSteps.
func (c *chain) listEffects() *expr.Expr {
	var marks *expr.Expr
	if len(c.repairs) > 0 {
		marks = changedSteps
	}
	if c.isDiscarded != expr.False {
		marks = expr.If(c.isDiscarded, expr.Text(","+discardedMark), cmp.Or(marks, expr.Text("")))
	}
	if marks == nil {
		return expr.Cast(c.routeID, expr.String)
	}
	return expr.Concat(expr.Cast(c.routeID, expr.String), marks)
}
