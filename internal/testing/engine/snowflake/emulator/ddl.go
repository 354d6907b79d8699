//go:build cgo

package emulator

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

func (s *scope) executeCreate(ctx context.Context, n node) {
	session, catalog := s.session, &s.session.server.catalog
	if !slices.ContainsFunc(n.getChild("properties").getList("expressions"), func(p node) bool { return p.getClass() == "TemporaryProperty" }) {
		catalog.ddl.Lock()
		defer catalog.ddl.Unlock()
	}
	switch statement := n.getClass() + " " + strings.ToUpper(n.getText("kind")); statement {
	case "Create SCHEMA":
		if _, existed := catalog.schemas.LoadOrStore(n.getChild("this").getChild("db").getName(), true); existed && !n.hasArg("exists") {
			raiseError(2002, "42710", "SQL compilation error:\nObject already exists.")
		}
	case "Drop SCHEMA":
		name := n.getChild("this").getChild("db").getName()
		catalog.schemas.Delete(name)
		for _, t := range catalog.tables.Range {
			if t := t.(*table); t.name.schema == name {
				session.dropTable(ctx, t)
			}
		}
	case "Create TABLE":
		s.createTable(ctx, n)
	case "Drop TABLE":
		if !n.hasArg("exists") || session.findTable(session.qualifyName(n.getChild("this"))) != nil {
			session.dropTable(ctx, session.requireTable(n.getChild("this")))
		}
	case "Comment TABLE":
		commented := *session.requireTable(n.getChild("this"))
		commented.comment = unescapeLiteral(n.getChild("expression").getText("this"))
		session.registerTable(ctx, &commented)
	case "Alter TABLE":
		s.addColumns(ctx, n)
	default:
		rejectStatement("the emulator does not accept %s", statement)
	}
}

func (s *scope) createTable(ctx context.Context, n node) {
	session, named := s.session, n.getChild("this")
	constructed := &table{
		name:    session.qualifyName(selectIf(named.getClass() == "Schema", named.getChild("this"), named)),
		storage: fmt.Sprint("t", session.server.catalog.made.Add(1)),
	}
	for _, defined := range named.getList("expressions") {
		constructed.addColumn(readDefinition(defined))
	}
	for _, property := range n.getChild("properties").getList("expressions") {
		switch property.getClass() {
		case "TemporaryProperty":
			constructed.temporary = true
		case "SchemaCommentProperty":
			constructed.comment = unescapeLiteral(property.getChild("this").getText("this"))
		case "LikeProperty":
			constructed.columns = session.requireTable(property.getChild("this")).columns
		}
	}
	old := session.findTable(constructed.name)
	switch {
	case n.hasArg("exists") && n.hasArg("replace"):
		rejectStatement("options IF NOT EXISTS and OR REPLACE are incompatible.")
	case old == nil || old.temporary != constructed.temporary:
		old = nil
	case n.hasArg("exists"):
		return
	case !n.hasArg("replace"):
		raiseError(2002, "42710", "SQL compilation error:\nObject '%s' already exists.", constructed.name.table)
	}
	var fill string
	if n.hasArg("expression") {
		fill = s.fillNew(constructed, s.newChildScope().translateQuery(n.getChild("expression")))
	}
	session.execSQL(ctx, constructed.createSQL())
	if fill != "" {
		session.execSQL(ctx, fill)
	}
	if old != nil {
		session.dropTable(ctx, old)
	}
	session.registerTable(ctx, constructed)
}

// fillNew takes a new table's columns from its query, unless it lists its own.
func (s *scope) fillNew(constructed *table, rows relation) string {
	if constructed.columns == nil {
		for _, c := range rows.columns {
			if c.name == "" {
				raiseError(2022, "42601", "SQL compilation error:\nMissing column specification")
			}
			constructed.addColumn(definition{dataType: selectIf(c.hasKind(null), textType, c.dataType), name: c.name})
		}
	}
	indexes := make([]int, len(constructed.columns))
	for i := range indexes {
		indexes[i] = i
	}
	return s.buildInsert(constructed, indexes, rows)
}

func (t *table) addColumn(defined definition) {
	if t.findColumnIndex(defined.name) >= 0 {
		raiseError(1430, "42601", "SQL compilation error:\ncolumn '%s' already exists", defined.name)
	}
	t.columns = append(slices.Clip(t.columns), defined)
}

func readDefinition(n node) definition {
	if n.getClass() != "ColumnDef" {
		rejectStatement("expected a column and its type")
	}
	defined := definition{dataType: readType(n.getChild("kind")), name: n.getChild("this").getName()}
	for _, constraint := range n.getList("constraints") {
		if constraint := constraint.getChild("kind"); constraint.getClass() == "NotNullColumnConstraint" {
			defined.notNull = true
		} else {
			defined.computed = constraint.getChild("this")
		}
	}
	return defined
}

func (s *scope) addColumns(ctx context.Context, n node) {
	altered := *s.session.requireTable(n.getChild("this"))
	for _, action := range n.getList("actions") {
		defined := readDefinition(action)
		if action.hasArg("exists") && altered.findColumnIndex(defined.name) >= 0 {
			continue
		}
		if defined.notNull {
			rejectStatement("the emulator adds only nullable columns")
		}
		altered.addColumn(defined)
		s.session.execSQL(ctx, fmt.Sprintf("ALTER TABLE %s ADD COLUMN c%d %s", altered.storage, len(altered.columns)-1, defined.getDuckDBType()))
	}
	s.session.registerTable(ctx, &altered)
}
