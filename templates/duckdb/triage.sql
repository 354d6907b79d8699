{{/* ANY_VALUE of a list is several times slower. */}}
{{define "any_value"}}arg_min({{.}}, f.event_id){{end}}
