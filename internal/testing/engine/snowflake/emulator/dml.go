//go:build cgo

package emulator

import (
	"fmt"
	"slices"
	"strings"
)

// findWritableColumn finds a column that a statement may fill.
func (t *table) findWritableColumn(name string) int {
	index := t.findColumnIndex(name)
	if index < 0 {
		raiseError(904, "42000", "SQL compilation error:\ninvalid identifier '%s'", name)
	}
	if t.columns[index].computed != nil {
		rejectStatement("Virtual column '%s' is invalid target.", name)
	}
	return index
}

func (s *scope) translateInsert(n node) (*table, string) {
	named := n.getChild("this")
	target := s.session.requireTable(selectIf(named.getClass() == "Schema", named.getChild("this"), named))
	var indexes []int
	for _, name := range named.getList("expressions") {
		index := target.findWritableColumn(name.getName())
		if slices.Contains(indexes, index) {
			rejectStatement("duplicate column name '%s'", name.getName())
		}
		indexes = append(indexes, index)
	}
	if indexes == nil {
		for i, defined := range target.columns {
			if defined.computed == nil {
				indexes = append(indexes, i)
			}
		}
	}
	return target, s.buildInsert(target, indexes, s.newChildScope().translateQuery(n.getChild("expression")))
}

// buildInsert is the INSERT of rows into some of a table's columns.
func (s *scope) buildInsert(target *table, indexes []int, rows relation) string {
	if len(rows.columns) != len(indexes) {
		raiseError(2020, "21S01", "SQL compilation error:\nInsert value list does not match column list expecting %d but got %d", len(indexes), len(rows.columns))
	}
	names, columns := make([]string, len(indexes)), make([]column, len(indexes))
	for i, index := range indexes {
		names[i], columns[i].dataType = fmt.Sprint("c", index), target.columns[index].dataType
		if !isCoercible(rows.columns[i].dataType, columns[i].dataType) {
			raiseError(2023, "22000", "SQL compilation error:\nExpression type does not match column data type, expecting %s but got %s for column %s",
				columns[i].kind, rows.columns[i].kind, target.columns[index].name)
		}
	}
	return fmt.Sprintf("INSERT INTO %s (%s) %s", target.storage, strings.Join(names, ", "), s.coerceRelation(rows, columns))
}

func (s *scope) translateUpdate(n node) (*table, string) {
	target, source := s.session.requireTable(n.getChild("this")), s.translateSource(n.getChild("this"))
	from := s.translateFrom(n.getChild("from_").getChild("this"), nil)
	var assignments []string
	for _, assignment := range n.getList("expressions") {
		index := target.findWritableColumn(assignment.getChild("this").getChild("this").getName())
		value := s.coerceTerm(s.translateExpression(assignment.getChild("expression")), target.columns[index].dataType)
		assignments = append(assignments, fmt.Sprintf("c%d = %s", index, value.sql))
	}
	return target, "UPDATE " + source + " SET " + strings.Join(assignments, ", ") + from + s.translateWhere(n.getChild("where"))
}

func (s *scope) translateDelete(n node) (*table, string) {
	sql := "DELETE FROM " + s.translateSource(n.getChild("this"))
	for i, joined := range n.getList("using") {
		sql += selectIf(i == 0, " USING ", ", ") + s.translateSource(joined)
	}
	return s.session.requireTable(n.getChild("this")), sql + s.translateWhere(n.getChild("where"))
}
