package setup

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/snowmend/snowmend/internal/inspect"
	"github.com/snowmend/snowmend/internal/settings"
	"github.com/snowmend/snowmend/schema"
)

// formatSettings returns s as YAML, with file paths relative to directory.
func formatSettings(s *settings.Settings, directory string) (text string, err error) {
	path := func(name string) string {
		if filepath.IsAbs(name) || name == settings.NoPII || strings.Contains(name, "://") {
			return name
		}
		from, fromErr := filepath.Abs(directory)
		to, toErr := filepath.Abs(name)
		relative, relativeErr := filepath.Rel(from, to)
		err = cmp.Or(err, fromErr, toErr, relativeErr)
		return filepath.ToSlash(relative)
	}
	add := func(key string, values ...string) {
		scalars := make([]string, len(values))
		for i, value := range values {
			scalars[i] = inspect.FormatYAMLScalar(value)
		}
		if len(values) > 1 {
			text += key + ": [" + strings.Join(scalars, ", ") + "]\n"
		} else if len(values) == 1 && values[0] != "" {
			text += key + ": " + scalars[0] + "\n"
		}
	}
	address := s.Warehouse
	if file, isFile := strings.CutPrefix(address, "duckdb:"); isFile {
		address = "duckdb:" + path(file)
	}
	add("warehouse", address)
	add("good", s.Good)
	add("failed", s.Failed)
	add("iglu", formatEach(s.Iglu, path)...)
	add("pii", path(s.PII))
	add("skip_schemas", formatEach(s.SkipSchemas, schema.Criterion.String)...)
	add("legacy_columns", formatEach(s.LegacyColumns, schema.Criterion.String)...)
	add("endpoint", s.Endpoint)
	add("impersonate", s.Impersonate)
	return text, err
}

func formatEach[T any](values []T, format func(T) string) (texts []string) {
	for _, value := range values {
		texts = append(texts, format(value))
	}
	return texts
}
