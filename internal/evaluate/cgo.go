//go:build cgo

package evaluate

// Available is true if this build includes DuckDB, which Run requires.
const Available = true
