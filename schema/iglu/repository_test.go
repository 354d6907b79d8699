package iglu

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/snowmend/snowmend/schema"
	"github.com/snowmend/snowmend/schema/schematest"
)

func TestResolverFileIsHOCON(t *testing.T) {
	address := startServer(t, newIgluServerHandler("k3y-value", buildVersionFiles("private", "1-0-0"))) + "/api"
	path := schematest.WriteFile(t, filepath.Join(t.TempDir(), "resolver.hocon"), `
		schema = "iglu:com.snowplowanalytics.iglu/resolver-config/jsonschema/1-0-3"
		data.repositories = [
		  { # the company's server
		    name = Private schemas
		    priority = 1
		    vendorPrefixes = [com.acme]
		    connection.http { uri = ${IGLU_TEST_URL}, apikey = ${IGLU_TEST_KEY} }
		  },
		]`)
	t.Setenv("IGLU_TEST_URL", address+"/")
	_, err := NewResolver([]string{path})
	schematest.AssertError(t, err, "resolver.hocon:8:58: the environment variable IGLU_TEST_KEY is not set")

	t.Setenv("IGLU_TEST_KEY", "k3y-value")
	resolver := newTestResolver(path)
	schematest.AssertEqual(t, fetchOrigin(t, resolver, "1-0-0"), "private")
	if actual, expected := resolver.ListSecrets(), []string{address + "/", "k3y-value", address}; !slices.Equal(actual, expected) {
		t.Errorf("ListSecrets() = %q, expected %q", actual, expected)
	}
}

func TestMissingIgluCentralIsNotReportedAsATypo(t *testing.T) {
	const standard = "com.snowplowanalytics.snowplow/"
	for _, testCase := range []struct {
		published, requested string
		requiresCentral      bool
	}{
		{standard + "web_pages", standard + "web_page/jsonschema/1-0-0", true},
		{"com.acme/order", "org.w3/PerformanceTiming/jsonschema/1-*-*", true},
		{standard + "contexts", standard + "context/jsonschema/1-0-0", false},
		{standard + "web_page", standard + "web_page/jsonschema/1-0-1", false},
		{"com.applesauce/order", "com.applesauce/orders/jsonschema/1-0-0", false},
	} {
		resolver := newTestResolver(writeRegistry(t, t.TempDir(), map[string]string{testCase.published + "/jsonschema/1-0-0": `{"type": "object"}`}))
		_, err := resolver.CollectSchemas(t.Context(), []schema.Criterion{schematest.Must(schema.ParseCriterion("iglu:" + testCase.requested))})
		if !errors.Is(err, schema.ErrNotFound) || errors.Is(err, ErrNoIgluCentral) != testCase.requiresCentral ||
			strings.Contains(err.Error(), "did you mean") == testCase.requiresCentral {
			t.Errorf("%+v: %v", testCase, err)
		}
	}
}
