{{define "setting_help"}}as the value of the named parameter :{{.}}{{end}}

{{/* A temporary view would be worked out again for each batch, and be lost with an idle session. */}}
{{define "create_work"}}CREATE TABLE {{table .}}{{end}}

{{/*
Spark rejects a query after 100 passes of analysis. Each CTE takes one or two, and so does each lambda that depends on
another's type. A subquery gets 100 of its own. These read no table, so they are planned as plain projections.
*/}}
{{define "stage" -}}
, {{.Name}} AS (
  {{comment .Comment}}
  SELECT * FROM {{.From}}
  {{- range .Layers}},
  LATERAL (SELECT
    {{columns .Items | indent 4}})
  {{- end}}
)
{{- end}}

{{define "explode" -}}
SELECT * FROM {{.From}}
LATERAL VIEW {{if .Outer}}OUTER {{end}}posexplode({{sql .List}}) AS {{print .Item "_index" | appendComma}}{{.Item}}
{{- end}}

{{/* Without column mapping, Delta refuses a field whose name has a space or a bracket. */}}
{{define "create_staging" -}}
CREATE TABLE {{table .Name}} {{template "column_definitions" .Columns}}
COMMENT {{text .Comment}} TBLPROPERTIES ('delta.columnMapping.mode' = 'name')
{{- end}}

{{define "add_column"}}{{template "add_field" .}}{{end}}
{{define "add_field"}}ALTER TABLE {{table .Table}} ADD COLUMNS ({{template "field_path" .}} {{template "column_type" .Field.Type}}){{end}}

{{/* Sorting whole rows to number their copies takes as long as writing them, so only the rows that may have a copy are sorted. */}}
{{define "selected" -}}
, repeated AS (
  -- Failed rows that may have an exact copy.
  SELECT xxhash64(event_id, load_tstamp) AS repeated_key
  FROM {{table .Failed}}
  WHERE {{sql .InWindow}}
  GROUP BY repeated_key HAVING COUNT(*) > 1
), whole_rows AS (
  -- Only now are the failed rows read whole.
  SELECT *, {{sql .RowKey}} AS row_key
  FROM {{table .Failed}}
  WHERE {{sql .InWindow}}
), selected AS (
  SELECT /*+ SHUFFLE_HASH(d) */ f.*{{range .Results}}, d.{{sql .Value}}{{end}}
  FROM (
    SELECT /*+ BROADCAST(r) */ *, 1 AS copy_number
    FROM whole_rows LEFT ANTI JOIN repeated r ON r.repeated_key = xxhash64(event_id, load_tstamp)
    UNION ALL
    SELECT /*+ BROADCAST(r) */ *, ROW_NUMBER() OVER (PARTITION BY row_key, event_id ORDER BY row_key) AS copy_number
    FROM whole_rows LEFT SEMI JOIN repeated r ON r.repeated_key = xxhash64(event_id, load_tstamp)) f
  JOIN deduplicated d ON d.row_key = f.row_key AND d.event_id = f.event_id
  WHERE d.outcome = 'insert'
)
{{- end}}
