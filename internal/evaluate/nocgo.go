//go:build !cgo

package evaluate

// Available says whether this build has the DuckDB that Run needs.
const Available = false
