package schema_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/snowmend/snowmend/schema"
	"github.com/snowmend/snowmend/schema/schematest"
)

func TestListFamily(t *testing.T) {
	var schemas []*schema.Schema
	for _, version := range strings.Fields("1-1-1 1-0-0 1-0-1 1-0-3 1-1-0 1-3-0 2-0-1") {
		schemas = append(schemas, schematest.Must(schema.Parse(schematest.NewKey(version), []byte(`{}`))))
	}
	set := schema.NewSet(schemas...)
	schematest.AssertEqual(t, schematest.FormatVersions(listKeys(schematest.Must(set.ListFamily(schematest.NewKey("1-1-1"))))), "1-0-0 1-0-1 1-1-0 1-1-1")
	schematest.AssertEqual(t, schematest.FormatVersions(set.ListMatching(schematest.NewCriterion("1-0-*"))), "1-0-0 1-0-1 1-0-3")
	for version, gap := range map[string]string{"1-0-3": "1-0-2", "1-3-0": "1-2-0", "2-0-1": "2-0-0"} {
		_, err := set.ListFamily(schematest.NewKey(version))
		schematest.AssertError(t, err, gap+" is missing")
	}
	if _, err := set.ListFamily(schematest.NewKey("3-0-0")); !errors.Is(err, schema.ErrNotFound) {
		t.Errorf("actual %v", err)
	}
}

func listKeys(schemas []*schema.Schema) (keys []schema.Key) {
	for _, version := range schemas {
		keys = append(keys, version.Key)
	}
	return keys
}
