title: BigQuery
loader: bigquery
quoting:
  name: "`"
  name_escapes: {"`": "\\`", "\\": "\\\\", "\n": "\\n", "\r": "\\r"}
  whole_path: true
  text_escapes: {"'": "\\'", "\\": "\\\\"}
  control: '\u%04x'
type_names:
  STRING: string
  BOOL: bool
  INT64: int64
  FLOAT64: double
  NUMERIC: decimal
  BIGNUMERIC: decimal
  DATE: date
  TIMESTAMP: timestamp
  JSON: json
json_types:
  object: [object]
  array: [array]
  string: [string]
  number: [number]
  boolean: [boolean]
  "null": ["null"]
regex: re2
hashes: [MD5, SHA-1, SHA-256, SHA-512]
max_statement_bytes: 1024000
stores_json: true
drops_null_items: true
legacy_columns: true
fraction_digits: 3
tables_expire: true
bills_partitions: true
dbt_filters_derived: true
