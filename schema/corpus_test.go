package schema_test

import (
	"regexp"
	"slices"
	"testing"

	"github.com/snowmend/snowmend/schema"
	"github.com/snowmend/snowmend/schema/iglu"
	"github.com/snowmend/snowmend/schema/loader"
	"github.com/snowmend/snowmend/schema/schematest"
	"github.com/snowmend/snowmend/schema/table"
	"github.com/snowmend/snowmend/schema/validate"
)

func TestIgluCentral(t *testing.T) {
	resolver := schematest.Must(iglu.NewResolver([]string{schematest.RequireCorpus(t, "iglu-central")}))
	keys := schematest.Must(resolver.ListKeys(t.Context()))
	if len(keys) < 600 {
		t.Fatalf("only %d schemas", len(keys))
	}
	var criteria []schema.Criterion
	for _, key := range keys {
		criteria = append(criteria, key.ToCriterion())
	}
	set := schematest.Must(resolver.CollectSchemas(t.Context(), criteria))
	fieldName := regexp.MustCompile(`^[a-z_][a-z0-9_]*$`)
	var checkFields func(schema.Key, *table.Type)
	checkFields = func(key schema.Key, stored *table.Type) {
		if stored == nil {
			return
		}
		checkFields(key, stored.Element)
		for i, field := range stored.Fields {
			if !fieldName.MatchString(field.Name) || len(field.Keys) == 0 || stored.FindField(field.Name) != &stored.Fields[i] {
				t.Errorf("%s has the field %+v", key, field)
			}
			checkFields(key, &field.Type)
		}
	}
	var gaps, breaking, empty int
	for _, key := range keys {
		parsedSchema := set.FindSchema(key)
		checkFields(key, loader.DeriveLegacyType(parsedSchema))
		if root := parsedSchema.Root; root.Types == schema.TypeObject {
			for _, name := range root.Required {
				if !slices.ContainsFunc(validate.FindViolations(parsedSchema, map[string]any{}), func(v validate.Violation) bool { return slices.Equal(v.Path, schema.Path{{Key: name}}) }) {
					t.Errorf("%s does not miss %s", key, name)
				}
			}
			schematest.AssertEqual(t, validate.FindViolations(parsedSchema, "text"), "[{type $}]")
		}
		family, err := set.ListFamily(key)
		if err != nil {
			t.Log(err)
			gaps, family = gaps+1, []*schema.Schema{parsedSchema}
		}
		loaded := loader.MergeVersions(family)
		checkFields(key, loaded.Type)
		if loaded.Breaking {
			breaking++
		} else if loaded.Type == nil {
			empty++
		}
	}
	t.Logf("%d schemas: %d after a gap, %d breaking, %d yield nothing", len(keys), gaps, breaking, empty)

	failure := schematest.Must(set.ListFamily(schematest.Must(schema.ParseKey("iglu:com.snowplowanalytics.snowplow/failure/jsonschema/1-0-0"))))
	schematest.AssertEqual(t, loader.FormatColumnName(failure[0].Key, true), table.FailureColumn)
	schematest.AssertEqual(t, schematest.FormatType(new(loader.ToEntityType(*loader.MergeVersions(failure).Type))), "[{_schema_version:string! component_name:string! "+
		"component_version:string! data:json errors:[json!]! failure_type:string! schema:string timestamp:timestamp!}!]")
}

func BenchmarkCollect100(b *testing.B) {
	resolver := schematest.Must(iglu.NewResolver([]string{schematest.RequireCorpus(b, "iglu-central")}))
	keys := schematest.Must(resolver.ListKeys(b.Context()))
	var criteria []schema.Criterion
	for i := range 100 {
		criteria = append(criteria, keys[i*len(keys)/100].ToCriterion())
	}
	for b.Loop() {
		set := schematest.Must(resolver.CollectSchemas(b.Context(), criteria))
		for _, criterion := range criteria {
			family, _ := set.ListFamily(schema.Key(criterion))
			loader.MergeVersions(family)
		}
	}
}
