package importer

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/snowmend/snowmend/generate/store"
	"github.com/snowmend/snowmend/internal/simulate"
	"github.com/snowmend/snowmend/schema"
	"github.com/snowmend/snowmend/schema/iglu"
	"github.com/snowmend/snowmend/schema/table"
)

// columnKey is a schema URI, and whether it is used as an entity.
type columnKey struct {
	uri      string
	isEntity bool
}

// column is how one schema version's data is stored.
type column struct {
	key    schema.Key
	schema *schema.Schema // nil if no registry has it
	// name is in lower case, and empty for data that the loader leaves out.
	name          string
	derived       table.Type
	encoder       encoder
	schemaVersion string // the value of an entity's version field, if it has one
	// err is an unreadableError if the data cannot be stored.
	err error
}

// columnPlanner maps schemas to the columns that the good table's loader would use. It is safe for concurrent use.
type columnPlanner struct {
	resolver *iglu.Resolver
	layout   store.Options

	mutex   sync.Mutex
	columns map[columnKey]*column
	// planned is the table with every column and field that the rows so far require.
	planned table.Table
}

// listPlannedColumns returns a copy of the planned table's columns.
func (p *columnPlanner) listPlannedColumns() []table.Field {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return slices.Clone(p.planned.Columns)
}

// resolveColumn fails only if the import cannot continue.
func (p *columnPlanner) resolveColumn(ctx context.Context, key columnKey) (*column, error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if resolved := p.columns[key]; resolved != nil {
		return resolved, nil
	}
	resolved := &column{encoder: encoder{dialect: p.layout.Dialect}}
	if err := p.planColumn(ctx, resolved, key); errors.Is(err, iglu.ErrUnreachable) || ctx.Err() != nil {
		return nil, errors.Join(ctx.Err(), err)
	} else if err != nil {
		resolved.err = unreadableError(err.Error())
	}
	p.columns[key] = resolved
	return resolved, nil
}

func (p *columnPlanner) planColumn(ctx context.Context, resolved *column, key columnKey) (err error) {
	if resolved.key, err = schema.ParseKey(key.uri); err != nil {
		return errors.New("an event or entity has a malformed schema URI")
	}
	layout := p.layout
	layout.Failed = &p.planned
	if layout.Schemas = simulate.FindBuiltinSchemas(resolved.key); layout.Schemas == nil {
		layout.Schemas, err = p.resolver.CollectSchemas(ctx, []schema.Criterion{resolved.key.ToCriterion()})
	}
	if key.uri == simulate.FailureURI { // it is never copied, so the good loader's settings do not apply
		layout.Target, layout.SkipSchemas, layout.LegacySchemas = &table.Table{}, nil, nil
	}
	resolved.schema = layout.Schemas.FindSchema(resolved.key)
	target := resolved.schema
	if target == nil {
		switch {
		case errors.Is(err, iglu.ErrUnreachable):
			return err
		case slices.ContainsFunc(layout.SkipSchemas, func(skipped schema.Criterion) bool { return skipped.MatchesKey(resolved.key) }):
			return nil
		case !layout.Dialect.UntypedColumns:
			return err
		}
		target = &schema.Schema{Key: resolved.key}
	}
	stored, err := store.ResolveLoaderColumn(layout, target, key.isEntity)
	if stored == nil || err != nil {
		return err
	}
	required := stored.Field
	if p.planned.FindColumn(required.Name) == nil && resolved.schema != nil && simulate.FindBuiltinSchemas(resolved.key) == nil {
		required = p.extendForAllVersions(ctx, layout, required, resolved.key, key.isEntity)
	}
	if err := p.addColumn(required); err != nil {
		return fmt.Errorf("%s: %w", resolved.key, err)
	}
	resolved.name, resolved.derived, resolved.encoder.isLegacy = strings.ToLower(stored.Name), stored.Derived, stored.IsLegacy
	if key.isEntity && !stored.IsLegacy {
		resolved.schemaVersion = resolved.key.Version.String()
	}
	return nil
}

// extendForAllVersions gives a new column the fields of every published version of key's model, since some warehouses cannot add them later.
// It skips the versions that it cannot read: a row that has one reports the error.
func (p *columnPlanner) extendForAllVersions(ctx context.Context, layout store.Options, required table.Field, key schema.Key, isEntity bool) table.Field {
	layout.Schemas, _ = p.resolver.CollectSchemas(ctx, []schema.Criterion{toModelCriterion(key)})
	for _, version := range layout.Schemas.ListMatching(toModelCriterion(key)) {
		if stored, _ := store.ResolveLoaderColumn(layout, layout.Schemas.FindSchema(version), isEntity); stored != nil && stored.Name == required.Name {
			required, _ = store.ExtendColumn(required, stored.Type)
		}
	}
	return required
}

// toModelCriterion matches every version with key's model.
func toModelCriterion(key schema.Key) schema.Criterion {
	return key.WithVersion(schema.Version{Model: key.Version.Model, Revision: schema.Any, Addition: schema.Any}).ToCriterion()
}

func (p *columnPlanner) addColumn(required table.Field) error {
	required.Type = makeNullable(required.Type)
	planned := p.planned.FindColumn(required.Name)
	switch {
	case planned == nil:
		p.planned.Columns = append(p.planned.Columns, required)
	case !canStore(planned.Type, required.Type):
		return fmt.Errorf("the column %s has another type, so the schema has changed or shares its column with another; import into a new table", planned.Name)
	default:
		*planned, _ = store.ExtendColumn(*planned, required.Type)
	}
	return nil
}

// makeNullable drops the constraints of nested fields, which a later version of a schema may not meet.
func makeNullable(t table.Type) table.Type {
	if t.Element != nil {
		t.Element = new(makeNullable(*t.Element))
	}
	t.Fields = slices.Clone(t.Fields)
	for i, field := range t.Fields {
		t.Fields[i] = table.Field{Name: field.Name, Type: makeNullable(field.Type)}
	}
	return t
}

// canStore reports whether existing holds every value of required exactly, once it has the fields that it lacks.
func canStore(existing, required table.Type) bool {
	if existing.Kind != required.Kind || existing.Scale < required.Scale || existing.Precision-existing.Scale < required.Precision-required.Scale {
		return false
	}
	return (required.Element == nil || canStore(*existing.Element, *required.Element)) && !slices.ContainsFunc(required.Fields, func(field table.Field) bool {
		existingField := existing.FindField(field.Name)
		return existingField != nil && !canStore(existingField.Type, field.Type)
	})
}
