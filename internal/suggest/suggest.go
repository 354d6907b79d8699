// Package suggest drafts a recipe from samples of failed events.
package suggest

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/snowmend/snowmend/generate"
	"github.com/snowmend/snowmend/generate/pii"
	"github.com/snowmend/snowmend/internal/evaluate"
	"github.com/snowmend/snowmend/internal/inspect"
	"github.com/snowmend/snowmend/schema"
	"github.com/snowmend/snowmend/schema/iglu"
)

// maxRules keeps a draft short enough to review, and its SQL within warehouses' size limits.
const maxRules = 40

// Request holds the options of Suggest.
type Request struct {
	Resolver                   *iglu.Resolver
	PII                        *pii.Config
	SkipSchemas, LegacySchemas []schema.Criterion
	// Lossy leaves in the lines that lose data, which are otherwise commented out.
	Lossy bool
	// Stage is the stage command that the recipe's header shows.
	Stage string
	// Redact hides secrets in a registry's error before a comment quotes it.
	Redact func(string) string
}

// Suggest drafts a recipe for the failures of the events that are not recovered yet.
func Suggest(ctx context.Context, s *inspect.Scope, request Request) (*Suggestion, error) {
	if !evaluate.Available {
		return nil, errors.New("suggest tries its rules in DuckDB, which this build lacks; install a C compiler and build snowmend with CGO_ENABLED=1")
	}
	groups, err := s.SampleUnrecovered(ctx)
	if err != nil {
		return nil, err
	}
	drafts := newDrafts(groups)
	omittedCount := max(len(drafts)-maxRules, 0)
	drafts = drafts[:len(drafts)-omittedCount]
	slices.SortStableFunc(drafts, func(a, b *draft) int { return cmp.Compare(a.match.rankGenerality(), b.match.rankGenerality()) })

	schemas, err := chooseTargets(ctx, s, request, drafts)
	if err != nil {
		return nil, err
	}
	search := search{drafts: drafts, plan: generate.Input{
		Schemas: schemas, Dialect: s.Dialect, Good: s.Good, Failed: s.Failed, Window: s.Window, Lookback: s.Lookback,
		PII: request.PII, SkipSchemas: request.SkipSchemas, LegacySchemas: request.LegacySchemas,
	}}
	if err := search.findSteps(ctx); err != nil {
		return nil, err
	}
	chosen := lossless
	if request.Lossy {
		chosen = withLoss
	}
	for _, d := range drafts {
		if d.countRepaired(withGuesses) == 0 {
			continue
		}
		switch err := search.planRule(d, max(chosen, d.getMinimumMode())); {
		case isRejection(err):
			d.rejection = "Commented out, as it would be refused: " + withoutPositions(err)
		case err != nil:
			return nil, err
		}
	}
	return buildSuggestion(s, request.Stage, drafts, chosen, omittedCount), nil
}

// chooseTargets sets the target of each draft, and returns the schemas that the targets require.
func chooseTargets(ctx context.Context, s *inspect.Scope, request Request, drafts []*draft) (*schema.Set, error) {
	resolver := request.Resolver
	known := registry{resolver: resolver, good: s.Good, stripsNulls: s.Dialect.StripsNulls, listed: sync.OnceValue(func() []schema.Key {
		keys, _ := resolver.ListKeys(ctx) // a registry that will not list still shows through the table's columns
		return keys
	})}
	var group errgroup.Group
	for _, d := range drafts {
		if d.match.isAtomic() && d.blockingReason == "" {
			d.target = newAtomicTarget(d.match.path, d.match.keyword, s.Good)
		} else if d.tracked != (schema.Key{}) {
			group.Go(func() error { return known.chooseTarget(ctx, d, request.Redact) })
		}
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	var criteria []schema.Criterion
	for _, d := range drafts {
		if d.target != nil && !d.target.isAtomic() {
			criteria = append(criteria, d.target.key.ToCriterion())
		}
	}
	return resolver.CollectSchemas(ctx, criteria)
}
