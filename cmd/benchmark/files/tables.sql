{{define "passed"}}
  {{- range .Atomic}}CAST({{or .Value "NULL"}} AS {{.Type}}) AS {{.Name}}, {{end}}
  {{- range .Siblings}}
  {{- /* Five are on every event, and each of the others on one in twenty. */}}
  CASE WHEN {{$.HasSiblings}} AND ({{$.Dense}} OR {{.}} < 5 OR (i + {{.}}) % 20 = 0) THEN [{_schema_version: '1-0-0', id: md5((i // 3 + {{.}})::VARCHAR), label: 'label ' || hash(i) % 300,
    score: CAST(hash(i) % 1000 AS BIGINT), active: i % 3 = 0}] END AS contexts_com_example_sibling{{.}}_1,
  {{- end}}
{{- end}}

-- A loader writes in order of time.
SET preserve_insertion_order = true;
SET memory_limit = '12GB';
CREATE SCHEMA atomic;
CREATE SCHEMA atomic_failed;

CREATE TABLE atomic.events AS
SELECT {{template "passed" .}}
  {{- if not .Growth}}{{range .Schemas}}
  CAST(NULL AS STRUCT(_schema_version VARCHAR, category VARCHAR, coupon VARCHAR, currency VARCHAR, id BIGINT, in_stock BOOLEAN, name VARCHAR,
    "position" INTEGER, price DOUBLE, quantity INTEGER, sku VARCHAR{{if $.Nested}}, variants STRUCT(size INTEGER, tags VARCHAR[])[]{{end}})[]) AS contexts_com_example_thing{{.}}_1,
  {{- end}}{{end}}
FROM (SELECT range AS i, TIMESTAMP '{{.Start}}' + INTERVAL 7 DAY - to_milliseconds(({{.GoodRows}} - range) * 86400000 * {{.GoodDays}} // {{.GoodRows}}) AS t FROM range({{.GoodRows}}));

CREATE TABLE atomic_failed.events AS
SELECT {{template "passed" .}}
  list_transform(range({{.Failures}}), lambda n: {
    _schema_version: '1-0-0', component_name: 'enrich', component_version: '6.10.0',
    data: {{with .Growth}}{{.Payload}}{{else}}json_object('id', i, 'sku', 'SKU-' || hash(i, n) % 20000, 'name', 'Product ' || hash(i, n) % 20000 || repeat(md5(i::VARCHAR), {{.Padding}} // 32),
      'category', 'category ' || hash(i) % 60, 'coupon', NULL, 'currency', ['EUR', 'GBP', 'USD'][1 + i % 3], 'price', hash(i, n) % 50000 / 100,
      'quantity', {{if .Steps}}(1 + i % 5)::VARCHAR{{else}}1 + i % 5{{end}}, 'position', i % 40{{if .Steps}} - 5{{end}}, 'inStock', i % 9 > 0
      {{- if .Nested}}, 'variants', list_transform(range(5), lambda v: {size: v, tags: ['red', 'tag ' || hash(i, v) % 99, 'new']}){{end}}){{end}}::VARCHAR,
    errors: ['{"message":"Resolution error: schema not found","source":"contexts","lookupHistory":[{"repository":"Registry","errors":[{"error":"NotFound"}],"attempts":1,"lastAttempt":"'
      || strftime(t, '%Y-%m-%dT%H:%M:00Z') || '"}]}'],
    failure_type: 'ResolutionError',
    "schema": 'iglu:com.example/' || CASE WHEN i % {{.MatchOne}} = 0 THEN 'thing' ELSE 'other' END || hash(i, n, 1) % {{.Failing}} || '/jsonschema/1-0-1',
    "timestamp": t}) AS {{.Failure}}
FROM (SELECT range AS i, TIMESTAMP '{{.Start}}' + to_milliseconds(range * 86400000 * 6 // {{.Rows}}) AS t FROM range({{.Rows}}));
