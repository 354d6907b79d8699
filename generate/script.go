package generate

import (
	"strings"
	"time"

	"github.com/snowmend/snowmend/generate/query"
	"github.com/snowmend/snowmend/generate/store"
)

// ScriptKind is which of a plan's statements a script has. Its value names the template of the script's header.
type ScriptKind string

// The kinds.
const (
	InsertScript ScriptKind = "insert_header"
	SelectScript ScriptKind = "select_header"
	HeldScript   ScriptKind = "held_header"
)

// RenderAdditions renders the DDL for the plan's additions to its target.
func (p *Plan) RenderAdditions() ([]string, error) {
	statements := make([]string, len(p.Additions))
	for i, addition := range p.Additions {
		var err error
		if statements[i], err = store.RenderAddition(p.Dialect, p.Target.Name, addition); err != nil {
			return nil, err
		}
	}
	return statements, nil
}

// RenderScript renders a statement as a file to be read and run: under a header, and if it writes, after the DDL
// that it needs. The lines of applyCommand are the shell command that applies exactly this plan.
func (p *Plan) RenderScript(kind ScriptKind, applyCommand []string) (string, error) {
	header, err := p.Dialect.Render(string(kind), struct {
		*Plan
		Since, Until, ChangedColumns, Salt string
		ApplyCommand                       []string
	}{p, formatTime(p.Window.Since), formatTime(p.Window.Until), joinWithAnd(p.Statements.ListChangedColumns()), query.SaltParameter, applyCommand})
	if err != nil {
		return "", err
	}
	var statements []string
	render := map[ScriptKind]func() (string, error){
		InsertScript: p.Statements.RenderInsert, SelectScript: p.Statements.RenderSelect, HeldScript: p.Statements.RenderHeld,
	}[kind]
	if kind == InsertScript {
		if statements, err = p.RenderAdditions(); err != nil {
			return "", err
		}
	}
	statement, err := render()
	script := header + "\n"
	for _, sql := range append(statements, statement) {
		if script += sql; !strings.HasPrefix(sql, "--") {
			script += ";"
		}
		script += "\n"
	}
	return script, err
}

func formatTime(at time.Time) string {
	return strings.TrimSuffix(at.UTC().Format("2006-01-02 15:04:05.999999"), " 00:00:00")
}

func joinWithAnd(words []string) string {
	last := len(words) - 1
	if last < 1 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:last], ", ") + " and " + words[last]
}
