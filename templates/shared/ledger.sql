{{define "column_definition"}}{{ident .Name}} {{template "column_type" .Type}}{{if and .NotNull (ne .Type.Kind "array")}} NOT NULL{{end}}{{end}}
{{define "column_definitions"}}({{each "column_definition" . | list}}){{end}}

{{define "create_if_absent"}}CREATE TABLE IF NOT EXISTS {{table .Name}} {{template "column_definitions" .Columns}}{{end}}

{{/* The table comes with its row, since an UPDATE of no row would lock nothing. */}}
{{define "create_with_row"}}CREATE TABLE IF NOT EXISTS {{table .Table}} AS SELECT {{items .Items | list}}{{end}}

{{define "create_staging" -}}
CREATE TABLE {{table .Name}} {{template "column_definitions" .Columns}}
;
COMMENT ON TABLE {{table .Name}} IS {{text .Comment}}
{{- end}}

{{define "drop_table"}}DROP TABLE IF EXISTS {{table .}}{{end}}

{{/* True while this process owns the lock. It guards a statement that no transaction can. */}}
{{define "fence"}}(SELECT COUNT(*) FROM {{table .Table}} WHERE {{sql .Where}}) = 1{{end}}
{{define "fence_condition"}}{{with .Fence}} AND {{.}}{{end}}{{end}}

{{define "insert_row" -}}
INSERT INTO {{table .Table}} ({{range $i, $item := .Items}}{{if $i}}, {{end}}{{.Name}}{{end}})
SELECT {{items .Items | list}}{{with .Fence}} WHERE {{.}}{{end}}
{{- end}}

{{define "assignments"}}{{range $i, $item := .}}{{if $i}}, {{end}}{{.Name}} = {{sql .Value}}{{end}}{{end}}
{{define "update"}}UPDATE {{table .Table}} SET {{template "assignments" .Items}} WHERE {{sql .Where}}{{template "fence_condition" .}}{{end}}
{{define "delete"}}DELETE FROM {{table .Table}} WHERE {{sql .Where}}{{template "fence_condition" .}}{{end}}

{{define "insert_keys" -}}
INSERT INTO {{table .Table}} ({{range $i, $item := .Items}}{{if $i}}, {{end}}{{.Name}}{{end}})
SELECT {{items .Items | list}}
FROM {{table .Work}} WHERE outcome = 'insert' AND {{sql .Where}}{{template "fence_condition" .}}
{{- end}}

{{/* A possible duplicate gets no event_key, so that only its collector_tstamp matches it. */}}
{{define "insert_observed_keys" -}}
INSERT INTO {{table .Table}} ({{range $i, $item := .Items}}{{if $i}}, {{end}}{{.Name}}{{end}})
SELECT {{items .Items | list}}
FROM (SELECT event_id, CASE WHEN outcome = 'duplicate' THEN event_key END AS event_key, collector_tstamp, MIN(load_tstamp) AS load_tstamp
  FROM {{table .Work}} WHERE {{sql .Where}} GROUP BY 1, 2, 3) duplicates{{with .Fence}} WHERE {{.}}{{end}}
{{- end}}

{{define "last_batch" -}}
SELECT batch_id FROM {{table .Table}} WHERE {{sql .Where}} ORDER BY run_id DESC, LENGTH(batch_id) DESC, batch_id DESC LIMIT 1
{{- end}}

{{/* In these, "k" is a ledger key and "g" a row of the good table. */}}
{{define "key_span" -}}
SELECT COUNT(*) AS events, MIN({{sql .Written}}) AS first_written, MAX({{sql .Written}}) AS last_written
FROM {{table .Table}} k WHERE {{sql .Where}}
{{- end}}

{{define "row_of_key"}}EXISTS (SELECT 1 FROM {{table .Good}} g WHERE {{sql .Same}} AND {{sql .InRange}}){{end}}

{{define "count_present" -}}
SELECT COUNT(*) AS events FROM {{table .Keys}} k WHERE {{sql .Chosen}} AND {{template "row_of_key" .}}
{{- end}}

{{/* The keys that have a row, those that have several, and the event_id of one of the latter. */}}
{{define "count_rows_per_key" -}}
SELECT COUNT(*) AS events, COUNT(ambiguous_id) AS ambiguous_events, MIN(ambiguous_id) AS example_id
FROM (SELECT CASE WHEN COUNT(*) > 1 THEN k.event_id END AS ambiguous_id
  FROM {{table .Keys}} k JOIN {{table .Good}} g ON {{sql .Same}}
  WHERE {{sql .Chosen}} AND {{sql .InRange}}
  GROUP BY k.batch_id, k.event_id, k.event_key) row_counts
{{- end}}

{{define "mark_present" -}}
UPDATE {{table .Keys}} k SET state = {{text .State}} WHERE {{sql .Chosen}} AND {{template "row_of_key" .}}{{template "fence_condition" .}}
{{- end}}

{{define "delete_rows" -}}
DELETE FROM {{table .Good}} g WHERE {{sql .InRange}}
  AND EXISTS (SELECT 1 FROM {{table .Keys}} k WHERE {{sql .Same}} AND {{sql .Chosen}}){{template "fence_condition" .}}
{{- end}}
