package databricks

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/snowmend/snowmend/schema/table"
	"github.com/snowmend/snowmend/warehouse"
)

// The catalog's copy of a Delta schema is not updated by a writer outside Databricks.
// A plan made from that copy would drop the data in the columns that it lacks.
var errStaleCatalog = errors.New("the catalog's columns are out of date")

// readRowType returns the type of a row of SELECT *, as struct<name:type,...>. Unlike DESCRIBE, typeof does not truncate.
func (s *session) readRowType(ctx context.Context, name table.Name) (string, error) {
	return s.queryText(ctx, warehouse.Statement{SQL: "SELECT typeof((SELECT struct(*) FROM " + s.dialect.QuoteTable(name) + " LIMIT 0))"})
}

// verifyColumns returns errStaleCatalog unless rowType has exactly the columns of table, in any order.
// typeof does not quote names, so rowType cannot be parsed on its own, and is matched against the expected names.
func (s *session) verifyColumns(table *table.Table, rowType string) error {
	matcher := typeMatcher{rest: strings.ToLower(rowType), typeNames: s.dialect.TypeNames}
	matcher.consumePrefix("struct<")
	unmatched := slices.Clone(table.Columns)
	for !strings.HasPrefix(matcher.rest, ">") {
		columnName, _, _ := strings.Cut(matcher.rest, ":")
		index := slices.IndexFunc(unmatched, matcher.consumeName)
		if index < 0 || !matcher.consumeType(unmatched[index].Type) {
			return s.buildStaleCatalogError(table.Name, columnName)
		}
		unmatched = slices.Delete(unmatched, index, index+1)
		matcher.consumePrefix(",")
	}
	if len(unmatched) > 0 {
		return s.buildStaleCatalogError(table.Name, unmatched[0].Name)
	}
	return nil
}

func (s *session) buildStaleCatalogError(name table.Name, columnName string) error {
	return fmt.Errorf("%w: column %q of %s differs between the catalog and a query; run REPAIR TABLE %s SYNC METADATA, then repeat this command",
		errStaleCatalog, columnName, name, s.dialect.QuoteTable(name))
}

// typeMatcher consumes the lower-case output of typeof. Each method reports whether the text matched.
type typeMatcher struct {
	rest      string
	typeNames table.TypeNames
}

func (m *typeMatcher) consumePrefix(prefix string) (matched bool) {
	m.rest, matched = strings.CutPrefix(m.rest, prefix)
	return matched
}

func (m *typeMatcher) consumeName(field table.Field) bool {
	return m.consumePrefix(strings.ToLower(field.Name) + ":")
}

func (m *typeMatcher) consumeType(expected table.Type) bool {
	switch expected.Kind {
	case table.Array:
		return m.consumePrefix("array<") && m.consumeType(*expected.Element) && m.consumePrefix(">")
	case table.Struct:
		matched := m.consumePrefix("struct<")
		for i, field := range expected.Fields {
			matched = matched && (i == 0 || m.consumePrefix(",")) && m.consumeName(field) && m.consumeType(field.Type)
		}
		return matched && m.consumePrefix(">")
	}
	// The length and the collation are not compared: a query reports VARCHAR(n) as string.
	text, _, _ := strings.Cut(m.readTypeText(), " collate ")
	actual, err := table.ParseType(text, m.typeNames)
	return err == nil && actual.Kind == expected.Kind && actual.Precision == expected.Precision && actual.Scale == expected.Scale
}

// readTypeText consumes text up to the first comma or closing bracket that is outside any brackets.
func (m *typeMatcher) readTypeText() string {
	depth := 0
	end := strings.IndexFunc(m.rest, func(r rune) bool {
		switch r {
		case '<', '(':
			depth++
		case '>', ')':
			depth--
		}
		return depth < 0 || depth == 0 && r == ','
	})
	text := m.rest[:max(end, 0)]
	m.rest = m.rest[len(text):]
	return text
}
