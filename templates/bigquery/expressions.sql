{{define "parameter"}}@{{.Text}}{{end}}
{{define "setting"}}COALESCE(NULLIF(@{{.Text}}, ''), ERROR({{text (print "set the query parameter " .Text " first")}})){{end}}
{{define "row_hash"}}FARM_FINGERPRINT(TO_JSON_STRING(STRUCT({{list .Args}}))){{end}}
{{define "let"}}WITH({{.Var}} AS {{.A}}, {{.B}}){{end}}

{{define "contains"}}STRPOS({{.A}}, {{.B}}) > 0{{end}}
{{define "split_part"}}SPLIT({{.A}}, {{.B}})[SAFE_ORDINAL({{.Index}})]{{end}}
{{define "matches"}}REGEXP_CONTAINS({{.A}}, {{.B}}){{end}}
{{define "digest"}}TO_HEX({{replace "-" "" .Text}}({{.A}})){{end}}
{{define "to_double"}}CAST({{.A}} AS FLOAT64){{end}}

{{define "instant"}}{{type .Type}} '{{.Text}}{{if eq .Type.Kind "timestamp"}}+00{{end}}'{{end}}
{{define "now"}}CURRENT_TIMESTAMP(){{end}}
{{define "micros"}}UNIX_MICROS({{.A}}){{end}}
{{define "from_micros"}}SAFE.TIMESTAMP_MICROS({{.A}}){{end}}
{{define "iso_text"}}FORMAT_TIMESTAMP('%E4Y-%m-%dT%H:%M:%E3SZ', {{.A}}, 'UTC'){{end}}
{{define "parse"}}SAFE_CAST({{.A}} AS {{type .Type}}){{end}}

{{define "json_literal"}}PARSE_JSON({{.A}}, wide_number_mode => 'round'){{end}}
{{/*
Exact parsing rejects ordinary fractions, such as 67.174118, so these round. parse_json stays exact for text with a
fraction of 18 significant digits or more, or an integer that may exceed 64 bits. It drops strings, and marks fractions with "e".
*/}}
{{define "parse_json"}}IF(REGEXP_CONTAINS(REGEXP_REPLACE({{.A}}, r'"(?:[^"\\]|\\.)*"|(\d+)\.(\d+)', r'\1\2e')
  {{- ""}}, r'[1-9]\d{17,}[eE]|[1-9]\d{19}|-9\d{18}'), SAFE.PARSE_JSON({{.A}}), SAFE.PARSE_JSON({{.A}}, wide_number_mode => 'round'))
{{- end}}
{{/* Parsing keeps one of each repeated key, so the value's text then has fewer colons outside its strings. */}}
{{define "parse_strict_json"}}WITH(parsed AS {{template "parse_json" .}}, IF({{template "colons" .A}} = {{template "colons" "TO_JSON_STRING(parsed)"}}, parsed, NULL)){{end}}
{{define "colons"}}REGEXP_REPLACE({{.}}, r'"(?:[^"\\]|\\.)*"|[^:"]+', ''){{end}}
{{define "parse_number"}}IF(REGEXP_CONTAINS({{.A}}, '[.eE]'), SAFE.PARSE_JSON({{.A}}, wide_number_mode => 'round'), SAFE.PARSE_JSON({{.A}})){{end}}
{{define "json_text"}}
  {{- if like `^[\w.]+$` .A}}IF({{.A}} IS NULL, NULL, TO_JSON_STRING({{.A}}))
  {{- else}}WITH(json_value AS {{.A}}, IF(json_value IS NULL, NULL, TO_JSON_STRING(json_value))){{end}}
{{- end}}
{{define "canonical"}}{{template "json_text" .}}{{end}}
{{/* TO_JSON raises for a decimal that a double cannot hold. */}}
{{define "to_json"}}{{if eq .Of.Kind "decimal"}}SAFE.{{end}}TO_JSON({{.A}}){{end}}
{{define "json_type"}}JSON_TYPE({{.A}}){{end}}
{{define "is_integer"}}(JSON_TYPE({{.A}}) = 'number' AND REGEXP_CONTAINS(JSON_VALUE({{.A}}), r'^-?\d+$')){{end}}
{{define "scalar"}}JSON_VALUE({{.A}}){{end}}
{{/* The JSON text of a fraction can have more digits than it needs: 67.174118 is 67.17411800000001. */}}
{{define "exact_text"}}WITH(scalar_text AS JSON_VALUE({{.A}}), double_value AS IF(REGEXP_CONTAINS(scalar_text, r'[1-9](\.?\d){15}') AND STRPOS(scalar_text, '.') > 0, SAFE.FLOAT64({{.A}}), NULL)
  {{- ""}}, CASE double_value{{template "round_trip_branch" 15}}{{template "round_trip_branch" 16}} ELSE scalar_text END)
{{- end}}
{{define "round_trip_branch"}} WHEN SAFE_CAST(FORMAT('%.{{.}}g', double_value) AS FLOAT64) THEN FORMAT('%.{{.}}g', double_value){{end}}
{{define "convert"}}
  {{- if eq .Type.Kind "bool"}}SAFE.BOOL({{.A}})
  {{- else if eq .Type.Kind "int64"}}SAFE.INT64({{.A}})
  {{- else if eq .Type.Kind "decimal"}}SAFE.ROUND(SAFE_CAST({{if gt .Type.Scale 6}}{{template "exact_text" .}}{{else}}JSON_VALUE({{.A}}){{end}} AS {{type .Type}}), {{.Type.Scale}})
  {{- else}}SAFE_CAST(JSON_VALUE({{.A}}) AS {{type .Type}}){{end}}
{{- end}}

{{define "get"}}{{.A}}[{{text .Text}}]{{end}}
{{/* JSON_KEYS puts a key with special characters in double quotes. */}}
{{define "unquoted_key"}}IF(STARTS_WITH(raw_key, '"'), COALESCE(SAFE.STRING(SAFE.PARSE_JSON(raw_key)), raw_key), raw_key){{end}}
{{define "keys"}}ARRAY(SELECT {{template "unquoted_key"}} FROM UNNEST(JSON_KEYS({{.A}}, 1)) raw_key){{end}}
{{/* JSON_KEYS sorts the keys. */}}
{{define "undeclared_key"}}
  {{- if like `["\\]|, ,` (print ", " (list .Names) ",")}}(SELECT MIN(own_key) FROM UNNEST({{template "keys" .}}) own_key
    {{- with .Names}} WHERE own_key NOT IN ({{each "text_literal" . | list}}){{end}})
  {{- else}}JSON_VALUE('"' || REGEXP_REPLACE(JSON_KEYS(JSON_REMOVE({{.A}}, {{each "path" .Names | list}}), 1)[SAFE_OFFSET(0)], r'^"|"$', '') || '"'){{end}}
{{- end}}
{{/* A quoted key sorts by its quote, so this drops the leading comment keys from the list's JSON text. */}}
{{define "undeclared_key_after_comments"}}
  {{- if like `["\\]|, ,` (print ", " (list .Names) ",")}}(SELECT MAX(own_key) FROM UNNEST({{template "keys" .}}) own_key WHERE NOT STARTS_WITH(own_key, '#')
    {{- with .Names}} AND own_key NOT IN ({{each "text_literal" . | list}}){{end}})
  {{- else}}JSON_VALUE('"' || REGEXP_REPLACE(JSON_VALUE(REGEXP_REPLACE(TO_JSON_STRING(JSON_KEYS(JSON_REMOVE({{.A}}, {{each "path" .Names | list}}), 1))
    {{- ""}}, r'^\[("(\\")?#([^"\\]|\\.)*",?)*', '['), '$[0]'), r'^"|"$', '') || '"'){{end}}
{{- end}}
{{define "entries"}}ARRAY(SELECT AS STRUCT own_key AS name, {{.A}}[own_key] AS val FROM UNNEST({{template "keys" .}}) own_key){{end}}
{{define "indexed_members"}}ARRAY(SELECT {{.A}}[own_key] FROM UNNEST({{template "keys" .}}) own_key ORDER BY LENGTH(own_key), own_key){{end}}
{{define "object_of"}}WITH(pairs AS {{.A}}, {{template "paired"}}){{end}}
{{define "paired"}}JSON_OBJECT(ARRAY(SELECT pair.name FROM UNNEST(pairs) pair WITH OFFSET pair_at ORDER BY pair_at), ARRAY(SELECT pair.val FROM UNNEST(pairs) pair WITH OFFSET pair_at ORDER BY pair_at)){{end}}
{{/* A JSON path cannot express a quote or a backslash dependably, so for such a key the object is rebuilt. */}}
{{define "with"}}{{if like `["\\]` .Text}}{{template "rebuilt" .}}{{else}}JSON_SET({{.A}}, {{template "path" .Text}}, {{.B}}){{end}}{{end}}
{{define "without"}}{{if like `["\\]` .Text}}{{template "rebuilt" .}}{{else}}JSON_REMOVE({{.A}}, {{template "path" .Text}}){{end}}{{end}}
{{define "path"}}{{text (print `$."` . `"`)}}{{end}}
{{define "rebuilt"}}IF({{.A}} IS NULL, NULL, WITH(other_pairs AS ARRAY(SELECT pair FROM UNNEST({{template "entries" .}}) pair WHERE pair.name <> {{text .Text}}), pairs AS {{""}}
  {{- if .B}}ARRAY_CONCAT(other_pairs, [STRUCT({{text .Text}} AS name, {{.B}} AS val)]){{else}}other_pairs{{end}}, {{template "paired"}}))
{{- end}}
{{/* JSON_SET would store NULL as null. */}}
{{define "with_members"}}WITH(object_0 AS {{.A}}
  {{- range $i, $member := .NamedOperands}}, member_{{add $i 1}} AS {{.SQL}}, object_{{add $i 1}} AS IF(member_{{add $i 1}} IS NULL
    {{- ""}}, JSON_REMOVE(object_{{$i}}, {{template "path" .Name}}), JSON_SET(object_{{$i}}, {{template "path" .Name}}, member_{{add $i 1}}))
  {{- end}}, object_{{len .Names}})
{{- end}}
{{define "items"}}JSON_QUERY_ARRAY({{.A}}){{end}}
{{define "array_of"}}TO_JSON({{.A}}){{end}}

{{define "unnest"}}FROM UNNEST({{.A}}) {{.Var}}{{end}}
{{/* There are no arrays of arrays, so "select" puts an inner one in a struct, and "at" takes it out. */}}
{{define "select"}}ARRAY(SELECT {{if eq .Type.Element.Kind "array"}}STRUCT({{.C}} AS boxed){{else}}{{or .C .Var}}{{end}} {{template "unnest" .}} WITH OFFSET {{.Var}}_at{{if .B}} WHERE {{.B}}{{end}} ORDER BY {{.Var}}_at){{end}}
{{define "any"}}(SELECT LOGICAL_OR({{.B}}) {{template "unnest" .}}){{end}}
{{define "find_first"}}(SELECT ARRAY_AGG({{.B}} IGNORE NULLS ORDER BY {{.Var}}_at LIMIT 1)[SAFE_OFFSET(0)] {{template "unnest" .}} WITH OFFSET {{.Var}}_at){{end}}
{{define "has"}}{{.B}} IN UNNEST({{.A}}){{end}}
{{define "at"}}{{.A}}[SAFE_OFFSET({{.Index}})]{{if eq .Type.Kind "array"}}.boxed{{end}}{{end}}
{{define "size"}}ARRAY_LENGTH({{.A}}){{end}}
{{define "take"}}ARRAY(SELECT item FROM UNNEST({{.A}}) item WITH OFFSET item_at WHERE item_at < {{.Index}} ORDER BY item_at){{end}}
{{define "drop"}}ARRAY(SELECT item FROM UNNEST({{.A}}) item WITH OFFSET item_at WHERE item_at >= {{.Index}} ORDER BY item_at){{end}}
{{define "append"}}ARRAY_CONCAT(IFNULL({{.A}}, []), {{.B}}){{end}}
{{define "count_distinct"}}(SELECT COUNT(DISTINCT item) FROM UNNEST({{.A}}) item){{end}}
{{define "join"}}ARRAY_TO_STRING({{.A}}, {{.B}}){{end}}
{{define "record"}}STRUCT({{each "record_field" .NamedOperands | list}}){{end}}
{{define "record_field"}}{{.SQL}} AS {{ident .Name}}{{end}}
{{/* Tuples are structs, since there are no arrays of arrays, and so all need four fields. */}}
{{define "tuple"}}({{list .Args}}{{if eq (len .Args) 3}}, ''{{end}}){{end}}
{{define "tuple_item"}}NULLIF({{.A}}[OFFSET({{.Index}})], ''){{end}}

{{define "aggregate_first"}}ARRAY_AGG({{.A}} IGNORE NULLS ORDER BY {{.B}} LIMIT 1)[SAFE_OFFSET(0)]{{end}}
{{define "aggregate_records"}}ARRAY_AGG(IF({{.B}}, {{.A}}, NULL) IGNORE NULLS ORDER BY {{.C}}){{end}}
{{define "aggregate_numbers"}}ARRAY_AGG({{.A}} IGNORE NULLS){{end}}
{{define "aggregate_words"}}STRING_AGG({{.A}}, ' '){{end}}
