// Package schematest has the fixtures and assertions that the tests of schema and its subpackages share.
package schematest

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/snowmend/snowmend/schema"
	"github.com/snowmend/snowmend/schema/table"
)

// Must returns value, and panics if err is not nil.
func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// NewKey returns the key of the test schema com.acme/order at version.
func NewKey(version string) schema.Key {
	return Must(schema.ParseKey("iglu:com.acme/order/jsonschema/" + version))
}

// ParseSchema parses document as version 1-0-0 of the test schema.
func ParseSchema(document string) *schema.Schema {
	return Must(schema.Parse(NewKey("1-0-0"), []byte(document)))
}

// DecodeJSON decodes text, with numbers as json.Number.
func DecodeJSON(text string) any {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	var value any
	err := decoder.Decode(&value)
	return Must(value, err)
}

// AssertError checks that err's message contains each of parts.
func AssertError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("actual error %v, expected one with %q", err, part)
		}
	}
}

// AssertEqual checks that actual and expected have the same fmt.Sprint output.
func AssertEqual(t *testing.T, actual, expected any) {
	t.Helper()
	if fmt.Sprint(actual) != fmt.Sprint(expected) {
		t.Errorf("\n  actual %v\nexpected %v", actual, expected)
	}
}

// WriteFile writes text to path, creating its parent directories, and returns path.
func WriteFile(t testing.TB, path, text string) string {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// RequireCorpus returns the path of part in SNOWMEND_CORPUS, and skips the test if that is unset.
func RequireCorpus(t testing.TB, part string) string {
	t.Helper()
	root := os.Getenv("SNOWMEND_CORPUS")
	if root == "" {
		t.Skip("SNOWMEND_CORPUS is not set")
	}
	return filepath.Join(root, part)
}

// FormatType formats t as {a:int64!} for a struct and [string] for an array, with ! for NOT NULL.
func FormatType(t *table.Type) string {
	notNull := map[bool]string{true: "!"}
	switch {
	case t == nil:
		return "nothing"
	case t.Kind == table.Struct:
		var fields []string
		for _, field := range t.Fields {
			fields = append(fields, field.Name+":"+FormatType(&field.Type)+notNull[field.NotNull])
		}
		return "{" + strings.Join(fields, " ") + "}"
	case t.Kind == table.Array:
		return "[" + FormatType(t.Element) + notNull[t.ElementNotNull] + "]"
	case t.Kind == table.Decimal:
		return fmt.Sprintf("decimal(%d,%d)", t.Precision, t.Scale)
	case t.Kind == table.Other:
		return "other " + t.Name
	case t.Length > 0:
		return fmt.Sprintf("string(%d)", t.Length)
	}
	return string(t.Kind)
}

// NewCriterion returns a criterion for the test schema; version may have wildcards.
func NewCriterion(version string) schema.Criterion {
	return Must(schema.ParseCriterion("iglu:com.acme/order/jsonschema/" + version))
}

// BuildObjectSchema returns an object schema with the JSON members in properties.
func BuildObjectSchema(properties string, required ...string) string {
	if required == nil {
		return `{"type": "object", "properties": {` + properties + `}}`
	}
	return `{"type": "object", "properties": {` + properties + `}, "required": ["` + strings.Join(required, `", "`) + `"]}`
}

// FormatVersions joins the versions of keys with spaces.
func FormatVersions(keys []schema.Key) string {
	var versions []string
	for _, key := range keys {
		versions = append(versions, key.Version.String())
	}
	return strings.Join(versions, " ")
}

// CatalogTypeNames has type names from every dialect.
var CatalogTypeNames = table.TypeNames{
	"STRING": table.String, "VARCHAR": table.String, "TEXT": table.String, "BOOL": table.Bool, "INT": table.Int32, "INTEGER": table.Int32, "INT64": table.Int64,
	"DOUBLE PRECISION": table.Double, "DECIMAL": table.Decimal, "NUMBER": table.Decimal, "NUMBER(5,0)": table.Int32, "NUMERIC": table.Decimal, "BIGNUMERIC": table.Decimal,
	"DATE": table.Date, "TIMESTAMP": table.Timestamp, "TIMESTAMP WITH TIME ZONE": table.ZonedTimestamp, "JSON": table.JSON, "OBJECT": table.JSONObject,
}
