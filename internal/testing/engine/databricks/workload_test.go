package databricks

import (
	"testing"

	"github.com/snowmend/snowmend/internal/testing/workload"
)

const workloadSyntax = `
{{define "numbers"}}range(0, {{.}}, 1, 2){{end}}
{{define "now_minus_micros"}}timestamp_micros(unix_micros(current_timestamp()) - {{.}}){{end}}
{{define "md5"}}md5({{text .}}){{end}}
{{define "hash_text"}}xxhash64({{.}}){{end}}
{{define "member"}}get_json_object(data, '$.{{.}}'){{end}}
{{define "open_list"}}array(struct({{end}}
{{define "close_list"}})){{end}}
`

// workloadFixture is a workload in a fixture's schema.
type workloadFixture struct {
	fixture
	*workload.Workload
}

func newWorkload(tb testing.TB, size workload.Size) workloadFixture {
	f := newFixture(tb)
	return workloadFixture{f, workload.New(tb, local, f.session, f.table, workloadSyntax, size)}
}

// BenchmarkTenSchemas fills one Parquet table from another, with Spark's own defaults for speed.
// Only apply's ledger and work table are in memory.
func BenchmarkTenSchemas(b *testing.B) {
	if local != nil {
		b.Fatal("the tests have started a Spark that is tuned for tiny tables; add -run '^$'")
	}
	startLocal(b, "-XX:TieredStopAtLevel=4", "-Xmx8g", "-Dspark.master=local[*]", "-Dspark.default.parallelism=4",
		"-Dspark.sql.shuffle.partitions=4", "-Dspark.sql.adaptive.enabled=true", "-Dspark.driver.maxResultSize=0",
		"-Dspark.sql.codegen.wholeStage=true", "-Dspark.sql.codegen.factoryMode=FALLBACK")
	newWorkload(b, workload.GetBenchmarkSize()).BenchmarkMethods(b, func() string { return " USING parquet LOCATION " + local.dialect.QuoteText(b.TempDir()) })
}
