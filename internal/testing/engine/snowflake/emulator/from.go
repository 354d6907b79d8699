//go:build cgo

package emulator

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// translateFrom translates a FROM clause, and brings its columns into scope.
func (s *scope) translateFrom(first node, joins []node) string {
	if first == nil {
		return ""
	}
	sql := " FROM " + s.translateSource(first)
	for _, join := range joins {
		side, joined := strings.ToUpper(join.getText("side")), join.getChild("this")
		if format := strings.ToUpper(join.getText("kind")); format != "" && format != "INNER" && format != "OUTER" && format != "CROSS" {
			rejectStatement("syntax error: %s JOIN", format)
		}
		if flattenCall(joined) != nil && (side != "" || join.hasArg("on")) {
			rejectStatement("Unsupported feature 'lateral table function called with OUTER JOIN syntax or a join predicate (ON clause)'")
		}
		if source := s.translateSource(joined); join.hasArg("on") {
			sql += fmt.Sprintf(" %s JOIN %s ON %s", side, source, s.translateCondition(join.getChild("on")))
		} else if side == "" {
			sql += " CROSS JOIN " + source
		} else {
			rejectStatement("an outer join needs ON")
		}
	}
	return sql
}

func (s *scope) translateSource(n node) string {
	alias, name := s.newAlias(), n.getChild("alias").getChild("this").getName()
	var sql string
	var columns []column
	if call := flattenCall(n); call != nil {
		sql, columns = s.translateFlatten(call, alias)
	} else if n.getClass() != "Table" {
		result := s.newChildScope().translateQuery(n)
		sql, columns = "("+result.sql+") AS "+alias, applyTableAlias(result.columns, alias)
	} else if cte, ok := s.ctes[n.getChild("this").getName()]; ok && !n.hasArg("db") {
		sql, columns, name = cte.sql+" AS "+alias, applyTableAlias(cte.columns, alias), cmp.Or(name, n.getChild("this").getName())
	} else {
		storedTable := s.session.requireTable(n)
		sql, columns, name = storedTable.storage+" AS "+alias, s.columnsOf(storedTable, alias), cmp.Or(name, storedTable.name.table)
	}
	if name != "" && slices.ContainsFunc(s.columns, func(c column) bool { return c.table == name }) {
		rejectStatement("duplicate alias '%s'", name)
	}
	for _, c := range applyColumnAliases(columns, n.getChild("alias")) {
		c.table = name
		s.columns = append(s.columns, c)
	}
	return sql
}

// columnsOf lists a table's columns, with the virtual ones computed from those before them.
func (s *scope) columnsOf(t *table, alias string) []column {
	own := s.newChildScope()
	for i, defined := range t.columns {
		value := term{defined.dataType, fmt.Sprintf("%s.c%d", alias, i)}
		if defined.computed != nil {
			value = own.coerceTerm(own.translateExpression(defined.computed), defined.dataType)
		}
		own.columns = append(own.columns, column{term: value, name: defined.name})
	}
	return own.columns
}

// applyTableAlias returns a relation's columns as seen from outside it.
func applyTableAlias(columns []column, alias string) []column {
	columns = slices.Clone(columns)
	for i := range columns {
		columns[i].sql = fmt.Sprintf("%s.c%d", alias, i)
	}
	return columns
}

// applyColumnAliases applies the column names of an alias such as t(a, b).
func applyColumnAliases(columns []column, alias node) []column {
	names := alias.getList("columns")
	if len(names) > 0 && len(names) != len(columns) {
		rejectStatement("the alias names %d columns of %d", len(names), len(columns))
	}
	columns = slices.Clone(columns)
	for i, name := range names {
		columns[i].name = name.getName()
	}
	return columns
}

// flattenCall finds the call in LATERAL FLATTEN(...) or TABLE(FLATTEN(...)).
func flattenCall(source node) node {
	call := source.getChild("this")
	if arguments := call.getList("expressions"); strings.EqualFold(call.getText("this"), "TABLE") && len(arguments) == 1 {
		call = arguments[0]
	} else if source.getClass() != "Lateral" {
		return nil
	}
	if !strings.EqualFold(call.getText("this"), "FLATTEN") {
		rejectStatement("the emulator knows no table function but FLATTEN")
	}
	return call
}

// translateFlatten returns a row for each member of an object or element of an array, leaving out undefined ones as Snowflake does.
func (s *scope) translateFlatten(call node, alias string) (string, []column) {
	named := map[string]node{}
	for _, argument := range call.getList("expressions") {
		name := strings.ToUpper(argument.getChild("this").getText("this"))
		if argument.getClass() != "Kwarg" || name != "INPUT" && name != "OUTER" {
			rejectStatement("the emulator's FLATTEN takes INPUT and OUTER, by name")
		}
		named[name] = argument.getChild("expression")
	}
	c := &compiler{scope: s}
	input := c.emitSQL(coerceExpression(c.compileNode(named["INPUT"]), variantType))
	c = &compiler{scope: s}
	rows := c.emitSQL(newNullableCall(textType, []expression{c.addInput(input)}, func(v []any) any {
		rows := listFlattenRows(v[0])
		if rows == nil && named["OUTER"].hasArg("this") {
			rows = append(rows, []any{jsonNull{}, jsonNull{}, jsonNull{}, ""})
		}
		return formatJSON(rows, wireFormat)
	}))
	// SEQ numbers the input rows. With more than one, it fails the statement unless DuckDB prunes it as unused.
	sequence := selectIf(s.columns == nil, "1", "error('the emulator does not compute the SEQ column of a lateral FLATTEN')")
	// All six columns exist, so that a name which SELECT * repeats is ambiguous, as on Snowflake.
	return fmt.Sprintf(`unnest(from_json(%s, '[["VARCHAR"]]')) AS %s(entry)`, rows.sql, alias), []column{
		{name: "SEQ", derived: true, term: term{integerType, "CAST(" + sequence + " AS DECIMAL(38,0))"}},
		{name: "KEY", derived: true, term: term{textType, alias + ".entry[2]"}},
		{name: "PATH", derived: true, term: term{textType, alias + ".entry[4]"}},
		{name: "INDEX", derived: true, term: term{integerType, "CAST(" + alias + ".entry[1] AS DECIMAL(38,0))"}},
		{name: "VALUE", derived: true, term: term{variantType, alias + ".entry[3]"}},
		{name: "THIS", derived: true, term: input},
	}
}

// listFlattenRows returns the INDEX, KEY, VALUE and PATH of each element or member of input.
func listFlattenRows(input any) (rows []any) {
	items, _ := input.([]any)
	for i, item := range items {
		if item != nil {
			rows = append(rows, []any{fmt.Sprint(i), jsonNull{}, formatJSON(item, storageFormat), fmt.Sprintf("[%d]", i)})
		}
	}
	members, _ := input.(map[string]any)
	for _, key := range slices.Sorted(maps.Keys(members)) {
		rows = append(rows, []any{jsonNull{}, key, formatJSON(members[key], storageFormat), key})
	}
	return rows
}
