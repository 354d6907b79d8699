{{/* These mean the same whatever the session's time zone and ANSI_MODE, since printed SQL runs in any session. */}}
{{define "parameter"}}:{{.Text}}{{end}}
{{define "setting"}}COALESCE(nullif(:{{.Text}}, ''), raise_error({{text (print "set the parameter " .Text " first")}})){{end}}
{{/* xxhash64 skips NULL, and takes no VARIANT or MAP. Those go through JSON, which is slow and by default drops microseconds. */}}
{{define "row_hash"}}xxhash64(
  {{- range $i, $value := .Expr.Args}}{{if $i}}, {{end}}{{$sql := index $.Args $i}}
    {{- if include "requires_json_hash" .Type}}to_json(struct({{$sql}}), map('timestampFormat', 'yyyy-MM-dd HH:mm:ss.SSSSSSXXX'))
    {{- else}}{{$sql}}, {{$sql}} IS NULL{{end}}
  {{- end}})
{{- end}}
{{define "requires_json_hash"}}{{if eq .Kind "json" "other"}}yes{{end}}{{with .Element}}{{template "requires_json_hash" .}}{{end}}{{range .Fields}}{{template "requires_json_hash" .Type}}{{end}}{{end}}
{{define "let"}}get(transform(array({{.A}}), {{.Var}} -> {{.B}}), 0){{end}}

{{define "starts_with"}}startswith({{.A}}, {{.B}}){{end}}
{{/* The separator of split is a pattern. */}}
{{define "split"}}split({{.A}}, {{text (print `\Q` (replace `\E` `\E\\E\Q` (index .Expr.Args 1).Text) `\E`)}}){{end}}
{{/* Where this decides anything, the event is held: see expr.ExceedsRegexLimit. */}}
{{define "overflows"}}{{if .Expr.RepeatsGroup}}length({{.A}}) > {{traits.MaxRegexInputLength}}{{end}}{{end}}
{{define "matches"}}
  {{- with include "overflows" .}}CASE WHEN {{.}} THEN FALSE ELSE {{$.A}} RLIKE {{$.B}} END
  {{- else}}{{.A}} RLIKE {{.B}}{{end}}
{{- end}}
{{define "replace"}}
  {{- with include "overflows" .}}CASE WHEN {{.}} THEN {{$.A}} ELSE regexp_replace({{join ", " $.Args}}) END
  {{- else}}regexp_replace({{list .Args}}){{end}}
{{- end}}
{{define "digest"}}
  {{- if eq .Text "MD5"}}md5({{.A}}){{else if eq .Text "SHA-1"}}sha1({{.A}}){{else}}sha2({{.A}}, {{replace "SHA-" "" .Text}}){{end}}
{{- end}}

{{define "floor"}}CAST(floor({{.A}}) AS DOUBLE){{end}}
{{define "ceil"}}CAST(ceil({{.A}}) AS DOUBLE){{end}}
{{define "to_double"}}CAST({{.A}} AS DOUBLE){{end}}

{{define "instant"}}{{type .Type}} '{{.Text}}{{if ne .Type.Kind "date"}}Z{{end}}'{{end}}
{{define "now"}}current_timestamp(){{end}}
{{define "micros"}}unix_micros({{.A}}){{end}}
{{define "from_micros"}}timestamp_micros({{.A}}){{end}}
{{/* date_format would use the session's zone. */}}
{{define "iso_text"}}get_json_object(to_json(named_struct('t', {{.A}}), map('timeZone', 'UTC', 'timestampFormat', 'yyyy-MM-dd\'T\'HH:mm:ss.SSSXXX')), '$.t'){{end}}

{{define "json_literal"}}parse_json({{.A}}){{end}}
{{/* A payload with a number past a double's range counts as unreadable, or it would be stored as the string "Infinity". */}}
{{define "parse_json"}}
  {{- if or (.IsOperand "field") (.IsOperand "column")}}CASE WHEN {{.A}} RLIKE '[Ee][+]?[0-9]{3}' AND contains(to_json(try_parse_json({{.A}})), 'Infinity"') THEN NULL ELSE try_parse_json({{.A}}) END
  {{- else}}try_parse_json({{.A}}){{end}}
{{- end}}
{{/* The parser ignores text after the first value, so the text also has to parse as an array's item with another after it. */}}
{{define "parse_strict_json"}}CASE WHEN try_variant_get(try_parse_json('[' || {{.A}} || ',"end"]'), '$[1]', 'STRING') = 'end' THEN try_parse_json({{.A}}) END{{end}}
{{define "json_text"}}to_json({{.A}}){{end}}
{{/* A VARIANT keeps its keys sorted. */}}
{{define "canonical"}}to_json({{.A}}){{end}}
{{define "to_json"}}CAST({{.A}} AS VARIANT){{end}}
{{define "json_type"}}left(schema_of_variant({{.A}}), 3){{end}}
{{/* 12.0 is a small DECIMAL; a number with no fraction is a DECIMAL only when no BIGINT holds it. */}}
{{define "is_integer"}}schema_of_variant({{.A}}) RLIKE '^(BIGINT|DECIMAL.(19|[23][0-9]),0)'{{end}}
{{define "scalar"}}{{template "convert" .}}{{end}}
{{/* Reading a member as a VARIANT copies it, so it is read in its final type. */}}
{{define "convert"}}
  {{- $read := trimSuffix "'VARIANT')" .A}}
  {{- if and (.IsOperand "get") (ne $read .A)}}{{$read}}'{{type .Type}}'){{else}}TRY_CAST({{.A}} AS {{type .Type}}){{end}}
{{- end}}

{{/* A path has no escapes, so a key with special characters is reached through a map. */}}
{{define "as_map"}}TRY_CAST({{.A}} AS MAP<STRING, VARIANT>){{end}}
{{define "get"}}
  {{- if like `^[A-Za-z_]\w*$` .Text}}try_variant_get({{.A}}, '$.{{.Text}}', 'VARIANT')
  {{- else}}try_element_at({{template "as_map" .}}, {{text .Text}}){{end}}
{{- end}}
{{define "keys"}}map_keys({{template "as_map" .}}){{end}}
{{define "entries"}}CAST(map_entries({{template "as_map" .}}) AS ARRAY<STRUCT<name: STRING, val: VARIANT>>){{end}}
{{define "indexed_members"}}transform(array_sort(map_entries({{template "as_map" .}}), (first_pair, second_pair) -> CAST(sign(
  {{- ""}}COALESCE(TRY_CAST(first_pair.key AS INT), 0) - CAST(COALESCE(TRY_CAST(second_pair.key AS INT), 0) AS BIGINT)) AS INT)), pair -> pair.value)
{{- end}}
{{define "object_of"}}to_variant_object(map_from_entries({{.A}})){{end}}
{{define "other_members"}}map_filter({{template "as_map" .}}, (own_key, own_value) -> own_key <> {{text .Text}}){{end}}
{{define "with"}}to_variant_object(map_concat({{template "other_members" .}}, map({{text .Text}}, {{.B}}))){{end}}
{{define "without"}}to_variant_object({{template "other_members" .}}){{end}}
{{define "with_members"}}to_variant_object(map_filter(map_concat(map_filter({{template "as_map" .}}, (own_key, own_value) -> own_key NOT IN ({{each "text_literal" .Names | list}}))
  {{- ""}}, map({{each "record_field" .NamedOperands | list}})), (own_key, own_value) -> own_value IS NOT NULL))
{{- end}}
{{define "undeclared_key"}}array_min(array_except({{template "keys" .}}, array({{each "text_literal" .Names | list}}))){{end}}
{{define "undeclared_key_after_comments"}}nullif(regexp_replace(array_max(array_except({{template "keys" .}}, array({{each "text_literal" .Names | list}}))), '(?s)^#.*', '#'), '#'){{end}}
{{define "items"}}TRY_CAST({{.A}} AS ARRAY<VARIANT>){{end}}
{{define "array_of"}}to_variant_object({{.A}}){{end}}

{{define "list"}}array({{list .Args}}){{end}}
{{define "select"}}
  {{- if .C}}transform({{end}}
  {{- if .B}}filter({{.A}}, {{.Var}} -> {{.B}}){{else}}{{.A}}{{end}}
  {{- if .C}}, {{.Var}} -> {{.C}}){{end}}
{{- end}}
{{define "has"}}array_contains({{.A}}, {{.B}}){{end}}
{{define "any"}}exists({{.A}}, {{.Var}} -> {{.B}}){{end}}
{{define "find_first"}}get(array_compact(transform({{.A}}, {{.Var}} -> {{.B}})), 0){{end}}
{{define "at"}}get({{.A}}, {{.Index}}){{end}}
{{define "size"}}array_size({{.A}}){{end}}
{{define "take"}}slice({{.A}}, 1, {{.Index}}){{end}}
{{define "drop"}}filter({{.A}}, (item, item_at) -> item_at >= {{.Index}}){{end}}
{{define "append"}}concat(COALESCE({{.A}}, array()), {{.B}}){{end}}
{{define "count_distinct"}}array_size(array_distinct({{.A}})){{end}}
{{define "join"}}array_join({{.A}}, {{.B}}){{end}}
{{define "record"}}named_struct({{each "record_field" .NamedOperands | list}}){{end}}
{{define "record_field"}}{{text .Name | appendComma}}{{.SQL}}{{end}}
{{define "tuple_item"}}nullif(get({{.A}}, {{.Index}}), ''){{end}}

{{/* sort_array takes no VARIANT. */}}
{{define "aggregate_records"}}array_sort(collect_list(CASE WHEN {{.B}} THEN {{.A}} END), (a, b) -> CAST(sign(a.{{index (index .Expr.Args 0).Names 0}} - b.{{index (index .Expr.Args 0).Names 0}}) AS INT)){{end}}
{{define "aggregate_numbers"}}collect_list({{.A}}){{end}}
{{define "aggregate_words"}}array_join(collect_list({{.A}}), ' '){{end}}
