{{/* DDL is Hive's, with its own quotes and type names, and no catalog in a table's name. */}}
{{define "ddl_table"}}{{backquote .Schema}}.{{backquote .Name}}{{end}}
{{define "ddl_type"}}
  {{- if eq .Kind "string" "json"}}string
  {{- else if eq .Kind "int32"}}int
  {{- else if eq .Kind "timestamp" "zoned_timestamp"}}timestamp
  {{- else if eq .Kind "array"}}array<{{template "ddl_type" .Element}}>
  {{- else if eq .Kind "struct"}}struct<{{range $i, $f := .Fields}}{{if $i}}, {{end}}{{backquote .Name}}: {{template "ddl_type" .Type}}{{end}}>
  {{- else}}{{type .}}{{end}}
{{- end}}
{{define "column_definition"}}{{backquote .Name}} {{template "ddl_type" .Type}}{{end}}

{{/* An Iceberg table needs an S3 location. The driver replaces this placeholder with one. */}}
{{define "location"}}{{text (print "snowmend-location:" .Schema "/" .Name)}}{{end}}
{{define "iceberg_options"}}LOCATION {{template "location" .}} TBLPROPERTIES ('table_type' = 'ICEBERG'){{end}}

{{define "create_if_absent"}}CREATE TABLE IF NOT EXISTS {{template "ddl_table" .Name}} {{template "column_definitions" .Columns}}
{{template "iceberg_options" .Name}}{{end}}

{{define "create_staging"}}CREATE TABLE {{template "ddl_table" .Name}} {{template "commented_columns" .}}
{{template "iceberg_options" .Name}}{{end}}

{{/* CREATE TABLE AS is Trino's, less IF NOT EXISTS. The loser of a race gets a transient error. */}}
{{define "create_work"}}CREATE TABLE {{table .}} WITH (table_type = 'ICEBERG', is_external = false, location = {{template "location" .}}){{end}}
{{define "create_with_row"}}{{template "create_work" .Table}} AS SELECT {{items .Items | list}}{{end}}

{{define "drop_table"}}DROP TABLE IF EXISTS {{template "ddl_table" .}}{{end}}

{{define "alter_add_column"}}ALTER TABLE {{template "ddl_table" .Table}} ADD COLUMNS ({{template "column_definition" .Field}}){{end}}
{{/* The loader could not write to a timestamp without a zone. */}}
{{define "add_column"}}
  {{- if like `(^|[ <])timestamp\b` (include "ddl_type" .Field.Type)}}{{template "add_field" .}}{{else}}{{template "alter_add_column" .}}{{end}}
{{- end}}
{{define "add_field" -}}
-- Athena has no DDL for this. First send one valid event, so that the loader adds it, or add it with Spark or Trino:
{{comment (print "  " .Table ": " (include "field_path" . | plain) " " (type .Field.Type | plain))}}
{{- end}}
