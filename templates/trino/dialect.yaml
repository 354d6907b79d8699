title: Trino
loader: lake
quoting:
  name: '"'
  name_escapes: {'"': '""'}
  text_escapes: {"'": "''"}
  control: "' || chr(%d) || '"
  control_splices: true
# The Lake Loader's timestamps are Iceberg's timestamptz. One without a zone would be compared in the session's zone.
type_names:
  VARCHAR: string
  BOOLEAN: bool
  INTEGER: int32
  BIGINT: int64
  DOUBLE: double
  DECIMAL: decimal
  DATE: date
  TIMESTAMP WITH TIME ZONE: timestamp
# The characters that a value's JSON text can start with.
json_types:
  object: ["{"]
  array: ["["]
  string: ['"']
  number: ["-0123456789"]
  boolean: [tf]
  "null": ["n"]
regex: java
hashes: [MD5, SHA-1, SHA-256, SHA-512]
max_statement_bytes: 1000000
parses_json_text: true
# The analyzer visits a lambda's body several times for each lambda around it.
costly_lambda_nesting: true
max_expression_nodes: 700
case_insensitive_tables: true
hides_nested_not_null: true
fraction_digits: 6
# json_parse reads a number with a fraction or an exponent as a double. That changes one of 18 significant digits or
# more, or from 1e15 on, which Java 17 may print with other digits. Integers of any length are kept.
rounded_number: '(^|[:,\[])\s*-?(0\.0*[1-9]\d{17}|[1-9]\d{0}\.\d{17}|[1-9]\d{1}\.\d{16}|[1-9]\d{2}\.\d{15}|[1-9]\d{3}\.\d{14}|[1-9]\d{4}\.\d{13}|[1-9]\d{5}\.\d{12}|[1-9]\d{6}\.\d{11}|[1-9]\d{7}\.\d{10}|[1-9]\d{8}\.\d{9}|[1-9]\d{9}\.\d{8}|[1-9]\d{10}\.\d{7}|[1-9]\d{11}\.\d{6}|[1-9]\d{12}\.\d{5}|[1-9]\d{13}\.\d{4}|[1-9]\d{14}\.\d{3}|\d{16,}[.eE]|[\d.]+[eE]([+]?0*(1[5-9]|[2-9]\d)|[+-]?0*[1-9]\d\d))'
