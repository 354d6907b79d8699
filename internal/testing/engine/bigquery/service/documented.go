package service

import (
	_ "embed"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/snowmend/snowmend/internal/testing/engine/bigquery/zetasql"
)

// The evaluator accepts more than BigQuery does. This file restricts it to the features in BigQuery's reference.

//go:embed functions.txt
var functionList string

var documentedFunctions = sync.OnceValue(func() []string {
	var names []string
	for line := range strings.Lines(functionList) {
		if !strings.HasPrefix(line, "#") {
			names = append(names, strings.Fields(line)...)
		}
	}
	return names
})

// features leaves out, among others, lambdas, comparing or casting arrays, grouping by them, and nanoseconds.
const features = `ANALYTIC_FUNCTIONS DML_UPDATE_WITH_JOIN CREATE_TABLE_PARTITION_BY CREATE_TABLE_CLUSTER_BY
	CREATE_TABLE_NOT_NULL CREATE_TABLE_FIELD_ANNOTATIONS CREATE_TABLE_AS_SELECT_COLUMN_LIST CREATE_TABLE_LIKE
	NUMERIC_TYPE BIGNUMERIC_TYPE INTERVAL_TYPE PARAMETERIZED_TYPES NAMED_ARGUMENTS ROUND_WITH_ROUNDING_MODE GROUP_BY_ROLLUP
	JSON_TYPE JSON_STRICT_NUMBER_PARSING JSON_ARRAY_FUNCTIONS JSON_VALUE_EXTRACTION_FUNCTIONS
	JSON_LAX_VALUE_EXTRACTION_FUNCTIONS JSON_CONSTRUCTOR_FUNCTIONS JSON_MUTATOR_FUNCTIONS
	V_1_1_WITH_ON_SUBQUERY V_1_1_SELECT_STAR_EXCEPT_REPLACE V_1_1_ORDER_BY_IN_AGGREGATE V_1_1_LIMIT_IN_AGGREGATE
	V_1_1_HAVING_IN_AGGREGATE V_1_1_NULL_HANDLING_MODIFIER_IN_ANALYTIC V_1_1_NULL_HANDLING_MODIFIER_IN_AGGREGATE
	V_1_2_CIVIL_TIME V_1_2_SAFE_FUNCTION_CALL V_1_2_WEEK_WITH_WEEKDAY
	V_1_3_OMIT_INSERT_COLUMN_LIST V_1_3_NULLS_FIRST_LAST_IN_ORDER_BY V_1_3_ALLOW_DASHES_IN_TABLE_NAME V_1_3_CONCAT_MIXED_TYPES
	V_1_3_DECIMAL_ALIAS V_1_3_ALLOW_REGEXP_EXTRACT_OPTIONALS V_1_3_DATE_TIME_CONSTRUCTORS V_1_3_DATE_ARITHMETICS
	V_1_3_ADDITIONAL_STRING_FUNCTIONS V_1_3_EXTENDED_DATE_TIME_SIGNATURES V_1_3_IS_DISTINCT V_1_3_FORMAT_IN_CAST V_1_3_QUALIFY
	V_1_4_WITH_EXPRESSION V_1_4_BARE_ARRAY_ACCESS V_1_4_STRUCT_POSITIONAL_ACCESSOR`

func buildLanguageOptions() zetasql.Message {
	var enabled []string
	for feature := range strings.FieldsSeq(features) {
		enabled = append(enabled, "FEATURE_"+feature)
	}
	return zetasql.Message{"product_mode": "PRODUCT_EXTERNAL", "enabled_language_features": enabled, "reserved_keywords": "QUALIFY"}
}

func checkSyntax(statement zetasql.Node) (err error) {
	statement.WalkTree(func(node zetasql.Node) {
		switch node.GetKind() {
		case "ASTFunctionCall":
			name := strings.TrimPrefix(strings.ToUpper(pathOf(node.GetField("function"))), "SAFE.")
			if !slices.Contains(documentedFunctions(), name) {
				err = fmt.Errorf("function not found: %s (if BigQuery's reference has it, add it to functions.txt)", name)
			}
		case "ASTCastExpression":
			node.GetField("type").WalkTree(func(part zetasql.Node) {
				if part.GetField("type_parameters").IsSet() {
					err = errors.New("parameterized types are not allowed in CAST expressions")
				}
			})
		case "ASTSimpleType":
			if name := pathOf(node.GetField("type_name")); strings.EqualFold(name, "DOUBLE") {
				err = fmt.Errorf("type not found: %s", name)
			}
		case "ASTAssertRowsModified":
			err = errors.New("ASSERT_ROWS_MODIFIED is not supported")
		}
	})
	return err
}

// checkResolved rejects JSON paths that are not constant, and subqueries that BigQuery may be unable to turn into joins.
// A correlated subquery may read a table only as a plain EXISTS, ANDed into a WHERE and tied by an equality.
func checkResolved(statement zetasql.Node) (err error) {
	var joinable, correlated int
	statement.WalkTree(func(node zetasql.Node) {
		if isCorrelatedRead(node) {
			correlated++
		}
		for name, child := range node.IterateChildren() {
			if name == "filter_expr" || name == "where_expr" {
				joinable += countJoinable(child)
			}
		}
		if node.GetKind() == "ResolvedJoinScan" && !isSupportedJoin(node) {
			err = errors.New("an outer join cannot be used without a condition that is an equality of fields from both sides of the join")
		}
		if node.GetKind() == "ResolvedFunctionCall" && slices.ContainsFunc(jsonPaths(node), isNonConstant) {
			err = fmt.Errorf("JSONPath must be a string literal or query parameter in %s", strings.ToUpper(functionName(node)))
		}
	})
	if correlated > joinable {
		return errors.New("correlated subqueries that reference other tables are not supported unless they can be de-correlated, such as by transforming them into an efficient JOIN")
	}
	return err
}

func jsonPaths(call zetasql.Node) (paths []zetasql.Node) {
	for i, argument := range call.GetList("argument_list") {
		switch functionName(call) {
		case "json_query", "json_value", "json_query_array", "json_value_array", "json_remove", "json_strip_nulls":
			if i > 0 {
				paths = append(paths, argument)
			}
		case "json_set", "json_array_append", "json_array_insert":
			if i%2 == 1 {
				paths = append(paths, argument)
			}
		}
	}
	return paths
}

func isCorrelatedRead(node zetasql.Node) bool {
	return node.GetKind() == "ResolvedSubqueryExpr" && node.GetField("parameter_list").IsSet() &&
		containsNodeKind(node.GetField("subquery"), "ResolvedTableScan", "ResolvedWithRefScan")
}

func containsNodeKind(tree zetasql.Node, kinds ...string) (found bool) {
	tree.WalkTree(func(node zetasql.Node) { found = found || slices.Contains(kinds, node.GetKind()) })
	return found
}

func splitConjuncts(condition zetasql.Node) []zetasql.Node {
	if functionName(condition) != "$and" {
		return []zetasql.Node{condition}
	}
	var all []zetasql.Node
	for _, argument := range condition.GetList("argument_list") {
		all = append(all, splitConjuncts(argument)...)
	}
	return all
}

func countJoinable(where zetasql.Node) (count int) {
	for _, condition := range splitConjuncts(where) {
		if functionName(condition) == "$not" {
			condition = condition.GetField("argument_list")
		}
		if !isCorrelatedRead(condition) || condition.GetField("subquery_type").AsText() != "EXISTS" {
			continue
		}
		isOuter := func(column zetasql.Node) bool { return column.GetField("is_correlated").AsBool() }
		if equatesSides(condition.GetField("subquery", "input_scan", "filter_expr"), isOuter) {
			count++
		}
	}
	return count
}

func isSupportedJoin(join zetasql.Node) bool {
	left := columnIDs(join.GetField("left_scan"), "column_list")
	isLeft := func(column zetasql.Node) bool { return slices.Contains(left, columnID(column.GetField("column"))) }
	return !slices.Contains([]string{"LEFT", "RIGHT", "FULL"}, join.GetField("join_type").AsText()) || equatesSides(join.GetField("join_expr"), isLeft)
}

// equatesSides reports whether one of the conditions is an equality that has columns from both sides of a join.
func equatesSides(conditions zetasql.Node, side func(column zetasql.Node) bool) bool {
	return slices.ContainsFunc(splitConjuncts(conditions), func(condition zetasql.Node) bool {
		sides := map[bool]bool{}
		condition.WalkTree(func(node zetasql.Node) {
			if node.GetKind() == "ResolvedColumnRef" {
				sides[side(node)] = true
			}
		})
		return functionName(condition) == "$equal" && len(sides) == 2
	})
}
