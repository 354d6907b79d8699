package iglu

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/snowmend/snowmend/internal/hint"
	"github.com/snowmend/snowmend/schema"
)

const (
	// maxModelGap is the number of consecutive missing models that probeVersions skips.
	maxModelGap = 2
	// maxConcurrentRequests bounds one call's requests to one registry.
	maxConcurrentRequests = 16
)

// search is the state of one Resolver call. It caches responses and skips unresponsive registries.
type search struct {
	ctx          context.Context
	resolver     *Resolver
	semaphores   map[*repository]chan struct{}
	fetches      sync.Map // fetchKey to func() (*Schema, error)
	listings     sync.Map // listKey to func() ([]Key, error)
	unresponsive sync.Map // *repository to error
}

type fetchKey struct {
	repository *repository
	key        schema.Key
}

type listKey struct {
	repository   *repository
	vendor, name string
}

type locatedSchema struct {
	schema *schema.Schema
	source *repository
}

func (r *Resolver) newSearch(ctx context.Context) *search {
	s := &search{ctx: ctx, resolver: r, semaphores: map[*repository]chan struct{}{}}
	for _, repository := range r.sortRepositories("") {
		s.semaphores[repository] = make(chan struct{}, maxConcurrentRequests)
	}
	return s
}

// requestOnce runs operation against source, unless cache already has a result for cacheKey.
func requestOnce[T any](s *search, source *repository, cache *sync.Map, cacheKey any, operation func() (T, error)) (T, error) {
	cached, _ := cache.LoadOrStore(cacheKey, sync.OnceValues(func() (result T, err error) {
		s.semaphores[source] <- struct{}{}
		defer func() { <-s.semaphores[source] }()
		if cause, isUnresponsive := s.unresponsive.Load(source); isUnresponsive {
			return result, cause.(error)
		}
		result, err = operation()
		if failure := (*registryError)(nil); errors.As(err, &failure) && failure.unresponsive {
			s.unresponsive.Store(source, err)
		}
		return result, err
	}))
	return cached.(func() (T, error))()
}

// fetchSchema returns nil if the repository lacks the schema.
func (s *search) fetchSchema(source *repository, key schema.Key) (*schema.Schema, error) {
	return requestOnce(s, source, &s.fetches, fetchKey{source, key}, func() (*schema.Schema, error) { return source.fetchSchema(s.ctx, key) })
}

// locateSchema returns key's schema from the first repository that has it. A missing schema is an error if any repository failed.
func (s *search) locateSchema(key schema.Key) (locatedSchema, error) {
	var failures []string
	for _, repository := range s.resolver.sortRepositories(key.Vendor) {
		fetched, err := s.fetchSchema(repository, key)
		if failure := (*registryError)(nil); errors.As(err, &failure) {
			failures = append(failures, failure.detail)
		} else if err != nil || fetched != nil {
			return locatedSchema{fetched, repository}, err
		}
	}
	if failures != nil {
		return locatedSchema{}, fmt.Errorf("%s: %w: %s", key, ErrUnreachable, strings.Join(failures, "; "))
	}
	return locatedSchema{}, nil
}

func (s *search) findSchema(key schema.Key) (*schema.Schema, error) {
	found, err := s.locateSchema(key)
	return found.schema, err
}

// requireSchema is locateSchema, with an error if the schema is missing or invalid.
func (s *search) requireSchema(key schema.Key) (locatedSchema, error) {
	found, err := s.locateSchema(key)
	switch {
	case err != nil:
		return locatedSchema{}, err
	case found.schema == nil:
		return locatedSchema{}, s.newNotFoundError(key.ToCriterion())
	case found.schema.Invalid != nil:
		return locatedSchema{}, found.schema.Invalid
	}
	return found, nil
}

// listKeys pools the repositories' lists of one schema's versions, or of everything if vendor is empty.
func (s *search) listKeys(vendor, name string) (keys []schema.Key, complete bool, err error) {
	lists, errs := mapConcurrently(s.resolver.sortRepositories(vendor), func(source *repository) ([]schema.Key, error) {
		return requestOnce(s, source, &s.listings, listKey{source, vendor, name}, func() ([]schema.Key, error) { return source.listKeys(s.ctx, vendor, name) })
	})
	complete = errors.Join(errs...) == nil
	errs = slices.DeleteFunc(errs, func(err error) bool { return errors.Is(err, errors.ErrUnsupported) })
	return sortUniqueKeys(slices.Concat(lists...)), complete, errors.Join(errs...)
}

func (s *search) listVersions(criterion schema.Criterion) ([]schema.Key, error) {
	if key, exact := criterion.GetExactKey(); exact {
		if fetched, err := s.findSchema(key); fetched == nil {
			return nil, err
		}
		return []schema.Key{key}, nil
	}
	// If a registry cannot list versions, probeVersions finds them and reports any unreachable registry.
	keys, complete, _ := s.listKeys(criterion.Vendor, criterion.Name)
	keys = slices.DeleteFunc(keys, func(key schema.Key) bool { return !criterion.MatchesKey(key) })
	if len(keys) > schema.MaxVersions {
		return nil, fmt.Errorf("%s: %w", criterion, schema.ErrTooManyVersions)
	}
	if complete {
		return keys, nil
	}
	mapConcurrently(keys, s.locateSchema)
	probed, err := s.probeVersions(criterion)
	if err != nil {
		return nil, fmt.Errorf("cannot list the versions of %s: %w", criterion, err)
	}
	return sortUniqueKeys(append(keys, probed...)), nil
}

// probeVersions finds the versions that match criterion by requesting them in sequence, as loaders do.
func (s *search) probeVersions(criterion schema.Criterion) ([]schema.Key, error) {
	model, lastModel := criterion.Version.Model, criterion.Version.Model
	if model == schema.Any {
		model, lastModel = 1, 1+maxModelGap
	}
	var keys []schema.Key
	for ; model <= lastModel; model++ {
		family, _, err := schema.ProbeFamily(schema.Key(criterion).WithVersion(schema.Version{Model: model, Revision: math.MaxInt32, Addition: 0}), s.findSchema)
		if err != nil {
			return nil, err
		}
		for _, fetched := range family {
			keys = append(keys, fetched.Key)
		}
		if len(keys) > schema.MaxVersions {
			return nil, schema.ErrTooManyVersions
		}
		if len(family) > 0 && criterion.Version.Model == schema.Any {
			lastModel = model + 1 + maxModelGap
		}
	}
	return slices.DeleteFunc(keys, func(key schema.Key) bool { return !criterion.MatchesKey(key) }), nil
}

func (s *search) newNotFoundError(criterion schema.Criterion) error {
	var registryNames []string
	var hintText string
	for _, repository := range s.resolver.sortRepositories(criterion.Vendor) {
		registryNames = append(registryNames, repository.String())
		if server, ok := repository.registry.(*httpRegistry); ok && strings.HasSuffix(server.String(), "/api") {
			hintText = " (an Iglu Server also hides private schemas from a missing or wrong apikey)"
		}
	}
	if s.requiresIgluCentral(criterion) {
		return fmt.Errorf("%s: %w in %s: %w", criterion, schema.ErrNotFound, strings.Join(registryNames, ", "), ErrNoIgluCentral)
	}
	if nearest, found := s.findNearestKey(criterion); found {
		hintText += fmt.Sprintf("; did you mean %q?", nearest)
	}
	return fmt.Errorf("%s: %w in %s%s", criterion, schema.ErrNotFound, strings.Join(registryNames, ", "), hintText)
}

// findNearestKey returns the key with the closest name and version, preferring versions not above criterion's.
func (s *search) findNearestKey(criterion schema.Criterion) (schema.Key, bool) {
	everyVersion := func(key schema.Key) schema.Criterion {
		return key.WithVersion(schema.Version{Model: schema.Any, Revision: schema.Any, Addition: schema.Any}).ToCriterion()
	}
	keys, _ := s.listVersions(everyVersion(schema.Key(criterion)))
	if len(keys) == 0 {
		listed, _, _ := s.listKeys("", "")
		title := func(key schema.Key) string { return key.Vendor + "/" + key.Name }
		var titles []string
		for _, key := range listed {
			titles = append(titles, title(key))
		}
		closest, _ := hint.FindNearest(title(schema.Key(criterion)), slices.Compact(titles))
		keys = slices.DeleteFunc(listed, func(key schema.Key) bool { return title(key) != closest })
	}
	if len(keys) == 0 {
		return schema.Key{}, false
	}
	nearest := keys[0]
	for _, key := range keys {
		if key.Version.Compare(criterion.Version) <= 0 {
			nearest = key
		}
	}
	return nearest, true
}

func sortUniqueKeys(keys []schema.Key) []schema.Key {
	slices.SortFunc(keys, schema.Key.Compare)
	return slices.Compact(keys)
}
