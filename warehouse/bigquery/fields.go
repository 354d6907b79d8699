package bigquery

import (
	bq "cloud.google.com/go/bigquery"

	"github.com/snowmend/snowmend/schema/table"
)

// apiTypes are the REST API's names for types, which are not always those of SQL.
var apiTypes = map[table.Kind]bq.FieldType{
	table.String: bq.StringFieldType, table.Bool: bq.BooleanFieldType, table.Int64: bq.IntegerFieldType,
	table.Double: bq.FloatFieldType, table.Date: bq.DateFieldType, table.Timestamp: bq.TimestampFieldType,
	table.JSON: bq.JSONFieldType, table.Struct: bq.RecordFieldType,
}

func convertFields(fields bq.Schema) []table.Field {
	var converted []table.Field
	for _, field := range fields {
		column := table.Field{Name: field.Name, Type: convertType(field), NotNull: field.Required}
		if field.Repeated {
			column.Type = table.Type{Kind: table.Array, Element: new(column.Type), ElementNotNull: true}
		}
		converted = append(converted, column)
	}
	return converted
}

func convertType(field *bq.FieldSchema) table.Type {
	switch isDecimal := field.Type == bq.NumericFieldType || field.Type == bq.BigNumericFieldType; {
	case isDecimal && field.Precision > 0:
		return table.Type{Kind: table.Decimal, Precision: int(field.Precision), Scale: int(field.Scale)}
	case field.Type == bq.NumericFieldType:
		return table.Type{Kind: table.Decimal, Precision: bq.NumericPrecisionDigits, Scale: bq.NumericScaleDigits}
	case isDecimal:
		return table.Type{Kind: table.Decimal, Precision: bq.BigNumericPrecisionDigits, Scale: bq.BigNumericScaleDigits}
	}
	for kind, name := range apiTypes {
		if name == field.Type {
			return table.Type{Kind: kind, Length: int(field.MaxLength), Fields: convertFields(field.Schema)}
		}
	}
	return table.Type{Kind: table.Other, Name: string(field.Type)}
}

// BuildFieldSchema describes a column to BigQuery's API as Snowplow's BigQuery Loader does.
func BuildFieldSchema(field table.Field) *bq.FieldSchema {
	t := field.Type
	described := &bq.FieldSchema{Name: field.Name, Type: apiTypes[t.Kind], Required: field.NotNull, MaxLength: int64(t.Length)}
	switch t.Kind {
	case table.Array:
		described = BuildFieldSchema(table.Field{Name: field.Name, Type: *t.Element})
		described.Repeated = true
	case table.Struct:
		for _, member := range t.Fields {
			described.Schema = append(described.Schema, BuildFieldSchema(member))
		}
	case table.Int32:
		described.Type = bq.IntegerFieldType
	case table.Decimal:
		if described.Type = bq.NumericFieldType; t.Scale > bq.NumericScaleDigits || t.Precision > bq.NumericPrecisionDigits {
			described.Type = bq.BigNumericFieldType
		}
	case table.Other:
		described.Type = bq.FieldType(t.Name)
	}
	return described
}
