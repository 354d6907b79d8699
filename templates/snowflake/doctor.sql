{{define "select_version"}}SELECT CURRENT_VERSION(){{end}}
