package snowflake

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/snowmend/snowmend/internal/hint"
	"github.com/snowmend/snowmend/internal/textfile"
	"github.com/snowmend/snowmend/warehouse"
)

const maxFileSize = 1 << 20

// connection is a named entry in Snowflake's own configuration files.
type connection struct {
	name, file string
	entry      map[string]any
}

// setting is a value, and the key that it was found under.
type setting struct {
	key, value string
	// isShared marks a SNOWFLAKE_KEY variable, which applies to every connection.
	isShared bool
}

// findSetting returns the first of keys that has a value, from the source with the highest precedence that Snowflake CLI
// documents: the connection's own variable, its entry, then the shared variable.
func (c connection) findSetting(keys ...string) setting {
	var specific, fromEntry, shared setting
	for _, key := range keys {
		if value := os.Getenv(strings.ToUpper("SNOWFLAKE_CONNECTIONS_" + c.name + "_" + key)); value != "" {
			specific = cmp.Or(specific, setting{key: key, value: value})
		}
		if value := c.readEntry(key); value != "" {
			fromEntry = cmp.Or(fromEntry, setting{key: key, value: value})
		}
		if value := os.Getenv(strings.ToUpper("SNOWFLAKE_" + key)); value != "" {
			shared = cmp.Or(shared, setting{key: key, value: value, isShared: true})
		}
	}
	return cmp.Or(specific, fromEntry, shared)
}

// readEntry ignores letter case and underscores in key, as gosnowflake does. It joins an array's elements with commas.
func (c connection) readEntry(key string) string {
	for _, name := range slices.Sorted(maps.Keys(c.entry)) {
		if !strings.EqualFold(strings.ReplaceAll(name, "_", ""), strings.ReplaceAll(key, "_", "")) {
			continue
		}
		elements, isArray := c.entry[name].([]any)
		if !isArray {
			return fmt.Sprint(c.entry[name])
		}
		texts := make([]string, len(elements))
		for i, element := range elements {
			texts[i] = fmt.Sprint(element)
		}
		return strings.Join(texts, ",")
	}
	return ""
}

// getSetting returns the value of the setting that findSetting selects.
func (c connection) getSetting(keys ...string) string { return c.findSetting(keys...).value }

func (c connection) newDeniedError(format string, args ...any) error {
	return fmt.Errorf("%w: %s: connection %q %s", warehouse.ErrDenied, c.file, c.name, fmt.Sprintf(format, args...))
}

// findConnection looks where Snowflake CLI does. No name means the default
// connection, which may be given wholly by environment variables.
func findConnection(name string) (connection, error) {
	directory := findConfigDirectory()
	var config struct {
		Default     string `toml:"default_connection_name"`
		Connections map[string]any
	}
	file := filepath.Join(directory, "config.toml")
	if err := readTOML(file, &config); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return connection{}, err
	}
	entries, shared := map[string]any{}, filepath.Join(directory, "connections.toml")
	switch err := readTOML(shared, &entries); {
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return connection{}, err
	case err != nil && config.Connections != nil:
		entries = config.Connections
	default:
		file = shared
	}

	selectedName := cmp.Or(name, os.Getenv("SNOWFLAKE_DEFAULT_CONNECTION_NAME"), config.Default)
	found := connection{name: cmp.Or(selectedName, "default"), file: file}
	found.entry, _ = entries[found.name].(map[string]any)
	switch {
	case found.entry != nil, selectedName == "" && found.getSetting("account") != "":
		return found, nil
	case file == shared && entries["connections"] != nil:
		return connection{}, found.newDeniedError("is missing; in this file, head it [%s], not [connections.%[1]s]", found.name)
	}
	return connection{}, found.newDeniedError("is missing%s", cmp.Or(
		hint.FormatSuggestion(found.name, slices.Sorted(maps.Keys(entries))), "; add it there, or run `snow connection add`"))
}

func findConfigDirectory() string {
	if directory := os.Getenv("SNOWFLAKE_HOME"); directory != "" {
		return expandHome(directory)
	}
	defaultDirectory := expandHome("~/.snowflake")
	systemDirectory, err := os.UserConfigDir()
	if runtime.GOOS == "windows" {
		systemDirectory = os.Getenv("LOCALAPPDATA")
	}
	if systemDirectory = filepath.Join(systemDirectory, "snowflake"); err == nil && !pathExists(defaultDirectory) && pathExists(systemDirectory) {
		return systemDirectory
	}
	return defaultDirectory
}

func pathExists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func expandHome(path string) string {
	rest, fromHome := strings.CutPrefix(path, "~/")
	if home, err := os.UserHomeDir(); fromHome && err == nil {
		return filepath.Join(home, rest)
	}
	return path
}

func readTOML(file string, destination any) error {
	text, err := textfile.Read(file, maxFileSize)
	if err != nil {
		return err
	}
	// Whoever can write the file can send its credentials to another host.
	if info, err := os.Stat(file); err == nil && runtime.GOOS != "windows" && info.Mode()&0o022 != 0 {
		return fmt.Errorf("%s: others can write to this file; make it private with chmod 600", file)
	}
	if err = toml.Unmarshal(text, destination); err == nil {
		return nil
	}
	// The parser's own message may quote a secret.
	if syntax, ok := errors.AsType[toml.ParseError](err); ok {
		before := text[:min(syntax.Position.Start, len(text))]
		file += fmt.Sprintf(":%d:%d", 1+bytes.Count(before, []byte("\n")), len(before)-bytes.LastIndexByte(before, '\n'))
	}
	return fmt.Errorf("%s: this is not valid TOML; write each setting once, as key = 'value'", file)
}
