package query

import (
	"fmt"
	"slices"

	"github.com/snowmend/snowmend/generate/diagnostic"
	"github.com/snowmend/snowmend/generate/expr"
	"github.com/snowmend/snowmend/generate/failure"
	"github.com/snowmend/snowmend/generate/recipe"
	"github.com/snowmend/snowmend/generate/step"
	"github.com/snowmend/snowmend/generate/store"
	"github.com/snowmend/snowmend/schema"
	"github.com/snowmend/snowmend/schema/loader"
	"github.com/snowmend/snowmend/schema/table"
)

// entityReader reads values from a failed row's valid entities, for set.
type entityReader struct {
	*chain
	diagnostics *diagnostic.Collector
	values      map[string]*expr.Expr // by schema and path
}

// readValue is a column of failed_rows with the step's value as JSON. It is NULL unless the event has exactly one such entity.
func (r *entityReader) readValue(s recipe.Step) *expr.Expr {
	key := s.Entity.Schema.String() + " " + s.Entity.Path.String()
	if r.values[key] == nil {
		r.values[key] = r.addRowColumn(fmt.Sprint("entity_value_", len(r.values)+1), r.buildValue(s))
	}
	return r.values[key]
}

func (r *entityReader) buildValue(s recipe.Step) *expr.Expr {
	var counts, values []*expr.Expr
	for _, column := range r.listColumns(s) {
		live := r.Failed.FindColumn(column.Name)
		if live == nil {
			continue
		}
		entities := r.filterVersions(store.ListEntities(expr.Column("", *live)), s.Entity.Schema.Version)
		counts = append(counts, expr.Coalesce(expr.CountItems(entities), expr.Int(0)))
		values = append(values, r.readStoredPath(expr.GetItem(entities, 0), column.Derived, s.Entity.Path, column.IsLegacy))
	}
	value := expr.BindValue("entity_value", expr.Coalesce(values...))
	if value == nil {
		return expr.Null(expr.JSON)
	}
	if len(s.Entity.Path) == 0 && r.Dialect.UntypedColumns {
		value = expr.RemoveMember(value, loader.VersionField)
	}
	isOnly := expr.Compare(expr.ApplyOperator(expr.Plus, counts...), expr.Equal, expr.Int(1))
	return expr.If(expr.And(isOnly, expr.Not(expr.IsJSONType(value, schema.TypeNull))), value, nil)
}

// listColumns lists the columns in which the failed table's loader stores the versions of the step's entity.
func (r *entityReader) listColumns(s recipe.Step) (columns []*store.LoaderColumn) {
	options, criterion := r.Layout.Options, s.Entity.Schema
	options.Target, options.SkipSchemas = r.Failed, nil
	isDeclared, keys := false, options.Schemas.ListMatching(criterion)
	for _, key := range keys {
		source := options.Schemas.FindSchema(key)
		column, err := store.ResolveLoaderColumn(options, source, true)
		if err != nil {
			r.diagnostics.ReportProblem(s.At, "%v", err)
		} else if column != nil && !slices.ContainsFunc(columns, func(other *store.LoaderColumn) bool { return other.Name == column.Name }) {
			columns = append(columns, column)
		}
		if newer := source.SupersededBy; newer != nil && !criterion.MatchesKey(key.WithVersion(*newer)) {
			r.diagnostics.AddWarning(s.At, "Enrich stores %s as %s, which entity does not match; write * in its version", key, newer)
		}
		isDeclared = isDeclared || step.IsDeclaredPath(source.Root, s.Entity.Path)
	}
	if len(keys) == 0 {
		r.diagnostics.ReportProblem(s.At, "the registries have no schema %s, so no event has a valid entity of it", criterion)
	} else if !isDeclared {
		r.diagnostics.ReportProblem(s.At, "%s does not declare the property %s, so not every loader stores it", criterion, s.Entity.Path)
	}
	return columns
}

// filterVersions keeps the entities of a column that have one of the versions. A legacy column has only one.
func (r *entityReader) filterVersions(entities *expr.Expr, version schema.Version) *expr.Expr {
	if version.Revision == schema.Any && version.Addition == schema.Any {
		return entities
	}
	return expr.BindValue("entities", expr.FilterMap("x", entities, func(entity *expr.Expr) *expr.Expr {
		stored := expr.GetField(entity, loader.VersionField)
		if entity.Type.Kind != table.Struct {
			stored = expr.GetScalarText(expr.GetMember(expr.AsJSON(entity), loader.VersionField))
		} else if stored == nil {
			return expr.True
		}
		return r.getRegex().MatchPattern(stored, "^"+failure.VersionPattern(version)+"$")
	}, nil))
}

// readStoredPath is the JSON at a path of tracked keys in a value that a loader stored as the type derived. It is nil if the table has no such field.
func (r *entityReader) readStoredPath(stored *expr.Expr, derived table.Type, path schema.Path, isLegacy bool) *expr.Expr {
	switch {
	case stored == nil || stored.Type.Element != nil && derived.Element == nil:
		return nil
	case derived.Kind == table.JSON && isLegacy && stored.Type.Kind == table.String: // a string is stored without its quotes
		return expr.GetPath(expr.Coalesce(expr.AsJSON(stored), step.ConvertColumn(stored)), path)
	case derived.Kind == table.JSON:
		return expr.GetPath(expr.AsJSON(stored), path)
	case len(path) > 0:
		i := slices.IndexFunc(derived.Fields, func(field table.Field) bool { return slices.Contains(field.Keys, path[0].Key) })
		if i < 0 {
			return nil
		}
		return r.readStoredPath(expr.GetField(stored, derived.Fields[i].Name), derived.Fields[i].Type, path[1:], isLegacy)
	}
	switch stored.Type.Kind {
	case table.Struct:
		object := expr.NewDocument(expr.JSONLiteral("{}"))
		for _, field := range derived.Fields {
			if member := r.readStoredPath(expr.GetField(stored, field.Name), field.Type, nil, isLegacy); member != nil && len(field.Keys) > 0 {
				object.Write(schema.Path{{Key: field.Keys[0]}}, member, false)
			}
		}
		return expr.If(expr.NotNull(stored), object.Read(nil), nil)
	case table.Array:
		items := expr.MapItems("x", stored, func(item *expr.Expr) *expr.Expr {
			return expr.Coalesce(r.readStoredPath(item, *derived.Element, nil, isLegacy), step.NewLiteral(nil))
		})
		if r.Dialect.DropsNullItems { // it stores NULL as an empty array
			return expr.If(expr.NotEmpty(stored), expr.ArrayOf(items), nil)
		}
		return expr.If(expr.NotNull(stored), expr.ArrayOf(items), nil)
	case table.Date:
		return step.ConvertColumn(expr.Cast(stored, expr.String))
	case table.Timestamp, table.ZonedTimestamp:
		return step.ConvertColumn(r.formatMicroseconds(stored))
	}
	return step.ConvertColumn(stored)
}

// formatMicroseconds is expr.ISOText, with three more decimals where they are not zero.
func (r *entityReader) formatMicroseconds(at *expr.Expr) *expr.Expr {
	// The offset makes every time from the year 1 positive, so that its last digits are its microseconds.
	const offset = 100_000_000_000_000_000
	digits := expr.Cast(expr.ApplyOperator(expr.Plus, expr.ToMicros(at), expr.Int(int64(offset))), expr.String)
	micros := r.getRegex().ReplacePattern(r.getRegex().ReplacePattern(digits, `^\d+(\d{3})$`, `\1`), `^000$`, "")
	return expr.Concat(expr.Left(expr.ISOText(at), expr.Int(len("2006-01-02T15:04:05.000"))), micros, expr.Text("Z"))
}
