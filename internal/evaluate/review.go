package evaluate

import (
	"context"
	"errors"
	"slices"

	"github.com/snowmend/snowmend/generate/pii"
	"github.com/snowmend/snowmend/generate/recipe"
	"github.com/snowmend/snowmend/internal/recovery"
	"github.com/snowmend/snowmend/schema"
	"github.com/snowmend/snowmend/schema/iglu"
)

// ReviewRules fetches the rules' schemas and validates the rules for dialect, independently of the user's tables.
// With no problems, the error may be a diagnostic.Rejection. The resolver may be nil if no rule needs a schema.
func ReviewRules(ctx context.Context, rules []recipe.Rule, resolver *iglu.Resolver, dialect string, piiConfig *pii.Config) (*schema.Set, recipe.Problems, error) {
	schemas := schema.NewSet()
	if resolver != nil {
		var err error
		schemas, err = recovery.CollectSchemas(ctx, resolver, rules)
		if problems, ok := errors.AsType[recipe.Problems](err); ok {
			// The rules whose schemas resolved are still validated.
			resolvedRules := slices.DeleteFunc(slices.Clone(rules), func(rule recipe.Rule) bool {
				return slices.ContainsFunc(problems, func(problem recipe.Problem) bool { return problem.At == rule.At })
			})
			_, otherProblems, _ := ReviewRules(ctx, resolvedRules, resolver, dialect, piiConfig) // any other error is reported once problems are fixed
			return nil, append(problems, otherProblems...), nil
		} else if err != nil {
			return nil, nil, err
		}
	}
	if len(rules) == 0 {
		return schemas, nil, nil
	}
	_, err := newSandbox(dialect, rules, schemas, piiConfig)
	if problems, ok := errors.AsType[recipe.Problems](err); ok {
		return nil, problems, nil
	}
	return schemas, nil, err
}
