package export

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/snowmend/snowmend/schema/table"
)

const (
	reexportHint = "export all of the table's columns again, with no row limit or filter"
	secondsInDay = 24 * 60 * 60
)

type positionedColumn struct {
	table.Field
	position int
	row      exportRow
}

// readRows fills in a table from its rows of an export, which may be in any order.
func readRows(t *table.Table, rows []exportRow, names table.TypeNames) error {
	var columns []positionedColumn
	for _, row := range rows {
		column, err := row.parseColumn(names)
		// Databricks numbers its partition columns instead.
		if index, _ := row.parseInteger("partition_index"); err == nil && (index >= 0 || row.isYes("is_partitioning_column")) {
			err = readPartition(t, column)
		}
		if err != nil {
			return fmt.Errorf("%s: column %q: %w", row.formatPosition(), row.getCell("column_name"), err)
		}
		if column.position >= 0 {
			columns = append(columns, column)
		}
	}
	kind := strings.ToUpper(rows[0].getCell("table_type"))
	t.View, t.PipelineOwned = strings.HasSuffix(kind, "VIEW"), kind == "STREAMING_TABLE"

	slices.SortStableFunc(columns, func(a, b positionedColumn) int { return cmp.Compare(a.position, b.position) })
	// Files may overlap.
	columns = slices.CompactFunc(columns, func(a, b positionedColumn) bool {
		return a.position == b.position && reflect.DeepEqual(a.Field, b.Field)
	})
	if err := checkComplete(t, columns, rows[0]); err != nil {
		return err
	}
	for _, column := range columns {
		t.Columns = append(t.Columns, column.Field)
	}
	return nil
}

// checkComplete detects missing columns, whose data a recovery would otherwise drop.
func checkComplete(t *table.Table, columns []positionedColumn, first exportRow) error {
	if len(columns) == 0 {
		return fmt.Errorf("%s: no column of %s has an ordinal_position", first.formatPosition(), t.Name)
	}
	next := min(columns[0].position, 1) // Databricks counts from 0
	seen := make(map[string]bool, len(columns))
	for _, column := range columns {
		switch {
		case column.position > next:
			return fmt.Errorf("%s: %s has no column at ordinal_position %d, so the export is truncated: %s"+
				" (if that column was dropped, renumber the columns with ROW_NUMBER)", column.row.formatPosition(), t.Name, next, reexportHint)
		case column.position < next || seen[column.Name]:
			return fmt.Errorf("%s: column %q of %s contradicts another row: provide exports taken at the same time, with table_catalog and table_schema",
				column.row.formatPosition(), column.Name, t.Name)
		}
		seen[column.Name] = true
		next++
	}
	if count, _ := first.parseInteger("column_count"); count > len(columns) {
		return fmt.Errorf("%s: %s has %d of its %d columns, so the export is truncated: %s", first.file, t.Name, len(columns), count, reexportHint)
	}
	return nil
}

func readPartition(t *table.Table, column positionedColumn) error {
	row := column.row
	if !slices.Contains([]table.Kind{table.Timestamp, table.ZonedTimestamp, table.Date}, column.Type.Kind) {
		return nil
	}
	span, spanErr := row.parseInteger("partition_seconds")
	expiry, expiryErr := row.parseInteger("partition_expiry_seconds")
	if span < 0 {
		// No catalog gives the span. Loaders partition by day; ingestion time may go by anything up to a year.
		if span = secondsInDay; column.position < 0 {
			span *= 366
		}
	}
	t.Partition = table.Partition{
		Column: column.Name, Span: time.Duration(span) * time.Second,
		Required: row.isYes("partition_required"), Expiry: time.Duration(max(expiry, 0)) * time.Second,
	}
	return cmp.Or(spanErr, expiryErr)
}

// parseColumn reads a row. A pseudo-column has the position -1.
func (r exportRow) parseColumn(names table.TypeNames) (positionedColumn, error) {
	column := positionedColumn{Field: table.Field{Name: r.getCell("column_name")}, row: r}
	var err error
	if column.position, err = r.parseInteger("ordinal_position"); err != nil {
		return column, err
	}
	if r.isYes("is_hidden") {
		column.position = -1
	} else if column.position < 0 && !strings.HasPrefix(column.Name, "_PARTITION") {
		return column, fmt.Errorf("it has no ordinal_position: %s", reexportHint)
	}
	switch nullable := strings.ToUpper(r.getCell("is_nullable")); nullable {
	case "NO", "N", "FALSE":
		column.NotNull = true
	case "YES", "Y", "TRUE":
	default:
		return column, fmt.Errorf("is_nullable is %q, not YES or NO", nullable)
	}
	// The Lake Loader's load_tstamp_date is generated, though Databricks' catalog does not say so.
	_, hasExportTime := r.headers["exported_at"]
	column.Generated = r.isYes("is_generated") || strings.EqualFold(r.getCell("kind"), "VIRTUAL_COLUMN") ||
		!hasExportTime && strings.EqualFold(column.Name, "load_tstamp_date")
	column.Type, err = r.parseColumnType(names)
	return column, err
}

// parseColumnType adds the parameters that some catalogs keep in columns of their own.
func (r exportRow) parseColumnType(names table.TypeNames) (table.Type, error) {
	text := cmp.Or(r.getCell("full_data_type"), r.getCell("data_type"))
	length, lengthErr := r.parseInteger("character_maximum_length")
	precision, precisionErr := r.parseInteger("numeric_precision")
	scale, scaleErr := r.parseInteger("numeric_scale")
	if err := cmp.Or(lengthErr, precisionErr, scaleErr); err != nil {
		return table.Type{}, err
	}
	name := strings.ToUpper(text)
	switch kind := names[name]; {
	case kind == table.String && length > 0:
		text = fmt.Sprintf("%s(%d)", text, length)
	case kind == table.Decimal && precision > 0 && scale >= 0:
		text = fmt.Sprintf("%s(%d,%d)", text, precision, scale)
	case kind == table.Decimal && name == "NUMBER":
		// Snowflake calls every exact number this; of an atomic column the loader's own type is known.
		atomic, known := table.LookupAtomicColumn(r.getCell("column_name"))
		if known && atomic.Type.Kind == table.Decimal {
			return atomic.Type, nil
		} else if known {
			text += "(38,0)"
		}
	}
	return table.ParseType(text, names)
}

func (r exportRow) isYes(header string) bool {
	return slices.Contains([]string{"YES", "Y", "TRUE", "ALWAYS"}, strings.ToUpper(r.getCell(header)))
}

// parseInteger reads a whole number, or gives -1 for an empty cell.
func (r exportRow) parseInteger(header string) (int, error) {
	text := r.getCell(header)
	if text == "" || strings.EqualFold(text, "null") {
		return -1, nil
	}
	// Spreadsheets write 3.0 and 3E+00, but 3.000 may be three thousand.
	number, err := strconv.ParseFloat(text, 64)
	if err != nil || number != float64(uint32(number)) || strings.HasSuffix(text, ".000") {
		return 0, fmt.Errorf("%s is %q, not a whole number in plain digits", header, text)
	}
	return int(number), nil
}
