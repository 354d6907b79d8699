package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/snowmend/snowmend/internal/testing/engine/bigquery/zetasql"
)

func (st *statement) runQuery(ctx context.Context) (err error) {
	st.result, err = st.selectRows(ctx, st.renderNode(st.syntax))
	return err
}

func (st *statement) selectRows(ctx context.Context, sql string) (result, error) {
	reply, err := st.evaluateSQL(ctx, "EvaluateQuery", sql)
	if err != nil {
		return result{}, err
	}
	var selected result
	for i, column := range reply.GetField("prepared").GetList("columns") {
		name := column.GetField("name").AsText()
		if name == "" || name[0] == '$' {
			name = fmt.Sprintf("f%d_", i)
		}
		if fieldIndex(selected.fields, name) >= 0 {
			return result{}, newInvalidError("Duplicate column names in the result are not supported. Found duplicate(s): %s", name)
		}
		selected.fields = append(selected.fields, fieldOf(name, column.GetField("type")))
	}
	selected.rows, err = storeRows(selected.fields, reply.GetField("content", "table_data").GetList("row"))
	return selected, err
}

func storeRows(fields []*field, evaluated []zetasql.Node) ([]row, error) {
	rows := make([]row, len(evaluated))
	for i, node := range evaluated {
		var cells []zetasql.Value
		for _, value := range node.GetList("cell") {
			cells = append(cells, value.AsValue())
		}
		var err error
		if rows[i], err = storeRow(fields, cells); err != nil {
			return nil, err
		}
	}
	return rows, nil
}

// getTargetTable is the table that a DML statement changes.
func (st *statement) getTargetTable() (name string, found *table) {
	written := st.resolved.GetField("table_scan", "table", "name").AsText()
	return st.fullName(written), st.tables[written]
}

func (st *statement) insertedRows(ctx context.Context, sql string) ([]row, error) {
	reply, err := st.evaluateSQL(ctx, "EvaluateModify", sql)
	if err != nil {
		return nil, err
	}
	_, target := st.getTargetTable()
	return storeRows(target.getFields(), reply.GetList("content"))
}

// inlineRepeatedCTEs replaces each reference to a CTE that has several with its query, as BigQuery does.
// The evaluator would materialize such a CTE, which it cannot do in an INSERT.
func (st *statement) inlineRepeatedCTEs() {
	references := map[string][]zetasql.Node{}
	st.syntax.WalkTree(func(node zetasql.Node) {
		if node.GetKind() == "ASTTablePathExpression" && node.GetField("path_expr").IsSet() {
			name := pathOf(node.GetField("path_expr"))
			references[name] = append(references[name], node)
		}
	})
	st.syntax.WalkTree(func(node zetasql.Node) {
		if node.GetKind() != "ASTAliasedQuery" {
			return
		}
		name := node.GetField("alias", "id_string").AsText()
		if len(references[name]) < 2 {
			return
		}
		for _, reference := range references[name] {
			subquery := "(" + st.renderNode(node.GetField("query")) + ")"
			if !reference.GetField("alias").IsSet() {
				subquery += " AS " + quoteIdentifier(name)
			}
			start, end := reference.GetField("path_expr").GetSpan()
			st.edits = append(st.edits, edit{start, end, subquery})
			slices.SortFunc(st.edits, func(a, b edit) int { return cmp.Compare(a.start, b.start) })
		}
	})
}

func (st *statement) runInsert(ctx context.Context) error {
	st.inlineRepeatedCTEs()
	rows, err := st.insertedRows(ctx, st.renderNode(st.syntax))
	if err != nil {
		return err
	}
	name, _ := st.getTargetTable()
	st.within.insertRows(name, rows)
	st.rowCount = strconv.Itoa(len(rows))
	return nil
}

// runUpdateOrDelete runs UPDATE and DELETE, which the evaluator cannot: it selects the rows that stay, and inserts the changed ones.
func (st *statement) runUpdateOrDelete(ctx context.Context) error {
	if st.syntax.GetField("from_clause").IsSet() {
		return errors.New("the test engine does not model UPDATE with FROM")
	}
	name, target := st.getTargetTable()
	path := st.renderNode(st.syntax.GetField("target_path"))
	alias := cmp.Or(st.syntax.GetField("alias", "identifier", "id_string").AsText(), target.metadata.TableReference.TableId)
	source := fmt.Sprintf("FROM %s AS %s WHERE (%s)", path, quoteIdentifier(alias), st.renderNode(st.syntax.GetField("where")))
	kept, err := st.selectRows(ctx, "SELECT * "+source+" IS NOT TRUE")
	if err != nil {
		return err
	}
	changed := len(target.rows) - len(kept.rows)
	if changed == 0 { // which takes no lock
		st.rowCount = "0"
		return nil
	}
	if items := st.syntax.GetField("update_item_list").GetList("update_items"); len(items) > 0 {
		var columns []string
		for _, column := range target.getFields() {
			columns = append(columns, quoteIdentifier(column.Name))
		}
		values := slices.Clone(columns)
		for _, item := range items {
			column := strings.TrimPrefix(pathOf(item.GetField("set_value", "path")), alias+".")
			i := fieldIndex(target.getFields(), column)
			if i < 0 {
				return errors.New("the test engine does not model UPDATE of a nested field")
			}
			values[i] = st.renderNode(item.GetField("set_value", "value"))
		}
		updated, err := st.insertedRows(ctx, fmt.Sprintf("INSERT INTO %s (%s) SELECT %s %s", path, strings.Join(columns, ", "), strings.Join(values, ", "), source))
		if err != nil {
			return err
		}
		kept.rows = append(kept.rows, updated...)
	}
	st.rowCount = strconv.Itoa(changed)
	return st.within.replaceRows(name, kept.rows)
}
