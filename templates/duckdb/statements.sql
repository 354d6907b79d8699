{{define "setting_help"}}SET VARIABLE {{.}} = '...';{{end}}
{{define "requirements"}}
-- Requires DuckDB 2.0 or later.
{{- end}}

{{/* Otherwise the optimizer inlines every stage into the aggregates of "events", which with many rules takes gigabytes. */}}
{{define "cte_hint"}}{{if eq . "checked"}}MATERIALIZED {{end}}{{end}}

{{/* UNNEST in FROM is planned as a join, and takes fifty times as long. Of two in one SELECT, the shorter is padded with NULL. */}}
{{define "explode"}}
  {{- $list := sql .List}}{{$from := .From}}
  {{- if ne .List.Op "column"}}{{$from = print "(SELECT *, " $list " AS " .Item "_list FROM " .From ")"}}{{$list = print .Item "_list"}}{{end -}}
SELECT *, unnest({{if .Outer}}COALESCE({{$list}}, [NULL]){{else}}{{$list}}{{end}}) AS {{.Item}}, unnest(range(len({{$list}}))) AS {{.Item}}_index
FROM {{$from}}
{{- end}}
