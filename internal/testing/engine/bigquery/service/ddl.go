package service

import (
	"context"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	api "google.golang.org/api/bigquery/v2"

	"github.com/snowmend/snowmend/internal/testing/engine/bigquery/zetasql"
)

var dailyPartitioning = regexp.MustCompile(`^PARTITION BY DATE\((\w+)\)$`)

func (st *statement) createTable(ctx context.Context) error {
	if st.resolved.GetField("create_scope").AsText() == "CREATE_TEMP" {
		return newInvalidError("The test engine does not model temporary tables.")
	}
	created := &table{metadata: &api.Table{Schema: &api.TableSchema{}}}
	if like := st.resolved.GetField("like_table", "name"); like.IsSet() {
		*created.metadata = *st.tables[like.AsText()].metadata
	} else {
		for _, column := range st.resolved.GetList("column_definition_list") {
			created.metadata.Schema.Fields = append(created.metadata.Schema.Fields, readColumnDefinition(column))
		}
	}
	if clause := st.syntax.GetField("partition_by"); clause.IsSet() {
		match := dailyPartitioning.FindStringSubmatch(st.renderNode(clause))
		if match == nil || !slices.ContainsFunc(created.getFields(), func(f *field) bool { return f.Name == match[1] && f.Type == "TIMESTAMP" }) {
			return newInvalidError("The test engine models only PARTITION BY DATE(timestamp_column).")
		}
		created.metadata.TimePartitioning = &api.TimePartitioning{Type: "DAY", Field: match[1]}
	}
	if query := st.syntax.GetField("query"); query.IsSet() {
		selected, err := st.selectRows(ctx, st.renderNode(query))
		if err != nil {
			return err
		}
		created.rows = selected.rows
	}
	for _, option := range st.syntax.GetField("options_list").GetList("options_entries") {
		if err := st.setOption(ctx, created.metadata, option); err != nil {
			return err
		}
	}
	if err := context.Cause(ctx); err != nil {
		return err
	}
	err := st.service.createTable(st.fullName(pathOf(st.syntax.GetField("name"))), created, st.syntax.GetField("is_or_replace").AsBool())
	if err != nil && asFailure(err).status == http.StatusConflict && st.syntax.GetField("is_if_not_exists").AsBool() {
		return nil
	}
	return err
}

// addColumns runs an ALTER TABLE whose actions are all ADD COLUMN.
func (st *statement) addColumns(context.Context) error {
	name := st.fullName(pathOf(st.syntax.GetField("path")))
	st.service.mutex.Lock()
	defer st.service.mutex.Unlock()
	current := st.service.tables[name]
	if current == nil {
		return notFound("Table", name)
	}
	fields := slices.Clone(current.getFields())
	for _, action := range st.resolved.GetList("alter_action_list") {
		if !action.GetField("column_definition").IsSet() {
			return newInvalidError("The test engine models only ADD COLUMN in ALTER TABLE.")
		}
		column := readColumnDefinition(action.GetField("column_definition"))
		if fieldIndex(fields, column.Name) < 0 {
			fields = append(fields, column)
		} else if !action.GetField("is_if_not_exists").AsBool() {
			return newInvalidError("Column already exists: %s", column.Name)
		}
	}
	_, err := st.service.replaceSchema(name, fields)
	return err
}

func readColumnDefinition(column zetasql.Node) *field {
	f := fieldOf(column.GetField("name").AsText(), column.GetField("type"))
	applyAnnotations(f, column.GetField("annotations"))
	return f
}

// applyAnnotations copies NOT NULL and the parameters of STRING(n) and NUMERIC(p, s) from a column's definition.
func applyAnnotations(f *field, annotations zetasql.Node) {
	if annotations.GetField("not_null").AsBool() && f.Mode != repeated {
		f.Mode = required
	}
	children := annotations.GetList("child_list")
	if f.Mode == repeated && len(children) > 0 { // the only child is the element
		children = children[0].GetList("child_list")
	}
	for i, child := range children {
		applyAnnotations(f.Fields[i], child)
	}
	parameters := annotations.GetField("type_parameters")
	f.MaxLength = parameters.GetField("string_type_parameters", "max_length").AsInt()
	f.Precision = parameters.GetField("numeric_type_parameters", "precision").AsInt()
	f.Scale = parameters.GetField("numeric_type_parameters", "scale").AsInt()
}

func (st *statement) setOption(ctx context.Context, metadata *api.Table, option zetasql.Node) error {
	selected, err := st.selectRows(ctx, "SELECT "+st.renderNode(option.GetField("value")))
	if err != nil {
		return err
	}
	value := selected.rows[0][0]
	switch name := strings.ToLower(option.GetField("name", "id_string").AsText()); name {
	case "description":
		metadata.Description = value.AsText()
	case "expiration_timestamp":
		metadata.ExpirationTime = value.AsTime().UnixMilli()
	case "partition_expiration_days":
		if metadata.TimePartitioning == nil {
			return newInvalidError("The option %s requires a partitioned table.", name)
		}
		metadata.TimePartitioning.ExpirationMs = value.AsInt() * (24 * time.Hour).Milliseconds()
	default:
		return newInvalidError("The test engine does not model the option %s.", name)
	}
	return nil
}

func (st *statement) dropTable(context.Context) error {
	if kind := st.resolved.GetField("object_type").AsText(); kind != "TABLE" {
		return fmt.Errorf("the test engine does not model DROP %s", kind)
	}
	name := st.fullName(pathOf(st.syntax.GetField("name")))
	st.service.mutex.Lock()
	defer st.service.mutex.Unlock()
	if st.service.tables[name] == nil && !st.syntax.GetField("is_if_exists").AsBool() {
		return notFound("Table", name)
	}
	delete(st.service.tables, name)
	return nil
}
