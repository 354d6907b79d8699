package workload_test

import (
	"testing"

	"github.com/snowmend/snowmend/internal/testing/engine"
	"github.com/snowmend/snowmend/internal/testing/engine/trino"
	"github.com/snowmend/snowmend/internal/testing/workload"
	"github.com/snowmend/snowmend/warehouse"
)

const trinoSyntax = `
{{define "numbers"}}(SELECT high + low AS id FROM UNNEST(sequence(0, {{.}}, 1000)) h (high) CROSS JOIN UNNEST(sequence(0, 999)) l (low) WHERE high + low < {{.}}){{end}}
{{define "now_minus_micros"}}date_add('millisecond', -({{.}}) / 1000, current_timestamp(6)){{end}}
{{define "md5"}}lower(to_hex(md5(to_utf8({{text .}})))){{end}}
{{define "hash_text"}}CAST(from_big_endian_64(xxhash64(to_big_endian_64({{.}}))) AS VARCHAR){{end}}
{{define "member"}}json_extract_scalar(data, '$.{{.}}'){{end}}
{{define "open_list"}}ARRAY[ROW({{end}}
{{define "close_list"}})]{{end}}
`

// BenchmarkTrino fills an Iceberg table that is partitioned by day, on a server with the JVM's optimizing compiler.
func BenchmarkTrino(b *testing.B) {
	server, err := trino.StartWithJavaOptions(b.Context(), "-Xmx6G", "-XX:TieredStopAtLevel=4")
	engine.RequireStarted(b, err)
	defer server.Close()
	schemaName, err := server.NewSchema(b.Context())
	if err != nil {
		b.Fatal(err)
	}
	session, err := server.Open(b.Context(), warehouse.Options{})
	if err != nil {
		b.Fatal(err)
	}
	defer session.Close()
	w := workload.New(b, server, session, schemaName, trinoSyntax, workload.GetBenchmarkSize())
	w.BenchmarkMethods(b, func() string { return " WITH (partitioning = ARRAY['day(load_tstamp)'])" })
}
