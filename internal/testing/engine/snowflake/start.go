//go:build cgo

package snowflake

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/snowmend/snowmend/internal/testing/engine"
	"github.com/snowmend/snowmend/internal/testing/engine/snowflake/emulator"
)

// StartServer runs the emulator. It points this process's default Snowflake
// connection at loopback for good, and hides the user's own connections.
func StartServer(ctx context.Context) (engine.Engine, error) {
	directory := engine.GetDirectory("snowflake")
	python := filepath.Join(directory, "env", "bin", "python")
	if _, err := os.Stat(python); err != nil {
		return nil, fmt.Errorf("%w: %w", engine.ErrNotInstalled, err)
	}
	env := []string{
		"SNOWFLAKE_HOME=" + directory, "SNOWFLAKE_DEFAULT_CONNECTION_NAME=", "SNOWFLAKE_HOST=127.0.0.1",
		"SNOWFLAKE_ACCOUNT=emulator", "SNOWFLAKE_USER=tester", "SNOWFLAKE_DATABASE=" + emulator.Database, "SNOWFLAKE_SCHEMA=PUBLIC",
		"SNOWFLAKE_AUTHENTICATOR=programmatic_access_token", "SNOWFLAKE_TOKEN=emulator-token",
		"SNOWFLAKE_ENABLE_LOCAL_FS_STAGE=true", // the emulator's stages are directories
	}
	for _, setting := range env {
		name, value, _ := strings.Cut(setting, "=")
		if err := os.Setenv(name, value); err != nil {
			return nil, err
		}
	}
	server, err := emulator.StartServer(ctx, python)
	if err != nil {
		return nil, err
	}
	e := &testEngine{address: "snowflake://", endpoint: server.GetURL(), env: append(env, "SNOWMEND_ENDPOINT="+server.GetURL()), stop: server.Close}
	if err := e.verifyConnection(ctx); err != nil {
		return nil, errors.Join(err, server.Close())
	}
	return e, nil
}
