package service

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	api "google.golang.org/api/bigquery/v2"

	"github.com/snowmend/snowmend/internal/testing/engine/bigquery/zetasql"
)

type field = api.TableFieldSchema

const nullable, required, repeated = "NULLABLE", "REQUIRED", "REPEATED"

// renamedTypes are the types that the REST API and the evaluator call by different names.
var renamedTypes = map[string]string{"INTEGER": "INT64", "FLOAT": "DOUBLE", "BOOLEAN": "BOOL", "RECORD": "STRUCT"}

func getFieldMode(f *field) string { return cmp.Or(f.Mode, nullable) }

func getElementField(f *field) *field {
	item := *f
	item.Mode = required
	return &item
}

func fieldIndex(fields []*field, name string) int {
	return slices.IndexFunc(fields, func(f *field) bool { return strings.EqualFold(f.Name, name) })
}

func getCell(cells []zetasql.Value, i int) zetasql.Value {
	if i < len(cells) {
		return cells[i]
	}
	return nil
}

func evaluatorType(f *field) zetasql.Message {
	if f.Mode == repeated {
		return zetasql.Message{"type_kind": "TYPE_ARRAY", "array_type": zetasql.Message{"element_type": evaluatorType(getElementField(f))}}
	}
	typeMessage := zetasql.Message{"type_kind": "TYPE_" + cmp.Or(renamedTypes[f.Type], f.Type)}
	if f.Type == "RECORD" {
		var members []zetasql.Message
		for _, member := range f.Fields {
			members = append(members, zetasql.Message{"field_name": member.Name, "field_type": evaluatorType(member)})
		}
		typeMessage["struct_type"] = zetasql.Message{"field": members}
	}
	return typeMessage
}

func fieldOf(name string, evaluatorType zetasql.Node) *field {
	kind := strings.TrimPrefix(evaluatorType.GetField("type_kind").AsText(), "TYPE_")
	if kind == "ARRAY" {
		f := fieldOf(name, evaluatorType.GetField("array_type", "element_type"))
		f.Mode = repeated
		return f
	}
	f := &field{Name: name, Type: kind, Mode: nullable}
	for rest, evaluator := range renamedTypes {
		if evaluator == kind {
			f.Type = rest
		}
	}
	for i, member := range evaluatorType.GetField("struct_type").GetList("field") {
		memberName := cmp.Or(member.GetField("field_name").AsText(), fmt.Sprintf("_field_%d", i+1))
		f.Fields = append(f.Fields, fieldOf(memberName, member.GetField("field_type")))
	}
	return f
}

// storeRow applies BigQuery's rules for stored rows and results, which the evaluator does not know.
// It also fills in the fields that a patch has added since the row was written.
func storeRow(fields []*field, cells []zetasql.Value) (row, error) {
	stored := make(row, len(fields))
	for i, f := range fields {
		var err error
		if stored[i], err = coerceToField(f, getCell(cells, i)); err != nil {
			return nil, err
		}
	}
	return stored, nil
}

func coerceToField(f *field, value zetasql.Value) (zetasql.Value, error) {
	switch {
	case f.Mode == repeated: // a NULL array becomes an empty one
		items := value.GetItems()
		for i, item := range items {
			if item.IsNull() {
				return nil, fmt.Errorf("array cannot have a null element; error in writing field %s", f.Name)
			}
			var err error
			if items[i], err = coerceToField(getElementField(f), item); err != nil {
				return nil, err
			}
		}
		return zetasql.NewArray(items), nil
	case value.IsNull() && f.Mode == required:
		return nil, fmt.Errorf("required field %s cannot be null", f.Name)
	case value.IsNull():
		return nil, nil
	case f.Type == "RECORD":
		members, err := storeRow(f.Fields, value.GetItems())
		return zetasql.NewStruct(members), err
	case f.MaxLength > 0 && int64(utf8.RuneCountInString(value.AsText())) > f.MaxLength:
		return nil, fmt.Errorf("field %s: STRING(%d) has maximum length %[2]d but got a longer value", f.Name, f.MaxLength)
	case f.Precision > 0:
		// BigQuery would round surplus decimals. Nothing may rely on that, so here it is an error.
		scaled := new(big.Rat).Mul(readDecimal(f, value), new(big.Rat).SetInt(new(big.Int).Exp(big.NewInt(10), big.NewInt(f.Scale), nil)))
		if !scaled.IsInt() || int64(len(new(big.Int).Abs(scaled.Num()).String())) > f.Precision {
			return nil, fmt.Errorf("field %s: the value does not fit %s(%d, %d)", f.Name, f.Type, f.Precision, f.Scale)
		}
	}
	return value, nil
}

func readDecimal(f *field, value zetasql.Value) *big.Rat {
	if f.Type == "BIGNUMERIC" {
		return value.AsDecimal(38)
	}
	return value.AsDecimal(9)
}

func restRow(fields []*field, cells []zetasql.Value) *api.TableRow {
	encoded := &api.TableRow{}
	for i, f := range fields {
		encoded.F = append(encoded.F, &api.TableCell{V: restValue(f, getCell(cells, i))})
	}
	return encoded
}

func restValue(f *field, value zetasql.Value) any {
	if f.Mode == repeated {
		items := []*api.TableCell{}
		for _, item := range value.GetItems() {
			items = append(items, &api.TableCell{V: restValue(getElementField(f), item)})
		}
		return items
	}
	if value.IsNull() {
		return nil
	}
	switch f.Type {
	case "RECORD":
		return restRow(f.Fields, value.GetItems())
	case "INTEGER":
		return strconv.FormatInt(value.AsInt(), 10)
	case "BOOLEAN":
		return strconv.FormatBool(value.AsInt() != 0)
	case "FLOAT":
		return strconv.FormatFloat(value.AsFloat(), 'g', -1, 64)
	case "NUMERIC", "BIGNUMERIC":
		return strings.TrimSuffix(strings.TrimRight(readDecimal(f, value).FloatString(38), "0"), ".")
	case "DATE":
		return value.AsTime().Format(time.DateOnly)
	case "TIMESTAMP":
		return strconv.FormatInt(value.AsTime().UnixMicro(), 10)
	case "BYTES":
		return base64.StdEncoding.EncodeToString([]byte(value.AsText()))
	default:
		return value.AsText()
	}
}

// logicalSize is the byte count that BigQuery bills for reading a value.
func logicalSize(f *field, value zetasql.Value) (size int64) {
	switch {
	case value.IsNull():
		return 0
	case f.Mode == repeated:
		for _, item := range value.GetItems() {
			size += logicalSize(getElementField(f), item)
		}
		return size
	}
	switch f.Type {
	case "RECORD":
		for i, member := range value.GetItems() {
			size += logicalSize(f.Fields[i], member)
		}
		return size
	case "STRING", "BYTES", "JSON":
		return 2 + int64(len(value.AsText()))
	case "BOOLEAN":
		return 1
	case "NUMERIC":
		return 16
	case "BIGNUMERIC":
		return 32
	default:
		return 8
	}
}
