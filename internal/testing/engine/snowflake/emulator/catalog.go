//go:build cgo

package emulator

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

// Database is the one database that the emulator has.
const Database = "SNOWPLOW"

// defaultLength is the length in the catalog of a VARCHAR with no length.
const defaultLength = 16777216

type tableName struct{ schema, table string }

// table is never changed once it is in the catalog; an ALTER replaces it.
type table struct {
	name      tableName
	storage   string // its name in DuckDB, where its columns are c0, c1 and so on
	columns   []definition
	comment   string
	temporary bool
}

type definition struct {
	dataType
	name     string
	notNull  bool
	computed node // for a virtual column
}

func (t *table) findColumnIndex(name string) int {
	return slices.IndexFunc(t.columns, func(d definition) bool { return d.name == name })
}

// catalog holds the schemas and the tables that all sessions see.
type catalog struct {
	ddl     sync.Mutex // held for a whole DDL statement that other sessions can see
	schemas sync.Map   // by name
	tables  sync.Map   // *table by tableName
	made    atomic.Int64
}

// views are the parts of INFORMATION_SCHEMA that the emulator keeps, as DuckDB tables.
var views = []*table{
	newCatalogView("TABLES", "TABLE_TYPE COMMENT", ""),
	newCatalogView("COLUMNS", "COLUMN_NAME DATA_TYPE IS_NULLABLE KIND", "ORDINAL_POSITION CHARACTER_MAXIMUM_LENGTH NUMERIC_PRECISION NUMERIC_SCALE"),
}

func newCatalogView(name, texts, numbers string) *table {
	t := &table{name: tableName{"INFORMATION_SCHEMA", name}, storage: "catalog_" + name}
	for name := range strings.FieldsSeq("TABLE_CATALOG TABLE_SCHEMA TABLE_NAME " + texts) {
		t.columns = append(t.columns, definition{dataType: textType, name: name})
	}
	for name := range strings.FieldsSeq(numbers) {
		t.columns = append(t.columns, definition{dataType: integerType, name: name})
	}
	return t
}

func (t *table) createSQL() string {
	columns := make([]string, len(t.columns))
	for i, defined := range t.columns {
		columns[i] = fmt.Sprintf("c%d %s%s", i, defined.getDuckDBType(), selectIf(defined.notNull, " NOT NULL", ""))
	}
	return "CREATE TABLE " + t.storage + " (" + strings.Join(columns, ", ") + ")"
}

func raiseNotFound(objectKind, name string) {
	raiseError(2003, selectIf(objectKind == "Object", "42S02", "02000"), "SQL compilation error:\n%s '%s' does not exist or not authorized.", objectKind, name)
}

// qualifyName completes a table's name, and checks that its schema exists.
func (s *session) qualifyName(n node) tableName {
	name := tableName{cmp.Or(n.getChild("db").getName(), s.schema), n.getChild("this").getName()}
	if database := cmp.Or(n.getChild("catalog").getName(), s.database); database != Database {
		raiseNotFound("Database", database)
	}
	if _, ok := s.server.catalog.schemas.Load(name.schema); !ok {
		raiseNotFound("Schema", Database+"."+name.schema)
	}
	return name
}

// findTable finds a table, or nil. A temporary table hides a permanent one.
func (s *session) findTable(name tableName) *table {
	if t := s.temporary[name]; t != nil {
		return t
	}
	found, _ := s.server.catalog.tables.Load(name)
	t, _ := found.(*table)
	return t
}

func (s *session) requireTable(n node) *table {
	name := s.qualifyName(n)
	t := s.findTable(name)
	if t == nil {
		raiseNotFound("Object", Database+"."+name.schema+"."+name.table)
	}
	return t
}

// registerTable adds t to the catalog, replacing any table of the same name.
func (s *session) registerTable(ctx context.Context, t *table) {
	if t.temporary {
		s.temporary[t.name] = t
		return
	}
	key := []any{Database, t.name.schema, t.name.table}
	var columns []any
	for i, c := range t.columns {
		size := func(applies kind, size int) any {
			return selectIf[any](c.hasKind(applies), fmt.Sprint(size), jsonNull{})
		}
		columns = append(columns, slices.Concat(key, []any{
			c.name, string(c.kind), selectIf(c.notNull, "NO", "YES"), selectIf(c.computed == nil, "COLUMN", "VIRTUAL_COLUMN"),
			fmt.Sprint(i + 1), size(text, cmp.Or(c.length, defaultLength)), size(number, c.precision), size(number, c.scale),
		}))
	}
	s.replaceViewRows(ctx, t.name, []any{append(key, "BASE TABLE", selectIf[any](t.comment == "", jsonNull{}, t.comment))}, columns)
	s.server.catalog.tables.Store(t.name, t)
}

func (s *session) dropTable(ctx context.Context, t *table) {
	if t.temporary {
		delete(s.temporary, t.name)
	} else {
		s.server.catalog.tables.Delete(t.name)
		s.replaceViewRows(ctx, t.name, nil, nil)
	}
	s.execSQL(ctx, "DROP TABLE "+t.storage)
}

// replaceViewRows replaces a table's rows in each of the views.
func (s *session) replaceViewRows(ctx context.Context, name tableName, rows ...[]any) {
	ctx = context.WithoutCancel(ctx)
	s.execSQL(ctx, "BEGIN")
	for i, view := range views {
		s.execSQL(ctx, "DELETE FROM "+view.storage+" WHERE c1 = ? AND c2 = ?", name.schema, name.table)
		fields := make([]string, len(view.columns))
		for j := range fields {
			fields[j] = fmt.Sprintf("r[%d]", j+1)
		}
		s.execSQL(ctx, fmt.Sprintf(`INSERT INTO %s SELECT %s FROM unnest(from_json(?, '[["VARCHAR"]]')) AS t(r)`,
			view.storage, strings.Join(fields, ", ")), formatJSON(rows[i], wireFormat))
	}
	s.execSQL(ctx, "COMMIT")
}
