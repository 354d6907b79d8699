package doctor

import (
	"context"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/snowmend/snowmend/templates"
	"github.com/snowmend/snowmend/warehouse"
)

// Versions identify the software in a bug report.
type Versions struct {
	Snowmend string `json:"snowmend"`
	Go       string `json:"go"`
	Platform string `json:"platform"`
	// Drivers are the versions of the vendors' client libraries, by module path.
	Drivers   map[string]string `json:"drivers"`
	Warehouse string            `json:"warehouse"` // empty without a connection
}

// NewVersions describes the running binary.
func NewVersions(snowmendVersion string) Versions {
	versions := Versions{Snowmend: snowmendVersion, Go: runtime.Version(), Platform: runtime.GOOS + "/" + runtime.GOARCH, Drivers: map[string]string{}}
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, module := range info.Deps {
			if slices.ContainsFunc(templates.ListDialects(), func(dialect string) bool { return strings.Contains(module.Path, dialect) }) {
				versions.Drivers[module.Path] = module.Version
			}
		}
	}
	return versions
}

// ReadVersion returns the warehouse's product name, and its version if it reports one.
func (target Target) ReadVersion(ctx context.Context) string {
	var version string
	sql, err := target.SQL.Render("select_version", nil)
	if err == nil {
		err = target.RunQuery(ctx, warehouse.Statement{SQL: sql, ReadsNoData: true}, func(row warehouse.Row) error {
			version = row[0].String
			return nil
		})
	}
	if err != nil {
		version = "(unknown version)" // no recovery depends on it
	}
	return strings.TrimSpace(target.SQL.Title + " " + version)
}
