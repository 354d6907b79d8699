title: Databricks
loader: lake-databricks
quoting:
  name: "`"
  # Spark replaces ${name} anywhere in a statement, and an unset name with nothing.
  # An identifier has no escapes, so there an unset name is put between the two characters.
  name_escapes: {"`": "``", "${": "$${snowmend_unset}{"}
  # Two quotes in a row would end one literal and start another.
  text_escapes: {"'": "\\'", "\\": "\\\\", "$": "\\$", "${": "\\$\\{", "\n": "\\n", "\r": "\\r", "\t": "\\t"}
  control: '\u%04x'
type_names:
  STRING: string
  VARCHAR: string
  CHAR: string
  BOOLEAN: bool
  INT: int32
  INTEGER: int32
  BIGINT: int64
  LONG: int64
  DOUBLE: double
  DECIMAL: decimal
  DATE: date
  TIMESTAMP: timestamp
  TIMESTAMP_LTZ: timestamp
  VARIANT: json
# The first three letters of schema_of_variant's result.
json_types:
  object: [OBJ]
  array: [ARR]
  string: [STR]
  number: [BIG, DEC, DOU]
  boolean: [BOO]
  "null": [VOI]
regex: java
max_regex_input_length: 3000
hashes: [MD5, SHA-1, SHA-256, SHA-384, SHA-512]
max_statement_bytes: 16777216
case_insensitive_tables: true
fraction_digits: 6
# Of 18 significant digits or more with an exponent, which makes it a double; or of 39 digits or more.
rounded_number: '(^|[:,\[])\s*-?([0.]*[1-9](\.?\d){17}[\d.]*[eE]|\d(\.?\d){38})'
