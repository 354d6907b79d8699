package settings

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/snowmend/snowmend/internal/textfile"
	"github.com/snowmend/snowmend/internal/yamlfile"
)

// loader resolves each setting from its flag, environment variable or file entry, in that order.
type loader struct {
	yamlfile.Reader
	file          string
	pairs         []yamlfile.Pair // the file's
	keys          []string        // the keys resolved so far
	origins       map[string]yamlfile.Position
	baseDirectory string // the base of the current setting's relative paths
}

func formatFlagName(key string) string     { return "--" + strings.ReplaceAll(key, "_", "-") }
func formatVariableName(key string) string { return "SNOWMEND_" + strings.ToUpper(key) }

func (l *loader) readFile(explicitPath string) error {
	file := cmp.Or(explicitPath, FileName)
	text, err := textfile.Read(file, yamlfile.MaxBytes)
	if explicitPath == "" && errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return fmt.Errorf("cannot read the settings: %w", err)
	}
	l.file = file
	if root := l.Parse(file, text); root != nil && !root.IsNull() {
		l.pairs = l.ReadPairs(root, "the settings")
	}
	return nil
}

func (l *loader) checkKeys() {
	for _, pair := range l.pairs {
		if key := pair.Key; !slices.Contains(l.keys, key.Text) {
			l.AddProblem(key.At, "there is no setting %q%s", key.Text, yamlfile.FormatHint(key.Text, l.keys))
		}
	}
}

// findValues finds a setting's values. In the environment, a list is separated by commas.
func (l *loader) findValues(key string, flag []string, isList bool) []*yamlfile.Node {
	l.keys, l.baseDirectory = append(l.keys, key), ""
	texts, origin := flag, formatFlagName(key)
	if len(texts) == 0 {
		origin = formatVariableName(key)
		value := os.Getenv(origin)
		isSplit := isList && checkForSecrets(key, value) == nil // a part of a rejected value might pass by itself
		texts = strings.FieldsFunc(value, func(char rune) bool { return isSplit && char == ',' })
	}
	var nodes []*yamlfile.Node
	for _, text := range texts {
		nodes = append(nodes, &yamlfile.Node{At: yamlfile.Position{File: origin}, Text: text})
	}
	if at := slices.IndexFunc(l.pairs, func(pair yamlfile.Pair) bool { return pair.Key.Text == key }); at >= 0 && nodes == nil {
		l.baseDirectory = filepath.Dir(l.file)
		if value := l.pairs[at].Value; isList && !value.IsNull() {
			nodes = value.ListItems()
		} else if !value.IsNull() {
			nodes = []*yamlfile.Node{value}
		}
	}
	if len(nodes) > 0 {
		l.origins[key] = nodes[0].At
	}
	return nodes
}

func resolveValue[T any](l *loader, key, flag string, fallback T, parse func(string) (T, error)) T {
	var flags []string
	if flag != "" {
		flags = []string{flag}
	}
	if values := parseEach(l, key, l.findValues(key, flags, false), parse); len(values) > 0 {
		return values[0]
	}
	return fallback
}

func resolveList[T any](l *loader, key string, flag []string, parse func(string) (T, error)) []T {
	return parseEach(l, key, l.findValues(key, flag, true), parse)
}

func parseEach[T any](l *loader, key string, nodes []*yamlfile.Node, parse func(string) (T, error)) []T {
	var values []T
	for _, node := range nodes {
		text, ok := l.ReadText(node, key)
		if !ok {
			continue
		}
		if err := checkForSecrets(key, text); err != nil {
			l.AddProblem(node.At, "%v", err)
			continue
		}
		value, err := parse(strings.TrimSpace(text))
		if err != nil {
			l.AddProblem(node.At, "%v", err)
		}
		values = append(values, value)
	}
	return values
}

func (l *loader) resolvePath(text string) (string, error) {
	if inHome, ok := strings.CutPrefix(text, "~/"); ok {
		home, err := os.UserHomeDir()
		return filepath.Join(home, inHome), err
	}
	if filepath.IsAbs(text) {
		return text, nil
	}
	return filepath.Join(l.baseDirectory, text), nil
}

func (l *loader) resolveRegistry(text string) (string, error) {
	if strings.Contains(text, "://") {
		return text, nil
	}
	return l.resolvePath(text)
}

func (l *loader) resolvePIIPath(text string) (string, error) {
	if strings.EqualFold(text, NoPII) {
		return NoPII, nil
	}
	return l.resolvePath(text)
}

func (l *loader) resolveAddress(text string) (string, error) {
	scheme, rest, found := strings.Cut(text, ":")
	if !found {
		return text, nil
	}
	scheme = strings.ToLower(scheme)
	if scheme != "duckdb" || rest == "" || rest == ":memory:" {
		return scheme + ":" + rest, nil
	}
	file, err := l.resolvePath(strings.TrimPrefix(rest, "//"))
	return "duckdb:" + file, err
}
