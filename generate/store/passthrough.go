package store

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/snowmend/snowmend/generate/check"
	"github.com/snowmend/snowmend/generate/expr"
	"github.com/snowmend/snowmend/generate/failure"
	"github.com/snowmend/snowmend/naming"
	"github.com/snowmend/snowmend/schema"
	"github.com/snowmend/snowmend/schema/loader"
	"github.com/snowmend/snowmend/schema/table"
)

// passThroughColumn is a column of the failed table whose values go on to the target.
type passThroughColumn struct {
	table.Field
	value *expr.Expr // less what the loader skips
}

// listPassThroughColumns lists the failed table's columns, but for the failures and what a load itself writes.
func (l *Layout) listPassThroughColumns() (columns []passThroughColumn) {
	for _, column := range l.Failed.Columns {
		name := strings.ToLower(column.Name)
		if name == table.FailureColumn || name == table.FailureColumn+"_0_0" || name == LoadTstamp || name == LoadDate || column.Generated ||
			name == ImportRowHash || name == ImportID {
			continue
		}
		if value := l.readUnskipped(column); value != nil {
			columns = append(columns, passThroughColumn{column, value})
		}
	}
	return columns
}

func (l *Layout) planPassThrough() {
	l.passThrough = map[string]passThroughColumn{}
	for _, column := range l.listPassThroughColumns() {
		name := strings.ToLower(column.Name)
		l.passThrough[name] = column
		if l.AddColumns && isLoaderColumn(name) && (l.Usage == nil || l.Usage.overflowingColumns[name]) {
			l.planAdditions(name, column.Type)
		}
	}
	for _, column := range l.Table.Columns {
		name := strings.ToLower(column.Name)
		if _, isFilled := l.passThrough[name]; !isFilled && !l.isDestination(name) && column.NotNull && !column.Generated && column.Type.Kind != table.Array && name != LoadTstamp && name != LoadDate {
			l.diagnostics.RejectPlan("%s in %s is NOT NULL, and %s has nothing to fill it with", column.Name, l.Table.Name, l.Failed.Name)
		}
	}
}

// isDestination reports whether some route's data goes to a column.
func (l *Layout) isDestination(name string) bool {
	for _, columns := range l.columns {
		if columns.Event.IsColumn(name) || columns.Entity.IsColumn(name) {
			return true
		}
	}
	return false
}

// isLoaderColumn reports whether a loader would make a column of that name.
func isLoaderColumn(name string) bool {
	_, atomic := table.LookupAtomicColumn(name)
	return atomic || selfDescribing.MatchString(name)
}

// CopyColumn is a target column's value in the failed row, or nil where that has no such column.
func (l *Layout) CopyColumn(live table.Field) *expr.Expr {
	column, found := l.passThrough[strings.ToLower(live.Name)]
	if !found {
		return nil
	}
	return l.NewLoader(nil).CopyValue(column.value, live.Type)
}

// CopyCheck says when a failed row's value in one column does not fit the target.
type CopyCheck struct {
	Live       *table.Field // nil if the target has no such column
	Value      *expr.Expr
	Violations check.Violations
}

// ListCopyChecks has a check for each column that passes through, and for each NOT NULL one that only rules fill.
func (l *Layout) ListCopyChecks() (checks []CopyCheck) {
	liveColumns := make(map[string]*table.Field, len(l.Table.Columns))
	for i, column := range l.Table.Columns {
		liveColumns[strings.ToLower(column.Name)] = &l.Table.Columns[i]
	}
	loader := l.NewLoader(nil)
	for _, field := range l.Failed.Columns {
		name := strings.ToLower(field.Name)
		column, found := l.passThrough[name]
		if !found {
			continue
		}
		live := liveColumns[name]
		if live != nil && (name == "event_id" || name == "collector_tstamp") {
			live = &table.Field{Name: live.Name, Type: live.Type, NotNull: true} // without them, an event has no identity
		}
		checks = append(checks, CopyCheck{live, column.value, loader.CheckCopy(column.value, column.Field, live, schema.Path{{Key: name}})})
	}
	for i, live := range l.Table.Columns {
		name := strings.ToLower(live.Name)
		if _, isCopied := l.passThrough[name]; !isCopied && loader.needsValue(live) && l.isDestination(name) {
			var violations check.Violations
			addConversionViolation(&violations, expr.True, "required", schema.Path{{Key: name}})
			checks = append(checks, CopyCheck{&l.Table.Columns[i], expr.Null(expr.String), violations})
		}
	}
	return checks
}

var modelSuffix = regexp.MustCompile(`^_(\d+)(_recovered_.*)?$`)

// readUnskipped reads a column without the data that the good loader skips. It is nil if that is all of it.
func (l *Layout) readUnskipped(column table.Field) *expr.Expr {
	value, name := expr.Column("", column), strings.ToLower(column.Name)
	entity := strings.HasPrefix(name, "contexts_")
	var versions []string
	for _, skipped := range l.SkipSchemas {
		_, ofSchema, _ := strings.Cut(name, "_")
		suffix, ok := strings.CutPrefix(strings.TrimPrefix(ofSchema, "event_"), naming.NormalizeVendor(skipped.Vendor)+"_"+naming.NormalizeSchemaName(skipped.Name))
		model := modelSuffix.FindStringSubmatch(suffix)
		switch version := skipped.Version; {
		case !ok || model == nil || version.Model != schema.Any && model[1] != fmt.Sprint(version.Model):
		case version.Revision == schema.Any && version.Addition == schema.Any:
			return nil
		default:
			versions = append(versions, failure.VersionPattern(version))
		}
	}
	if len(versions) == 0 {
		return value
	}
	kept := func(version *expr.Expr) *expr.Expr {
		if version == nil {
			return expr.True
		}
		return expr.Not(expr.IsTrue(expr.Regex(l.Dialect.Regex).MatchPattern(version, "^("+strings.Join(versions, "|")+")$")))
	}
	if !entity {
		if version := l.Failed.FindColumn("event_version"); version != nil {
			return expr.If(kept(expr.Column("", *version)), value, nil)
		}
		return value
	}
	entities := expr.BindValue("unskipped", expr.FilterMap("x", ListEntities(value), func(x *expr.Expr) *expr.Expr { return kept(readVersion(x)) }, nil))
	return expr.If(expr.NotEmpty(entities), ConvertEntityList(entities, column.Type), nil)
}

func readVersion(entity *expr.Expr) *expr.Expr {
	if entity.Type.Kind == table.Struct {
		return expr.GetField(entity, loader.VersionField)
	}
	return expr.GetScalarText(expr.GetMember(expr.AsJSON(entity), loader.VersionField))
}

// ListEntities reads an entity column as a list, however it is stored.
func ListEntities(column *expr.Expr) *expr.Expr {
	if column == nil || column.Type.Kind == table.Array {
		return column
	}
	return expr.ListItems(expr.AsJSON(column))
}

// ConvertEntityList is the opposite of ListEntities.
func ConvertEntityList(list *expr.Expr, t table.Type) *expr.Expr {
	if t.Kind == table.Array {
		return list
	}
	return expr.ToUntyped(expr.ArrayOf(list), t)
}
