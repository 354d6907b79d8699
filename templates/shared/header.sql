{{define "insert_header" -}}
{{comment (print "Recovers failed events from " .Failed.Name " into " .Target.Name (include "window" .))}}
{{- template "rules" .}}
{{comment (print "Changes " .ChangedColumns ". Every other column is copied.")}}
-- Safe to run again, one run at a time. It takes no lock and writes no ledger, so it has no undo. For those, run:
{{- template "header_end" .}}
{{- end}}

{{define "select_header" -}}
{{comment (print "Selects the rows that would be recovered from " .Failed.Name " into " .Target.Name (include "window" .))}}
{{- template "rules" .}}
{{comment (print "Changes " .ChangedColumns ". Every other column is copied.")}}
-- It writes nothing. To insert these rows, run:
{{- template "header_end" .}}
{{- end}}

{{define "held_header" -}}
{{comment (print "Lists, with the reason for each, the failed events in " .Failed.Name " that would be held out of " .Target.Name (include "window" .))}}
{{- template "rules" .}}
-- It writes nothing. To recover the other events, run:
{{- template "header_end" .}}
{{- end}}

{{define "window"}}, loaded {{.Since}} to {{.Until}} UTC.{{end}}

{{define "rules"}}
{{- range .Routes.DescribeRules}}
{{comment .}}
{{- end}}
{{- end}}

{{define "header_end"}}
{{- range .ApplyCommand}}
{{code (print "  " .)}}
{{- end}}
{{- if .Statements.IsSalted}}
-- It hashes PII, and fails unless the pipeline's salt is set first:
--   {{template "setting_help" .Salt}}
{{- end}}
{{- template "requirements"}}
{{- range .Warnings}}
{{comment (print "Note: " .Message)}}
{{- end}}
{{- end}}

{{define "requirements"}}{{""}}{{end}}
