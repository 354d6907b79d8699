title: Snowflake
loader: snowflake
quoting:
  name: '"'
  name_escapes: {'"': '""'}
  upper_case: true
  text_escapes: {"'": "''", "\\": "\\\\"}
  control: '\u%04x'
type_names:
  TEXT: string
  VARCHAR: string
  BOOLEAN: bool
  INTEGER: int64
  NUMBER(38,0): int64 # how the catalog reports every integer type
  NUMBER: decimal
  FLOAT: double
  DATE: date
  TIMESTAMP_NTZ: timestamp
  TIMESTAMP_TZ: zoned_timestamp
  TIMESTAMP_LTZ: zoned_timestamp
  VARIANT: json
  OBJECT: json_object
  ARRAY: json_array
json_types:
  object: [OBJECT]
  array: [ARRAY]
  string: [VARCHAR]
  number: [INTEGER, DECIMAL, DOUBLE]
  boolean: [BOOLEAN]
  "null": [NULL_VALUE]
regex: posix
hashes: [MD5, SHA-1, SHA-256, SHA-384, SHA-512]
max_statement_bytes: 1000000
closed_lambdas: true
untyped_columns: true
stores_json: true
strips_nulls: true
fraction_digits: 6
deletes_in_transaction: true
