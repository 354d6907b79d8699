package templates

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/snowmend/snowmend/schema/table"
)

func loadTestDialect(t testing.TB, name string) *Dialect {
	t.Helper()
	d, err := LoadDialect(name)
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func TestParseName(t *testing.T) {
	for _, test := range []struct {
		dialect, text string
		expected      table.Name
	}{
		{"duckdb", " atomic.events ", table.Name{Schema: "atomic", Name: "events"}},
		{"duckdb", `"a.b"."it""s"`, table.Name{Schema: "a.b", Name: `it"s`}},
		{"snowflake", `db."atomic".events`, table.Name{Catalog: "DB", Schema: "atomic", Name: "EVENTS"}},
		{"bigquery", "`my-project.atomic.events`", table.Name{Catalog: "my-project", Schema: "atomic", Name: "events"}},
		{"databricks", "main.`odd``one`.events", table.Name{Catalog: "main", Schema: "odd`one", Name: "events"}},
		{"duckdb", "", table.Name{}},
		{"duckdb", "a..b", table.Name{}},
		{"duckdb", "a.b.", table.Name{}},
		{"duckdb", "a.b.c.d", table.Name{}},
		{"duckdb", `a."b`, table.Name{}},
	} {
		actual, err := loadTestDialect(t, test.dialect).ParseName(test.text)
		if actual != test.expected || (err != nil) != (test.expected == table.Name{}) {
			t.Errorf("%s reads %q as %#v, %v; expected %#v", test.dialect, test.text, actual, err, test.expected)
		}
	}
}

// FuzzParseName asserts that a parsed name can be quoted and parsed again.
func FuzzParseName(f *testing.F) {
	for _, seed := range []string{"atomic.events", `"a.b"."c""d".e`, "`a``b`.c", "a\n.b"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, name := range []string{"duckdb", "snowflake"} {
			d := loadTestDialect(t, name)
			first, err := d.ParseName(text)
			if err != nil || !utf8.ValidString(text) {
				continue
			}
			if again, err := d.ParseName(d.QuoteTable(first)); err != nil || again != first {
				t.Errorf("%s: %#v came back as %#v, %v", name, first, again, err)
			}
		}
	})
}

func FuzzTextsAndCommentsStayOnTheirLine(f *testing.F) {
	for _, seed := range []string{"a\nDROP TABLE t", "a\r", "a\u2028b", `a\`, "${x}", "$${{x}", "\x00"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		line := formatComment(text)
		if strings.ContainsFunc(line, isControl) || strings.Contains(line, "${") || strings.HasSuffix(line, `\`) {
			t.Errorf("%q makes the comment %q", text, line)
		}
		for _, name := range ListDialects() {
			if literal := loadTestDialect(t, name).QuoteText(text); strings.ContainsFunc(literal, isControl) {
				t.Errorf("%s spells %q as %q", name, text, literal)
			}
		}
	})
}

func TestRenderRejectsStatementOverMaxBytes(t *testing.T) {
	name := table.Name{Schema: "s", Name: strings.Repeat("n", 1<<20)}
	if _, err := loadTestDialect(t, "bigquery").Render("drop_table", name); err == nil || !strings.Contains(err.Error(), "BigQuery takes 1024000") {
		t.Errorf("actual %v", err)
	}
}
