{{/* Macros such as array_to_string, list_min and split_part repeat their arguments, so nesting them makes planning exponential. */}}
{{define "parameter"}}getvariable({{text .Text}}){{end}}
{{define "setting"}}COALESCE(NULLIF(CAST(getvariable({{text .Text}}) AS VARCHAR), ''), error({{text (print "snowmend: SET VARIABLE " .Text " first")}})){{end}}
{{define "guarded"}}try({{.A}}){{end}}
{{define "row_id"}}rowid{{end}}
{{define "row_hash"}}CAST(hash({{list .Args}}) >> 1 AS BIGINT){{end}}
{{define "let"}}invoke(lambda {{.Var}}: {{.B}}, {{.A}}){{end}}

{{define "split_part"}}string_split({{.A}}, {{.B}})[{{.Index}}]{{end}}
{{define "split"}}string_split({{.A}}, {{.B}}){{end}}
{{define "matches"}}regexp_matches({{.A}}, {{.B}}){{end}}
{{define "replace"}}regexp_replace({{.A}}, {{.B}}, {{.C}}, 'g'){{end}}
{{define "digest"}}{{if eq .Text "MD5"}}md5{{else if eq .Text "SHA-1"}}sha1{{else}}sha256{{end}}({{.A}}){{end}}
{{/* Through text, since the direct cast is not correctly rounded. */}}
{{define "to_double"}}CAST(CAST({{.A}} AS VARCHAR) AS DOUBLE){{end}}

{{define "instant"}}{{type .Type}} '{{.Text}}{{if eq .Type.Kind "zoned_timestamp"}}+00{{end}}'{{end}}
{{define "now"}}make_timestamp(epoch_us(now())){{end}}
{{define "rezone"}}{{if eq .Type.Kind "timestamp"}}make_timestamp{{else}}make_timestamptz{{end}}(epoch_us({{.A}})){{end}}
{{define "micros"}}epoch_us({{.A}}){{end}}
{{define "from_micros"}}make_timestamp({{.A}}){{end}}
{{define "iso_text"}}strftime({{.A}}, '%Y-%m-%dT%H:%M:%S.%gZ'){{end}}
{{/* A cast straight to TIMESTAMP would drop the offset. */}}
{{define "parse"}}
  {{- if eq .Type.Kind "timestamp"}}make_timestamp(epoch_us(TRY_CAST({{.A}} AS TIMESTAMPTZ)))
  {{- else}}TRY_CAST({{.A}} AS {{type .Type}}){{end}}
{{- end}}

{{define "json_literal"}}JSON {{.A}}{{end}}
{{define "parse_json"}}TRY_CAST({{.A}} AS JSON){{end}}
{{/* A VARIANT keeps one of each repeated key, so its text then has fewer colons. */}}
{{define "parse_strict_json"}}CASE WHEN NOT regexp_matches({{.A}}, '^([^"]|"([^"\\]|\\.)*")*((?i:nan|inf)|,\s*[\]}])')
  {{- ""}} AND len(string_split(CAST(json({{template "parse_json" .}}) AS VARCHAR), ':'))
  {{- ""}} = len(string_split(CAST(try(CAST(CAST({{template "parse_json" .}} AS VARIANT) AS JSON)) AS VARCHAR), ':')) THEN {{template "parse_json" .}} END
{{- end}}
{{define "json_text"}}CAST(json({{.A}}) AS VARCHAR){{end}}
{{define "canonical"}}json_normalize({{.A}}){{end}}
{{define "to_json"}}to_json({{.A}}){{end}}
{{define "json_type"}}json_type({{.A}}){{end}}
{{define "scalar"}}({{.A}}->>'$'){{end}}
{{define "convert"}}TRY_CAST({{if eq .Of.Kind "string"}}{{.A}}{{else}}{{template "scalar" .}}{{end}} AS {{type .Type}}){{end}}
{{/* An integer over 64 bits keeps its digits, but has the type DOUBLE. */}}
{{define "is_integer"}}
  {{- if .B}}({{.A}} NOT IN ('VARCHAR', 'NULL') AND regexp_full_match({{.B}}, '-?\d+'))
  {{- else}}regexp_full_match({{.A}}, '-?\d+'){{end}}
{{- end}}

{{/* A JSON pointer takes any key, but one of digits would also reach into an array. */}}
{{define "pointer"}}{{text (print "/" (replace "/" "~1" (replace "~" "~0" .)))}}{{end}}
{{define "path"}}{{if like `^\d+$` .}}'$."{{.}}"'{{else}}{{template "pointer" .}}{{end}}{{end}}
{{/* Not the operator ->, which is taken for a lambda where a function's argument could be one. */}}
{{define "get"}}json_extract({{.A}}, {{template "path" .Text}}){{end}}
{{define "pointers"}}{{if eq .Type.Kind "array"}}[{{each "text_literal" .Names | list}}]{{else}}{{text (index .Names 0)}}{{end}}{{end}}
{{define "member_types"}}json_type({{.A}}, {{template "pointers" .}}){{end}}
{{define "member_texts"}}json_extract_string({{.A}}, {{template "pointers" .}}){{end}}
{{define "member_values"}}json_extract({{.A}}, {{template "pointers" .}}){{end}}
{{/* A merge patch removes the keys that are null in it. */}}
{{define "without_members"}}json_merge_patch({{.A}}, {{template "null_members" .Names}}){{end}}
{{define "null_members"}}json_object({{range $i, $key := .}}{{if $i}}, {{end}}{{text $key}}, NULL{{end}}){{end}}
{{define "undeclared_key"}}list_aggr(json_keys({{template "without_members" .}}), 'min'){{end}}
{{define "undeclared_key_after_comments"}}nullif(regexp_replace(list_aggr(json_keys({{template "without_members" .}}), 'max'), '(?s)^#.*', '#'), '#'){{end}}
{{/* json_set would parse the object once for each member. concat_ws skips NULL. */}}
{{define "with_members"}}CAST('{' || concat_ws(',', nullif(CAST({{template "without_members" .}} AS VARCHAR)[2:-2], '')
  {{- range .NamedOperands}}, {{text (print (json .Name) ":")}} || {{.SQL}}{{end}}) || '}' AS JSON)
{{- end}}
{{define "keys"}}json_keys({{.A}}){{end}}
{{define "entries"}}CAST(list_zip(json_keys({{.A}}), json_extract({{.A}}, '$.*')) AS STRUCT(name VARCHAR, val JSON)[]){{end}}
{{define "indexed_members"}}list_transform(list_sort(list_zip(TRY_CAST(json_keys({{.A}}) AS BIGINT[]), json_extract({{.A}}, '$.*'))), lambda pair: pair[2]){{end}}
{{/* Not through a MAP, which raises on a repeated key. */}}
{{define "object_of"}}CAST('{' || COALESCE(list_aggr(list_transform({{.A}}, lambda pair: to_json(pair.name) || ':' || pair.val), 'string_agg', ','), '') || '}' AS JSON){{end}}
{{define "with"}}json_set({{.A}}, {{template "pointer" .Text}}, {{.B}}){{end}}
{{define "without"}}json_remove({{.A}}, {{template "pointer" .Text}}){{end}}
{{define "items"}}json_extract({{.A}}, '$[*]'){{end}}
{{define "array_of"}}to_json({{.A}}){{end}}

{{define "lambda"}}lambda {{.Var}}{{if .Expr.ReadsItemIndex}}, {{.Var}}_index{{end}}:{{end}}
{{define "select"}}
  {{- if .C}}list_transform({{end}}
  {{- if .B}}list_filter({{.A}}, {{template "lambda" .}} {{.B}}){{else}}{{.A}}{{end}}
  {{- if .C}}, {{template "lambda" .}} {{.C}}){{end}}
{{- end}}
{{define "any"}}list_contains(list_transform({{.A}}, {{template "lambda" .}} {{.B}}), TRUE){{end}}
{{define "find_first"}}list_aggr(list_transform({{.A}}, {{template "lambda" .}} {{.B}}), 'any_value'){{end}}
{{define "has"}}list_contains({{.A}}, {{.B}}){{end}}
{{define "at"}}{{.A}}[{{add .Index 1}}]{{end}}
{{define "size"}}len({{.A}}){{end}}
{{define "take"}}list_slice({{.A}}, 1, {{.Index}}){{end}}
{{define "drop"}}list_slice({{.A}}, {{add .Index 1}}, -1){{end}}
{{define "append"}}list_concat({{.A}}, {{.B}}){{end}}
{{define "count_distinct"}}list_unique({{.A}}){{end}}
{{define "join"}}COALESCE(list_aggr({{.A}}, 'string_agg', {{.B}}), ''){{end}}
{{define "record"}}{{print "{" (each "record_field" .NamedOperands | list) "}"}}{{end}}
{{define "record_field"}}{{ident .Name}}: {{.SQL}}{{end}}
{{define "tuple_item"}}nullif({{.A}}[{{add .Index 1}}], ''){{end}}

{{define "concatenate_lists"}}flatten({{.A}}){{end}}
{{define "at_item_index"}}{{.A}}[{{.B}}_index]{{end}}
{{/* A holds C results, to be cut as the lists of B are. With a mark before each list's items, the marks' positions give the offsets in linear time. */}}
{{define "regroup"}}list_transform(list_where(range({{.C}} + len({{.B}})), flatten(list_transform({{.B}}, lambda part: list_resize([TRUE], COALESCE(len(part), 0) + 1, FALSE)))), lambda mark, n: {{.A}}[mark - n + 2:mark - n + 1 + COALESCE(len({{.B}}[n]), 0)]){{end}}

{{define "aggregate_first"}}arg_min({{.A}}, {{.B}}){{end}}
{{/* An ORDER BY inside the aggregate takes several times as long. */}}
{{define "aggregate_records"}}list_sort(list({{.A}}) FILTER(WHERE {{.B}})){{end}}
{{define "aggregate_numbers"}}list({{.A}}){{end}}
{{define "aggregate_words"}}string_agg({{.A}}, ' '){{end}}
