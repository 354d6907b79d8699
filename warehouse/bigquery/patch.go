package bigquery

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	bq "cloud.google.com/go/bigquery"

	"github.com/snowmend/snowmend/schema/table"
	"github.com/snowmend/snowmend/warehouse"
)

// PatchSchema adds columns by DDL, which does not resend the schema, and nested fields through the API.
// It skips those that exist, so it can be repeated after a lost reply.
func (s *session) PatchSchema(ctx context.Context, name table.Name, additions []table.Addition) error {
	name.Catalog = cmp.Or(name.Catalog, s.client.Project())
	var columns []table.Field
	var nestedFields []table.Addition
	for _, addition := range additions {
		if len(addition.Parents) == 0 {
			columns = append(columns, addition.Field)
		} else {
			nestedFields = append(nestedFields, addition)
		}
	}
	if len(columns) > 0 {
		sql, err := s.dialect.Render("add_columns", table.Table{Name: name, Columns: columns})
		if err != nil {
			return err
		}
		if err := s.RunStatement(ctx, warehouse.Statement{SQL: sql, ReadsNoData: true}); err != nil {
			return err
		}
	}
	if len(nestedFields) == 0 {
		return nil
	}
	return s.addNestedFields(ctx, name, nestedFields)
}

// addNestedFields patches the current schema under its etag, so that a column which the loader adds meanwhile is kept.
func (s *session) addNestedFields(ctx context.Context, name table.Name, additions []table.Addition) error {
	for range maxCallAttempts {
		table, err := callWithRetry(ctx, func(ctx context.Context) (*tableResource, error) { return s.rest.getTable(ctx, name) })
		if err != nil {
			return wrapTableError(ctx, name, err)
		}
		changed := false
		for _, addition := range additions {
			added, err := addNestedField(table.Schema, addition)
			if err != nil {
				return fmt.Errorf("%w: %s %w", warehouse.ErrTableChanged, name, err)
			}
			changed = changed || added
		}
		if !changed {
			return nil
		}
		omitPolicyTags(table.Schema)
		_, err = callWithRetry(ctx, func(ctx context.Context) (*tableResource, error) { return s.rest.patchSchema(ctx, name, table) })
		if err == nil {
			return nil
		}
		if getHTTPStatus(err) != http.StatusPreconditionFailed {
			return wrapTableError(ctx, name, err)
		}
	}
	return fmt.Errorf("%w: %s keeps changing while columns are added to it", warehouse.ErrTransient, name)
}

// jsonRecord is a schema or one of its fields, as decoded from the API's JSON.
type jsonRecord map[string]any

func (r jsonRecord) listFields() []jsonRecord {
	items, _ := r["fields"].([]any) // absent for a scalar
	fields := make([]jsonRecord, len(items))
	for i, item := range items {
		fields[i], _ = item.(map[string]any)
	}
	return fields
}

func (r jsonRecord) findField(name string) jsonRecord {
	for _, field := range r.listFields() {
		if fieldName, _ := field["name"].(string); strings.EqualFold(fieldName, name) {
			return field
		}
	}
	return nil
}

func addNestedField(record jsonRecord, addition table.Addition) (added bool, err error) {
	for _, parent := range addition.Parents {
		if record = record.findField(parent.Name); record["fields"] == nil {
			return false, fmt.Errorf("has no record %s", parent.Name)
		}
	}
	if record.findField(addition.Field.Name) != nil {
		return false, nil
	}
	field := BuildFieldSchema(addition.Field)
	field.Required = false // the existing rows have no value for it
	encoded, err := bq.Schema{field}.ToJSONFields()
	if err != nil {
		return false, err
	}
	var newFields []any
	if err := json.Unmarshal(encoded, &newFields); err != nil {
		return false, err
	}
	fields, _ := record["fields"].([]any)
	record["fields"] = append(fields, newFields...)
	return true, nil
}

// omitPolicyTags avoids the permission bigquery.tables.setCategory. BigQuery keeps the tags that a patch omits.
func omitPolicyTags(record jsonRecord) {
	delete(record, "policyTags")
	for _, field := range record.listFields() {
		omitPolicyTags(field)
	}
}
