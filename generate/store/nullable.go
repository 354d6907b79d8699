package store

import (
	"maps"
	"slices"
	"strings"

	"github.com/snowmend/snowmend/generate/check"
	"github.com/snowmend/snowmend/generate/diagnostic"
	"github.com/snowmend/snowmend/generate/expr"
	"github.com/snowmend/snowmend/generate/recipe"
	"github.com/snowmend/snowmend/generate/route"
	"github.com/snowmend/snowmend/schema"
	"github.com/snowmend/snowmend/schema/loader"
	"github.com/snowmend/snowmend/schema/table"
)

// A dialect with HidesNestedNotNull neither shows nor enforces a nested field's NOT NULL, and a NULL there makes the column
// unreadable. A loader drops the constraint only when it stores data of a version that does not require the field. So a field
// that may have the constraint, and that a recovery could leave NULL, counts as NOT NULL until the target has a NULL in it.

// RowTests are conditions on a table's rows, by name.
type RowTests map[string]*expr.Expr

// RowSearch returns the names of the tests that are true for some row.
type RowSearch func(RowTests) (map[string]bool, error)

// nestedPaths are paths that start at a lower-case column name, by their text.
type nestedPaths map[string]schema.Path

func (paths nestedPaths) addPath(path schema.Path) { paths[path.String()] = path }

// FindNullableFields searches the failed table's window and the target, and records the result in options.Usage.
func FindNullableFields(options Options, routes route.Routes, searchFailed, searchTarget RowSearch) error {
	l := newLayout(options, &diagnostic.Collector{})
	copied, tests := l.readLaterVersions(), RowTests{}
	for name, value := range copied {
		tests[name] = HasData(value)
	}
	columnNames, err := searchFailed(tests)
	if err != nil {
		return err
	}
	paths, tests := nestedPaths{}, RowTests{}
	for name := range columnNames {
		paths.addNestedPaths(copied[name].Type, schema.Path{{Key: name}})
	}
	for text, path := range paths {
		tests[text] = testNullAt(copied[path[0].Key], path[1:])
	}
	nullPaths, err := searchFailed(tests)
	if err != nil {
		return err
	}
	maps.DeleteFunc(paths, func(text string, _ schema.Path) bool { return !nullPaths[text] })
	l.Usage.copiedNulls, tests = paths, RowTests{}
	for text, path := range l.listUncertainFields(routes) {
		tests[text] = testNullAt(expr.Column("", *l.Target.FindColumn(path[0].Key)), path[1:])
	}
	l.Usage.storedNulls, err = searchTarget(tests)
	return err
}

// readLaterVersions reads the copied events and entities, less those of a model's first version: a loader that has
// stored any version allows the NULLs of the first. Its keys are the lower-case names of columns that the target has.
func (l *Layout) readLaterVersions() map[string]*expr.Expr {
	isLater := func(version *expr.Expr) *expr.Expr {
		if version == nil {
			return expr.True
		}
		return expr.Not(expr.IsTrue(expr.Contains(version, expr.Text("-0-0"))))
	}
	var eventVersion *expr.Expr
	if column := l.Failed.FindColumn("event_version"); column != nil {
		eventVersion = expr.Column("", *column)
	}
	values := map[string]*expr.Expr{}
	for _, column := range l.listPassThroughColumns() {
		switch name := strings.ToLower(column.Name); {
		case !selfDescribing.MatchString(name) || l.Target.FindColumn(name) == nil:
		case column.Type.Kind == table.Struct:
			values[name] = expr.If(isLater(eventVersion), column.value, nil)
		case column.Type.Kind == table.Array:
			values[name] = expr.FilterMap("x", column.value, func(x *expr.Expr) *expr.Expr { return isLater(expr.GetField(x, loader.VersionField)) }, nil)
		}
	}
	return values
}

// addNestedPaths adds every field and array item below a type.
func (paths nestedPaths) addNestedPaths(t table.Type, path schema.Path) {
	if len(path) > 1 {
		paths.addPath(path)
	}
	if t.Element != nil {
		paths.addNestedPaths(*t.Element, path.AppendItems())
	}
	for _, field := range t.Fields {
		paths.addNestedPaths(field.Type, path.AppendKey(strings.ToLower(field.Name)))
	}
}

// addRelaxedPaths adds what a derived type requires, and a value that is valid for node can lack.
func (paths nestedPaths) addRelaxedPaths(derived table.Type, node *schema.Node, path schema.Path) {
	if node == nil {
		node = &schema.Node{}
	}
	if derived.Element != nil {
		if derived.ElementNotNull && check.AdmitsNull(node.Items) {
			paths.addPath(path.AppendItems())
		}
		paths.addRelaxedPaths(*derived.Element, node.Items, path.AppendItems())
	}
	for _, field := range derived.Fields {
		if field.NotNull && !slices.ContainsFunc(field.Keys, func(key string) bool { return requiresValue(node, key) }) {
			paths.addPath(path.AppendKey(field.Name))
		}
		for _, key := range field.Keys {
			if property := node.FindProperty(key); property != nil {
				paths.addRelaxedPaths(field.Type, property, path.AppendKey(field.Name))
			}
		}
	}
}

// listUncertainFields lists the target's nested fields that may be NOT NULL and that the recovery could leave NULL.
func (l *Layout) listUncertainFields(routes route.Routes) nestedPaths {
	paths := nestedPaths{}
	if l.Usage != nil {
		maps.Copy(paths, l.Usage.copiedNulls)
	}
	for _, r := range routes.FilterBy(func(r *route.Route) bool { return r.Action == route.RepairData }) {
		for _, entity := range []bool{false, true} {
			d, _ := l.resolveDestination(r.Target, entity) // planRouteColumns reports the error
			if d == nil {
				continue
			}
			root := schema.Path{{Key: strings.ToLower(d.Column)}}
			if entity {
				root = root.AppendItems()
			}
			for _, derived := range d.history {
				paths.addRelaxedPaths(derived, r.Target.Root, root)
			}
		}
	}
	maps.DeleteFunc(paths, func(_ string, path schema.Path) bool {
		column := l.Target.FindColumn(path[0].Key)
		return column == nil || testNullAt(expr.Column("", *column), path[1:]) == expr.False
	})
	return paths
}

// testNullAt is true where a stored value has the parent of path, and NULL at path. It is False if its type has no such path.
func testNullAt(value *expr.Expr, path schema.Path) *expr.Expr {
	switch {
	case value == nil:
		return expr.False
	case len(path) == 0:
		return expr.IsNull(value)
	case !path[0].Each:
		return expr.And(expr.NotNull(value), testNullAt(expr.GetField(value, path[0].Key), path[1:]))
	case value.Type.Element == nil:
		return expr.False
	}
	return expr.Any("x", value, func(item *expr.Expr) *expr.Expr { return testNullAt(item, path[1:]) })
}

// assumeNotNull marks the uncertain fields that the target is not known to have a NULL in.
func (l *Layout) assumeNotNull(routes route.Routes) {
	paths := l.listUncertainFields(routes)
	for _, text := range slices.Sorted(maps.Keys(paths)) {
		if l.Usage != nil && l.Usage.storedNulls[text] {
			continue
		}
		column := l.Table.FindColumn(paths[text][0].Key)
		column.Type = withNotNull(column.Type, paths[text][1:])
		l.diagnostics.AddWarning(recipe.Position{}, "%s does not show whether %s is NOT NULL, and a NULL there would make the column unreadable, so an event with no value for it is held "+
			"until a run finds a NULL there in %s; send one valid event without that value", l.Dialect.Title, text, l.Table.Name)
	}
}

// withNotNull returns a copy of t that is NOT NULL at path, which t has.
func withNotNull(t table.Type, path schema.Path) table.Type {
	switch {
	case len(path) == 0:
	case path[0].Each:
		t.Element, t.ElementNotNull = new(withNotNull(*t.Element, path[1:])), t.ElementNotNull || len(path) == 1
	default:
		t.Fields = slices.Clone(t.Fields)
		field := t.FindField(path[0].Key)
		field.Type, field.NotNull = withNotNull(field.Type, path[1:]), field.NotNull || len(path) == 1
	}
	return t
}
