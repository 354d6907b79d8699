{{define "setting_help"}}as the value of each execution parameter (?), in single quotes{{end}}

{{/*
A parameter is allowed only in a WHERE clause, and a subquery is not allowed in a lambda. So a layer that needs the salt joins
a row that has it, which is put together from the hexadecimal digits that a WHERE clause lets through.
*/}}
{{define "parameter"}}execution_parameter.secret_text{{end}}
{{define "setting"}}{{template "parameter"}}{{end}}
{{define "parameter_row" -}}
CROSS JOIN (
  SELECT COALESCE(from_utf8(from_hex(array_join(array_agg(digit ORDER BY digit_index), ''))), fail('snowmend: the salt is empty'))
  FROM UNNEST(sequence(1, 8192)) AS indexes (digit_index), UNNEST(regexp_extract_all('0123456789ABCDEF', '.')) AS digits (digit)
  WHERE substr(to_hex(to_utf8(?)), digit_index, 1) = digit) AS execution_parameter (secret_text)
{{- end}}

{{define "stage"}}
  {{- range .Layers}}, {{.Name}} AS (
  {{- $columns := columns .Items}}
  {{if eq .Name $.Name}}{{comment $.Comment}}{{else}}-- Values that {{$.Name}} uses more than once.{{end}}
  SELECT {{.From}}.*,
    {{$columns | indent 4}}
  FROM {{.From}}
  {{- if like `execution_parameter\.secret_text` $columns}}
  {{include "parameter_row" . | indent 2}}
  {{- end}}
)
  {{- end}}
{{- end}}

{{/* The driver accepts only this version. */}}
{{define "select_version"}}SELECT 'engine version 3'{{end}}
