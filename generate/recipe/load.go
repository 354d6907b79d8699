package recipe

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/snowmend/snowmend/internal/textfile"
	"github.com/snowmend/snowmend/internal/yamlfile"
	"github.com/snowmend/snowmend/schema"
)

// Load reads the recipe files and directories in paths into one list of rules. The error is Problems,
// and is returned with the valid rules, so that a caller can validate those further.
func Load(paths []string) ([]Rule, error) {
	var p parser
	var rules []Rule
	seen := map[string]bool{}
	for _, path := range paths {
		for _, file := range p.listFiles(path) {
			if seen[file] {
				continue
			}
			seen[file] = true
			text, err := textfile.Read(file, yamlfile.MaxBytes)
			if err != nil {
				p.reportReadError(file, err)
				continue
			}
			rules = append(rules, p.readRecipe(filepath.ToSlash(file), text)...)
		}
	}
	if len(paths) > 0 && len(rules) == 0 && len(p.Problems) == 0 {
		p.AddProblem(Position{File: paths[0]}, noRulesMessage)
	}
	p.checkShadows(rules)
	return rules, p.GetError()
}

// Parse reads one recipe, as Load does. The positions in its result have file as their file name.
func Parse(file string, text []byte) ([]Rule, error) {
	var p parser
	rules := p.readRecipe(file, text)
	p.checkShadows(rules)
	return rules, p.GetError()
}

// FromFlags builds the rule for the --schema and --to flags. toURI may be empty.
func FromFlags(schemaURI, toURI string) ([]Rule, error) {
	var p parser
	flag := func(name, text string) *yamlfile.Node { return &yamlfile.Node{At: Position{File: name}, Text: text} }
	rule := Rule{At: Position{File: "--schema"}}
	rule.Match.Schema = parseNode(&p, flag("--schema", schemaURI), "the schema", schema.ParseCriterion)
	if toURI != "" {
		rule.To = parseNode(&p, flag("--to", toURI), "the schema", schema.ParseKey)
	}
	if isAtomicSchema(rule.Match.Schema) {
		p.AddProblem(rule.At, "atomic failures need a recipe file, with a rule that has fix or discard")
	}
	if err := p.GetError(); err != nil {
		return nil, err
	}
	return []Rule{rule}, nil
}

// listFiles returns path if it is a file, or else its recipe files sorted by name, except hidden files and snowmend.yaml.
func (p *parser) listFiles(path string) []string {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return []string{filepath.Clean(path)}
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		p.reportReadError(path, err)
		return nil
	}
	var files []string
	for _, entry := range entries {
		if isRecipeEntry(entry) {
			files = append(files, filepath.Join(path, entry.Name()))
		}
	}
	if len(files) == 0 {
		p.AddProblem(Position{File: path}, "this directory contains no .yaml or .yml recipe; subdirectories are not searched")
	}
	return files
}

func isRecipeEntry(entry fs.DirEntry) bool {
	name := strings.ToLower(entry.Name())
	isYAML := strings.HasSuffix(name, ".yaml") || strings.HasSuffix(name, ".yml")
	return isYAML && !entry.IsDir() && !strings.HasPrefix(name, ".") && name != "snowmend.yaml"
}

// FindSkippedDirectories lists the subdirectories of paths that have a recipe which Load does not read.
// Load does not descend, because a subdirectory may hold retired or unreviewed rules. Hidden and unreadable directories are left out.
func FindSkippedDirectories(paths []string) []string {
	isNamed := map[string]bool{}
	for _, path := range paths {
		absolutePath, _ := filepath.Abs(path)
		isNamed[absolutePath] = true
	}
	rulesKey := regexp.MustCompile(`(?m)^["']?rules["']?\s*:`)
	skipped := map[string]bool{}
	for _, root := range paths {
		_ = fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
			if err != nil || name != "." && entry.IsDir() && strings.HasPrefix(entry.Name(), ".") {
				return fs.SkipDir
			}
			file := filepath.Join(root, name)
			absolutePath, _ := filepath.Abs(file)
			if isRecipeEntry(entry) && !isNamed[absolutePath] && !isNamed[filepath.Dir(absolutePath)] {
				if text, _ := textfile.Read(file, yamlfile.MaxBytes); rulesKey.Match(text) {
					skipped[filepath.Dir(file)] = true
				}
			}
			return nil
		})
	}
	return slices.Sorted(maps.Keys(skipped))
}

func (p *parser) reportReadError(path string, err error) {
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	p.AddProblem(Position{File: path}, "cannot read the recipe: %s", strings.TrimPrefix(err.Error(), path+": "))
}
