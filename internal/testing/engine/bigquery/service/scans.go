package service

import (
	"slices"
	"strings"
	"time"

	"github.com/snowmend/snowmend/internal/testing/engine/bigquery/zetasql"
)

// scan is one reading of a table.
type scan struct {
	table   string
	columns []string          // those on which the statement's outcome depends
	bounds  map[string]bounds // by column, where a WHERE compares it with a constant
}

// bounds are inclusive. A zero time is no bound.
type bounds struct{ from, to time.Time }

// dataflow finds which columns a resolved statement needs, as BigQuery does before it bills for them.
// The evaluator returns every column of every stage a positive id; 0 stands for the statement itself.
type dataflow struct {
	needs   map[int64][]int64
	filters map[int64]bounds
	ctes    map[string]cte
	count   int64 // of CTEs, whose ids are negative
	tables  []zetasql.Node
}

type cte struct {
	id      int64
	columns []int64
}

func scansOf(statement zetasql.Node) []scan {
	flow := dataflow{needs: map[int64][]int64{}, filters: map[int64]bounds{}, ctes: map[string]cte{}}
	flow.visitNode(0, statement)
	needed := map[int64]bool{}
	for queue := []int64{0}; len(queue) > 0; queue = queue[1:] {
		if id := queue[0]; !needed[id] {
			needed[id], queue = true, append(queue, flow.needs[id]...)
		}
	}
	var scans []scan
	for _, node := range flow.tables {
		found := scan{table: node.GetField("table", "name").AsText(), bounds: map[string]bounds{}}
		for _, column := range node.GetList("column_list") {
			name, id := column.GetField("name").AsText(), columnID(column)
			if needed[id] {
				found.columns = append(found.columns, name)
			}
			if limits, ok := flow.filters[id]; ok {
				found.bounds[strings.ToLower(name)] = limits
			}
		}
		scans = append(scans, found)
	}
	return scans
}

func columnID(column zetasql.Node) int64 { return column.GetField("column_id").AsInt() }

func columnIDs(node zetasql.Node, list string) []int64 {
	var ids []int64
	for _, column := range node.GetList(list) {
		ids = append(ids, columnID(column))
	}
	return ids
}

func (d *dataflow) addDependencies(owner int64, ids ...int64) {
	d.needs[owner] = append(d.needs[owner], ids...)
}

// visitNode records the dependencies that node adds to owner.
func (d *dataflow) visitNode(owner int64, node zetasql.Node) {
	kind := node.GetKind()
	switch kind {
	case "ResolvedColumnRef", "ResolvedOutputColumn":
		d.addDependencies(owner, columnID(node.GetField("column")))
	case "ResolvedComputedColumn":
		owner = columnID(node.GetField("column"))
	case "ResolvedInsertStmt":
		d.addDependencies(owner, columnIDs(node, "query_output_column_list")...)
	case "ResolvedSubqueryExpr":
		if node.GetField("subquery_type").AsText() != "EXISTS" {
			d.addDependencies(owner, columnIDs(node.GetField("subquery"), "column_list")...)
		}
	case "ResolvedTableScan":
		d.tables = append(d.tables, node)
	case "ResolvedWithEntry":
		d.count++
		owner = -d.count
		defer func() {
			d.ctes[node.GetField("with_query_name").AsText()] = cte{owner, columnIDs(node.GetField("with_subquery"), "column_list")}
		}()
	case "ResolvedWithRefScan":
		source := d.ctes[node.GetField("with_query_name").AsText()]
		d.addDependencies(owner, source.id)
		d.linkColumns(columnIDs(node, "column_list"), source.columns)
	case "ResolvedSetOperationScan":
		columns := columnIDs(node, "column_list")
		for _, input := range node.GetList("input_item_list") {
			d.linkColumns(columns, columnIDs(input, "output_column_list"))
		}
		if node.GetField("op_type").AsText() != "UNION_ALL" {
			d.addDependencies(owner, columns...)
		}
	}
	for name, child := range node.IterateChildren() {
		switch {
		case !child.IsSyntax(), name == "parameter_list", name == "table_scan" && kind == "ResolvedInsertStmt":
			continue
		case name == "group_by_list":
			d.addDependencies(owner, columnID(child.GetField("column")))
		case name == "filter_expr", name == "where_expr":
			for _, condition := range splitConjuncts(child) {
				d.recordPartitionFilter(condition)
			}
		}
		d.visitNode(owner, child)
	}
}

func (d *dataflow) linkColumns(columns, sources []int64) {
	for i := range min(len(columns), len(sources)) {
		d.addDependencies(columns[i], sources[i])
	}
}

// recordPartitionFilter records a condition that prunes partitions: a bare column against constants.
// It is stricter than BigQuery, which also looks through CTEs and some functions.
func (d *dataflow) recordPartitionFilter(condition zetasql.Node) {
	operator, arguments := functionName(condition), condition.GetList("argument_list")
	if operator == "$or" && len(arguments) == 2 && functionName(arguments[1]) == "$is_null" {
		// "column >= constant OR column IS NULL" prunes too, since NULL has a partition of its own.
		compared, tested := arguments[0].GetList("argument_list"), arguments[1].GetList("argument_list")[0]
		if len(compared) > 0 && compared[0].GetKind() == "ResolvedColumnRef" && tested.GetKind() == "ResolvedColumnRef" &&
			columnID(compared[0].GetField("column")) == columnID(tested.GetField("column")) {
			d.recordPartitionFilter(arguments[0])
		}
		return
	}
	if len(arguments) < 2 || arguments[0].GetKind() != "ResolvedColumnRef" || slices.ContainsFunc(arguments[1:], isNonConstant) {
		return
	}
	id := columnID(arguments[0].GetField("column"))
	limits, first, last := d.filters[id], readTimeLiteral(arguments[1]), readTimeLiteral(arguments[len(arguments)-1])
	switch operator {
	case "$greater", "$greater_or_equal":
		last = time.Time{}
	case "$less":
		if first = (time.Time{}); !last.IsZero() {
			last = last.Add(-time.Microsecond)
		}
	case "$less_or_equal":
		first = time.Time{}
	case "$equal", "$between":
	default:
		return
	}
	if first.After(limits.from) {
		limits.from = first
	}
	if !last.IsZero() && (limits.to.IsZero() || last.Before(limits.to)) {
		limits.to = last
	}
	d.filters[id] = limits
}

func functionName(call zetasql.Node) string {
	return strings.TrimPrefix(call.GetField("function", "name").AsText(), "ZetaSQL:")
}

func isNonConstant(expression zetasql.Node) (found bool) {
	expression.WalkTree(func(node zetasql.Node) {
		found = found || node.GetKind() == "ResolvedColumnRef" || node.GetKind() == "ResolvedSubqueryExpr"
	})
	return found
}

// readTimeLiteral reads a literal time, or returns zero for any other constant.
func readTimeLiteral(constant zetasql.Node) time.Time {
	value := constant.GetField("value", "value")
	if value.GetField("timestamp_value").IsSet() || value.GetField("date_value").IsSet() {
		return value.AsValue().AsTime()
	}
	return time.Time{}
}
