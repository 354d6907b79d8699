{{define "setting_help"}}as a query parameter, with bq query --parameter '{{.}}::...'{{end}}

{{/*
A temporary table would last only for one job, or need a session. The partitions let a batch read only its own days.
Without an expiration of their own, they would take the dataset's default, and old ones would be deleted at once.
*/}}
{{define "create_work"}}CREATE TABLE {{table .}} PARTITION BY DATE(load_tstamp)
OPTIONS (expiration_timestamp = TIMESTAMP_ADD(CURRENT_TIMESTAMP(), INTERVAL 2 DAY), partition_expiration_days = 36500){{end}}

{{/* The loader, or an earlier run of printed SQL, may have added the column. */}}
{{define "add_column_clause"}}ADD COLUMN IF NOT EXISTS {{ident .Name}} {{template "column_type" .Type}}{{end}}
{{define "add_column"}}ALTER TABLE {{table .Table}} {{template "add_column_clause" .Field}}{{end}}
{{/* One statement, because a table's metadata can be updated only 5 times in 10 seconds. */}}
{{define "add_columns"}}ALTER TABLE {{table .Name}} {{each "add_column_clause" .Columns | join ", "}}{{end}}

{{define "add_field" -}}
-- BigQuery has no DDL for a nested field. First, with bq show --schema and bq update, add to
{{comment (print "the fields of " (include "patch_path" .) " in " .Table ":")}}
{{comment (print "  " (include "patch_field" .Field | plain))}}
{{- end}}
{{define "patch_path"}}{{range $i, $parent := .Parents}}{{if $i}}.{{end}}{{.Name}}{{end}}{{end}}
{{define "patch_field" -}}
{"name": {{printf "%q" .Name}}, "mode": "{{if eq .Type.Kind "array"}}REPEATED{{else if .NotNull}}REQUIRED{{else}}NULLABLE{{end}}", {{template "patch_type" .Type}}}
{{- end}}
{{define "patch_type"}}
  {{- if eq .Kind "array"}}{{template "patch_type" .Element}}
  {{- else if eq .Kind "struct"}}"type": "RECORD", "fields": [{{each "patch_field" .Fields | join ", "}}]
  {{- else if eq .Kind "decimal"}}"type": "{{template "decimal_column_type" .}}"
  {{- else}}"type": "{{type .}}"{{end}}
{{- end}}

{{define "create_staging" -}}
CREATE TABLE {{table .Name}} {{template "column_definitions" .Columns}}
OPTIONS (description = {{text .Comment}}, expiration_timestamp = TIMESTAMP_ADD(CURRENT_TIMESTAMP(), INTERVAL 7 DAY))
{{- end}}

{{/* Without a date of their own, the ledger's tables would take the dataset's default expiration. */}}
{{define "no_expiration_option"}}OPTIONS (expiration_timestamp = TIMESTAMP '9999-01-01 00:00:00+00'){{end}}
{{define "create_if_absent"}}CREATE TABLE IF NOT EXISTS {{table .Name}} {{template "column_definitions" .Columns}} {{template "no_expiration_option"}}{{end}}
{{define "create_with_row"}}CREATE TABLE IF NOT EXISTS {{table .Table}} {{template "no_expiration_option"}} AS SELECT {{items .Items | list}}{{end}}

{{define "explode"}}SELECT {{.From}}.*, {{.Item}}, {{.Item}}_index
FROM {{.From}} {{if .Outer}}LEFT{{else}}CROSS{{end}} JOIN UNNEST({{sql .List}}) {{.Item}} WITH OFFSET {{.Item}}_index{{end}}
