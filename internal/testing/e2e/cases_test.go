//go:build cgo

package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/snowmend/snowmend/generate"
	"github.com/snowmend/snowmend/generate/store"
	"github.com/snowmend/snowmend/internal/testing/engine/engines"
	"github.com/snowmend/snowmend/schema/table"
	"github.com/snowmend/snowmend/templates"
)

const casesDirectory = "../../../testdata/cases"

func TestCases(t *testing.T) {
	engines.RunOnEach(t, func(t *testing.T, target *engines.Target) {
		for _, entry := range requireValue(os.ReadDir(casesDirectory)) {
			t.Run(entry.Name(), func(t *testing.T) {
				t.Parallel()
				s := readCase(t, filepath.Join(casesDirectory, entry.Name()), target.Name)
				if s == nil {
					t.Skip("this case is about another warehouse")
				}
				loadScenario(t, target, s).runPrintedSQL(2)
			})
		}
	})
}

// renderInsert renders the INSERT of planOffline.
func (s *scenario) renderInsert(t *testing.T, target *engines.Target) (string, error) {
	t.Helper()
	plan, err := s.planOffline(t, target)
	if err != nil {
		return "", err
	}
	return plan.Statements.RenderInsert()
}

// planOffline plans a scenario with no engine, as sql --columns does.
func (s *scenario) planOffline(t *testing.T, target *engines.Target) (*generate.Plan, error) {
	t.Helper()
	w, err := s.buildFixture(s.getStyle(target))
	requireNoError(t, err)
	w.good.Name, w.failed.Name = table.Name{Schema: "atomic", Name: "events"}, table.Name{Schema: "atomic_failed", Name: "events"}
	input := s.buildInput(target, w.good, w.failed)
	applyCatalogTypes(t, w.good, input.Dialect)
	applyCatalogTypes(t, w.failed, input.Dialect)
	return generate.New(input)
}

// applyCatalogTypes returns a modelled table the names and types that the warehouse would report for it.
func applyCatalogTypes(t *testing.T, definition *table.Table, dialect *templates.Dialect) {
	t.Helper()
	definition.Name = table.Name{Schema: dialect.FoldName(definition.Name.Schema), Name: dialect.FoldName(definition.Name.Name)}
	for i, column := range definition.Columns {
		if !dialect.StoresJSON {
			column.Type = store.JSONAsText(column.Type)
		}
		stored, err := dialect.GetStoredType(column.Type)
		requireNoError(t, err)
		definition.Columns[i].Name, definition.Columns[i].Type = dialect.FoldName(column.Name), stored
	}
}
