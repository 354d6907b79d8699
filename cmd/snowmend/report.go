package main

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/snowmend/snowmend/generate"
	"github.com/snowmend/snowmend/generate/recipe"
	"github.com/snowmend/snowmend/internal/exit"
	"github.com/snowmend/snowmend/internal/report"
	"github.com/snowmend/snowmend/internal/textfile"
	"github.com/snowmend/snowmend/internal/yamlfile"
	"github.com/snowmend/snowmend/warehouse"
)

// reportFlags configure the HTML report of stage.
type reportFlags struct {
	Report  string `placeholder:"FILE.html" help:"Also write one page for a reviewer, with the counts, what each step changed, the recipe and the SQL."`
	Samples bool   `help:"With --report: add a few values before and after each step. They are clear text, and may hold personal data."`
}

// preparePage validates the flags and reads the recipes before staging, so that the page shows the text that ran.
// It returns nil if --report is not set.
func (f reportFlags) preparePage(rules []recipe.Rule) (*report.Page, error) {
	switch extension := strings.ToLower(filepath.Ext(f.Report)); {
	case f.Report == "" && f.Samples:
		return nil, exit.Usage.Errorf("--samples needs --report FILE.html")
	case f.Report == "":
		return nil, nil
	case extension != ".html" && extension != ".htm": // in "stage --report fix.yaml more.yaml", it would overwrite a recipe
		return nil, exit.Usage.Errorf("--report names the page to write, which must end in .html, not %s", f.Report)
	}
	if directory, err := os.Stat(filepath.Dir(f.Report)); err != nil || !directory.IsDir() {
		return nil, exit.Usage.Errorf("--report: there is no directory %s", filepath.Dir(f.Report))
	}
	page := &report.Page{}
	for _, rule := range rules {
		name := rule.At.File
		if rule.At.Line == 0 || slices.ContainsFunc(page.Recipes, func(file report.File) bool { return file.Name == name }) {
			continue
		}
		text, err := textfile.Read(name, yamlfile.MaxBytes)
		if err != nil {
			return nil, fmt.Errorf("--report: %w", err)
		}
		page.Recipes = append(page.Recipes, report.File{Name: name, Text: string(text)})
	}
	return page, nil
}

// writePage replaces the file atomically, so that a page with samples never inherits an older file's permissions.
func (f reportFlags) writePage(a *app, page *report.Page, session warehouse.Warehouse, plan *generate.Plan, result stageResult) (err error) {
	page.Plan, page.Report, page.Apply, page.CreatedAt = plan, result.Report, result.Apply, time.Now()
	if page.SQL, err = plan.RenderScript(generate.InsertScript, []string{result.Apply}); err != nil {
		return err
	}
	if err := page.ReadEvents(a.ctx, session, f.Samples); err != nil {
		return err
	}
	mode := fs.FileMode(0o644)
	if f.Samples {
		mode = 0o600
	}
	var html bytes.Buffer
	if err := page.Write(&html); err != nil {
		return err
	}
	partial := fmt.Sprintf("%s.%d.partial", f.Report, os.Getpid())
	defer os.Remove(partial)
	if err := os.WriteFile(partial, html.Bytes(), mode); err != nil {
		return err
	}
	return os.Rename(partial, f.Report)
}
