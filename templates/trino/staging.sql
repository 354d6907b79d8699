{{/* The table's comment is on its first column, where the driver reads it with no further query. Athena supports no table comment. */}}
{{define "commented_columns" -}}
({{range $i, $column := .Columns}}{{if $i}}, {{end}}{{template "column_definition" .}}{{if not $i}} COMMENT {{text $.Comment}}{{end}}{{end}})
{{- end}}
{{define "create_staging"}}CREATE TABLE {{table .Name}} {{template "commented_columns" .}}{{end}}
