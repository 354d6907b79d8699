//go:build !cgo

package duckdb

import (
	"context"
	"errors"

	"github.com/snowmend/snowmend/warehouse"
)

var errNoCgo = errors.New("this build of snowmend has no DuckDB; install a C compiler and build it with CGO_ENABLED=1")

// Open returns errNoCgo.
func Open(context.Context, string, warehouse.Options) (warehouse.Warehouse, error) {
	return nil, errNoCgo
}

// CreateDatabase returns errNoCgo.
func CreateDatabase(context.Context, string) (warehouse.Warehouse, error) {
	return nil, errNoCgo
}
