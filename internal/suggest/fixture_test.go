//go:build cgo

package suggest

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/snowmend/snowmend/generate/pii"
	"github.com/snowmend/snowmend/generate/query"
	"github.com/snowmend/snowmend/generate/recipe"
	"github.com/snowmend/snowmend/internal/inspect"
	"github.com/snowmend/snowmend/internal/inspect/inspecttest"
	"github.com/snowmend/snowmend/internal/simulate"
	"github.com/snowmend/snowmend/internal/testing/engine/engines"
	"github.com/snowmend/snowmend/schema"
	"github.com/snowmend/snowmend/schema/iglu"
	"github.com/snowmend/snowmend/templates"
	"github.com/snowmend/snowmend/warehouse"
)

func TestMain(m *testing.M) { os.Exit(engines.RunMain(m)) }

// fixture is a warehouse with loaded events, and a registry.
type fixture struct {
	*inspect.Scope
	Request
	t         *testing.T
	directory string
	target    *engines.Target
	schemas   *schema.Set
}

// newFixture takes the members of com.acme's object schemas by name/version.
func newFixture(t *testing.T, target *engines.Target, style simulate.Style, documents map[string]string, events string) *fixture {
	t.Helper()
	directory := t.TempDir()
	assertNoError(t, os.MkdirAll(filepath.Join(directory, "schemas"), 0o755))
	var schemas []*schema.Schema
	for short, members := range documents {
		key, document := "com.acme/"+strings.Replace(short, "/", "/jsonschema/", 1), []byte(`{"type": "object", `+members+`}`)
		file := filepath.Join(directory, "schemas", key)
		assertNoError(t, os.MkdirAll(filepath.Dir(file), 0o755))
		assertNoError(t, os.WriteFile(file, document, 0o644))
		schemas = append(schemas, mustSucceed(simulate.ParseSchema("iglu:"+key, document)))
	}
	r := loadFixture(t, target, style, mustSucceed(iglu.NewResolver([]string{directory})), schema.NewSet(schemas...), events)
	r.directory = directory
	return r
}

// loadFixture loads events as a pipeline with schemas would. Suggest reads resolver.
func loadFixture(t *testing.T, target *engines.Target, style simulate.Style, resolver *iglu.Resolver, schemas *schema.Set, events string) *fixture {
	t.Helper()
	r := &fixture{t: t, target: target, schemas: schemas}
	schemaName, now := mustSucceed(target.NewSchema(t.Context())), time.Now().UTC().Truncate(time.Second)
	assertNoError(t, inspecttest.Load(t.Context(), target, schemaName, style, schemas, events, now))

	session := mustSucceed(target.Open(t.Context(), warehouse.Options{}))
	t.Cleanup(func() { assertNoError(t, session.Close()) })
	dialect := mustSucceed(templates.LoadDialect(session.GetDialectName()))
	r.Scope = &inspect.Scope{
		Warehouse: session, Dialect: dialect, Window: query.Window{Since: now.Add(-7 * day), Until: now}, Lookback: 3 * day,
		Good:   mustSucceed(session.ReadTable(t.Context(), schemaName.WithName(dialect.FoldName("events")))),
		Failed: mustSucceed(session.ReadTable(t.Context(), schemaName.WithName(dialect.FoldName("failed_events")))),
	}
	r.Request = Request{Resolver: resolver, PII: &pii.Config{}, Stage: "stage", Redact: strings.Clone}
	return r
}

// runSuggest calls Suggest and asserts the invariants of every suggestion.
func (r *fixture) runSuggest() *Suggestion {
	r.t.Helper()
	suggestion, err := Suggest(r.t.Context(), r.Scope, r.Request)
	assertNoError(r.t, err)
	if strings.Contains(strings.ToLower(suggestion.Recipe), "secret") {
		r.t.Errorf("a payload shows in:\n%s", suggestion.Recipe)
	}
	for _, rule := range suggestion.Rules {
		if rule.Status == Active && rule.Repaired == 0 || rule.Status != Unrepaired && rule.Status != Guess && rule.RepairedLossy == 0 {
			r.t.Errorf("%+v repairs no sample", rule)
		}
	}
	for _, text := range []string{suggestion.Recipe, uncommentRules(suggestion.Recipe)} {
		if _, err := recipe.Parse("fix.yaml", []byte(text)); err != nil {
			r.t.Errorf("%v in:\n%s", err, text)
		}
	}
	return suggestion
}

func uncommentRules(text string) string {
	return regexp.MustCompile(`(?m)^#  `).ReplaceAllString(text, "  ")
}

// extractRules keeps a recipe's rules, commented out or not, with short schemas and no indentation.
func extractRules(text string) string {
	var lines []string
	for _, parts := range regexp.MustCompile(`(?m)^(#?) {2,}([^# ].*)$`).FindAllStringSubmatch(text, -1) {
		lines = append(lines, parts[1]+strings.NewReplacer("iglu:com.acme/", "", "/jsonschema", "").Replace(parts[2]))
	}
	return strings.Join(lines, "\n")
}

func removeIndentation(text string) string {
	return strings.TrimSpace(strings.ReplaceAll(text, "\t", ""))
}
