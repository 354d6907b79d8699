{{define "type"}}
  {{- if eq .Kind "string"}}VARCHAR
  {{- else if eq .Kind "bool"}}BOOLEAN
  {{- else if eq .Kind "int32" "int64"}}INTEGER
  {{- else if eq .Kind "double"}}FLOAT
  {{- else if eq .Kind "decimal"}}NUMBER({{.Precision}},{{.Scale}})
  {{- else if eq .Kind "date"}}DATE
  {{- else if eq .Kind "timestamp"}}TIMESTAMP_NTZ
  {{- else if eq .Kind "zoned_timestamp"}}TIMESTAMP_TZ
  {{- else if eq .Kind "json"}}VARIANT
  {{- else if eq .Kind "struct" "json_object"}}OBJECT
  {{- else if eq .Kind "array" "json_array"}}ARRAY
  {{- else if eq .Name "tuple"}}ARRAY
  {{- else}}{{.Name}}{{end}}
{{- end}}
{{define "column_type"}}{{template "type" .}}{{if .Length}}({{.Length}}){{end}}{{end}}

{{/*
Lists and records are an untyped ARRAY and OBJECT, so what is read from them is a VARIANT.
"retyped" gives it its type back. A lambda's argument declares a plain type, and is retyped at each use if it has another.
JSON is always a VARIANT, even where it is known to be an object, or a CASE would coerce its other branches.
*/}}
{{define "retyped"}}{{if not (eq .Kind "json" "struct")}}::{{template "type" .}}{{end}}{{end}}
{{define "declared"}}{{if eq .Kind "string" "bool" "int32" "int64" "double"}} {{template "type" .}}{{end}}{{end}}
{{define "argument"}}{{.Var}}{{template "declared" .Expr.Var.Type}}{{end}}
{{define "var"}}{{.Var}}{{if not (include "declared" .Type)}}{{template "retyped" .Type}}{{end}}{{end}}
