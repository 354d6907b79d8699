package bigquery

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"

	bq "cloud.google.com/go/bigquery"
	"google.golang.org/api/iterator"

	"github.com/snowmend/snowmend/internal/testing/engine"
	"github.com/snowmend/snowmend/schema/table"
)

// loadSize keeps each INSERT well within BigQuery's limit on SQL text.
const loadSize = 500_000

// Load inserts rows as literals. It renders them itself, so that a bug in the dialect's quoting cannot cancel out.
func (e *Engine) Load(ctx context.Context, name table.Name, rows []engine.Row) error {
	metadata, err := e.getTableHandle(name).Metadata(ctx)
	if err != nil {
		return err
	}
	used := slices.DeleteFunc(slices.Clone(metadata.Schema), func(field *bq.FieldSchema) bool {
		return !slices.ContainsFunc(rows, func(row engine.Row) bool { return row[strings.ToLower(field.Name)] != nil })
	})
	var columns []string
	for _, field := range used {
		columns = append(columns, "`"+field.Name+"`")
	}
	table := strconv.Quote(name.String())
	insert := fmt.Sprintf("INSERT INTO `%s` (%s) VALUES ", strings.ReplaceAll(table[1:len(table)-1], "`", "\\`"), strings.Join(columns, ", "))
	var values []string
	size := 0
	for i, row := range rows {
		cells, err := renderLiterals(used, row)
		if err != nil {
			return fmt.Errorf("row %d for %s: %w", i, name, err)
		}
		values, size = append(values, "("+cells+")"), size+len(cells)
		if size < loadSize && i < len(rows)-1 {
			continue
		}
		job, err := e.client.Query(insert + strings.Join(values, ",\n")).Run(ctx)
		if err == nil {
			_, err = job.Read(ctx)
		}
		if err != nil {
			return err
		}
		values, size = nil, 0
	}
	return nil
}

func renderLiterals(fields bq.Schema, record map[string]any) (string, error) {
	for key, value := range record {
		if value != nil && !slices.ContainsFunc(fields, func(field *bq.FieldSchema) bool { return strings.ToLower(field.Name) == key }) {
			return "", fmt.Errorf("no such field: %s", key)
		}
	}
	rendered := make([]string, len(fields))
	for i, field := range fields {
		var err error
		if rendered[i], err = renderLiteral(field, record[strings.ToLower(field.Name)]); err != nil {
			return "", err
		}
	}
	return strings.Join(rendered, ", "), nil
}

func renderLiteral(field *bq.FieldSchema, value any) (string, error) {
	switch value := value.(type) {
	case nil:
		return "NULL", nil
	case json.RawMessage:
		if field.Type == bq.StringFieldType { // a legacy column
			return strconv.Quote(string(value)), nil
		}
		return "PARSE_JSON(" + strconv.Quote(string(value)) + ", wide_number_mode => 'round')", nil
	case map[string]any:
		members, err := renderLiterals(field.Schema, value)
		return elementType(field) + "(" + members + ")", err
	case []any:
		items := make([]string, len(value))
		for i, item := range value {
			var err error
			if items[i], err = renderLiteral(field, item); err != nil {
				return "", err
			}
		}
		return "ARRAY<" + elementType(field) + ">[" + strings.Join(items, ", ") + "]", nil
	default:
		text := strconv.Quote(fmt.Sprint(value))
		if field.Type == bq.StringFieldType {
			return text, nil
		}
		return "CAST(" + text + " AS " + elementType(field) + ")", nil
	}
}

func elementType(field *bq.FieldSchema) string {
	switch field.Type {
	case bq.IntegerFieldType:
		return "INT64"
	case bq.FloatFieldType:
		return "FLOAT64"
	case bq.BooleanFieldType:
		return "BOOL"
	case bq.RecordFieldType:
		var members []string
		for _, member := range field.Schema {
			rendered := elementType(member)
			if member.Repeated {
				rendered = "ARRAY<" + rendered + ">"
			}
			members = append(members, "`"+member.Name+"` "+rendered)
		}
		return "STRUCT<" + strings.Join(members, ", ") + ">"
	default:
		return string(field.Type)
	}
}

// ReadRows reads a whole table. BigQuery stores a NULL array as an empty one; both come back as nil.
func (e *Engine) ReadRows(ctx context.Context, name table.Name) ([]engine.Row, error) {
	var rows []engine.Row
	for listing := e.getTableHandle(name).Read(ctx); ; {
		var values []bq.Value
		if err := listing.Next(&values); errors.Is(err, iterator.Done) {
			return rows, nil
		} else if err != nil {
			return nil, err
		}
		rows = append(rows, recordOf(listing.Schema, values))
	}
}

func recordOf(fields bq.Schema, values []bq.Value) map[string]any {
	record := map[string]any{}
	for i, field := range fields {
		var value any
		if items, _ := values[i].([]bq.Value); !field.Repeated {
			value = valueOf(field, values[i])
		} else if len(items) > 0 {
			list := make([]any, len(items))
			for j, item := range items {
				list[j] = valueOf(field, item)
			}
			value = list
		}
		if value != nil {
			record[strings.ToLower(field.Name)] = value
		}
	}
	return record
}

func valueOf(field *bq.FieldSchema, value bq.Value) any {
	switch value := value.(type) {
	case nil, bool:
		return value
	case []bq.Value:
		return recordOf(field.Schema, value)
	case int64, float64:
		return json.Number(fmt.Sprint(value))
	case *big.Rat:
		decimals, _ := value.FloatPrec()
		return json.Number(value.FloatString(decimals))
	case time.Time:
		return value.UTC().Format(time.RFC3339Nano)
	default:
		if field.Type == bq.JSONFieldType {
			return json.RawMessage(fmt.Sprint(value))
		}
		return fmt.Sprint(value)
	}
}
