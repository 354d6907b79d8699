// Package duckdb is the embedded warehouse. Without cgo, Open returns an error.
package duckdb

// Scheme starts a DuckDB address, as in duckdb:events.duckdb.
const Scheme = "duckdb:"

// Memory is the address of an empty database that lasts as long as its session.
const Memory = Scheme + ":memory:"
