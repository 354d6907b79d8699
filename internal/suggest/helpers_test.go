package suggest

import (
	"testing"
	"time"
)

const day = 24 * time.Hour

func assertNoError(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// mustSucceed panics on err, which only invalid test input can cause.
func mustSucceed[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
