//go:build cgo

package emulator

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const binary = "this expression"

// constructs are the sqlglot nodes that a statement may hold, each with the arguments that it may have.
var constructs = map[string]string{
	"Select": "with_ distinct expressions from_ joins where group having qualify order limit",
	"Union":  "with_ this expression distinct order limit",
	"With":   "expressions", "CTE": "this alias", "Subquery": "this alias", "Values": "expressions alias", "Tuple": "expressions",
	"From": "this", "Join": "this side kind on", "Lateral": "this alias", "Kwarg": binary, "Var": "this",
	"Table": "this db catalog alias", "TableAlias": "this columns", "Identifier": "this quoted",
	"Where": "this", "Group": "expressions", "Having": "this", "Qualify": "this", "Limit": "expression",
	"Order": "expressions", "Ordered": "this desc nulls_first", "Distinct": "expressions",
	"Alias": "this alias", "Star": "except_", "Column": "this table",
	"Window": "this partition_by order over", "WithinGroup": binary, "Exists": "this",

	"Literal": "this is_string", "Boolean": "this", "Null": "", "Placeholder": "this", "Parameter": "this",
	"Anonymous": "this expressions", "Lambda": "this expressions", "Paren": "this",
	"Array": "expressions", "Bracket": "this expressions",
	"JSONExtract": "this expression variant_extract requires_json", "JSONPath": "expressions",
	"JSONPathRoot": "", "JSONPathKey": "this",
	"Cast": "this to", "TryCast": "this to safe requires_string", "DataType": "this expressions nested", "DataTypeParam": "this",
	"Case": "this ifs default", "If": "this true", "In": "this expressions query", "Between": "this low high",
	"And": binary, "Or": binary, "Not": "this", "Is": binary, "NullSafeEQ": binary, "NullSafeNEQ": binary,
	"EQ": binary, "NEQ": binary, "LT": binary, "LTE": binary, "GT": binary, "GTE": binary,
	"Add": binary, "Sub": binary, "Mul": binary, "Div": binary, "Mod": binary, "Neg": "this", "DPipe": "this expression safe",

	"Insert": binary, "Update": "this expressions from_ where", "Delete": "this using where",
	"Create": "this kind replace exists properties expression", "Drop": "this kind exists",
	"Alter": "this kind actions", "Comment": "this kind expression",
	"Schema": "this expressions", "ColumnDef": "this kind constraints exists",
	"ColumnConstraint": "kind", "NotNullColumnConstraint": "", "ComputedColumnConstraint": "this",
	"Properties": "expressions", "TemporaryProperty": "", "TransientProperty": "", "LikeProperty": "this", "SchemaCommentProperty": "this",
	"Explain": "this", "Transaction": "", "Commit": "", "Rollback": "", "Set": "expressions", "SetItem": "this kind",
}

// reserved are the keywords that Snowflake rejects as unquoted names, and sqlglot may not.
var reserved = strings.Fields(`ALL ALTER AND ANY AS BETWEEN BY CASE CAST CHECK COLUMN CONNECT CONSTRAINT CREATE CROSS CURRENT
	DELETE DISTINCT DROP ELSE EXISTS FALSE FOLLOWING FOR FROM FULL GRANT GROUP HAVING ILIKE IN INCREMENT INNER INSERT INTERSECT
	INTO IS JOIN LATERAL LEFT LIKE MINUS NATURAL NOT NULL OF ON OR ORDER QUALIFY REGEXP REVOKE RIGHT RLIKE ROW ROWS SAMPLE SELECT
	SET SOME START TABLE TABLESAMPLE THEN TO TRIGGER TRUE TRY_CAST UNION UNIQUE UPDATE USING VALUES WHEN WHENEVER WHERE WINDOW WITH`)

// node is a node of sqlglot's syntax tree. Reading an absent argument returns a zero value.
type node map[string]any

func (n node) getClass() string { return n.getText("@") }

func (n node) hasArg(arg string) bool { return n[arg] != nil }

func (n node) getText(arg string) string {
	text, _ := n[arg].(string)
	return text
}

func (n node) getChild(arg string) node {
	child, _ := n[arg].(map[string]any)
	return child
}

func (n node) getList(arg string) []node {
	items, _ := n[arg].([]any)
	nodes := make([]node, len(items))
	for i, item := range items {
		nodes[i], _ = item.(map[string]any)
	}
	return nodes
}

// getName reads an identifier as Snowflake does: in upper case, unless it is quoted.
func (n node) getName() string {
	if n.hasArg("quoted") {
		return n.getText("this")
	}
	name := strings.ToUpper(n.getText("this"))
	if _, found := slices.BinarySearch(reserved, name); found {
		rejectStatement("syntax error: unexpected '%s'", name)
	}
	return name
}

// validateSyntax rejects a tree that holds anything but the listed constructs.
func (n node) validateSyntax() {
	allowed, known := constructs[n.getClass()]
	if !known {
		rejectStatement("the emulator does not accept %s", n.getClass())
	}
	for arg := range n {
		if arg == "@" {
			continue
		}
		if !slices.Contains(strings.Fields(allowed), arg) {
			rejectStatement("the emulator does not accept %s with %s", n.getClass(), arg)
		}
		for _, child := range append(n.getList(arg), n.getChild(arg)) {
			if child != nil {
				child.validateSyntax()
			}
		}
	}
}

var escape = regexp.MustCompile(`(?s)''|\\([0-3][0-7]{2}|x[[:xdigit:]]{2}|u[[:xdigit:]]{4}|.)`)

// unescapeLiteral reads the inside of a single-quoted string.
func unescapeLiteral(literal string) string {
	return escape.ReplaceAllStringFunc(literal, func(sequence string) string {
		switch sequence {
		case `\0`:
			return "\x00"
		case `\a`, `\v`: // escapes in Go only
			return sequence[1:]
		}
		if character, _, _, err := strconv.UnquoteChar(sequence, 0); err == nil {
			return string(character)
		}
		return sequence[1:]
	})
}
