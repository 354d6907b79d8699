{{define "type"}}
  {{- if eq .Kind "string"}}STRING
  {{- else if eq .Kind "bool"}}BOOL
  {{- else if eq .Kind "int32" "int64"}}INT64
  {{- else if eq .Kind "double"}}FLOAT64
  {{- else if eq .Kind "decimal"}}{{if or (gt .Scale 9) (gt (sub .Precision .Scale) 29)}}BIG{{end}}NUMERIC
  {{- else if eq .Kind "date"}}DATE
  {{- else if eq .Kind "timestamp"}}TIMESTAMP
  {{- else if eq .Kind "json"}}JSON
  {{- else if eq .Kind "array"}}ARRAY<{{template "type" .Element}}>
  {{- else if eq .Kind "struct"}}STRUCT<{{range $i, $f := .Fields}}{{if $i}}, {{end}}{{ident .Name}} {{template "type" .Type}}{{end}}>
  {{- else}}{{.Name}}{{end}}
{{- end}}

{{/*
The loader chooses by scale alone, so its NUMERIC may have less range than the schema; "type" keeps the range, for casts.
Only an existing BIGNUMERIC column has a precision above 38.
*/}}
{{define "decimal_column_type"}}{{if or (gt .Scale 9) (gt .Precision 38)}}BIG{{end}}NUMERIC{{end}}

{{/* As the loader declares it: an array of arrays is one level, and a repeated field is never NOT NULL. */}}
{{define "column_type"}}
  {{- if and (eq .Kind "string") .Length}}STRING({{.Length}})
  {{- else if eq .Kind "decimal"}}{{template "decimal_column_type" .}}
  {{- else if and (eq .Kind "array") (eq .Element.Kind "array")}}{{template "column_type" .Element}}
  {{- else if eq .Kind "array"}}ARRAY<{{template "column_type" .Element}}>
  {{- else if eq .Kind "struct"}}STRUCT<
    {{- range $i, $f := .Fields}}{{if $i}}, {{end}}{{ident .Name}} {{template "column_type" .Type}}
      {{- if and .NotNull (ne .Type.Kind "array")}} NOT NULL{{end}}
    {{- end}}>
  {{- else}}{{template "type" .}}{{end}}
{{- end}}
