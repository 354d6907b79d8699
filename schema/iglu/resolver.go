// Package iglu resolves schemas from directories and registries.
package iglu

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/snowmend/snowmend/schema"
)

var (
	// ErrUnreachable means that a registry that might have the schema gave no usable answer.
	ErrUnreachable = errors.New("registry unreachable")
	// ErrNoIgluCentral comes with ErrNotFound where the schema's vendor publishes on Iglu Central, and no registry is that or a mirror of it.
	ErrNoIgluCentral = errors.New("this vendor's schemas are on Iglu Central, which the iglu setting does not include; add " + igluCentralURL + " to it")
)

// CriterionError is the error for one criterion passed to CollectSchemas.
type CriterionError struct {
	Criterion schema.Criterion
	Err       error
}

// Error is that of Err, which names the schema.
func (e *CriterionError) Error() string { return e.Err.Error() }

// Unwrap returns Err.
func (e *CriterionError) Unwrap() error { return e.Err }

// Resolver finds schemas in Iglu registries. It caches nothing between calls, and is safe for concurrent use.
type Resolver struct {
	// settings hold the repositories of each value of the iglu setting, in its order.
	settings [][]*repository
	secrets  []string
}

// ListSecrets returns the values that resolver files take from the environment, which logs must hide.
func (r *Resolver) ListSecrets() []string { return slices.Clone(r.secrets) }

// NewResolver parses settings: resolver files, directories that contain schemas/, and registry URLs. It sends no request.
func NewResolver(settings []string) (*Resolver, error) {
	if len(settings) == 0 {
		return nil, errors.New("no Iglu registry is set: set iglu to " + settingForms)
	}
	resolver := &Resolver{}
	for i, setting := range settings {
		repositories, err := resolver.readSetting(setting)
		if err != nil && len(settings) > 1 {
			return nil, fmt.Errorf("item %d of %d: %w", i+1, len(settings), err)
		} else if err != nil {
			return nil, err
		}
		resolver.settings = append(resolver.settings, repositories)
	}
	return resolver, nil
}

// FetchSchema fetches one schema. It does not follow SupersededBy.
func (r *Resolver) FetchSchema(ctx context.Context, key schema.Key) (*schema.Schema, error) {
	found, err := r.newSearch(ctx).requireSchema(key)
	return found.schema, err
}

// ListKeys names, in ascending order, the schemas of those registries that can list theirs, as static ones cannot.
// With an error it still returns what the other registries have.
func (r *Resolver) ListKeys(ctx context.Context) ([]schema.Key, error) {
	keys, _, err := r.newSearch(ctx).listKeys("", "")
	return keys, err
}

// CollectSchemas fetches each version that matches criteria, its superseding version, and the earlier versions of their models.
// The error joins one *CriterionError for each criterion that fails.
func (r *Resolver) CollectSchemas(ctx context.Context, criteria []schema.Criterion) (*schema.Set, error) {
	var distinct []schema.Criterion
	for _, criterion := range criteria {
		if !slices.Contains(distinct, criterion) {
			distinct = append(distinct, criterion)
		}
	}
	search := r.newSearch(ctx)
	groups, errs := mapConcurrently(distinct, search.collectCriterion)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	for i, err := range errs {
		if err != nil {
			errs[i] = &CriterionError{distinct[i], err}
		}
	}
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	return schema.NewSet(slices.Concat(groups...)...), nil
}

func (s *search) collectCriterion(criterion schema.Criterion) ([]*schema.Schema, error) {
	if key, exact := criterion.GetExactKey(); exact {
		return s.collectVersion(key)
	}
	keys, err := s.listVersions(criterion)
	if err != nil {
		return nil, err
	}
	if len(keys) == 0 {
		return nil, s.newNotFoundError(criterion)
	}
	// A wildcard skips invalid versions, unless all versions are invalid.
	validKeys := slices.DeleteFunc(slices.Clone(keys), func(key schema.Key) bool {
		found, _ := s.locateSchema(key)
		return found.schema != nil && found.schema.Invalid != nil
	})
	if len(validKeys) == 0 {
		validKeys = keys
	}
	groups, errs := mapConcurrently(validKeys, s.collectVersion)
	return slices.Concat(groups...), cmp.Or(errs...)
}

func (s *search) collectVersion(key schema.Key) ([]*schema.Schema, error) {
	found, err := s.requireSchema(key)
	if err != nil {
		return nil, err
	}
	schemas, err := s.collectFamily(found.schema)
	if err != nil || found.schema.SupersededBy == nil {
		return schemas, err
	}
	// Enrich looks for the superseding version only where it found the superseded one.
	later, err := s.fetchSchema(found.source, key.WithVersion(*found.schema.SupersededBy))
	switch {
	case err != nil:
	case later == nil:
		err = fmt.Errorf("%w in %s", schema.ErrNotFound, found.source)
	default:
		err = later.Invalid
	}
	if err != nil {
		return nil, fmt.Errorf("%s is superseded by %s: %w", key, found.schema.SupersededBy, err)
	}
	more, err := s.collectFamily(later)
	return append(schemas, more...), err
}

// collectFamily returns parsedSchema and the earlier versions of its model. Set.ListFamily reports gaps, since some loaders allow them.
func (s *search) collectFamily(parsedSchema *schema.Schema) ([]*schema.Schema, error) {
	var earlierKeys []schema.Key
	for addition := range min(parsedSchema.Key.Version.Addition, schema.MaxVersions) {
		version := parsedSchema.Key.Version
		version.Addition = addition
		earlierKeys = append(earlierKeys, parsedSchema.Key.WithVersion(version))
	}
	mapConcurrently(earlierKeys, s.locateSchema) // prefetch, since ProbeFamily is sequential
	family, _, err := schema.ProbeFamily(parsedSchema.Key, s.findSchema)
	if err != nil {
		return nil, fmt.Errorf("%s needs the earlier versions of its model: %w", parsedSchema.Key, err)
	}
	return append(family, parsedSchema), nil
}

// mapConcurrently calls operation on all inputs concurrently. requestOnce limits the concurrent requests.
func mapConcurrently[In, Out any](inputs []In, operation func(In) (Out, error)) ([]Out, []error) {
	outputs, errs := make([]Out, len(inputs)), make([]error, len(inputs))
	var group sync.WaitGroup
	for i, input := range inputs {
		group.Go(func() { outputs[i], errs[i] = operation(input) })
	}
	group.Wait()
	return outputs, errs
}
