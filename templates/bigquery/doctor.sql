{{/* BigQuery has no version. */}}
{{define "select_version"}}SELECT ''{{end}}
