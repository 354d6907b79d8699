//go:build !cgo

package snowflake

import (
	"context"
	"fmt"

	"github.com/snowmend/snowmend/internal/testing/engine"
)

// StartServer cannot run the emulator, which needs DuckDB.
func StartServer(context.Context) (engine.Engine, error) {
	return nil, fmt.Errorf("%w: the Snowflake emulator needs cgo", engine.ErrNotInstalled)
}
