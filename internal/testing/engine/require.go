package engine

import (
	"errors"
	"os"
	"testing"
)

// RequireStarted takes the error of an engine's start. It skips the test if the engine is not installed,
// unless SNOWMEND_REQUIRE_ENGINES is 1, and fails it on any other error.
func RequireStarted(t testing.TB, err error) {
	t.Helper()
	if errors.Is(err, ErrNotInstalled) && os.Getenv("SNOWMEND_REQUIRE_ENGINES") != "1" {
		t.Skip(err)
	}
	if err != nil {
		t.Fatal(err)
	}
}
