package iglu

import (
	"errors"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/snowmend/snowmend/schema"
	"github.com/snowmend/snowmend/schema/loader"
	"github.com/snowmend/snowmend/schema/schematest"
)

func TestLookupOrder(t *testing.T) {
	// Each registry has one more version than its predecessor, so each version identifies the first registry that has it.
	order := []string{"earlier setting", "prefix embedded", "prefix low", "prefix low, later in file", "prefix high", "embedded", "other", "later setting"}
	files := func(rank int) map[string]string {
		return buildVersionFiles(order[rank], "1-0-0 1-0-1 1-0-2 1-0-3 1-0-4 1-0-5 1-0-6 1-0-7"[:6*rank+5])
	}
	dir := t.TempDir()
	entry := func(priority int, prefix, connection string) string {
		return fmt.Sprintf(`{"name": "r", "priority": %d, "vendorPrefixes": [%q], "connection": {%s}}`, priority, prefix, connection)
	}
	server := func(rank int) string {
		return fmt.Sprintf(`"http": {"uri": "%s/"}`, startServer(t, newStaticHandler(files(rank))))
	}
	writeRegistry(t, filepath.Join(dir, "classpath"), files(1))
	resolver := newTestResolver(writeRegistry(t, t.TempDir(), files(0)), writeResolverFile(t, dir,
		entry(0, "com.acme.order", server(6)),
		entry(5, "org", fmt.Sprintf(`"embedded": {"path": %q}`, writeRegistry(t, t.TempDir(), files(5)))),
		entry(10, "com", server(4)),
		entry(2, "com.acme", server(2)),
		entry(2, "com.ac", server(3)),
		entry(99, "com.acme", `"embedded": {"path": "/classpath"}`),
	), startServer(t, newStaticHandler(files(7))))
	for rank, expected := range order {
		schematest.AssertEqual(t, fetchOrigin(t, resolver, fmt.Sprint("1-0-", rank)), expected)
	}
}

func TestCollectRequestsAreConcurrentAndUnique(t *testing.T) {
	files, criteria := buildManySchemas(40)
	var requests atomic.Int32
	full := make(chan struct{})
	release := sync.OnceFunc(func() { close(full) })
	// The handler blocks until maxConcurrentRequests requests are pending.
	resolver := newTestResolver(startServer(t, func(w http.ResponseWriter, r *http.Request) {
		if requests.Add(1) == maxConcurrentRequests {
			release()
		}
		select {
		case <-full:
			newStaticHandler(files)(w, r)
		case <-r.Context().Done():
		}
	}))
	set := schematest.Must(resolver.CollectSchemas(t.Context(), append(criteria, criteria...)))
	schematest.AssertEqual(t, []any{len(set.ListKeys()), requests.Load()}, "[40 40]")
}

func TestWildcards(t *testing.T) {
	files := buildVersionFiles("", "1-0-0 1-0-1 1-1-0 1-1-2 3-0-0")
	files["com.acme/order_2/jsonschema/1-0-2"] = `{"type": "object"}`
	for name, testCase := range map[string]struct{ setting, all string }{
		"directory": {writeRegistry(t, t.TempDir(), files), "1-0-0 1-0-1 1-1-0 1-1-2 3-0-0"},
		"server":    {writeResolverWithKey(t, startServer(t, newIgluServerHandler("k3y", files))+"/api", "k3y"), "1-0-0 1-0-1 1-1-0 1-1-2 3-0-0"},
		"static":    {startServer(t, newStaticHandler(files)), "1-0-0 1-0-1 1-1-0 3-0-0"},
	} {
		t.Run(name, func(t *testing.T) {
			for criterion, expected := range map[string]string{"*-*-*": testCase.all, "1-0-*": "1-0-0 1-0-1", "*-0-0": "1-0-0 3-0-0", "2-*-*": "", "1-1-2": "1-1-2", "1-0-2": ""} {
				schematest.AssertEqual(t, schematest.FormatVersions(schematest.Must(newTestResolver(testCase.setting).newSearch(t.Context()).listVersions(schematest.NewCriterion(criterion)))), expected)
			}
			set := schematest.Must(newTestResolver(testCase.setting).CollectSchemas(t.Context(), []schema.Criterion{schematest.NewCriterion("1-1-0")}))
			schematest.AssertEqual(t, schematest.FormatVersions(set.ListKeys()), "1-0-0 1-0-1 1-1-0")
		})
	}
	splitResolver := newTestResolver(writeRegistry(t, t.TempDir(), buildVersionFiles("", "1-0-1")), startServer(t, newStaticHandler(buildVersionFiles("", "1-0-0 1-0-2"))))
	schematest.AssertEqual(t, schematest.FormatVersions(schematest.Must(splitResolver.newSearch(t.Context()).listVersions(schematest.NewCriterion("1-*-*")))), "1-0-0 1-0-1 1-0-2")
	schematest.AssertEqual(t, schematest.FormatVersions(schematest.Must(splitResolver.ListKeys(t.Context()))), "1-0-1")

	unboundedResolver := newTestResolver(startServer(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprint(w, `{"type": "object"}`) }))
	_, err := unboundedResolver.newSearch(t.Context()).listVersions(schematest.NewCriterion("*-*-*"))
	schematest.AssertError(t, err, "limit of 1000 versions")
}

func TestSupersession(t *testing.T) {
	files := buildVersionFiles("", "2-0-0 2-0-1")
	files[testSchemaPath+"1-0-0"] = `{"type": "object", "$supersededBy": "2-0-1"}`
	files[testSchemaPath+"3-0-0"] = `{"type": "object", "$supersededBy": "3-0-1"}`
	resolver := newTestResolver(startServer(t, newStaticHandler(files)), startServer(t, newStaticHandler(buildVersionFiles("elsewhere", "3-0-1"))))
	set := schematest.Must(resolver.CollectSchemas(t.Context(), []schema.Criterion{schematest.NewCriterion("1-0-0")}))
	schematest.AssertEqual(t, []any{set.FindSchema(schematest.NewKey("1-0-0")).SupersededBy, schematest.FormatVersions(set.ListKeys())}, "[2-0-1 1-0-0 2-0-0 2-0-1]")
	_, err := resolver.CollectSchemas(t.Context(), []schema.Criterion{schematest.NewCriterion("3-0-0")})
	schematest.AssertError(t, err, "superseded by 3-0-1: schema not found")
}

func TestInvalidVersionIsMergedIntoLaterTypes(t *testing.T) {
	dir := writeRegistry(t, t.TempDir(), map[string]string{
		testSchemaPath + "1-0-0":      "{\"type\": \"object\", \"properties\": {\"z\": {}},\n\"required\": []}",
		testSchemaPath + "1-0-1.json": "\ufeff" + schematest.BuildObjectSchema(`"a": {}`),
		testSchemaPath + "2-0-0":      "{",
	})
	resolver := newTestResolver(dir, startServer(t, newStaticHandler(buildVersionFiles("", "2-0-0"))))
	set := schematest.Must(resolver.CollectSchemas(t.Context(), []schema.Criterion{schematest.NewCriterion("1-0-*")}))
	schematest.AssertEqual(t, schematest.FormatVersions(set.ListKeys()), "1-0-1")
	schematest.AssertEqual(t, schematest.FormatType(loader.MergeVersions(schematest.Must(set.ListFamily(schematest.NewKey("1-0-1")))).Type), "{z:json a:json}")
	for version, expected := range map[string]string{"1-0-0": `:2:13: "required" must be`, "2-0-0": ":1:1: not valid JSON"} {
		_, err := resolver.FetchSchema(t.Context(), schematest.NewKey(version))
		schematest.AssertError(t, err, filepath.Join(dir, "schemas", testSchemaPath, version)+expected)
	}
}

func TestCollectReportsEachFailureWithAHint(t *testing.T) {
	files := buildVersionFiles("", "1-0-0 1-0-1 2-0-0")
	hints := map[string]string{
		"com.acme/order/jsonschema/1-0-7":  `; did you mean "iglu:com.acme/order/jsonschema/1-0-1"?`,
		"com.acme/order/jsonschema/4-*-*":  `; did you mean "iglu:com.acme/order/jsonschema/2-0-0"?`,
		"com.acme/orders/jsonschema/1-0-0": `; did you mean "iglu:com.acme/order/jsonschema/1-0-0"?`,
		"org.other/stuff/jsonschema/1-0-0": "wrong apikey)",
	}
	criteria := []schema.Criterion{schematest.NewCriterion("1-0-0")}
	for path := range hints {
		criteria = append(criteria, schematest.Must(schema.ParseCriterion("iglu:"+path)))
	}
	_, err := newTestResolver(startServer(t, newIgluServerHandler("", files))+"/api").CollectSchemas(t.Context(), criteria)
	failures := err.(interface{ Unwrap() []error }).Unwrap()
	schematest.AssertEqual(t, len(failures), len(hints))
	for _, failure := range failures {
		assertErrorKind(t, failure, schema.ErrNotFound)
		var one *CriterionError
		if !errors.As(failure, &one) || !strings.HasSuffix(one.Error(), hints[schema.Key(one.Criterion).FormatPath()]) {
			t.Errorf("actual %v", failure)
		}
	}
}

func TestNoCachingBetweenCalls(t *testing.T) {
	dir := writeRegistry(t, t.TempDir(), buildVersionFiles("before", "1-0-0"))
	resolver := newTestResolver(dir)
	schematest.AssertEqual(t, fetchOrigin(t, resolver, "1-0-0"), "before")
	writeRegistry(t, dir, buildVersionFiles("after", "1-0-0"))
	schematest.AssertEqual(t, fetchOrigin(t, resolver, "1-0-0"), "after")
}

func TestInvalidSettings(t *testing.T) {
	file := func(text string) string {
		return schematest.WriteFile(t, filepath.Join(t.TempDir(), "resolver.json"), text)
	}
	for expected, setting := range map[string]string{
		"provide a resolver file":             filepath.Join(t.TempDir(), "absent"),
		"has no schemas directory":            t.TempDir(),
		"resolver.json:2:1: expected a key":   file("{\"schema\": \"\",\n,}"),
		"not an Iglu resolver file":           file(`{"type": "object"}`),
		`lists no "repositories"`:             writeResolverFile(t, t.TempDir()),
		`repository 1 ("a"): its "connection`: writeResolverFile(t, t.TempDir(), `{"name": "a"}`),
		"unexpected string for":               writeResolverFile(t, t.TempDir(), `{"priority": "high"}`),
		"URL must be like":                    writeResolverWithKey(t, "iglu.test/api", ""),
	} {
		_, err := NewResolver([]string{setting})
		schematest.AssertError(t, err, expected)
	}
	_, err := NewResolver(nil)
	schematest.AssertError(t, err, "no Iglu registry is set")
}
