// Package emulator stands in for Snowflake in tests. It serves the REST API that gosnowflake speaks,
// parses with sqlglot, and translates to DuckDB, which stores, joins, groups and commits.
// Scalar expressions are type-checked and compiled to Go functions that DuckDB calls,
// so that none of DuckDB's own conversions can stand in for Snowflake's.
//
// It accepts only the constructs listed in syntax.go and the functions listed in the
// functions files, each as Snowflake's SQL reference describes it. It is stricter than
// Snowflake where that reference promises nothing, and where a result would depend on
// a session's time zone. TestRecordedSnowflakeResults checks it against results recorded on Snowflake.
package emulator
