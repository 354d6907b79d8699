//go:build cgo

package duckdb

import (
	"strings"
	"testing"

	driver "github.com/duckdb/duckdb-go/v2"
)

func TestFullDiskIsReported(t *testing.T) {
	cause := &driver.Error{
		Type: driver.ErrorTypeFatal,
		Msg:  `FATAL Error: Failed to create checkpoint because of error: Could not write file "events.duckdb": No space left on device`,
	}
	if err := classifyError(cause, nil); !strings.Contains(err.Error(), "the disk is full") {
		t.Error(err)
	}
}
