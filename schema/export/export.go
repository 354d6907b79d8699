// Package export reads and writes column exports.
package export

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/snowmend/snowmend/internal/hint"
	"github.com/snowmend/snowmend/schema/table"
)

// Export is the content of one or more exports of INFORMATION_SCHEMA.COLUMNS.
type Export struct {
	Tables []*table.Table
	// ExportedAt is when the oldest file was made. It is zero unless every file records that.
	ExportedAt time.Time

	// tableErrors defers each table's error to FindTable, so that an unused table cannot fail the read.
	tableErrors map[*table.Table]error
}

// Read reads CSV or JSON exports, as warehouse consoles, spreadsheets and Write save them.
// A table's columns may be spread over several files.
func Read(files []string, names table.TypeNames) (*Export, error) {
	var order []table.Name
	rowsByTable := map[table.Name][]exportRow{}
	var times []time.Time
	for _, file := range files {
		rows, err := readExportRows(file)
		if err != nil {
			return nil, err
		}
		for _, row := range rows {
			name := table.Name{Catalog: row.getCell("table_catalog"), Schema: row.getCell("table_schema"), Name: row.getCell("table_name")}
			if rowsByTable[name] == nil {
				order = append(order, name)
			}
			rowsByTable[name] = append(rowsByTable[name], row)
			// A timestamp that a spreadsheet has reformatted has lost its time zone, so it is treated as absent.
			exportTime, _ := time.Parse(time.RFC3339, row.getCell("exported_at"))
			times = append(times, exportTime)
		}
	}
	if len(order) == 0 {
		return nil, errors.New("no export of INFORMATION_SCHEMA.COLUMNS was given")
	}
	export := &Export{ExportedAt: slices.MinFunc(times, time.Time.Compare).UTC(), tableErrors: map[*table.Table]error{}}
	for _, name := range order {
		definition := &table.Table{Name: name}
		export.Tables, export.tableErrors[definition] = append(export.Tables, definition), readRows(definition, rowsByTable[name], names)
	}
	return export, nil
}

// FindTable returns the table whose name ends in the given parts, such as atomic.events. Letter case matters
// only between tables that differ by nothing else. A table that the export has only part of is an error.
func (e *Export) FindTable(name string) (*table.Table, error) {
	parts := strings.Split(strings.NewReplacer("`", "", `"`, "").Replace(name), ".")
	matching := func(equal func(a, b string) bool) []*table.Table {
		return slices.DeleteFunc(slices.Clone(e.Tables), func(definition *table.Table) bool { return !hasNameSuffix(definition.Name, parts, equal) })
	}
	found := matching(strings.EqualFold)
	if exactly := matching(func(a, b string) bool { return a == b }); len(exactly) == 1 && differOnlyInCase(found) {
		found = exactly
	}
	switch len(found) {
	case 0:
		known := listTableNames(e.Tables)
		var suffixes []string
		for _, full := range known {
			actualName := strings.Split(full, ".")
			suffixes = append(suffixes, strings.Join(actualName[max(len(actualName)-len(parts), 0):], "."))
		}
		return nil, fmt.Errorf("the column export has no table %s, only %s%s", name, formatTruncatedList(known), hint.FormatSuggestion(name, suffixes))
	case 1:
		if err := e.tableErrors[found[0]]; err != nil {
			return nil, err
		}
		return found[0], nil
	}
	return nil, fmt.Errorf("the column export has several tables that %s could mean: %s; give more of the name", name, formatTruncatedList(listTableNames(found)))
}

// hasNameSuffix compares from the right. A part that the export leaves out matches anything.
func hasNameSuffix(n table.Name, parts []string, equal func(a, b string) bool) bool {
	// A catalog may have dots of its own, as a domain-scoped project has.
	for i, actualName := range []string{n.Name, n.Schema, n.Catalog} {
		last := len(parts) - 1 - i
		if last < 0 {
			break
		}
		criteria := parts[last]
		if i == 2 {
			criteria = strings.Join(parts[:last+1], ".")
		}
		if actualName != "" && !equal(actualName, criteria) {
			return false
		}
	}
	return true
}

func differOnlyInCase(tables []*table.Table) bool {
	return len(slices.CompactFunc(listTableNames(tables), strings.EqualFold)) == 1
}

func listTableNames(tables []*table.Table) []string {
	names := make([]string, len(tables))
	for i, definition := range tables {
		names[i] = definition.Name.String()
	}
	return names
}

func formatTruncatedList(names []string) string {
	const maxNames = 8
	if len(names) > maxNames {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:maxNames], ", "), len(names)-maxNames)
	}
	return strings.Join(names, ", ")
}

var exportHeader = []string{
	"table_catalog", "table_schema", "table_name", "column_name", "ordinal_position", "data_type", "is_nullable",
	"is_generated", "is_partitioning_column", "partition_seconds", "partition_required", "partition_expiry_seconds",
	"table_type", "column_count", "exported_at",
}

// Write writes the CSV that Read reads. Beside INFORMATION_SCHEMA's own columns it keeps
// partitioning, the kind of table, the number of columns and the time, unless that is zero.
func Write(w io.Writer, tables []*table.Table, renderType func(table.Type) string, exportTime time.Time) error {
	yesNo := map[bool]string{true: "YES", false: "NO"}
	seconds := func(d time.Duration) string { return strconv.FormatInt(int64(d/time.Second), 10) }
	exportedAt := ""
	if !exportTime.IsZero() {
		exportedAt = exportTime.UTC().Format(time.RFC3339Nano)
	}
	records := [][]string{exportHeader}
	for _, definition := range tables {
		add := func(column table.Field, position, dataType string) {
			partition := make([]string, 3)
			partitions := strings.EqualFold(column.Name, definition.Partition.Column)
			if p := definition.Partition; partitions {
				partition = []string{seconds(p.Span), yesNo[p.Required], seconds(p.Expiry)}
			}
			record := slices.Concat(
				[]string{definition.Name.Catalog, definition.Name.Schema, definition.Name.Name, column.Name, position, dataType},
				[]string{yesNo[!column.NotNull], yesNo[column.Generated], yesNo[partitions]}, partition,
				[]string{getTableType(definition), strconv.Itoa(len(definition.Columns)), exportedAt})
			for i := range record {
				record[i] = escapeFormula(record[i])
			}
			records = append(records, record)
		}
		for i, column := range definition.Columns {
			add(column, strconv.Itoa(i+1), renderType(column.Type))
		}
		if pseudo := definition.Partition.Column; pseudo != "" && definition.FindColumn(pseudo) == nil {
			add(table.Field{Name: pseudo}, "", renderType(table.Type{Kind: table.Timestamp}))
		}
	}
	return csv.NewWriter(w).WriteAll(records)
}

func getTableType(t *table.Table) string {
	switch {
	case t.View:
		return "VIEW"
	case t.PipelineOwned:
		return "STREAMING_TABLE"
	}
	return "BASE TABLE"
}
