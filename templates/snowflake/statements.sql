{{/* From a table, so that the query history holds no copy. */}}
{{define "setting_help"}}SET {{.}} = (SELECT salt FROM a_table_that_few_can_read);{{end}}

{{/* The loader may add the same column first, and gives it the same type. */}}
{{define "add_column"}}ALTER TABLE {{table .Table}} ADD COLUMN IF NOT EXISTS {{ident .Field.Name}} {{template "column_type" .Field.Type}}{{end}}

{{/* The types are listed, or a column would be only as wide as its first value. */}}
{{define "create_with_row" -}}
CREATE TABLE IF NOT EXISTS {{table .Table}} ({{each "column_for" .Items | list}})
AS SELECT {{items .Items | list}}
{{- end}}
{{define "column_for"}}{{.Name}} {{type .Value.Type}}{{end}}

{{/* Transient, so that Fail-safe keeps no copy once it is dropped. */}}
{{define "create_staging"}}CREATE TRANSIENT TABLE {{table .Name}} {{template "column_definitions" .Columns}} COMMENT = {{text .Comment}}{{end}}

{{/* DELETE is documented to read another table through USING. */}}
{{define "delete_rows" -}}
DELETE FROM {{table .Good}} AS g USING {{table .Keys}} AS k
WHERE {{sql .InRange}} AND {{sql .Same}} AND {{sql .Chosen}}{{template "fence_condition" .}}
{{- end}}

{{/* A correlated subquery may be unsupported unless its conditions are all equalities. */}}
{{define "mark_present" -}}
UPDATE {{table .Keys}} AS k SET state = {{text .State}} FROM {{table .Good}} AS g
WHERE {{sql .InRange}} AND {{sql .Same}} AND {{sql .Chosen}}{{template "fence_condition" .}}
{{- end}}

{{define "explode" -}}
SELECT {{.From}}.*, flattened.value AS {{.Item}}, flattened.index AS {{.Item}}_index
FROM {{.From}}, LATERAL FLATTEN(INPUT => {{sql .List}}{{if .Outer}}, OUTER => TRUE{{end}}) flattened
{{- end}}
