package templates

import (
	"encoding/json"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"text/template"

	"github.com/snowmend/snowmend/generate/expr"
	"github.com/snowmend/snowmend/schema/table"
)

// TooLongError reports a statement that exceeds the warehouse's size limit.
type TooLongError struct {
	Warehouse    string
	Bytes, Limit int
}

func (e *TooLongError) Error() string {
	return fmt.Sprintf("the SQL is %d bytes long and %s takes %d; split the recipes over several runs", e.Bytes, e.Warehouse, e.Limit)
}

// Render renders the named statement.
func (d *Dialect) Render(name string, data any) (string, error) {
	sql, err := d.executeTemplate(name, data)
	if err != nil {
		return "", err
	}
	if sql = breakLongLines(sql); d.MaxStatementBytes > 0 && len(sql) > d.MaxStatementBytes {
		return "", &TooLongError{Warehouse: d.Title, Bytes: len(sql), Limit: d.MaxStatementBytes}
	}
	return sql, nil
}

// RenderAll renders a template that holds several statements, with a line of ";" between them.
func (d *Dialect) RenderAll(name string, data any) ([]string, error) {
	sql, err := d.executeTemplate(name, data)
	if err != nil {
		return nil, err
	}
	statements := strings.Split(sql, "\n;\n")
	for i, statement := range statements {
		statements[i] = breakLongLines(statement)
	}
	return statements, nil
}

// TypeName renders a type as the catalog and DDL do.
func (d *Dialect) TypeName(t table.Type) string {
	name, err := d.executeTemplate("column_type", t)
	if err != nil {
		panic(err) // an error in an embedded template, whatever the input
	}
	return restoreText(name)
}

// GetStoredType returns the type that the catalog reports for a column created with type t.
func (d *Dialect) GetStoredType(t table.Type) (table.Type, error) {
	return table.ParseType(d.TypeName(t), d.TypeNames)
}

func (d *Dialect) executeTemplate(name string, data any) (string, error) {
	var sql strings.Builder
	err := d.templates.ExecuteTemplate(&sql, name, data)
	return sql.String(), err
}

// listFunctions returns the functions that templates may call.
func (d *Dialect) listFunctions() template.FuncMap {
	return template.FuncMap{
		"traits":      func() Traits { return d.Traits },
		"sql":         d.renderExpression,
		"unaliased":   d.renderUnaliased,
		"items":       d.renderItems,
		"columns":     d.renderColumns,
		"text":        func(text string) string { return protectText(d.QuoteText(text)) },
		"ident":       d.ColumnName,
		"backquote":   func(name string) string { return protectText(backquoteIdentifier(name)) },
		"table":       func(name table.Name) string { return protectText(d.QuoteTable(name)) },
		"comment":     protectComment,
		"code":        func(line string) string { return protectText(formatComment(line)) },
		"type":        func(t table.Type) (string, error) { return d.executeTemplate("type", t) },
		"include":     d.executeTemplate,
		"appendComma": func(key string) string { return key + protectText(", ") }, // a key stays on the line of its value
		"plain":       restoreText,
		"each":        d.renderEach,
		"chunk":       func(size int, items []string) [][]string { return slices.Collect(slices.Chunk(items, size)) },
		"enclose":     encloseEach,
		"indent":      indentLines,
		"list":        func(items []string) string { return strings.Join(items, ", ") },
		"join":        func(separator string, items []string) string { return strings.Join(items, separator) },
		"replace":     func(from, to, text string) string { return strings.ReplaceAll(text, from, to) },
		"trimSuffix":  func(suffix, text string) string { return strings.TrimSuffix(text, suffix) },
		"like":        func(pattern, text string) (bool, error) { return regexp.MatchString(pattern, text) },
		"json":        encodeJSON,
		"add":         func(a, b int) int { return a + b },
		"sub":         func(a, b int) int { return a - b },
	}
}

func encodeJSON(value any) (string, error) {
	text, err := json.Marshal(value)
	return string(text), err
}

func encloseEach(prefix, suffix string, items []string) []string {
	return expr.MapSlice(items, func(item string) string { return prefix + item + suffix })
}

// renderEach renders every item with the named template.
func (d *Dialect) renderEach(name string, items any) ([]string, error) {
	var rendered []string
	for _, item := range reflect.ValueOf(items).Seq2() {
		sql, err := d.executeTemplate(name, item.Interface())
		if err != nil {
			return nil, err
		}
		rendered = append(rendered, sql)
	}
	return rendered, nil
}

// renderItems renders the columns of a SELECT. Their names are SQL already.
func (d *Dialect) renderItems(items []expr.Item) ([]string, error) {
	rendered := make([]string, len(items))
	for i, item := range items {
		sql, err := d.renderExpression(item.Value)
		if err != nil {
			return nil, err
		}
		if item.Name != "" && sql != item.Name {
			sql += " AS " + item.Name
		}
		rendered[i] = sql
	}
	return rendered, nil
}

// renderColumns renders a select list: each computed column on a line of its own, and plain ones side by side.
func (d *Dialect) renderColumns(items []expr.Item) (string, error) {
	rendered, err := d.renderItems(items)
	var list strings.Builder
	for i, sql := range rendered {
		if i > 0 && isPlainColumn(items[i]) && isPlainColumn(items[i-1]) {
			list.WriteString(", ")
		} else if i > 0 {
			list.WriteString(",\n")
		}
		list.WriteString(sql)
	}
	return list.String(), err
}

func isPlainColumn(item expr.Item) bool {
	return item.Value.Op == expr.OpColumn || item.Value.Op == expr.OpToken
}

// ColumnName renders a column's name, for an expr.Item or a template.
func (d *Dialect) ColumnName(name string) string {
	short := d.quoteIfRequired(name)
	if strings.HasPrefix(short, d.Quoting.Name) {
		return protectText(short)
	}
	return short
}
