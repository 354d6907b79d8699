//go:build cgo && unix

package main

import (
	"cmp"
	"context"
	"embed"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"text/template"
	"time"

	"github.com/snowmend/snowmend/schema/export"
	"github.com/snowmend/snowmend/schema/table"
	"github.com/snowmend/snowmend/templates"
	"github.com/snowmend/snowmend/warehouse"
	"github.com/snowmend/snowmend/warehouse/duckdb"
)

//go:embed files
var files embed.FS

const database = "events.duckdb"

// The failed rows were loaded in the six days from windowStart, and the good ones up to a day later.
var windowStart = time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)

// atomicExpressions is what a web event has in its atomic columns, as SQL over the row's number i and time t. The others are NULL.
var atomicExpressions = map[string]string{
	"event_id": "uuid()::VARCHAR", "event_fingerprint": "md5(random()::VARCHAR)",
	"collector_tstamp": "t - INTERVAL 2 SECOND", "etl_tstamp": "t - INTERVAL 1 SECOND", "derived_tstamp": "t - INTERVAL 3 SECOND",
	"dvce_created_tstamp": "t - INTERVAL 4 SECOND", "dvce_sent_tstamp": "t - INTERVAL 3 SECOND", "load_tstamp": "t",
	"app_id": "'shop'", "platform": "'web'", "event": "'page_view'", "name_tracker": "'sp'", "v_tracker": "'js-4.6.0'",
	"v_collector": "'ssc-3.4.0'", "v_etl": "'enrich-6.10.0'", "event_vendor": "'com.snowplowanalytics.snowplow'",
	"event_name": "'page_view'", "event_format": "'jsonschema'", "event_version": "'1-0-0'",
	"user_id": "'user-' || hash(i) % 50000", "user_ipaddress": "'203.0.113.' || hash(i) % 250",
	"domain_userid": "md5((i // 9)::VARCHAR)", "network_userid": "md5((i // 7)::VARCHAR)", "domain_sessionid": "md5((i // 5)::VARCHAR)",
	"domain_sessionidx": "hash(i) % 30", "geo_country": "['GB', 'US', 'DE', 'FR'][1 + i % 4]", "geo_city": "'City ' || hash(i) % 900",
	"geo_latitude": "hash(i) % 9000 / 100", "geo_longitude": "hash(i) % 18000 / 100", "geo_timezone": "'Europe/London'",
	"page_url":   "'https://shop.example/products/' || hash(i) % 20000 || '?utm_source=mail&session=' || md5(i::VARCHAR)",
	"page_title": "'Product ' || hash(i) % 20000 || ' | Shop'", "page_referrer": "'https://search.example/?q=' || hash(i) % 70000",
	"page_urlscheme": "'https'", "page_urlhost": "'shop.example'", "page_urlport": "443", "page_urlpath": "'/products/' || hash(i) % 20000",
	"page_urlquery": "'utm_source=mail&session=' || md5(i::VARCHAR)", "refr_urlhost": "'search.example'", "refr_medium": "'search'",
	"mkt_source": "'mail'", "mkt_campaign": "'campaign-' || hash(i) % 40", "br_lang": "'en-GB'", "br_cookies": "true",
	"useragent":    "'Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/' || hash(i) % 140 || '.0 Safari/537.36'",
	"br_viewwidth": "hash(i) % 1900", "br_viewheight": "hash(i) % 1000", "br_colordepth": "'24'", "os_timezone": "'Europe/London'",
	"dvce_screenwidth": "1920", "dvce_screenheight": "1080", "doc_charset": "'UTF-8'", "doc_width": "hash(i) % 1900", "doc_height": "hash(i) % 9000",
}

var defaultExpressions = map[table.Kind]string{table.String: "'value ' || hash(i) % 1000", table.Bool: "i % 2 = 0", table.Timestamp: "t"}

type atomicColumn struct{ Name, Type, Value string }

// templateData is the input of the templates in files.
type templateData struct {
	Rows, Schemas, Failing, Siblings, GoodRows, GoodDays, Failures, MatchOne, Padding int
	Nested, Steps, Dense, HasSiblings                                                 bool
	Atomic                                                                            []atomicColumn
	Start, Failure                                                                    string
	Growth                                                                            *growth
	Schema                                                                            int
}

// buildDirectory writes a workload's directory.
func (w workload) buildDirectory(directory string) error {
	dialect, err := templates.LoadDialect("duckdb")
	if err != nil {
		return err
	}
	v := templateData{
		Rows: w.rows, Schemas: w.schemas, Failing: w.failing, Siblings: w.siblings, GoodRows: w.goodRows, GoodDays: w.goodDays, Failures: w.failures,
		MatchOne: w.matchInterval, Padding: w.padding, Nested: w.nested, Dense: w.dense, Steps: w.steps, Start: windowStart.Format(time.DateOnly), Failure: table.FailureColumn,
		Growth: w.growth, HasSiblings: w.textColumns == 0,
	}
	textColumnCount := 0
	for _, column := range table.ListAtomicColumns() {
		value := atomicExpressions[column.Name]
		switch {
		case w.dense && value == "":
			value = cmp.Or(defaultExpressions[column.Type.Kind], "hash(i) % 1000")
		case w.textColumns == 0, column.Type.Kind == table.Timestamp, column.Name == "event_id", column.Name == "event_fingerprint":
		case column.Type.Kind == table.String && textColumnCount < w.textColumns:
			value = defaultExpressions[table.String]
			textColumnCount++
		default:
			value = ""
		}
		v.Atomic = append(v.Atomic, atomicColumn{column.Name, dialect.TypeName(column.Type), value})
	}
	all := template.Must(template.ParseFS(files, "files/*"))
	write := func(name, path string) error {
		var text strings.Builder
		if err := all.ExecuteTemplate(&text, name, v); err != nil {
			return err
		}
		path = filepath.Join(directory, path)
		return cmp.Or(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text.String()), 0o644))
	}
	for _, name := range []string{"snowmend.yaml", "pii.json", "recipe.yaml", "tables.sql", "guide.sql", "copy.sql"} {
		if err := write(name, name); err != nil {
			return err
		}
	}
	if err := write("sibling.json", "schemas/com.example/sibling0/jsonschema/1-0-0"); err != nil {
		return err
	}
	for v.Schema = range w.schemas {
		if err := write("schema.json", fmt.Sprintf("schemas/com.example/thing%d/jsonschema/1-0-0", v.Schema)); err != nil {
			return err
		}
	}
	return buildDatabase(directory, dialect)
}

func buildDatabase(directory string, dialect *templates.Dialect) error {
	ctx := context.Background()
	sql, err := os.ReadFile(filepath.Join(directory, "tables.sql"))
	if err != nil {
		return err
	}
	session, err := duckdb.CreateDatabase(ctx, filepath.Join(directory, database))
	if err != nil {
		return err
	}
	defer session.Close()
	if err := session.RunStatement(ctx, warehouse.Statement{SQL: string(sql)}); err != nil {
		return err
	}
	good, goodErr := session.ReadTable(ctx, table.Name{Schema: "atomic", Name: "events"})
	failed, failedErr := session.ReadTable(ctx, table.Name{Schema: "atomic_failed", Name: "events"})
	columnExport, createErr := os.Create(filepath.Join(directory, "columns.csv"))
	if err := cmp.Or(goodErr, failedErr, createErr); err != nil {
		return err
	}
	return cmp.Or(export.Write(columnExport, []*table.Table{good, failed}, dialect.TypeName, time.Now()), columnExport.Close())
}
