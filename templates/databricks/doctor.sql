{{define "select_version"}}SELECT coalesce(current_version().dbsql_version, current_version().dbr_version){{end}}
