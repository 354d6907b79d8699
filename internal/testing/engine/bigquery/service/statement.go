package service

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/snowmend/snowmend/internal/testing/engine/bigquery/zetasql"
)

// statement is one statement of a script, on its way through the evaluator.
type statement struct {
	*script
	within   *transaction
	syntax   zetasql.Node      // as parsed
	resolved zetasql.Node      // with names and types resolved
	tables   map[string]*table // by the name written in the SQL
	edits    []edit            // ordered by position
	scans    []scan
}

// edit replaces a byte range of the SQL with text that the evaluator accepts.
type edit struct {
	start, end int
	text       string
}

// JSON_KEYS(x, 1), which the evaluator lacks, is read off the pretty-printed JSON, where only top-level keys
// are indented once. As in BigQuery, a key that has a dot or needs escaping comes back as a JSON string.
const (
	beforeJSONKeys = `(SELECT IF(json_keys_of IS NULL, NULL, ARRAY(` +
		`SELECT IF(REGEXP_CONTAINS(k, r'[.\\]'), CONCAT('"', k, '"'), k) ` +
		`FROM UNNEST(REGEXP_EXTRACT_ALL(TO_JSON_STRING(json_keys_of, TRUE), r'\n  "((?:[^"\\]|\\.)*)": ')) AS k ORDER BY 1` +
		`)) FROM (SELECT COALESCE(`
	afterJSONKeys = `, CAST(NULL AS JSON)) AS json_keys_of))`
)

func (st *statement) collectEdits(node zetasql.Node) {
	start, end := node.GetSpan()
	switch node.GetKind() {
	case "ASTPathExpression": // the evaluator takes rows only for a table whose name is in one piece
		if name := pathOf(node); st.tables[name] != nil {
			st.edits = append(st.edits, edit{start, end, quoteIdentifier(name)})
		}
	case "ASTSystemVariableExpr":
		if strings.EqualFold(pathOf(node.GetField("path")), "row_count") {
			st.edits = append(st.edits, edit{start, end, st.rowCount})
		}
	case "ASTFunctionCall":
		arguments := node.GetList("arguments")
		if strings.EqualFold(pathOf(node.GetField("function")), "JSON_KEYS") && len(arguments) == 2 && arguments[1].GetField("image").AsText() == "1" {
			// An argument's span may leave out its brackets, so the cuts are at the call's own punctuation.
			sql := st.job.Configuration.Query.Query[:end]
			st.edits = append(st.edits,
				edit{start, start + strings.IndexByte(sql[start:], '(') + 1, beforeJSONKeys},
				edit{strings.LastIndexByte(sql, ','), end, afterJSONKeys})
		}
	}
}

// renderNode is a node's SQL as the evaluator gets it.
func (st *statement) renderNode(node zetasql.Node) string {
	start, end := node.GetSpan()
	sql := st.job.Configuration.Query.Query
	var edited strings.Builder
	for _, e := range st.edits {
		if e.start >= start && e.end <= end {
			edited.WriteString(sql[start:e.start] + e.text)
			start = e.end
		}
	}
	return edited.String() + sql[start:end]
}

func quoteIdentifier(name string) string {
	return "`" + strings.NewReplacer(`\`, `\\`, "`", "\\`", "\n", `\n`).Replace(name) + "`"
}

func pathOf(path zetasql.Node) string {
	var parts []string
	for _, name := range path.GetList("names") {
		parts = append(parts, name.GetField("id_string").AsText())
	}
	return strings.Join(parts, ".")
}

// fullName returns a table's name the job's project, if it has none.
func (st *statement) fullName(name string) string {
	if strings.Count(name, ".") == 1 {
		return st.job.JobReference.ProjectId + "." + name
	}
	return name
}

// analyzeSQL resolves the statement, and returns the errors that BigQuery reports before execution.
func (st *statement) analyzeSQL(ctx context.Context) error {
	if err := checkSyntax(st.syntax); err != nil {
		return err
	}
	named, err := st.service.evaluator.CallMethod(ctx, "ExtractTableNamesFromStatement", zetasql.Message{"sql_statement": st.renderNode(st.syntax), "options": st.service.language})
	if err != nil {
		return err
	}
	for _, path := range named.GetList("table_name") {
		var segments []string
		for _, segment := range path.GetList("table_name_segment") {
			segments = append(segments, segment.AsText())
		}
		if err := st.bindTable(strings.Join(segments, ".")); err != nil {
			return err
		}
	}
	if st.syntax.GetKind() == "ASTAlterTableStatement" { // the evaluator does not list its target
		if err := st.bindTable(pathOf(st.syntax.GetField("path"))); err != nil {
			return err
		}
	}
	st.syntax.WalkTree(st.collectEdits)
	slices.SortFunc(st.edits, func(a, b edit) int { return cmp.Compare(a.start, b.start) })
	request := st.buildRequest(nil)
	request["sql_statement"] = st.renderNode(st.syntax)
	analyzed, err := st.service.evaluator.CallMethod(ctx, "Analyze", request)
	if err != nil {
		return err
	}
	st.resolved = analyzed.GetField("resolved_statement")
	st.scans = scansOf(st.resolved)
	return checkResolved(st.resolved)
}

func (st *statement) bindTable(written string) error {
	name := st.fullName(written)
	found := st.within.tables[name]
	if dataset, ok := strings.CutSuffix(name, ".INFORMATION_SCHEMA.COLUMNS"); ok {
		found = columnsView(st.within.tables, dataset)
	}
	if found == nil {
		return notFound("Table", name)
	}
	if jobLocation, tableLocation := st.job.JobReference.Location, found.metadata.Location; jobLocation != "" && tableLocation != "" && !strings.EqualFold(jobLocation, tableLocation) {
		return notFound("Dataset", fmt.Sprintf("%s was not found in location %s", found.metadata.TableReference.DatasetId, jobLocation))
	}
	st.tables[written] = found
	return nil
}

// buildRequest returns the fields common to analysis and evaluation: the language, the parameters' types and the catalog.
func (st *statement) buildRequest(rewrites []string) zetasql.Message {
	var parameters []zetasql.Message
	for _, parameter := range st.job.Configuration.Query.QueryParameters {
		parameters = append(parameters, zetasql.Message{"name": parameter.Name, "type": evaluatorType(&field{Type: "STRING"})})
	}
	var tables []zetasql.Message
	for name, found := range st.tables {
		var columns []zetasql.Message
		for _, column := range found.getFields() {
			columns = append(columns, zetasql.Message{"name": column.Name, "type": evaluatorType(column)})
		}
		tables = append(tables, zetasql.Message{"name": name, "column": columns})
	}
	return zetasql.Message{
		"simple_catalog": zetasql.Message{
			"name": "bigquery", "table": tables, "builtin_function_options": zetasql.Message{"language_options": st.service.language},
		},
		"options": zetasql.Message{
			"language_options": st.service.language, "default_timezone": "UTC", "query_parameters": parameters,
			"enabled_rewrites": rewrites, "prune_unused_columns": false,
		},
	}
}

// evaluateSQL runs SQL over the statement's tables, with EvaluateQuery or EvaluateModify.
func (st *statement) evaluateSQL(ctx context.Context, method, sql string) (zetasql.Node, error) {
	var parameters, contents []zetasql.Message
	for _, parameter := range st.job.Configuration.Query.QueryParameters {
		parameters = append(parameters, zetasql.Message{"name": parameter.Name, "value": []byte(zetasql.String(parameter.ParameterValue.Value))})
	}
	for name, found := range st.tables {
		var rows [][]byte
		if slices.ContainsFunc(st.scans, func(s scan) bool { return s.table == name }) { // an INSERT's target can go empty
			for _, cells := range found.rows {
				filled, err := storeRow(found.getFields(), cells)
				if err != nil {
					return zetasql.Node{}, err
				}
				rows = append(rows, zetasql.EncodeRow(filled))
			}
		}
		contents = append(contents, zetasql.Message{"key": name, "value": zetasql.Message{"table_data": zetasql.Message{"row": rows}}})
	}
	request := st.buildRequest(st.service.rewrites)
	request["sql"], request["params"], request["table_content"] = sql, parameters, contents
	return st.service.evaluator.CallMethod(ctx, method, request)
}
