//go:build cgo

package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"github.com/snowmend/snowmend/internal/simulate"
	"github.com/snowmend/snowmend/schema"
)

var readIgluCentral = sync.OnceValues(func() ([]*schema.Schema, error) {
	root := filepath.Join(os.Getenv("SNOWMEND_CORPUS"), "iglu-central", "schemas")
	var schemas []*schema.Schema
	for _, path := range requireValue(filepath.Glob(filepath.Join(root, "*", "*", "jsonschema", "*"))) {
		parsed, err := simulate.ParseSchema("iglu:"+filepath.ToSlash(requireValue(filepath.Rel(root, path))), requireValue(os.ReadFile(path)))
		if err != nil {
			return nil, err
		}
		schemas = append(schemas, parsed)
	}
	slices.SortFunc(schemas, func(a, b *schema.Schema) int { return a.Key.Compare(b.Key) })
	return schemas, nil
})

func loadIgluCentral(t *testing.T) []*schema.Schema {
	t.Helper()
	getCorpusDirectory(t)
	schemas, err := readIgluCentral()
	requireNoError(t, err)
	if len(schemas) == 0 {
		t.Fatal("the corpus has no iglu-central/schemas")
	}
	return schemas
}
