//go:build cgo

package demo_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/snowmend/snowmend/internal/demo"
)

func TestBuildRejectsForeignDirectory(t *testing.T) {
	directory := t.TempDir()
	if err := os.WriteFile(filepath.Join(directory, "snowmend.yaml"), []byte("user file"), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := demo.BuildDirectory(t.Context(), directory, time.Now()); !errors.Is(err, demo.ErrForeignDirectory) {
		t.Errorf("actual %v", err)
	}
	if entries, _ := os.ReadDir(directory); len(entries) != 1 {
		t.Errorf("the directory now has %v", entries)
	}
}

func TestBuildAgainKeepsEdits(t *testing.T) {
	directory := filepath.Join(t.TempDir(), "demo")
	first, err := demo.BuildDirectory(t.Context(), directory, time.Now())
	if err != nil || first.Failed < 2000 || first.Good < first.Failed {
		t.Fatalf("built %+v, %v", first, err)
	}
	recipe := filepath.Join(directory, "recipes", "release.yaml")
	if err := os.WriteFile(recipe, []byte("edited"), 0o600); err != nil {
		t.Fatal(err)
	}
	if second, err := demo.BuildDirectory(t.Context(), directory, time.Now()); err != nil || second != first {
		t.Fatalf("built %+v, %v; at first, %+v", second, err, first)
	}
	if kept, _ := os.ReadFile(recipe + ".bak"); string(kept) != "edited" {
		t.Errorf("the edit became %q", kept)
	}
}
