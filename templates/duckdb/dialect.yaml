title: DuckDB
loader: lake
quoting:
  name: '"'
  name_escapes: {'"': '""'}
  text_escapes: {"'": "''"}
  control: "' || chr(%d) || '"
  control_splices: true
type_names:
  VARCHAR: string
  BOOLEAN: bool
  INTEGER: int32
  BIGINT: int64
  DOUBLE: double
  DECIMAL: decimal
  DATE: date
  TIMESTAMP: timestamp
  TIMESTAMPTZ: zoned_timestamp
  TIMESTAMP WITH TIME ZONE: zoned_timestamp
  JSON: json
json_types:
  object: [OBJECT]
  array: [ARRAY]
  string: [VARCHAR]
  number: [UBIGINT, BIGINT, DOUBLE]
  boolean: [BOOLEAN]
  "null": ["NULL"]
regex: re2
hashes: [MD5, SHA-1, SHA-256]
row_id: true
parses_json_text: true
max_lambda_depth: 3
fraction_digits: 6
single_process: true
case_insensitive_tables: true
bare_temporary_names: true
deletes_in_transaction: true
batch_rows: 250000
# A fraction of 18 significant digits or more, wherever its point is. Integers of any length are kept.
rounded_number: '(^|[:,\[])\s*-?(0\.0*[1-9]\d{17}|[1-9]\d{0}\.\d{17}|[1-9]\d{1}\.\d{16}|[1-9]\d{2}\.\d{15}|[1-9]\d{3}\.\d{14}|[1-9]\d{4}\.\d{13}|[1-9]\d{5}\.\d{12}|[1-9]\d{6}\.\d{11}|[1-9]\d{7}\.\d{10}|[1-9]\d{8}\.\d{9}|[1-9]\d{9}\.\d{8}|[1-9]\d{10}\.\d{7}|[1-9]\d{11}\.\d{6}|[1-9]\d{12}\.\d{5}|[1-9]\d{13}\.\d{4}|[1-9]\d{14}\.\d{3}|[1-9]\d{15}\.\d{2}|\d{17,}\.\d|\d{18,}[eE])'
