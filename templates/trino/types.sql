{{/* JSON is held as text, since an Iceberg table, and so a work table, cannot have a column of the type JSON. */}}
{{define "type"}}
  {{- if eq .Kind "string" "json"}}VARCHAR
  {{- else if eq .Kind "bool"}}BOOLEAN
  {{- else if eq .Kind "int32"}}INTEGER
  {{- else if eq .Kind "int64"}}BIGINT
  {{- else if eq .Kind "double"}}DOUBLE
  {{- else if eq .Kind "decimal"}}DECIMAL({{.Precision}},{{.Scale}})
  {{- else if eq .Kind "date"}}DATE
  {{- else if eq .Kind "timestamp" "zoned_timestamp"}}TIMESTAMP(6) WITH TIME ZONE
  {{- else if eq .Kind "array"}}ARRAY({{template "type" .Element}})
  {{- else if eq .Kind "struct"}}ROW({{range $i, $f := .Fields}}{{if $i}}, {{end}}{{ident .Name}} {{template "type" .Type}}{{end}})
  {{- else if eq .Name "tuple"}}ARRAY(VARCHAR)
  {{- else}}{{.Name}}{{end}}
{{- end}}
{{define "column_type"}}{{template "type" .}}{{end}}
