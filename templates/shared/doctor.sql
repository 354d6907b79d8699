{{/* Statements that need a privilege on a table, and touch no row. */}}
{{define "try_select" -}}
SELECT event_id FROM {{table .Table}} WHERE 1 = 0 AND {{sql .Partitions}}
{{- end}}

{{define "try_insert" -}}
INSERT INTO {{table .Table}} ({{join ", " .Columns}})
SELECT {{join ", " .Columns}} FROM {{table .Table}} WHERE 1 = 0 AND {{sql .Partitions}}
{{- end}}

{{define "try_delete" -}}
DELETE FROM {{table .Table}} WHERE 1 = 0 AND {{sql .Partitions}}
{{- end}}

{{define "select_version"}}SELECT version(){{end}}
