//go:build cgo

package emulator

import (
	"fmt"
	"reflect"
	"strings"
)

// aggregates maps Snowflake's aggregate and window functions to DuckDB's.
var aggregates = map[string]string{
	"COUNT": "count", "SUM": "sum", "MIN": "min", "MAX": "max", "ANY_VALUE": "first", "ROW_NUMBER": "row_number", "FIRST_VALUE": "first_value",
	"MIN_BY": "arg_min_null", "ARRAY_AGG": "list", "LISTAGG": "list",
}

// compileAggregate compiles a call, with its OVER or WITHIN GROUP if it has one.
func (c *compiler) compileAggregate(n node) expression {
	if c.parameters != nil {
		rejectStatement("a lambda cannot hold an aggregate or window function")
	}
	var over string
	var window, withinGroup node
	switch n.getClass() {
	case "Window":
		window, n, over = n, n.getChild("this"), c.translateWindow(n)
	case "WithinGroup":
		withinGroup, n = n.getChild("expression"), n.getChild("this")
	}
	name, args := strings.ToUpper(n.getText("this")), n.getList("expressions")
	function, isDistinct := aggregates[name], len(args) > 0 && args[0].getClass() == "Distinct"
	if isDistinct {
		args = append(args[0].getList("expressions"), args[1:]...)
	}
	isConcatenation := function == "list"
	switch {
	case isConcatenation && window == nil:
		return c.addInput(c.compileConcatenation(name, args, isDistinct, withinGroup))
	case isConcatenation || withinGroup != nil || function == "":
		rejectStatement("the emulator does not accept this use of %s", name)
	case name == "ROW_NUMBER" && window.hasArg("order") && len(args) == 0:
		return c.addInput(term{integerType, function + "()" + over})
	case name == "MIN_BY" && window == nil && len(args) == 2 && !isDistinct:
		value := c.translateExpression(args[0])
		return c.addInput(term{value.dataType, fmt.Sprintf("%s(%s, %s)", function, value.sql, requireOrderedType(c.translateExpression(args[1])).sql)})
	case name == "ROW_NUMBER" || name == "MIN_BY" || len(args) != 1:
		rejectStatement("the emulator does not accept this use of %s", name)
	case name == "COUNT" && args[0].getClass() == "Star":
		return c.addInput(term{integerType, "count(*)" + over})
	}
	value := c.translateExpression(args[0])
	switch name {
	case "COUNT":
		if value.hasKind(variant) { // COUNT treats JSON null as SQL NULL
			value.sql = "nullif(" + value.sql + ", 'null')"
		}
		value.dataType = integerType
	case "SUM":
		value = c.coerceTerm(value, selectIf(value.hasKind(float), floatType, newDecimalType(value.scale)))
	case "MIN", "MAX":
		requireOrderedType(value)
	}
	return c.addInput(term{value.dataType, function + selectIf(isDistinct, "(DISTINCT ", "(") + value.sql + ")" + over})
}

// requireOrderedType rejects a semi-structured sort key, which DuckDB would order by its JSON text.
func requireOrderedType(key term) term {
	if key.hasKind(variant, object, array) {
		rejectStatement("the emulator does not order %s", key.kind)
	}
	return key
}

// compileConcatenation translates ARRAY_AGG or LISTAGG. Both omit SQL NULLs, and return an empty value for no input.
// Without WITHIN GROUP the order is unspecified, so the emulator sorts by hash, which exposes SQL that assumes input order.
func (s *scope) compileConcatenation(name string, args []node, isDistinct bool, withinGroup node) term {
	isArray := name == "ARRAY_AGG"
	if len(args) == 0 || len(args) > selectIf(isArray, 1, 2) {
		rejectStatement("%s: wrong number of arguments: %d", name, len(args))
	}
	separator := selectIf(isArray, ",", "")
	if len(args) == 2 {
		var isConstant bool
		if separator, isConstant = (&compiler{scope: s}).compileNode(args[1]).literal.(string); !isConstant {
			rejectStatement("argument 2 to function LISTAGG needs to be constant")
		}
	}
	c := &compiler{scope: s}
	value := c.compileNode(args[0])
	if isArray { // an array element may have any type
		value = newNullableCall(variantType, []expression{value}, func(v []any) any { return v[0] })
	} else {
		value = castExpression(value, textType)
	}
	element := c.emitSQL(value).sql
	order := " ORDER BY hash(" + element + ")"
	if withinGroup != nil {
		for _, key := range withinGroup.getList("expressions") {
			requireOrderedType(s.translateExpression(key.getChild("this")))
			if isDistinct && !reflect.DeepEqual(key.getChild("this"), args[0]) {
				rejectStatement("%s with DISTINCT must be ordered by its own argument", name)
			}
		}
		order = s.orderBy(withinGroup, false)
	}
	elements := fmt.Sprintf("%s(%s%s)", aggregates[name], element, order)
	if isDistinct {
		elements = fmt.Sprintf("list_filter(%s, lambda item, i: list_position(%[1]s, item) = i)", elements)
	}
	joined := fmt.Sprintf("coalesce(array_to_string(%s, '%s'), '')", elements, strings.ReplaceAll(separator, "'", "''"))
	return selectIf(isArray, term{arrayType, "('[' || " + joined + " || ']')"}, term{textType, joined})
}

func (s *scope) translateWindow(n node) string {
	var partition []string
	for _, key := range n.getList("partition_by") {
		partition = append(partition, s.translateExpression(key).sql)
	}
	return " OVER (" + selectIf(partition == nil, "", "PARTITION BY "+strings.Join(partition, ", ")) + s.orderBy(n.getChild("order"), false) + ")"
}
