package schema_test

import (
	"path/filepath"
	"testing"

	"github.com/snowmend/snowmend/schema"
	"github.com/snowmend/snowmend/schema/schematest"
)

func TestParseKey(t *testing.T) {
	key := schematest.Must(schema.ParseKey("iglu:com.my-Corp/Link_click-2/jsonschema/10-0-2"))
	if expected := (schema.Key{"com.my-Corp", "Link_click-2", "jsonschema", schema.Version{10, 0, 2}}); key != expected {
		t.Errorf("actual %#v", key)
	}
	for uri, cause := range map[string]string{
		"com.acme/order/jsonschema/1-0-0":                `start with "iglu:"`,
		"iglu:com.acme/order/1-0-0":                      "needs a vendor, a name",
		"iglu:../order/jsonschema/1-0-0":                 "the vendor",
		"iglu:com.acme/a.b/jsonschema/1-0-0":             "the name",
		"iglu:com.acme/order/jsonschema/0-0-1":           "counted from 1-0-0",
		"iglu:com.acme/order/jsonschema/1-00-0":          "leading zeros",
		"iglu:com.acme/order/jsonschema/1.0.0":           "three numbers",
		"iglu:com.acme/order/jsonschema/1-0-+1":          "three numbers",
		"iglu:com.acme/order/jsonschema/1-0-99999999999": "three numbers",
		"iglu:com.acme/order/jsonschema/1-0-*":           "one version",
	} {
		_, err := schema.ParseKey(uri)
		schematest.AssertError(t, err, uri, cause)
	}
}

func TestVersionsCompareAsNumbers(t *testing.T) {
	schematest.AssertEqual(t, schematest.NewKey("1-0-9").Compare(schematest.NewKey("1-0-10")), -1)
	schematest.AssertEqual(t, schematest.NewKey("1-1-0").Compare(schematest.NewKey("1-0-10")), 1)
}

func TestCriterionCovers(t *testing.T) {
	for pair, expected := range map[[2]string]bool{
		{"1-*-*", "1-2-3"}: true, {"1-*-*", "1-0-*"}: true, {"*-0-0", "3-0-0"}: true, {"1-0-0", "1-0-0"}: true,
		{"1-0-*", "1-*-*"}: false, {"1-*-*", "2-0-0"}: false, {"1-0-0", "1-0-*"}: false,
	} {
		if schematest.NewCriterion(pair[0]).CoversCriterion(schematest.NewCriterion(pair[1])) != expected {
			t.Errorf("%s covers %s: expected %v", pair[0], pair[1], expected)
		}
	}
	if schematest.NewCriterion("*-*-*").MatchesKey(schematest.Must(schema.ParseKey("iglu:com.acme/Order/jsonschema/1-0-0"))) {
		t.Error("names differ by letter case")
	}
}

func FuzzParseCriterion(f *testing.F) {
	f.Add("iglu:com.acme/order/jsonschema/1-0-0")
	f.Add("iglu:a/b/c/*-*-2")
	f.Add("iglu:../b/c/1-0-0")
	f.Fuzz(func(t *testing.T, uri string) {
		criterion, err := schema.ParseCriterion(uri)
		if err != nil {
			return
		}
		schematest.AssertEqual(t, criterion, uri)
		if path := schema.Key(criterion).FormatPath(); filepath.ToSlash(filepath.Clean(path)) != path || path[:3] == "../" {
			t.Errorf("%q would escape the registry directory", uri)
		}
	})
}
