package trino

import (
	"context"
	"encoding/base64"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/snowmend/snowmend/schema/table"
	"github.com/snowmend/snowmend/warehouse"
)

var _ warehouse.Loader = Catalog{}

// GetMaxRowBytes leaves a third of a statement for the columns' names and types, after Base64 encoding.
func (c Catalog) GetMaxRowBytes() int { return c.Dialect.MaxStatementBytes / 2 }

// LoadRows sends the rows as a JSON array in the text of each INSERT, since the protocol has no other channel for data.
// One literal is planned far faster than a VALUES list, and Base64 gives it a known length.
func (c Catalog) LoadRows(ctx context.Context, file warehouse.RowFile) error {
	input, err := os.Open(file.Path)
	if err != nil {
		return err
	}
	defer input.Close()
	rowType := table.Type{Kind: table.Struct, Fields: file.Columns}
	prefix, suffix := c.renderInsert(file.Table, rowType)
	capacity := base64.StdEncoding.DecodedLen(c.Dialect.MaxStatementBytes - len(prefix) - len(suffix))
	var pending []byte // a comma before each row
	insertPending := func() error {
		literal := base64.StdEncoding.EncodeToString(fmt.Appendf(nil, "[%s]", pending[1:]))
		pending = pending[:0]
		return c.Runner.RunStatement(ctx, warehouse.Statement{SQL: prefix + literal + suffix})
	}
	decoder := jsontext.NewDecoder(input)
	for rowIndex := range file.RowCount {
		var row any
		if json.UnmarshalDecode(decoder, &row) != nil {
			return fmt.Errorf("%s:%d: the row is not valid JSON", file.Path, rowIndex+1)
		}
		encoded, err := json.Marshal(formatTimestamps(row, rowType))
		if err != nil {
			return errors.New("a row could not be encoded as JSON")
		}
		if len(pending) > 0 && len(pending)+len(encoded)+len(",]") > capacity {
			if err := insertPending(); err != nil {
				return err
			}
		}
		pending = append(append(pending, ','), encoded...)
	}
	if len(pending) == 0 {
		return nil
	}
	return insertPending()
}

// renderInsert returns the statement's text before and after its literal.
func (c Catalog) renderInsert(name table.Name, rowType table.Type) (prefix, suffix string) {
	var names, values []string
	for _, column := range rowType.Fields {
		quoted := c.Dialect.QuoteIdentifier(column.Name)
		names, values = append(names, quoted), append(values, fmt.Sprintf("CAST(%s AS %s)", quoted, c.Dialect.TypeName(column.Type)))
	}
	columns := strings.Join(names, ", ")
	return fmt.Sprintf("INSERT INTO %s (%s) SELECT %s FROM UNNEST(CAST(json_parse(from_utf8(from_base64('", c.Dialect.QuoteTable(name), columns, strings.Join(values, ", ")),
		fmt.Sprintf("'))) AS ARRAY(%s))) AS loaded (%s)", c.Dialect.TypeName(convertScalarsToText(rowType)), columns)
}

// convertScalarsToText returns the type to which JSON is cast first, so that no number is read as a double.
func convertScalarsToText(t table.Type) table.Type {
	switch t.Kind {
	case table.Array:
		return table.Type{Kind: table.Array, Element: new(convertScalarsToText(*t.Element))}
	case table.Struct:
		fields := make([]table.Field, len(t.Fields))
		for i, field := range t.Fields {
			fields[i] = table.Field{Name: strings.ToLower(field.Name), Type: convertScalarsToText(field.Type)} // only such a name matches a key
		}
		return table.Type{Kind: table.Struct, Fields: fields}
	}
	return table.Type{Kind: table.String}
}

// formatTimestamps rewrites value's RFC 3339 timestamps in the form that CAST accepts.
func formatTimestamps(value any, t table.Type) any {
	switch value := value.(type) {
	case string:
		if t.Kind == table.Timestamp {
			return strings.TrimSuffix(strings.Replace(value, "T", " ", 1), "Z") + " UTC"
		}
	case []any:
		for i := range value {
			value[i] = formatTimestamps(value[i], *t.Element)
		}
	case map[string]any:
		for _, field := range t.Fields {
			if key := strings.ToLower(field.Name); value[key] != nil {
				value[key] = formatTimestamps(value[key], field.Type)
			}
		}
	}
	return value
}
