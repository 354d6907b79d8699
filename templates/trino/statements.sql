{{define "setting_help"}}SET PATH {{.}}.xHEX, where HEX is the salt's UTF-8 bytes in hexadecimal{{end}}

{{/* Trino has no temporary tables. */}}
{{define "create_work"}}CREATE TABLE {{table .}}{{end}}

{{/* UNNEST makes a column of each field of a row, so such an item is put in a row of its own. */}}
{{define "explode" -}}
SELECT * FROM {{.From}}
{{if .Outer}}LEFT{{else}}CROSS{{end}} JOIN UNNEST(
  {{- if eq .List.Type.Element.Kind "struct"}}transform({{sql .List}}, item -> ROW(item)){{else}}{{sql .List}}{{end -}}
) WITH ORDINALITY AS exploded ({{.Item | appendComma}}{{.Item}}_index){{if .Outer}} ON TRUE{{end}}
{{- end}}

{{define "any_value"}}arbitrary({{.}}){{end}}

{{define "passed_tests" -}}
SELECT DISTINCT test_indexes FROM (
  SELECT test_indexes FROM (SELECT {{sql .Indexes}} AS test_indexes FROM {{table .Table}} WHERE {{sql .Where}})
  WHERE test_indexes <> ''{{with .Limit}} LIMIT {{.}}{{end}})
{{- end}}

{{/* With no order, copies are numbered as they arrive, and no row is buffered. */}}
{{define "copy_order"}}{{""}}{{end}}
