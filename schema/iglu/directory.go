package iglu

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/snowmend/snowmend/internal/jsonfile"
	"github.com/snowmend/snowmend/internal/textfile"
	"github.com/snowmend/snowmend/schema"
)

// directoryRegistry is the path of a directory that contains schemas/. A version's file name may end in .json.
type directoryRegistry string

func (d directoryRegistry) String() string { return string(d) }

func (d directoryRegistry) getSchemaRoot() string { return filepath.Join(string(d), "schemas") }

func (d directoryRegistry) hasSchemaRoot() bool {
	info, err := os.Stat(d.getSchemaRoot())
	return err == nil && info.IsDir()
}

// checkSchemaRoot returns a registryError if schemas/ does not exist, which is common for embedded repositories.
func (d directoryRegistry) checkSchemaRoot() error {
	if d.hasSchemaRoot() {
		return nil
	}
	return &registryError{detail: d.getSchemaRoot() + " does not exist: put the repository's schemas in it, or remove the repository from the resolver file"}
}

func (d directoryRegistry) fetchSchema(_ context.Context, key schema.Key) (*schema.Schema, error) {
	for _, extension := range []string{"", ".json"} {
		path := filepath.Join(d.getSchemaRoot(), key.FormatPath()+extension)
		text, err := textfile.Read(path, jsonfile.MaxBytes)
		if err == nil {
			return schema.ParseLeniently(key, text, path)
		}
		if !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	return nil, d.checkSchemaRoot()
}

func (d directoryRegistry) listKeys(_ context.Context, vendor, name string) ([]schema.Key, error) {
	pattern := "*/*/*/*"
	if vendor != "" {
		pattern = vendor + "/" + name + "/*/*"
	}
	paths, err := fs.Glob(os.DirFS(d.getSchemaRoot()), pattern)
	var keys []schema.Key
	for _, path := range paths {
		if key, err := schema.ParseKey("iglu:" + strings.TrimSuffix(path, ".json")); err == nil {
			keys = append(keys, key)
		}
	}
	return keys, errors.Join(err, d.checkSchemaRoot())
}
