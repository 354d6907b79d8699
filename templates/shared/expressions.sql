{{/*
Primitives that most dialects share. generate/expr states each primitive's contract, and
templates/expression.go the data of its template. A dialect has to define these itself:

  type column_type parameter setting let now micros from_micros iso_text matches digest to_double
  parse_json json_text canonical to_json json_type is_integer scalar convert get keys entries
  object_of undeclared_key with without with_members items array_of select any find_first has at size take drop
  append count_distinct join record tuple_item aggregate_records aggregate_words row_hash undeclared_key_after_comments
  parse_strict_json indexed_members

Some traits require more: row_id; pair_items for closed_lambdas; member_types, member_texts and member_values for
parses_json_text; concatenate_lists, regroup and at_item_index for max_lambda_depth.
*/}}
{{define "var"}}{{.Var}}{{end}}
{{define "field"}}{{.A}}.{{ident .Text}}{{end}}
{{define "null"}}CAST(NULL AS {{type .Type}}){{end}}
{{define "cast"}}CAST({{.A}} AS {{type .Type}}){{end}}
{{define "parse"}}TRY_CAST({{.A}} AS {{type .Type}}){{end}}
{{define "guarded"}}{{.A}}{{end}}

{{define "length"}}length({{.A}}){{end}}
{{define "left"}}left({{.A}}, {{.B}}){{end}}
{{define "upper"}}upper({{.A}}){{end}}
{{define "lower"}}lower({{.A}}){{end}}
{{define "starts_with"}}starts_with({{.A}}, {{.B}}){{end}}
{{define "contains"}}contains({{.A}}, {{.B}}){{end}}
{{define "split_part"}}split_part({{.A}}, {{.B}}, {{.Index}}){{end}}
{{define "split"}}split({{.A}}, {{.B}}){{end}}
{{define "replace"}}regexp_replace({{.A}}, {{.B}}, {{.C}}){{end}}

{{define "remainder"}}mod({{.A}}, {{.B}}){{end}}
{{define "abs"}}abs({{.A}}){{end}}
{{define "floor"}}floor({{.A}}){{end}}
{{define "ceil"}}ceil({{.A}}){{end}}
{{define "round"}}round({{.A}}){{end}}

{{define "json_literal"}}{{template "parse_json" .}}{{end}}
{{define "json_is"}}{{.A}} {{template "in_list" .}}{{end}}
{{define "in_list"}}
  {{- if eq (len .Names) 1}}{{if .Negated}}<>{{else}}={{end}} '{{index .Names 0}}'
  {{- else}}{{if .Negated}}NOT {{end}}IN ('{{join "', '" .Names}}'){{end}}
{{- end}}
{{define "exact_text"}}{{template "scalar" .}}{{end}}
{{define "parse_number"}}{{template "parse_json" .}}{{end}}

{{define "list"}}[{{list .Args}}]{{end}}
{{define "tuple"}}{{template "list" .}}{{end}}
{{define "aggregate_first"}}MIN_BY({{.A}}, CASE WHEN {{.A}} IS NOT NULL THEN {{.B}} END){{end}}
{{define "aggregate_numbers"}}ARRAY_AGG({{.A}}){{end}}
{{define "text_literal"}}{{text .}}{{end}}
