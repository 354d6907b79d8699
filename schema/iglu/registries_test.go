package iglu

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/snowmend/snowmend/schema"
	"github.com/snowmend/snowmend/schema/schematest"
)

const testSchemaPath = "com.acme/order/jsonschema/"

func startServer(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

// buildVersionFiles returns a registry file for each version in list, with origin as its description.
func buildVersionFiles(origin, list string) map[string]string {
	files := map[string]string{}
	for version := range strings.FieldsSeq(list) {
		files[testSchemaPath+version] = fmt.Sprintf(`{"type": "object", "description": %q}`, origin)
	}
	return files
}

func newStaticHandler(files map[string]string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		_, path, _ := strings.Cut(r.URL.Path, "/schemas/")
		if files[path] == "" {
			w.WriteHeader(http.StatusNotFound)
		}
		_, _ = fmt.Fprint(w, files[path])
	}
}

// newIgluServerHandler lists its schemas too, and hides them all from a caller without the apikey.
func newIgluServerHandler(apikey string, files map[string]string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		path, underAPI := strings.CutPrefix(r.URL.Path, "/api/schemas")
		var uris []string
		for file := range files {
			if strings.HasPrefix("/"+file, path+"/") {
				uris = append(uris, "iglu:"+file)
			}
		}
		switch {
		case !underAPI || r.Header.Get("apikey") != apikey:
			w.WriteHeader(http.StatusNotFound)
		case uris != nil:
			_ = json.NewEncoder(w).Encode(uris)
		default:
			newStaticHandler(files)(w, r)
		}
	}
}

func newStatusHandler(status int) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) }
}

func abortConnection(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }

func writeRegistry(t *testing.T, dir string, files map[string]string) string {
	for path, text := range files {
		schematest.WriteFile(t, filepath.Join(dir, "schemas", path), text)
	}
	return dir
}

func writeResolverFile(t *testing.T, dir string, repositories ...string) string {
	return schematest.WriteFile(t, filepath.Join(dir, "resolver.json"),
		`{"schema": "`+resolverSchema+`3", "data": {"cacheSize": 500, "repositories": [`+strings.Join(repositories, ",")+`]}}`)
}

func writeResolverWithKey(t *testing.T, uri, apikey string) string {
	return writeResolverFile(t, t.TempDir(), fmt.Sprintf(`{"name": "private", "connection": {"http": {"uri": %q, "apikey": %q}}}`, uri, apikey))
}

// newTestResolver does not pause between attempts.
func newTestResolver(settings ...string) *Resolver {
	resolver := schematest.Must(NewResolver(settings))
	for _, repository := range resolver.sortRepositories("") {
		if server, ok := repository.registry.(*httpRegistry); ok {
			server.retryInterval = time.Microsecond
		}
	}
	return resolver
}

func fetchOrigin(t *testing.T, resolver *Resolver, version string) string {
	t.Helper()
	fetched, err := resolver.FetchSchema(t.Context(), schematest.NewKey(version))
	if err != nil {
		t.Fatal(err)
	}
	return fetched.Document.GetText("description")
}

func assertErrorKind(t *testing.T, err, sentinel error) {
	t.Helper()
	for _, kind := range []error{schema.ErrNotFound, ErrUnreachable} {
		if errors.Is(err, kind) != errors.Is(sentinel, kind) {
			t.Errorf("actual %v, expected only %v", err, sentinel)
		}
	}
}

func buildManySchemas(count int) (files map[string]string, criteria []schema.Criterion) {
	files = map[string]string{}
	for i := range count {
		key := schema.Key{Vendor: "com.acme", Name: fmt.Sprint("n", i), Format: "jsonschema", Version: schema.Version{Model: 1}}
		files[key.FormatPath()], criteria = `{"type": "object"}`, append(criteria, key.ToCriterion())
	}
	return files, criteria
}
