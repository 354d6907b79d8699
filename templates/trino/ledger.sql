{{/* UPDATE and DELETE take no alias, so the table's name qualifies its columns. */}}
{{define "mark_present" -}}
UPDATE {{table .Keys}} SET state = {{text .State}} WHERE {{unaliased "k" .Keys .Chosen}}
  AND EXISTS (SELECT 1 FROM {{table .Good}} g WHERE {{unaliased "k" .Keys .Same}} AND {{sql .InRange}}){{template "fence_condition" .}}
{{- end}}

{{define "delete_rows" -}}
DELETE FROM {{table .Good}} WHERE {{unaliased "g" .Good .InRange}}
  AND EXISTS (SELECT 1 FROM {{table .Keys}} k WHERE {{unaliased "g" .Good .Same}} AND {{sql .Chosen}}){{template "fence_condition" .}}
{{- end}}
