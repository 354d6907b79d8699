//go:build cgo

package emulator

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// translateQuery translates a SELECT, a UNION or a VALUES list, in a scope that nothing else has used.
func (s *scope) translateQuery(n node) relation {
	with := s.translateWith(n.getChild("with_"))
	var result relation
	switch n.getClass() {
	case "Subquery":
		return s.translateQuery(n.getChild("this"))
	case "Select":
		result = s.translateSelect(n)
	case "Union":
		result = s.translateUnion(selectIf(n.hasArg("distinct"), " UNION ", " UNION ALL "), s.newChildScope().translateQuery(n.getChild("this")), s.newChildScope().translateQuery(n.getChild("expression")))
	case "Values":
		return s.translateValues(n)
	default:
		rejectStatement("expected a query, not %s", n.getClass())
	}
	s.items = result.columns
	result.sql = with + result.sql + s.orderBy(n.getChild("order"), true)
	if limit := n.getChild("limit"); limit != nil {
		result.sql += fmt.Sprint(" LIMIT ", literalInt(compileLiteral(limit.getChild("expression"))))
	}
	return result
}

func (s *scope) translateWith(clause node) string {
	if clause == nil {
		return ""
	}
	visible := map[string]relation{}
	maps.Copy(visible, s.ctes)
	s.ctes = visible
	var definitions []string
	for _, cte := range clause.getList("expressions") {
		body, alias := s.newChildScope().translateQuery(cte.getChild("this")), s.newAlias()
		definitions = append(definitions, alias+" AS ("+body.sql+")")
		visible[cte.getChild("alias").getChild("this").getName()] = relation{alias, applyColumnAliases(body.columns, cte.getChild("alias"))}
	}
	return "WITH " + strings.Join(definitions, ", ") + " "
}

func (s *scope) translateSelect(n node) relation {
	from := s.translateFrom(n.getChild("from_").getChild("this"), n.getList("joins"))
	group := s.groupBy(n)
	for _, item := range n.getList("expressions") {
		s.items = append(s.items, s.translateSelectItem(item)...)
	}
	if n.getChild("distinct").hasArg("expressions") {
		rejectStatement("syntax error: DISTINCT ON")
	}
	sql := "SELECT " + selectIf(n.hasArg("distinct"), "DISTINCT ", "") + selectList(s.items) + from
	keys := s.keys
	s.keys = nil
	sql += s.translateWhere(n.getChild("where")) + group
	s.keys = keys
	for _, clause := range []string{"having", "qualify"} {
		if n.hasArg(clause) {
			sql += " " + clause + " " + s.coerceTerm(s.translateExpression(n.getChild(clause).getChild("this")), booleanType).sql
		}
	}
	return relation{sql, s.items}
}

func selectList(columns []column) string {
	list := make([]string, len(columns))
	for i, c := range columns {
		list[i] = fmt.Sprintf("%s AS c%d", c.sql, i)
	}
	return strings.Join(list, ", ")
}

func (s *scope) translateSelectItem(n node) []column {
	switch this := n.getChild("this"); {
	case n.getClass() == "Star":
		return s.expandStar("", n)
	case n.getClass() == "Column" && this.getClass() == "Star":
		return s.expandStar(n.getChild("table").getName(), this)
	case n.getClass() == "Column":
		return []column{{term: s.translateExpression(n), name: this.getName(), derived: true}}
	case n.getClass() == "Alias":
		return []column{{term: s.translateExpression(this), name: n.getChild("alias").getName(), derived: true}}
	}
	return []column{{term: s.translateExpression(n), derived: true}}
}

func (s *scope) expandStar(table string, star node) []column {
	var columns []column
	for _, c := range s.columns {
		if table == "" || c.table == table {
			columns = append(columns, column{term: c.term, name: c.name, derived: true})
		}
	}
	for _, excluded := range star.getList("except_") {
		name := s.resolveColumn(table, excluded.getChild("this").getName()).name
		columns = slices.DeleteFunc(columns, func(c column) bool { return c.name == name })
	}
	if len(columns) == 0 {
		rejectStatement("SELECT with no columns")
	}
	return columns
}

func (s *scope) groupBy(n node) string {
	items := n.getList("expressions")
	var keys []string
	for _, key := range n.getChild("group").getList("expressions") {
		if position, ok := parseOrdinal(key, len(items)); ok {
			key = items[position-1]
		} else if key.getClass() == "Column" && !key.hasArg("table") {
			name := key.getChild("this").getName()
			aliased := slices.IndexFunc(items, func(item node) bool { return item.getChild("alias").getName() == name })
			if _, isColumn := findColumn(s.columns, "", name); !isColumn && aliased >= 0 {
				key = items[aliased]
			}
		}
		if key.getClass() == "Alias" {
			key = key.getChild("this")
		}
		lowered := s.translateExpression(key)
		s.keys, keys = append(s.keys, groupKey{key, lowered}), append(keys, lowered.sql)
	}
	return selectIf(keys == nil, "", " GROUP BY "+strings.Join(keys, ", "))
}

func parseOrdinal(n node, columns int) (int, bool) {
	position, err := strconv.Atoi(n.getText("this"))
	if err != nil || n.getClass() != "Literal" || n.hasArg("is_string") {
		return 0, false
	}
	if position < 1 || position > columns {
		rejectStatement("[%d] is not a valid position in the select list", position)
	}
	return position, true
}

// orderBy translates an ORDER BY. One that orders a result names that result's columns first.
func (s *scope) orderBy(clause node, ofResult bool) string {
	var keys []string
	for _, ordered := range clause.getList("expressions") {
		key, position := ordered.getChild("this"), 0
		if ofResult && key.getClass() == "Column" && !key.hasArg("table") {
			position = 1 + slices.IndexFunc(s.items, func(c column) bool { return c.name == key.getChild("this").getName() })
		} else if ofResult {
			position, _ = parseOrdinal(key, len(s.items))
		}
		sql := strconv.Itoa(position)
		if position == 0 {
			sql = s.translateExpression(key).sql
		}
		keys = append(keys, sql+selectIf(ordered.hasArg("desc"), " DESC", "")+selectIf(ordered.hasArg("nulls_first"), " NULLS FIRST", " NULLS LAST"))
	}
	return selectIf(keys == nil, "", " ORDER BY "+strings.Join(keys, ", "))
}

func (s *scope) translateUnion(operator string, branches ...relation) relation {
	columns := slices.Clone(branches[0].columns)
	for _, branch := range branches {
		if len(branch.columns) != len(columns) {
			rejectStatement("invalid number of result columns for set operator input branches")
		}
		for i, c := range branch.columns {
			columns[i].dataType = findCommonType(columns[i].dataType, c.dataType)
		}
	}
	selects := make([]string, len(branches))
	for i, branch := range branches {
		selects[i] = s.coerceRelation(branch, columns)
	}
	return relation{strings.Join(selects, operator), columns}
}

// coerceRelation selects a relation's columns as the types of others.
func (s *scope) coerceRelation(r relation, to []column) string {
	alias := s.newAlias()
	columns := applyTableAlias(r.columns, alias)
	for i := range columns {
		columns[i].term = s.coerceTerm(columns[i].term, to[i].dataType)
	}
	return fmt.Sprintf("SELECT %s FROM (%s) AS %s", selectList(columns), r.sql, alias)
}

func (s *scope) translateValues(n node) relation {
	var rows []relation
	for _, tuple := range n.getList("expressions") {
		var row []column
		for i, value := range tuple.getList("expressions") {
			lowered := s.newChildScope().translateExpression(value)
			if lowered.hasKind(variant, object, array) {
				rejectStatement("Invalid expression in VALUES clause")
			}
			row = append(row, column{term: lowered, name: fmt.Sprint("COLUMN", i+1), derived: true})
		}
		rows = append(rows, relation{"SELECT " + selectList(row), row})
	}
	return s.translateUnion(" UNION ALL ", rows...)
}
