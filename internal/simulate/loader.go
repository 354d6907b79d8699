package simulate

import (
	"encoding/json"
	"fmt"
	"maps"
	"time"

	"github.com/snowmend/snowmend/schema"
	"github.com/snowmend/snowmend/schema/table"
)

// Style is a loader's way of writing rows.
type Style string

// The loaders. DuckDB's tables follow Lake.
const (
	Lake           Style = "lake"
	LakeDatabricks Style = "lake-databricks"
	BigQuery       Style = "bigquery"
	BigQueryLegacy Style = "bigquery-legacy"
	Snowflake      Style = "snowflake"
)

// DateColumn is the column that a Delta table generates from load_tstamp.
const DateColumn = "load_tstamp_date"

// Loader writes one table, adding columns and fields as its events need them.
type Loader struct {
	Style   Style
	Schemas *schema.Set
	Skip    []schema.Criterion // its skipSchemas

	columns     []table.Field // beyond the atomic ones
	columnCache map[columnKey]*table.Field
}

// BuildTable is the table as the events so far have shaped it.
func (l *Loader) BuildTable(name table.Name) *table.Table {
	definition := &table.Table{Name: name}
	for _, column := range table.ListAtomicColumns() {
		column.NotNull = column.NotNull && (l.Style != Snowflake || column.Name != "load_tstamp")
		definition.Columns = append(definition.Columns, column.Field)
	}
	switch l.Style {
	case LakeDatabricks:
		definition.Columns = append(definition.Columns, table.Field{Name: DateColumn, Type: table.Type{Kind: table.Date}, NotNull: true, Generated: true})
		definition.Partition = table.Partition{Column: DateColumn, Span: 24 * time.Hour}
	case BigQuery, BigQueryLegacy:
		definition.Partition = table.Partition{Column: "load_tstamp", Span: 24 * time.Hour}
	}
	definition.Columns = append(definition.Columns, l.columns...)
	return definition
}

// AddColumn adds the column that a schema's data would need, as if such an event had been loaded.
func (l *Loader) AddColumn(uri string, entity bool) error {
	_, err := l.resolveColumn(uri, entity)
	return err
}

// BuildRow returns the row for an event. It fails where the loader would send the event to its bad stream.
func (l *Loader) BuildRow(event Enriched, loadedAt time.Time) (Row, error) {
	row := maps.Clone(event.Atomic)
	row["load_tstamp"] = FormatTime(loadedAt)
	if event.Event != nil {
		if err := l.storeData(row, *event.Event, false); err != nil {
			return nil, err
		}
	}
	for _, entities := range [][]Data{event.Entities, event.listDerivedEntities()} {
		part := row
		if l.Style == Snowflake { // there, derived entities replace the tracked ones of their column
			part = Row{}
		}
		for _, entity := range entities {
			if err := l.storeData(part, entity, true); err != nil {
				return nil, err
			}
		}
		maps.Copy(row, part)
	}
	return row, nil
}

func (l *Loader) storeData(row Row, item Data, entity bool) error {
	column, err := l.resolveColumn(item.Schema, entity)
	if column == nil {
		return err
	}
	data := item.Data
	if entity {
		if members, ok := data.(map[string]any); ok && l.Style != BigQueryLegacy {
			key, _ := schema.ParseKey(item.Schema)
			members = maps.Clone(members)
			members["_schema_version"] = key.Version.String()
			data = members
		}
		data = []any{data}
	}
	if l.Style == Snowflake {
		if _, isObject := data.(map[string]any); !entity && !isObject {
			return fmt.Errorf("%s: %w", column.Name, errTypeMismatch)
		}
		data = stripNulls(data)
		if earlier, ok := row[column.Name].(json.RawMessage); ok {
			items, _ := DecodeJSON(string(earlier))
			data = append(items.([]any), data.([]any)...)
		}
		row[column.Name] = EncodeJSON(data)
		return nil
	}
	value, err := l.Style.castValue(data, column.Type)
	if err != nil {
		return fmt.Errorf("%s: %w", column.Name, err)
	}
	if earlier, ok := row[column.Name].([]any); ok {
		value = append(earlier, value.([]any)...)
	}
	row[column.Name] = value
	return nil
}

func stripNulls(value any) any {
	value = mapChildren(value, stripNulls)
	if members, ok := value.(map[string]any); ok {
		maps.DeleteFunc(members, func(_ string, member any) bool { return member == nil })
	}
	return value
}
