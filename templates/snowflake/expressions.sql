{{define "parameter"}}:{{.Text}}{{end}}
{{define "setting"}}${{.Text}}{{end}}
{{define "row_hash"}}HASH({{list .Args}}){{end}}
{{define "let"}}GET(TRANSFORM([{{.A}}], {{template "argument" .}} -> {{.B}}), 0){{template "retyped" .Type}}{{end}}

{{define "starts_with"}}STARTSWITH({{.A}}, {{.B}}){{end}}
{{/* REGEXP_LIKE matches the whole text. Unlike REGEXP_INSTR, it is documented to match an empty one. */}}
{{define "matches"}}REGEXP_LIKE({{.A}}, {{text (print ".*(" (index .Expr.Args 1).Text ").*")}}, 's'){{end}}
{{define "digest"}}
  {{- if eq .Text "MD5" "SHA-1"}}{{replace "-" "" .Text}}({{.A}}){{else}}SHA2({{.A}}, {{replace "SHA-" "" .Text}}){{end}}
{{- end}}
{{/* A double is first brought within range: Snowflake does not promise to skip the branches that a CASE does not take. */}}
{{define "cast"}}CAST(
  {{- if and (eq .Of.Kind "double") (eq .Type.Kind "int32" "int64")}}LEAST(GREATEST({{.A}}, -1e19), 1e19){{else}}{{.A}}{{end}} AS {{type .Type}})
{{- end}}
{{/* Through text, since the direct cast is not promised to round correctly. */}}
{{define "to_double"}}TRY_TO_DOUBLE(TO_VARCHAR({{.A}})){{end}}

{{define "instant"}}'{{.Text}}{{if eq .Type.Kind "zoned_timestamp"}} +00:00{{end}}'::{{type .Type}}{{end}}
{{define "now"}}SYSDATE(){{end}}
{{define "rezone"}}
  {{- if eq .Type.Kind "timestamp"}}CONVERT_TIMEZONE('UTC', {{.A}})::TIMESTAMP_NTZ
  {{- else}}TO_TIMESTAMP_TZ({{template "micros" .}}, 6){{end}}
{{- end}}
{{define "micros"}}DATE_PART(EPOCH_MICROSECOND, {{.A}}){{end}}
{{define "from_micros"}}TO_TIMESTAMP_NTZ(LEAST(GREATEST({{.A}}, -62135596800000000), 253402300799999999), 6){{end}}
{{define "iso_text"}}TO_VARCHAR({{.A}}, 'YYYY-MM-DD"T"HH24:MI:SS.FF3"Z"'){{end}}
{{/* A cast straight to TIMESTAMP_NTZ would drop the offset. */}}
{{define "parse"}}
  {{- if eq .Type.Kind "date"}}TRY_TO_DATE({{.A}}, 'YYYY-MM-DD')
  {{- else if eq .Type.Kind "timestamp"}}CONVERT_TIMEZONE('UTC', TRY_TO_TIMESTAMP_TZ({{.A}}))::TIMESTAMP_NTZ
  {{- else}}TRY_TO_TIMESTAMP_TZ({{.A}}){{end}}
{{- end}}

{{define "json_literal"}}PARSE_JSON({{.A}}){{end}}
{{/* TRY_PARSE_JSON also takes bare keys, single quotes and extra commas, so a pattern checks the tokens first. */}}
{{define "parse_json"}}
  {{- $string := `"([^"\\]|\\.)*"`}}
  {{- $value := print $string `|-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?|true|false|null|\[\s*\]|\{\s*\}`}}
  {{- $document := print `(\s*((` $string `\s*:|\[|\{)\s*)*(` $value `)(\s*(\]|\}))*\s*(,|$))+` -}}
  TRY_PARSE_JSON(IFF(REGEXP_LIKE({{.A}}, {{text $document}}), {{.A}}, NULL))
{{- end}}
{{define "parse_strict_json"}}{{template "parse_json" .}}{{end}}
{{define "parse_number"}}TRY_PARSE_JSON({{.A}}){{end}}
{{define "from_untyped"}}TO_VARIANT({{.A}}){{end}}
{{define "to_untyped"}}AS_{{type .Type}}({{.A}}){{end}}
{{define "json_text"}}TO_JSON({{.A}}){{end}}
{{define "canonical"}}TO_JSON({{.A}}){{end}}
{{define "to_json"}}TO_VARIANT({{.A}}){{end}}
{{define "json_type"}}TYPEOF({{.A}}){{end}}
{{/* TYPEOF may report an integer as DECIMAL. */}}
{{define "is_integer"}}REGEXP_LIKE(TO_JSON({{.A}}), '-?[0-9]+([.]0*)?'){{end}}
{{define "scalar"}}{{.A}}::VARCHAR{{end}}
{{/* A number that was written with an exponent is a DOUBLE, whose text can lack digits. */}}
{{define "exact_text"}}IFF(TYPEOF({{.A}}) = 'DOUBLE' AND TRY_TO_DOUBLE({{.A}}::VARCHAR) <> AS_DOUBLE({{.A}}), NULL, {{.A}}::VARCHAR){{end}}
{{/* Every integer type holds 38 digits here, so the narrower ranges are tested. */}}
{{define "convert"}}
  {{- if eq .Type.Kind "bool"}}AS_BOOLEAN({{.A}})
  {{- else if eq .Type.Kind "double"}}AS_DOUBLE({{.A}})
  {{- else if eq .Type.Kind "decimal"}}TRY_TO_NUMBER({{.A}}::VARCHAR, {{.Type.Precision}}, {{.Type.Scale}})
  {{- else}}GET(FILTER([TRY_TO_NUMBER({{.A}}::VARCHAR)], whole INTEGER -> whole BETWEEN
    {{- if eq .Type.Kind "int32"}} -2147483648 AND 2147483647{{else}} -9223372036854775808 AND 9223372036854775807{{end}}), 0)::INTEGER
  {{- end}}
{{- end}}

{{/* GET takes no empty key, so that member is given a name first. */}}
{{define "empty_key_member"}}GET(TRY_PARSE_JSON('{"v' || SUBSTR(TO_JSON(OBJECT_PICK(AS_OBJECT({{.}}), '')), 3)), 'v'){{end}}
{{define "get"}}{{if .Text}}GET({{.A}}, {{text .Text}}){{else}}{{template "empty_key_member" .A}}{{end}}{{end}}
{{define "keys"}}OBJECT_KEYS(AS_OBJECT({{.A}})){{end}}
{{/* The accumulator's first item is the object, which the lambda may not name otherwise. */}}
{{define "entries"}}ARRAY_SLICE(REDUCE({{template "keys" .}}, [{{.A}}], (built, own_key) -> ARRAY_APPEND(built, OBJECT_CONSTRUCT('name', own_key, 'val', {{""}}
  {{- ""}}COALESCE(GET(GET(built, 0), NULLIF(own_key::VARCHAR, '')), {{template "empty_key_member" "GET(built, 0)"}})))), 1, 2147483647)
{{- end}}
{{define "indexed_members"}}ARRAY_SLICE(REDUCE({{template "keys" .}}, [{{.A}}], (built, own_key) -> ARRAY_APPEND(built, GET(GET(built, 0), TO_VARCHAR(ARRAY_SIZE(built) - 1)))), 1, 2147483647){{end}}
{{define "without_members"}}{{if .Names}}OBJECT_DELETE(AS_OBJECT({{.A}}), {{each "text_literal" .Names | list}}){{else}}AS_OBJECT({{.A}}){{end}}{{end}}
{{define "undeclared_key"}}ARRAY_MIN(OBJECT_KEYS({{template "without_members" .}}))::VARCHAR{{end}}
{{define "undeclared_key_after_comments"}}NULLIF(REGEXP_REPLACE(ARRAY_MAX(OBJECT_KEYS({{template "without_members" .}}))::VARCHAR, {{text `^#[\s\S]*`}}, '#'), '#'){{end}}
{{/* OBJECT_INSERT leaves out a pair whose value is NULL. */}}
{{define "with_members"}}TO_VARIANT({{range .Names}}OBJECT_INSERT({{end}}{{template "without_members" .}}{{range .NamedOperands}}, {{text .Name}}, {{.SQL}}){{end}}){{end}}
{{define "object_of"}}TO_VARIANT(REDUCE({{.A}}, OBJECT_CONSTRUCT(), (built, pair) -> OBJECT_INSERT(built, GET(pair, 'name')::VARCHAR, GET(pair, 'val'), TRUE))){{end}}
{{define "with"}}TO_VARIANT(OBJECT_INSERT(AS_OBJECT({{.A}}), {{text .Text}}, {{.B}}, TRUE)){{end}}
{{define "without"}}TO_VARIANT(OBJECT_DELETE(AS_OBJECT({{.A}}), {{text .Text}})){{end}}
{{define "items"}}AS_ARRAY({{.A}}){{end}}
{{define "array_of"}}TO_VARIANT({{.A}}){{end}}

{{define "mapped"}}TRANSFORM({{.A}}, {{template "argument" .}} -> {{.B}}){{end}}
{{define "filtered"}}FILTER({{.A}}, {{template "argument" .}} -> {{.B}}){{end}}
{{define "select"}}
  {{- if .C}}TRANSFORM({{end}}
  {{- if .B}}{{template "filtered" .}}{{else}}{{.A}}{{end}}
  {{- if .C}}, {{template "argument" .}} -> {{.C}}){{end}}
{{- end}}
{{/* ARRAYS_ZIP makes one empty object of empty arrays. */}}
{{define "pair_items"}}ARRAY_SLICE(ARRAYS_ZIP({{.A}}, ARRAY_REPEAT({{.B}}, ARRAY_SIZE({{.A}}))), 0, ARRAY_SIZE({{.A}})){{end}}
{{define "any"}}ARRAY_SIZE({{template "filtered" .}}) > 0{{end}}
{{define "find_first"}}GET(ARRAY_COMPACT({{template "mapped" .}}), 0){{template "retyped" .Type}}{{end}}
{{define "has"}}ARRAY_CONTAINS(TO_VARIANT({{.B}}), {{.A}}){{end}}
{{define "at"}}GET({{.A}}, {{.Index}}){{template "retyped" .Type}}{{end}}
{{define "size"}}ARRAY_SIZE({{.A}}){{end}}
{{define "take"}}ARRAY_SLICE({{.A}}, 0, {{.Index}}){{end}}
{{define "drop"}}ARRAY_SLICE({{.A}}, {{.Index}}, 2147483647){{end}}
{{define "append"}}ARRAY_CAT(COALESCE({{.A}}, []), {{.B}}){{end}}
{{define "count_distinct"}}ARRAY_SIZE(ARRAY_DISTINCT({{.A}})){{end}}
{{define "join"}}ARRAY_TO_STRING({{.A}}, {{.B}}){{end}}
{{define "record"}}OBJECT_CONSTRUCT({{each "record_field" .NamedOperands | list}}){{end}}
{{define "record_field"}}{{text .Name | appendComma}}{{.SQL}}{{end}}
{{define "field"}}
  {{- if and (.IsOperand "var") (like "^[a-z_]+$" .Text)}}{{.A}}:{{.Text}}{{else}}GET({{.A}}, {{text .Text}}){{end}}
  {{- template "retyped" .Type}}
{{- end}}
{{define "tuple_item"}}NULLIF(GET({{.A}}, {{.Index}})::VARCHAR, ''){{end}}

{{define "aggregate_records"}}ARRAY_AGG(IFF({{.B}}, {{.A}}, NULL)) WITHIN GROUP (ORDER BY {{.C}}){{end}}
{{define "aggregate_words"}}LISTAGG({{.A}}, ' '){{end}}
