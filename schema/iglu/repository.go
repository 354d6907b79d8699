package iglu

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/snowmend/snowmend/internal/hocon"
	"github.com/snowmend/snowmend/schema"
)

const (
	settingForms   = "a resolver file, a directory that contains schemas/, or a registry's http(s) URL"
	resolverSchema = "iglu:com.snowplowanalytics.iglu/resolver-config/jsonschema/1-0-"
)

// registry is a source of schemas. Its String contains no secret.
type registry interface {
	fmt.Stringer
	// fetchSchema returns nil for a schema that the registry lacks.
	fetchSchema(ctx context.Context, key schema.Key) (*schema.Schema, error)
	// listKeys names one schema's versions, or everything if vendor is empty. It may be errors.ErrUnsupported.
	listKeys(ctx context.Context, vendor, name string) ([]schema.Key, error)
}

// registryError is an ErrUnreachable.
type registryError struct {
	detail       string
	unresponsive bool // no response arrived, so further requests are skipped
}

func (e *registryError) Error() string { return ErrUnreachable.Error() + ": " + e.detail }
func (e *registryError) Unwrap() error { return ErrUnreachable }

// repository is a registry with the attributes that determine the lookup order.
type repository struct {
	registry
	vendorPrefixes []string
	embedded       bool
	priority       float64
}

// sortRepositories returns the lookup order for vendor: settings in their own order, a resolver file's repositories in Snowplow's.
func (r *Resolver) sortRepositories(vendor string) []*repository {
	class := func(candidate *repository) int {
		rank := 0
		if !slices.ContainsFunc(candidate.vendorPrefixes, func(prefix string) bool { return strings.HasPrefix(vendor, prefix) }) {
			rank += 2
		}
		if !candidate.embedded {
			rank++
		}
		return rank
	}
	var ordered []*repository
	for _, repositories := range r.settings {
		ordered = append(ordered, slices.SortedStableFunc(slices.Values(repositories), func(a, b *repository) int {
			return cmp.Or(cmp.Compare(class(a), class(b)), cmp.Compare(a.priority, b.priority))
		})...)
	}
	return ordered
}

func (r *Resolver) readSetting(setting string) ([]*repository, error) {
	if strings.Contains(setting, "://") {
		server, err := newHTTPRegistry(setting, "")
		if err != nil {
			return nil, err
		}
		return []*repository{{registry: server}}, nil
	}
	info, err := os.Stat(setting)
	if failure := (*fs.PathError)(nil); errors.As(err, &failure) {
		// The value is not shown: it may be an API key, or a URL with a password and no scheme.
		return nil, fmt.Errorf("%w; provide %s", failure.Err, settingForms)
	}
	if !info.IsDir() {
		return r.readResolverFile(setting)
	}
	if !directoryRegistry(setting).hasSchemaRoot() {
		return nil, fmt.Errorf("%s has no schemas directory: provide the directory that contains schemas/VENDOR/NAME/jsonschema/VERSION", setting)
	}
	return []*repository{{registry: directoryRegistry(setting)}}, nil
}

type resolverFile struct {
	Schema string
	Data   struct{ Repositories []repositoryConfig }
}

type repositoryConfig struct {
	Name           string
	Priority       float64
	VendorPrefixes []string
	Connection     struct {
		HTTP     *struct{ URI, APIKey string }
		Embedded *struct{ Path string }
	}
}

func (r *Resolver) readResolverFile(path string) ([]*repository, error) {
	source, err := hocon.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var file resolverFile
	if err := source.DecodeInto(&file); err != nil {
		return nil, err
	}
	if !strings.HasPrefix(file.Schema, resolverSchema) {
		return nil, fmt.Errorf(`%s: not an Iglu resolver file: its "schema" must be %sN`, path, resolverSchema)
	}
	if len(file.Data.Repositories) == 0 {
		return nil, fmt.Errorf(`%s: "data" lists no "repositories"`, path)
	}
	var repositories []*repository
	substitutedValues := source.ListSecrets()
	r.secrets = append(r.secrets, substitutedValues...)
	for i, config := range file.Data.Repositories {
		registry, err := config.openRegistry(filepath.Dir(path))
		if err != nil {
			return nil, source.WrapError(fmt.Errorf("repository %d (%q): %w", i+1, config.Name, err))
		}
		if server := config.Connection.HTTP; server != nil && slices.Contains(substitutedValues, server.URI) {
			r.secrets = append(r.secrets, registry.String()) // the normalized form that messages show
		}
		repositories = append(repositories, &repository{registry, config.VendorPrefixes, config.Connection.Embedded != nil, config.Priority})
	}
	return repositories, nil
}

func (testCase repositoryConfig) openRegistry(baseDirectory string) (registry, error) {
	server, embedded := testCase.Connection.HTTP, testCase.Connection.Embedded
	switch {
	case (server == nil) == (embedded == nil):
		return nil, errors.New(`its "connection" must have either "http" or "embedded"`)
	case server != nil:
		return newHTTPRegistry(server.URI, server.APIKey)
	case filepath.IsAbs(embedded.Path) && directoryRegistry(embedded.Path).hasSchemaRoot():
		return directoryRegistry(embedded.Path), nil
	}
	// The resolver file's directory replaces Enrich's classpath.
	return directoryRegistry(filepath.Join(baseDirectory, embedded.Path)), nil
}
