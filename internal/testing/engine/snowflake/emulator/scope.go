//go:build cgo

package emulator

import (
	"reflect"
	"strings"
)

// column is a name that a query can use.
type column struct {
	term
	table, name string
	derived     bool // it comes from a CTE or a subquery
}

// relation is a translated query. Its SQL names its columns c0, c1 and so on.
type relation struct {
	sql     string
	columns []column
}

type groupKey struct {
	written node
	term    term
}

// scope holds the names visible to the expressions of one SELECT, UPDATE or DELETE.
type scope struct {
	*translation
	ctes    map[string]relation
	columns []column
	items   []column // the select list so far
	keys    []groupKey
	outer   *scope // for a subquery that may be correlated
	inWhere bool
	// correlating is set where a subquery may name its outer query's columns.
	correlating bool
}

func (s *scope) newChildScope() *scope { return &scope{translation: s.translation, ctes: s.ctes} }

func findColumn(columns []column, table, name string) (found column, ok bool) {
	for _, candidate := range columns {
		if candidate.name == name && (table == "" || candidate.table == table) {
			if ok {
				raiseError(2028, "42601", "SQL compilation error:\nambiguous column name '%s'", name)
			}
			found, ok = candidate, true
		}
	}
	return found, ok
}

// resolveColumn prefers a table's column to an alias of the same name, as Snowflake does.
func (s *scope) resolveColumn(table, name string) column {
	if found, ok := findColumn(s.columns, table, name); ok {
		return found
	}
	if found, ok := findColumn(s.items, table, name); ok {
		return found
	}
	if s.correlating && s.outer != nil {
		return s.outer.resolveColumn(table, name)
	}
	raiseError(904, "42000", "SQL compilation error:\ninvalid identifier '%s'", strings.TrimPrefix(table+"."+name, "."))
	return column{}
}

// groupKey finds an expression in GROUP BY, so that DuckDB sees the same SQL for it.
func (s *scope) groupKey(n node) (term, bool) {
	for _, key := range s.keys {
		if reflect.DeepEqual(key.written, n) {
			return key.term, true
		}
	}
	return term{}, false
}

// translateWhere translates a WHERE clause, if there is one.
func (s *scope) translateWhere(clause node) string {
	if clause == nil {
		return ""
	}
	s.inWhere = true
	defer func() { s.inWhere = false }()
	return " WHERE " + s.translateCondition(clause.getChild("this"))
}

// translateCondition leaves a chain of ANDs and its equalities to DuckDB, which then joins by hash and,
// like Snowflake, tests them in any order. Only there may a subquery be correlated.
func (s *scope) translateCondition(n node) string {
	this := n.getChild("this")
	switch class := n.getClass(); {
	case class == "Paren":
		return s.translateCondition(this)
	case class == "And":
		return s.translateCondition(this) + " AND " + s.translateCondition(n.getChild("expression"))
	case class == "Not" && this.getClass() == "Exists":
		return "NOT " + s.translateCondition(this)
	case class == "Exists":
		return s.translateExists(this, true).sql
	case class == "EQ" || class == "NullSafeEQ":
		s.correlating = true
		left, right := s.translateExpression(this), s.translateExpression(n.getChild("expression"))
		s.correlating = false
		t := findCommonType(left.dataType, right.dataType)
		return "(" + s.coerceTerm(left, t).sql + selectIf(class == "EQ", " = ", " IS NOT DISTINCT FROM ") + s.coerceTerm(right, t).sql + ")"
	}
	return s.coerceTerm(s.translateExpression(n), booleanType).sql
}

func (s *scope) translateExists(query node, correlated bool) term {
	if !s.inWhere {
		raiseError(2031, "42601", "SQL compilation error:\nUnsupported subquery type cannot be evaluated")
	}
	inner := s.newChildScope()
	if correlated && !query.hasArg("limit") {
		inner.outer = s
	}
	return term{booleanType, "EXISTS (" + inner.translateQuery(query).sql + ")"}
}

func (s *scope) scalarSubquery(query node) term {
	result := s.newChildScope().translateQuery(query)
	if len(result.columns) != 1 {
		rejectStatement("a subquery here must have one column")
	}
	return term{result.columns[0].dataType, "(" + result.sql + ")"}
}

func (s *scope) inSubquery(n node) term {
	if !s.inWhere {
		raiseError(2031, "42601", "SQL compilation error:\nUnsupported subquery type cannot be evaluated")
	}
	left, right := s.translateExpression(n.getChild("this")), s.scalarSubquery(n.getChild("query"))
	findCommonType(left.dataType, right.dataType)
	return term{booleanType, "(" + left.sql + " IN " + right.sql + ")"}
}
