package table_test

import (
	"strings"
	"testing"

	"github.com/snowmend/snowmend/internal/jsonfile"
	"github.com/snowmend/snowmend/schema/schematest"
	"github.com/snowmend/snowmend/schema/table"
)

var expectedTypes = map[string]string{
	"varchar(9)":                  "string(9)",
	"VARCHAR(16777216)":           "string",
	"VARCHAR(134217728)":          "string",
	"DECIMAL(18, 2)":              "decimal(18,2)",
	"NUMERIC(10)":                 "decimal(10,0)",
	"NUMERIC":                     "decimal(38,9)",
	"BIGNUMERIC":                  "decimal(76,38)",
	"NUMBER(5, 0)":                "int32",
	"NUMBER":                      "other NUMBER",
	"DOUBLE PRECISION":            "double",
	"TIMESTAMP(3) WITH TIME ZONE": "zoned_timestamp",
	"OBJECT":                      "json_object",
	"OBJECT(a INT)":               "other OBJECT(a INT)",
	"INTEGER[3][]":                "[other INTEGER[3]]",
	"STRUCT<>":                    "{}",

	"ARRAY<STRUCT<_v STRING NOT NULL, `select` ARRAY<JSON>, n INT64>>":             "[{_v:string! select:[json] n:int64}]",
	`STRUCT<a STRING COLLATE 'und:ci' OPTIONS(description="a>, (b"), b BOOL>`:      "{a:string b:bool}",
	`STRUCT(a INTEGER, "say ""hi"", ok" VARCHAR[], "not" JSON)[]`:                  `[{a:int32 say "hi", ok:[string] not:json}]`,
	"array<struct<1a:int,`b``c`:decimal(9,2),not:string>>":                         "[{1a:int32 b`c:decimal(9,2) not:string}]",
	`STRUCT<a: INT NOT NULL COMMENT 'it\'s <b>', comment: ARRAY<INT NOT NULL>>`:    "{a:int32! comment:[int32!]}",
	"struct<m:map<string,array<int>>,g:GEOGRAPHY,i:interval day to second>":        "{m:other map<string,array<int>> g:other GEOGRAPHY i:other interval day to second}",
	"array(row(order integer, t timestamp(6) with time zone, row array(varchar)))": "[{order:int32 t:zoned_timestamp row:[string]}]",
	"STRUCT(e ENUM('a)', 'b'), m MAP(VARCHAR, INTEGER))":                           "{e:other ENUM('a)', 'b') m:other MAP(VARCHAR, INTEGER)}",
}

func TestParseType(t *testing.T) {
	for text, expected := range expectedTypes {
		schematest.AssertEqual(t, schematest.FormatType(new(schematest.Must(table.ParseType(text, schematest.CatalogTypeNames)))), expected)
	}
	schematest.AssertEqual(t, schematest.Must(table.ParseType("ARRAY", table.TypeNames{"ARRAY": table.JSONArray})).Kind, table.JSONArray)
}

func TestParseTypeErrors(t *testing.T) {
	for text, cause := range map[string]string{
		"struct<a:int,... 7 more fields>":  "truncated",
		"struct<a:int,b:str...":            "truncated",
		"STRUCT":                           "full_data_type",
		"array":                            "full_data_type",
		"STRUCT<a>":                        "expected a type",
		"INT64>":                           "expected the end",
		strings.Repeat("ARRAY<", 1000):     "limit of 128 levels",
		"INT" + strings.Repeat("[]", 1000): "limit of 128 levels",
	} {
		_, err := table.ParseType(text, schematest.CatalogTypeNames)
		schematest.AssertError(t, err, cause)
	}
	const completeType = "ARRAY<STRUCT<`a` DECIMAL(9,2) NOT NULL, b ARRAY<STRING>>>"
	for end := len("ARRAY"); end < len(completeType); end++ {
		_, err := table.ParseType(completeType[:end], schematest.CatalogTypeNames)
		schematest.AssertError(t, err, "cannot read the type")
	}
}

func FuzzParseType(f *testing.F) {
	for text := range expectedTypes {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		standalone, err := table.ParseType(text, schematest.CatalogTypeNames)
		if err != nil || len(text) > jsonfile.MaxDepth {
			return
		}
		nested, err := table.ParseType("ARRAY<"+text+">", schematest.CatalogTypeNames)
		if err != nil || schematest.FormatType(nested.Element) != schematest.FormatType(&standalone) {
			t.Errorf("%q reads as %s, but not inside an array: %v", text, schematest.FormatType(&standalone), err)
		}
	})
}
