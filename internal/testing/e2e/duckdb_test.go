//go:build cgo

package e2e

import (
	"path/filepath"
	"testing"

	"github.com/snowmend/snowmend/internal/testing/engine/engines"
)

// TestDuckDBsOwnTypes gives either table, or both, JSON and TIMESTAMPTZ columns, in a session far from UTC.
func TestDuckDBsOwnTypes(t *testing.T) {
	engines.RunOnEach(t, func(t *testing.T, target *engines.Target) {
		if target != engines.DuckDB {
			t.Skip("these types are DuckDB's")
		}
		for name, native := range map[string][2]bool{"good": {true, false}, "failed": {false, true}, "both": {true, true}, "neither": {}} {
			for _, directory := range []string{"values", "duplicates"} {
				t.Run(name+"-"+directory, func(t *testing.T) {
					t.Parallel()
					s := readCase(t, filepath.Join(casesDirectory, directory), target.Name)
					s.goodOverrides.Native, s.failedOverrides.Native = native[0], native[1]
					r := loadScenario(t, target, s)
					r.runStatement("SET TimeZone = 'Pacific/Auckland'", nil)
					r.runPrintedSQL(2)
				})
			}
		}
	})
}
