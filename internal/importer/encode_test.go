package importer

import (
	"testing"

	"github.com/snowmend/snowmend/schema/table"
	"github.com/snowmend/snowmend/templates"
)

func TestDecimalMustFitTheStoredType(t *testing.T) {
	const tooWideForNumeric = "100000000000000000000000000000"
	for _, test := range []struct {
		dialect, number string
		expected        bool
	}{{"bigquery", tooWideForNumeric, false}, {"bigquery", tooWideForNumeric[:29], true}, {"duckdb", tooWideForNumeric, true}} {
		dialect, err := templates.LoadDialect(test.dialect)
		if err != nil {
			t.Fatal(err)
		}
		root, _, _ := new(document).parseValue([]byte(test.number), 0)
		if _, isValid := (encoder{dialect: dialect}).appendValue(nil, root, &table.Type{Kind: table.Decimal, Precision: 38}, ""); isValid != test.expected {
			t.Errorf("%s on %s: isValid = %t, expected %t", test.number, test.dialect, isValid, test.expected)
		}
	}
}
