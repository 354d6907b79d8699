{{/* These mean the same whatever the session's time zone, since printed SQL runs in any session. */}}

{{/* Trino has no variables, and a parameter is sent as SQL text. So a secret is in the session's path, as NAME.xHEX. */}}
{{define "parameter"}}from_utf8(from_hex(regexp_extract(current_path, '{{.Text}}"?\."?x(\w+)', 1))){{end}}
{{define "setting"}}COALESCE({{template "parameter" .}}, fail({{text (print "snowmend: SET PATH " .Text ".xHEX first")}})){{end}}
{{define "guarded"}}TRY({{.A}}){{end}}
{{define "let"}}transform(ARRAY[{{.A}}], {{.Var}} -> {{.B}})[1]{{end}}
{{define "row_hash"}}from_big_endian_64(xxhash64(
  {{- range $i, $value := .Expr.Args}}{{if $i}} || {{end}}{{replace "<value>" (index $.Args $i) (include "hash_bytes" .Type)}}{{end}}))
{{- end}}
{{/* Eight bytes for <value>. A cast to JSON would take four times as long. */}}
{{define "hash_bytes"}}COALESCE(
  {{- if eq .Kind "string"}}xxhash64(to_utf8(<value>))
  {{- else if eq .Kind "timestamp"}}to_ieee754_64(to_unixtime(<value>))
  {{- else if eq .Kind "array"}}reduce(<value>, X'', (hash, item) -> xxhash64(hash || {{replace "<value>" "item" (include "hash_bytes" .Element)}}), hash -> xxhash64(hash))
  {{- else if eq .Kind "struct"}}xxhash64(
    {{- range $i, $field := .Fields}}{{if $i}} || {{end}}{{replace "<value>" (printf "<value>[%d]" (add $i 1)) (include "hash_bytes" .Type)}}{{end}})
  {{- else}}xxhash64(to_utf8(json_format(CAST(<value> AS JSON)))){{end}}, to_big_endian_64(-1))
{{- end}}

{{define "left"}}substr({{.A}}, 1, {{.B}}){{end}}
{{define "contains"}}strpos({{.A}}, {{.B}}) > 0{{end}}
{{define "matches"}}regexp_like({{.A}}, {{.B}}){{end}}
{{define "digest"}}lower(to_hex({{if eq .Text "MD5"}}md5{{else}}{{replace "SHA-" "sha" .Text}}{{end}}(to_utf8({{.A}})))){{end}}
{{/* Through text, since the direct cast is not correctly rounded. */}}
{{define "to_double"}}CAST(CAST({{.A}} AS VARCHAR) AS DOUBLE){{end}}

{{define "instant"}}{{if eq .Type.Kind "date"}}DATE '{{.Text}}'{{else}}TIMESTAMP '{{.Text}}{{template "fraction_padding" .Text}} UTC'{{end}}{{end}}
{{/* A literal's precision is its number of decimals. */}}
{{define "fraction_padding"}}{{slice ".000000" (sub (len .) 19)}}{{end}}
{{define "now"}}current_timestamp(6){{end}}
{{/* to_unixtime is a double, so it is exact only for what is left after the whole milliseconds. */}}
{{define "micros"}}
  {{- if or (.IsOperand "column") (.IsOperand "instant")}}{{template "micros_of" .A}}
  {{- else}}transform(ARRAY[{{.A}}], instant -> {{template "micros_of" "instant"}})[1]{{end}}
{{- end}}
{{define "micros_of"}}(to_milliseconds({{.}} - from_unixtime(0)) * 1000 + CAST(to_unixtime({{.}} - ({{.}} - from_unixtime(0))) * 1e6 AS BIGINT)){{end}}
{{define "from_micros"}}CAST(from_unixtime_nanos({{.A}} * DECIMAL '1000') AS {{type .Type}}){{end}}
{{/* format_datetime would round. */}}
{{define "iso_text"}}format_datetime(date_trunc('millisecond', at_timezone({{.A}}, 'UTC')), 'yyyy-MM-dd''T''HH:mm:ss.SSS''Z'''){{end}}
{{/* TRY does not catch the error for a long year, or for an offset past 14 hours, which no time zone has. */}}
{{define "parse"}}
  {{- if eq .Type.Kind "timestamp"}}TRY(CAST(from_iso8601_timestamp_nanos(regexp_extract({{.A}}, '^\d{4}-[\d:.T-]{14}[\d.]*(Z|[+-]((0\d|1[0-3]):\d\d|14:00))$')) AS {{type .Type}}))
  {{- else}}TRY_CAST({{.A}} AS {{type .Type}}){{end}}
{{- end}}

{{/* A JSON value is its text as json_format writes it: compact, and with sorted keys. */}}
{{define "json_literal"}}json_format(json_parse({{.A}})){{end}}
{{define "parse_number"}}json_format(TRY(json_parse({{.A}}))){{end}}
{{/* A payload with a number past a double's range counts as unreadable, or it would be stored as the string "Infinity". */}}
{{define "parse_json"}}
  {{- if .IsOperand "text"}}{{template "parse_number" .}}
  {{- else}}transform(ARRAY[{{template "parse_number" .}}], parsed -> IF(strpos(parsed, 'Infinity"') = 0 OR NOT regexp_like({{.A}}, '[Ee][+]?\d{3}|\d{200}'), parsed))[1]{{end}}
{{- end}}
{{/* json_extract keeps a repeated key, and json_parse does not, so its text then has fewer colons. */}}
{{define "parse_strict_json"}}transform(ARRAY[{{template "parse_json" .}}], parsed -> IF(cardinality(split(parsed, ':')) = cardinality(split(json_format(json_extract({{.A}}, '$')), ':')), parsed))[1]{{end}}
{{define "json_text"}}{{.A}}{{end}}
{{define "canonical"}}{{.A}}{{end}}
{{define "to_json"}}json_format(CAST({{.A}} AS JSON)){{end}}
{{define "json_type"}}substr({{.A}}, 1, 1){{end}}
{{define "json_is"}}
  {{- $characters := join "" .Names}}
  {{- if eq (len $characters) 1}}{{.A}} {{if .Negated}}<>{{else}}={{end}} {{text $characters}}
  {{- else}}strpos({{text $characters}}, {{.A}}) {{if .Negated}}={{else}}>{{end}} 0{{end}}
{{- end}}
{{define "scalar"}}json_extract_scalar({{.A}}, '$'){{end}}
{{define "is_integer"}}
  {{- if .B}}({{.A}} BETWEEN '-' AND '9' AND strpos({{.B}}, '.') = 0){{else}}regexp_like({{.A}}, '^-?\d+$'){{end}}
{{- end}}
{{/* json_parse writes 12345678.9 and 0.0001 with an exponent, which a tracker does only for far larger or smaller numbers. */}}
{{define "exact_text"}}transform(ARRAY[{{.A}}], own_value -> CASE WHEN NOT regexp_like(own_value, '^[-\d.]+E') THEN json_extract_scalar(own_value, '$')
  {{- ""}} WHEN regexp_like(own_value, 'E(-[1-6]|1[0-4]|\d)$') THEN regexp_replace(CAST(CAST(own_value AS DECIMAL(38,23)) AS VARCHAR), '(\.\d+?)0+$', '$1') END)[1]
{{- end}}
{{/* A cast of the string "1e99999999" to DECIMAL takes minutes. */}}
{{define "decimal_text"}}regexp_extract({{.A}}, '^[-\d.]{1,80}(E-?\d{1,3})?$'){{end}}
{{define "convert"}}
  {{- if eq .Type.Kind "int32" "int64"}}TRY_CAST(TRY_CAST({{template "decimal_text" .}} AS DECIMAL(19)) AS {{type .Type}})
  {{- else if eq .Type.Kind "decimal"}}TRY_CAST({{template "decimal_text" .}} AS {{type .Type}})
  {{- else}}TRY_CAST({{.A}} AS {{type .Type}}){{end}}
{{- end}}

{{/* The JSON path for a JSON pointer. */}}
{{define "path"}}
  {{- if like `^(/[A-Za-z_]\w*)+$` .}}{{text (print "$" (replace "/" "." .))}}
  {{- else}}{{text (print `$["` (slice . 1 | replace `\` `\\` | replace `"` `\"` | replace "/" `"]["` | replace "~1" "/" | replace "~0" "~") `"]`)}}{{end}}
{{- end}}
{{/* A path that is not a literal would be compiled again for each row, at seven times the cost. */}}
{{define "member_texts"}}
  {{- if eq .Type.Kind "array"}}{{template "array" (each "path" .Names | enclose (print "json_extract_scalar(" .A ", ") ")")}}
  {{- else}}json_extract_scalar({{.A}}, {{template "path" (index .Names 0)}}){{end}}
{{- end}}
{{define "members"}}{{template "array" (each "path" .Names | enclose (print "json_extract(" .A ", ") ")")}}{{end}}
{{define "member"}}json_format(json_extract({{.A}}, {{template "path" (index .Names 0)}})){{end}}
{{define "member_values"}}
  {{- if eq .Type.Kind "array"}}transform({{template "members" .}}, own_value -> json_format(own_value)){{else}}{{template "member" .}}{{end}}
{{- end}}
{{define "member_types"}}
  {{- if eq .Type.Kind "array"}}transform({{template "members" .}}, own_value -> substr(json_format(own_value), 1, 1))
  {{- else}}substr({{template "member" .}}, 1, 1){{end}}
{{- end}}

{{/* The planner makes this cast of json_parse one pass over the text. */}}
{{define "as_map"}}TRY(CAST(json_parse({{.A}}) AS MAP(VARCHAR, JSON))){{end}}
{{/* Only a key of digits is read this way: in a path it would also index an array. */}}
{{define "get"}}json_format(element_at({{template "as_map" .}}, {{text .Text}})){{end}}
{{define "keys"}}map_keys({{template "as_map" .}}){{end}}
{{define "other_keys"}}array_except({{template "keys" .}}, {{template "array" (each "text_literal" .Names)}}){{end}}
{{define "undeclared_key"}}array_min({{template "other_keys" .}}){{end}}
{{define "undeclared_key_after_comments"}}array_max(filter({{template "other_keys" .}}, own_key -> NOT starts_with(own_key, '#'))){{end}}
{{define "entries"}}CAST(map_entries(transform_values({{template "as_map" .}}, (own_key, own_value) -> json_format(own_value))) AS {{type .Type}}){{end}}
{{define "object_of"}}json_format(CAST(transform_values(map_from_entries({{.A}}), (own_key, own_value) -> json_parse(own_value)) AS JSON)){{end}}
{{define "with"}}json_format(CAST(map_concat({{template "as_map" .}}, MAP(ARRAY[{{text .Text}}], ARRAY[json_parse({{.B}})])) AS JSON)){{end}}
{{define "without"}}json_format(CAST(map_filter({{template "as_map" .}}, (own_key, own_value) -> own_key <> {{text .Text}}) AS JSON)){{end}}
{{define "with_members"}}json_format(CAST(map_filter(map_concat({{template "as_map" .}}, MAP({{template "array" (each "text_literal" .Names)}}
  {{- ""}}, transform({{template "array" (slice .Args 1)}}, own_value -> json_parse(own_value)))), (own_key, own_value) -> own_value IS NOT NULL) AS JSON))
{{- end}}
{{define "indexed_members"}}transform(ARRAY[{{template "as_map" .}}], members -> transform(array_sort(transform(map_keys(members), own_key -> TRY_CAST(own_key AS BIGINT)))
  {{- ""}}, own_index -> json_format(element_at(members, CAST(own_index AS VARCHAR)))))[1]
{{- end}}
{{define "items"}}transform(TRY(CAST(json_parse({{.A}}) AS ARRAY(JSON))), item -> json_format(item)){{end}}
{{define "array_of"}}('[' || array_join({{.A}}, ',', 'null') || ']'){{end}}

{{/* An ARRAY constructor takes at most 254 items. */}}
{{define "array"}}{{if le (len .) 254}}ARRAY[{{list .}}]{{else}}concat({{each "array" (chunk 254 .) | list}}){{end}}{{end}}
{{define "list"}}{{template "array" .Args}}{{end}}
{{define "select"}}
  {{- if .C}}transform({{end}}
  {{- if .B}}filter({{.A}}, {{.Var}} -> {{.B}}){{else}}{{.A}}{{end}}
  {{- if .C}}, {{.Var}} -> {{.C}}){{end}}
{{- end}}
{{define "has"}}contains({{.A}}, {{.B}}){{end}}
{{define "any"}}any_match({{.A}}, {{.Var}} -> {{.B}}){{end}}
{{define "find_first"}}element_at(filter(transform({{.A}}, {{.Var}} -> {{.B}}), item -> item IS NOT NULL), 1){{end}}
{{define "at"}}element_at({{.A}}, {{add .Index 1}}){{end}}
{{define "size"}}cardinality({{.A}}){{end}}
{{define "take"}}slice({{.A}}, 1, {{.Index}}){{end}}
{{define "drop"}}slice({{.A}}, {{add .Index 1}}, 2147483647){{end}}
{{define "append"}}concat(COALESCE({{.A}}, ARRAY[]), {{.B}}){{end}}
{{define "count_distinct"}}cardinality(array_distinct({{.A}})){{end}}
{{define "join"}}array_join({{.A}}, {{.B}}){{end}}
{{define "record"}}CAST(ROW({{list .Args}}) AS {{type .Type}}){{end}}
{{define "tuple_item"}}nullif(element_at({{.A}}, {{add .Index 1}}), ''){{end}}

{{define "aggregate_first"}}min_by({{.A}}, {{.B}}) FILTER (WHERE {{.A}} IS NOT NULL){{end}}
{{/* An ORDER BY inside the aggregate would build an index for each group. */}}
{{define "aggregate_records"}}array_sort(array_agg({{.A}}) FILTER (WHERE {{.B}}), (a, b) -> CAST(sign(a[1] - b[1]) AS INTEGER)){{end}}
{{define "aggregate_numbers"}}filter(array_agg({{.A}}), item -> item IS NOT NULL){{end}}
{{define "aggregate_words"}}array_join(array_agg({{.A}}), ' '){{end}}
