package bigquery_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/snowmend/snowmend/internal/simulate"
	"github.com/snowmend/snowmend/schema"
	"github.com/snowmend/snowmend/schema/table"
)

const (
	brokenSchemas = 10
	tableDays     = 14
	windowDays    = 7
	failedPerDay  = 10
	goodPerDay    = 20
	day           = 24 * time.Hour
)

var (
	until = time.Date(2026, 3, 15, 0, 0, 0, 0, time.UTC)
	since = until.Add(-windowDays * day)
)

// incident is two weeks of web events, in which ten entities were tracked with a version that was never published.
// Each event has the usual atomic columns and three valid entities; every payload has ten properties.
type incident struct {
	schemas      *schema.Set
	good, failed *table.Table
	recipe       string
}

func entityURI(n int, version string) string {
	return fmt.Sprintf("iglu:com.example/entity_%d/jsonschema/%s", n, version)
}

func newIncident(d dataset) incident {
	d.Helper()
	var properties, rules []string
	for i := range 5 {
		properties = append(properties, fmt.Sprintf(`"text_%d": {"type": "string", "maxLength": 64}, "count_%[1]d": {"type": "integer"}`, i))
	}
	var schemas []*schema.Schema
	for n := range brokenSchemas + 3 {
		parsed, err := simulate.ParseSchema(entityURI(n, "1-0-0"), []byte(`{"type": "object", "additionalProperties": false, "properties": {`+strings.Join(properties, ", ")+`}}`))
		requireNoError(d.T, err)
		schemas = append(schemas, parsed)
	}
	for n := range brokenSchemas {
		rules = append(rules, fmt.Sprintf("  - {match: {schema: %q}, to: %q}\n", entityURI(n, "1-0-1"), entityURI(n, "1-0-0")))
	}
	set, faker := schema.NewSet(schemas...), simulate.NewFaker(1)
	load := func(name, version string, perDay int) *table.Table {
		loader := simulate.Loader{Style: simulate.BigQuery, Schemas: set}
		var rows []simulate.Row
		for i := range tableDays * perDay {
			at := until.Add(-tableDays*day + time.Hour + day/time.Duration(perDay)*time.Duration(i)).Add(-30 * time.Minute)
			enriched, err := simulate.Enricher{Schemas: set}.EnrichEvent(pageView(faker, at, entityURI(i%brokenSchemas, version)))
			requireNoError(d.T, err)
			row, err := loader.BuildRow(enriched, at.Add(time.Minute))
			requireNoError(d.T, err)
			rows = append(rows, row)
		}
		table := loader.BuildTable(d.name.WithName(name))
		table.Partition.Required = true
		requireNoError(d.T, testEngine.CreateTable(d.Context(), table))
		requireNoError(d.T, testEngine.Load(d.Context(), table.Name, rows))
		live, err := d.session.ReadTable(d.Context(), table.Name)
		requireNoError(d.T, err)
		return live
	}
	return incident{set, load("events", "1-0-0", goodPerDay), load("failed", "1-0-1", failedPerDay), "rules:\n" + strings.Join(rules, "")}
}

func pageView(faker simulate.Faker, at time.Time, entity string) simulate.Tracked {
	var entities []simulate.Data
	for _, uri := range []string{entity, entityURI(brokenSchemas, "1-0-0"), entityURI(brokenSchemas+1, "1-0-0"), entityURI(brokenSchemas+2, "1-0-0")} {
		data := map[string]any{}
		for i := range 5 {
			data[fmt.Sprint("text_", i)], data[fmt.Sprint("count_", i)] = faker.GenerateUUID()[:18], json.Number(fmt.Sprint(faker.IntN(1000)))
		}
		entities = append(entities, simulate.Data{Schema: uri, Data: data})
	}
	timestampText := simulate.FormatTime(at)
	return simulate.Tracked{Contexts: simulate.WrapEntities(entities...), Atomic: simulate.Row{
		"app_id": "shop", "platform": "web", "event": "page_view", "event_id": faker.GenerateUUID(), "event_fingerprint": faker.GenerateUUID()[:32],
		"collector_tstamp": timestampText, "etl_tstamp": timestampText, "dvce_created_tstamp": timestampText, "dvce_sent_tstamp": timestampText,
		"name_tracker": "shop", "v_tracker": "js-4.6.0", "v_collector": "ssc-3.7.0-pubsub", "v_etl": "snowplow-enrich-pubsub-6.10.0",
		"user_ipaddress": "203.0.113.77", "domain_userid": faker.GenerateUUID(), "domain_sessionid": faker.GenerateUUID(), "network_userid": faker.GenerateUUID(),
		"geo_country": "GB", "geo_city": "Leeds", "geo_timezone": "Europe/London", "os_timezone": "Europe/London", "br_lang": "en-GB",
		"page_url": "https://shop.example.com/products/two-person-tent?utm_source=newsletter", "page_title": "Two-person tent | Trail Shop",
		"page_urlscheme": "https", "page_urlhost": "shop.example.com", "page_urlpath": "/products/two-person-tent",
		"page_urlquery": "utm_source=newsletter", "page_referrer": "https://shop.example.com/search?q=tent",
		"useragent": "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0",
	}}
}

// guideStatement is the statement from Snowplow's guide for one schema, with the window as literals.
func (in incident) guideStatement(n int) string {
	const failure = table.FailureColumn + "[0]"
	var names, values []string
	for _, column := range in.good.Columns {
		switch {
		case column.Name == fmt.Sprintf("contexts_com_example_entity_%d_1", n):
			fields := []string{"'1-0-0'"}
			for _, field := range column.Type.Element.Fields[1:] {
				fields = append(fields, fmt.Sprintf("%s(%s.data.%s)", strings.ToUpper(string(field.Type.Kind)), failure, field.Name))
			}
			values = append(values, "[STRUCT("+strings.Join(fields, ", ")+")]")
		case column.Name == "load_tstamp":
			values = append(values, "CURRENT_TIMESTAMP()")
		case in.failed.FindColumn(column.Name) == nil:
			continue
		default:
			values = append(values, column.Name)
		}
		names = append(names, column.Name)
	}
	return fmt.Sprintf("INSERT INTO `%s` (%s) WITH prep AS (SELECT * FROM %s AND %s.schema = '%s') SELECT %s FROM prep",
		in.good.Name, strings.Join(names, ", "), in.buildWindowCondition(), failure, entityURI(n, "1-0-1"), strings.Join(values, ", "))
}

func (in incident) buildWindowCondition() string {
	return fmt.Sprintf("`%s` WHERE load_tstamp >= '%s' AND load_tstamp < '%s'", in.failed.Name, since.Format(time.DateOnly), until.Format(time.DateOnly))
}
