// Package workload generates failed events with SQL on an engine, and times the ways to recover them.
package workload

import (
	"bytes"
	_ "embed"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"text/template"
	"time"

	"github.com/snowmend/snowmend/internal/testing/engine"
	"github.com/snowmend/snowmend/schema/table"
	"github.com/snowmend/snowmend/templates"
	"github.com/snowmend/snowmend/warehouse"
)

//go:embed workload.tmpl
var sharedTemplates string

// Size counts a workload's failed events, their schemas, and the columns of their valid entities.
type Size struct{ Rows, Schemas, Siblings int }

var benchmarkRows = flag.Int("rows", 200_000, "how many failed events the benchmark recovers")

// A warehouse's JVM is warm, and here the JIT compiler still takes a core during the second run.
var warmUpCount = flag.Int("warm-ups", 2, "how many untimed runs of each method the benchmark starts with")

// GetBenchmarkSize is the size that the docs' figures are for, unless -rows is set.
func GetBenchmarkSize() Size { return Size{Rows: *benchmarkRows, Schemas: 10, Siblings: 20} }

// Workload is a schema for a failed table and a good one, and a directory in which the built binary can recover the events.
type Workload struct {
	tb        testing.TB
	engine    engine.Engine
	session   warehouse.Warehouse
	templates *template.Template
	Directory string

	// These are for workload.tmpl.
	Size
	SchemaName, Failure, GoodColumns, FailedColumns string
	Atomic                                          []table.Field
	IntervalMicros                                  int64
}

// New builds the binary and writes its files. syntax defines the templates that workload.tmpl lists.
func New(tb testing.TB, server engine.Engine, session warehouse.Warehouse, schemaName table.Name, syntax string, size Size) *Workload {
	w := &Workload{
		tb: tb, engine: server, session: session, Directory: tb.TempDir(), Size: size, SchemaName: schemaName.WithName("").String(),
		Failure: table.FailureColumn, IntervalMicros: (6 * 24 * time.Hour).Microseconds() / int64(size.Rows),
	}
	dialect, err := templates.LoadDialect(session.GetDialectName())
	w.requireNoError(err)
	w.defineColumns(dialect)
	castToText := func(sql string) string {
		return fmt.Sprintf("CAST(%s AS %s)", sql, dialect.TypeName(table.Type{Kind: table.String}))
	}
	w.templates = template.Must(template.New("").Funcs(template.FuncMap{"text": castToText}).Parse(sharedTemplates + syntax))
	w.WriteFile("recipe.yaml", w.RenderTemplate("recipe", w))
	w.WriteFile("snowmend.yaml", fmt.Sprintf("{good: %[1]s.events, failed: %[1]s.failed, iglu: ., pii: none}", w.SchemaName))
	for i := range size.Schemas {
		w.WriteFile(fmt.Sprintf("schemas/com.example/thing%d/jsonschema/1-0-0", i), w.RenderTemplate("schema", i))
	}
	if output, err := exec.Command("go", "build", "-o", w.Directory, "github.com/snowmend/snowmend/cmd/snowmend").CombinedOutput(); err != nil {
		tb.Fatalf("%v\n%s", err, output)
	}
	return w
}

func (w *Workload) defineColumns(dialect *templates.Dialect) {
	typeNames := table.TypeNames{"TEXT": table.String, "INT": table.Int32, "LONG": table.Int64, "DOUBLE": table.Double, "BOOL": table.Bool, "TIME": table.Timestamp}
	defineEntities := func(name, fields string) table.Field {
		t, err := table.ParseType("STRUCT(_schema_version TEXT, "+fields+")[]", typeNames)
		w.requireNoError(err)
		return table.Field{Name: name, Type: t}
	}
	for _, column := range table.ListAtomicColumns() {
		w.Atomic = append(w.Atomic, table.Field{Name: column.Name, Type: column.Type})
	}
	good := slices.Clone(w.Atomic)
	for i := range w.Siblings {
		good = append(good, defineEntities(fmt.Sprintf("contexts_com_example_sibling%d_1", i), "id TEXT, label TEXT, score LONG"))
	}
	failed := append(slices.Clone(good), defineEntities(w.Failure,
		"component_name TEXT, component_version TEXT, data TEXT, errors TEXT[], failure_type TEXT, schema TEXT, timestamp TIME"))
	for i := range w.Schemas {
		good = append(good, defineEntities(fmt.Sprintf("contexts_com_example_thing%d_1", i),
			"category TEXT, coupon TEXT, currency TEXT, id LONG, in_stock BOOL, name TEXT, position INT, price DOUBLE, quantity INT, sku TEXT"))
	}
	var err error
	w.GoodColumns, err = dialect.Render("column_definitions", good)
	w.requireNoError(err)
	w.FailedColumns, err = dialect.Render("column_definitions", failed)
	w.requireNoError(err)
}

func (w *Workload) requireNoError(err error) {
	w.tb.Helper()
	if err != nil {
		w.tb.Fatal(err)
	}
}

// RenderTemplate renders a template of workload.tmpl.
func (w *Workload) RenderTemplate(name string, data any) string {
	var text strings.Builder
	w.requireNoError(w.templates.ExecuteTemplate(&text, name, data))
	return text.String()
}

// WriteFile writes a file in Directory.
func (w *Workload) WriteFile(name, text string) {
	path := filepath.Join(w.Directory, name)
	w.requireNoError(os.MkdirAll(filepath.Dir(path), 0o755))
	w.requireNoError(os.WriteFile(path, []byte(text), 0o644))
}

func (w *Workload) runStatement(sql string) {
	w.tb.Helper()
	w.requireNoError(w.session.RunStatement(w.tb.Context(), warehouse.Statement{SQL: sql}))
}

// ExecuteTemplate runs a template's statements, each with the clause after it.
func (w *Workload) ExecuteTemplate(name, clause string) {
	w.tb.Helper()
	for sql := range strings.SplitSeq(w.RenderTemplate(name, w), ";") {
		w.runStatement(sql + clause)
	}
}

// BuildCommand returns the command that runs the binary in Directory.
func (w *Workload) BuildCommand(arguments string) *exec.Cmd {
	w.tb.Helper()
	env, err := w.engine.ListEnvironment(w.tb.Context())
	w.requireNoError(err)
	command := exec.Command(filepath.Join(w.Directory, "snowmend"), strings.Fields(arguments)...)
	command.Dir, command.Env = w.Directory, env
	return command
}

// RunSnowmend runs the binary, which has to succeed, and returns its standard output.
func (w *Workload) RunSnowmend(arguments string) []byte {
	w.tb.Helper()
	var log bytes.Buffer
	command := w.BuildCommand(arguments)
	command.Stderr = &log
	output, err := command.Output()
	if err != nil {
		w.tb.Fatalf("snowmend %s: %v\n%s%s", arguments, err, output, &log)
	}
	return output
}

// AssertEventCount asserts that a table has expectedCount rows, with as many event ids.
func (w *Workload) AssertEventCount(tableName string, expectedCount int) {
	w.tb.Helper()
	sql := fmt.Sprintf("SELECT count(*), count(DISTINCT event_id) FROM %s.%s", w.SchemaName, tableName)
	w.requireNoError(w.session.RunQuery(w.tb.Context(), warehouse.Statement{SQL: sql}, func(row warehouse.Row) error {
		if expected := fmt.Sprint(expectedCount); row[0].String != expected || row[1].String != expected {
			w.tb.Errorf("%s has %s rows and %s event ids, expected %s", tableName, row[0].String, row[1].String, expected)
		}
		return nil
	}))
}

// BenchmarkMethods times four ways of filling the good table. getTableOptions returns the end of a CREATE TABLE.
func (w *Workload) BenchmarkMethods(b *testing.B, getTableOptions func() string) {
	w.ExecuteTemplate("create_failed", getTableOptions())
	w.ExecuteTemplate("fill_failed", "")
	for _, method := range []string{"copy", "guide", "sql", "apply"} {
		b.Run(fmt.Sprint(method, "/", w.Rows), func(b *testing.B) {
			w.tb = b
			fillGoodTable := func() {
				b.StopTimer()
				for _, tableName := range []string{"events", "snowmend_lock_events", "snowmend_keys"} {
					w.runStatement("DROP TABLE IF EXISTS " + w.SchemaName + "." + tableName)
				}
				w.ExecuteTemplate("create_good", getTableOptions())
				b.StartTimer()
				switch method {
				case "apply":
					w.RunSnowmend("apply recipe.yaml --yes")
				case "sql":
					b.StopTimer()
					sql := strings.TrimSuffix(string(w.RunSnowmend("sql recipe.yaml")), ";\n")
					b.StartTimer()
					w.runStatement(sql)
				default:
					w.ExecuteTemplate(method, "")
				}
			}
			for range *warmUpCount {
				fillGoodTable()
			}
			for b.Loop() {
				fillGoodTable()
			}
			w.AssertEventCount("events", w.Rows)
		})
	}
}
