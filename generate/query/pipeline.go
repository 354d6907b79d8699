package query

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/snowmend/snowmend/generate/check"
	"github.com/snowmend/snowmend/generate/expr"
	"github.com/snowmend/snowmend/generate/route"
	"github.com/snowmend/snowmend/templates"
)

// Pipeline is a chain of CTEs, each of which adds columns to the one before it.
type Pipeline struct {
	dialect *templates.Dialect
	from    string
	stages  []*stage
	// routeID selects among the routes, for the columns that have a value for each.
	routeID *expr.Expr
	routes  route.Routes
	// takenNames are the names that no intermediate column may have.
	takenNames map[string]bool
}

type stage struct {
	name, comment string
	columns       []*column
	explosion     *Explosion
}

// column is CASE route WHEN ... ELSE otherwise END.
type column struct {
	name      string
	byRoute   map[*route.Route]*expr.Expr
	otherwise *expr.Expr
	// reportsRegexLimit makes it a too_long violation where a pattern in an earlier stage was not evaluated.
	reportsRegexLimit bool
}

// Explosion is the data of the template "explode": each row of From once for each item of List,
// with the columns Item and Item_index. With Outer, a row with no list stays, and those are NULL.
type Explosion struct {
	From, Item string
	List       *expr.Expr
	Outer      bool
}

// Stage is the data of the template "stage". Its last layer has its own columns, and those before have what they read.
type Stage struct {
	Name, From, Comment string
	Layers              []Layer
	Explosion           *Explosion
}

// Layer is one SELECT of a Stage.
type Layer struct {
	Name, From string
	Items      []expr.Item
}

// Stages is the data of the template "stages".
type Stages struct {
	List []Stage
	// Last names the CTE that has all the columns.
	Last string
}

// NewPipeline starts after the CTE from.
func NewPipeline(dialect *templates.Dialect, from string) *Pipeline {
	return &Pipeline{dialect: dialect, from: from, takenNames: map[string]bool{}}
}

// AddStage starts a CTE. It is left out if nothing reads its columns.
func (p *Pipeline) AddStage(name, comment string) {
	p.stages = append(p.stages, &stage{name: name, comment: comment})
}

// AddColumn adds a column to the last stage, and returns it. A nil value adds none.
func (p *Pipeline) AddColumn(name string, value *expr.Expr) *expr.Expr {
	if value == nil {
		return nil
	}
	return p.appendColumn(&column{name: name, otherwise: value}, value)
}

// addRouteColumn adds a column whose value depends on the route. Where compile returns nil for every route, it only returns otherwise.
func (p *Pipeline) addRouteColumn(name string, otherwise *expr.Expr, compile func(*route.Route) *expr.Expr) *expr.Expr {
	c := &column{name: name, byRoute: map[*route.Route]*expr.Expr{}, otherwise: otherwise}
	var example *expr.Expr
	for _, r := range p.routes {
		if value := compile(r); value != nil {
			c.byRoute[r], example = value, value
		}
	}
	if example == nil {
		return otherwise
	}
	return p.appendColumn(c, example)
}

func (p *Pipeline) appendColumn(c *column, example *expr.Expr) *expr.Expr {
	last := p.stages[len(p.stages)-1]
	last.columns, p.takenNames[c.name] = append(last.columns, c), true
	return expr.ReadAlias(c.name, example.Type)
}

// AddExplosion adds a CTE with a row for each item of a list, and returns the item and its index.
func (p *Pipeline) AddExplosion(name, comment string, explosion Explosion) (item, index *expr.Expr) {
	p.stages = append(p.stages, &stage{name: name, comment: comment, explosion: &explosion})
	return expr.ReadAlias(explosion.Item, *explosion.List.Type.Element), expr.ReadAlias(explosion.Item+"_index", expr.Int64)
}

// CompileStages returns the CTEs that the consumers require, and the columns that those and the consumers read from before them.
func (p *Pipeline) CompileStages(consumers ...*expr.Expr) (compiled Stages, inputs ColumnSet) {
	stages, inputs := p.pruneStages(consumers)
	lowered := map[*route.Route][]expr.LoweredStage{}
	for _, r := range append(route.Routes{nil}, p.routes...) {
		lowered[r] = p.lowerRoute(stages, r)
	}
	compiled.Last = p.from
	for i, s := range stages {
		next := Stage{Name: s.name, From: compiled.Last, Comment: s.comment, Explosion: s.explosion}
		if s.explosion != nil {
			s.explosion.From = compiled.Last
		} else {
			next.Layers = p.buildLayers(s, compiled.Last, func(r *route.Route) expr.LoweredStage { return lowered[r][i] })
		}
		compiled.List, compiled.Last = append(compiled.List, next), s.name
	}
	return compiled, inputs
}

// ColumnSet holds the columns that some expressions read, in the order of their first use.
type ColumnSet struct {
	names map[string]bool
	// tableColumns are those of them that are a table's own.
	tableColumns []*expr.Expr
}

func (set *ColumnSet) addColumnsOf(e *expr.Expr) {
	if set.names == nil {
		set.names = map[string]bool{}
	}
	e.VisitNodes(func(n *expr.Expr) {
		if n.Op == expr.OpColumn && !set.names[n.Text] {
			if set.names[n.Text] = true; n.Names != nil {
				set.tableColumns = append(set.tableColumns, n)
			}
		}
	})
}

// pruneStages drops the columns that nothing reads, and the stages that have none left.
func (p *Pipeline) pruneStages(consumers []*expr.Expr) (kept []*stage, read ColumnSet) {
	for _, consumer := range consumers {
		read.addColumnsOf(consumer)
	}
	for _, s := range slices.Backward(p.stages) {
		pruned := *s
		pruned.columns = slices.DeleteFunc(slices.Clone(s.columns), func(c *column) bool { return !read.names[c.name] })
		for _, c := range pruned.columns {
			read.addColumnsOf(c.otherwise)
			for _, r := range p.routes {
				if value := c.byRoute[r]; value != nil {
					read.addColumnsOf(p.routeID)
					read.addColumnsOf(value)
				}
			}
		}
		if s.explosion != nil {
			pruned.explosion = new(*s.explosion)
			read.addColumnsOf(s.explosion.List)
		} else if len(pruned.columns) == 0 {
			continue
		}
		kept = slices.Insert(kept, 0, &pruned)
	}
	return kept, read
}

// lowerRoute lowers a route's values in all stages together, so that they share what they bind. A nil route stands for "otherwise".
func (p *Pipeline) lowerRoute(stages []*stage, r *route.Route) []expr.LoweredStage {
	values := make([][]*expr.Expr, len(stages))
	for i, s := range stages {
		for _, c := range s.columns {
			if r == nil {
				values[i] = append(values[i], c.otherwise)
			} else {
				values[i] = append(values[i], c.byRoute[r])
			}
		}
	}
	lowered := p.dialect.LowerStages(values)
	for i, s := range stages {
		for j, c := range s.columns {
			if c.reportsRegexLimit && (r != nil || p.routes == nil) {
				lowered[i].Values[j] = expr.Coalesce(p.reportRegexLimit(lowered[:i]), lowered[i].Values[j])
			}
		}
	}
	return lowered
}

// reportRegexLimit is nil where no pattern in the stages has a limit.
func (p *Pipeline) reportRegexLimit(stages []expr.LoweredStage) *expr.Expr {
	maxLength := p.dialect.MaxRegexInputLength
	if maxLength == 0 {
		return nil
	}
	var tests []*expr.Expr
	for _, s := range stages {
		for _, binding := range slices.Concat(s.Layers...) {
			tests = append(tests, expr.ExceedsRegexLimit(binding.Value, maxLength))
		}
		for _, value := range s.Values {
			tests = append(tests, expr.ExceedsRegexLimit(value, maxLength))
		}
	}
	return expr.If(expr.Or(tests...), check.NewConstantViolation(check.TooLong, "pattern", ""), nil)
}

// buildLayers merges the routes' lowered values. Bound values of one name and type share a column across
// routes, so neither the number of layers nor their width grows with the number of rules.
func (p *Pipeline) buildLayers(s *stage, from string, getLowered func(*route.Route) expr.LoweredStage) []Layer {
	var layerColumns [][]*column
	shared := map[string]*column{}
	own := make([]*column, len(s.columns))
	for i, c := range s.columns {
		own[i] = &column{name: c.name, byRoute: map[*route.Route]*expr.Expr{}}
	}
	for _, r := range append(route.Routes{nil}, p.routes...) {
		lowered, counts := getLowered(r), map[string]int{}
		for depth, bindings := range lowered.Layers {
			if depth == len(layerColumns) {
				layerColumns = append(layerColumns, nil)
			}
			for _, binding := range bindings {
				kind, _ := json.Marshal([]any{r == nil, depth, binding.Name, binding.Column.Type}) // plain data
				counts[string(kind)]++
				key := fmt.Sprint(string(kind), counts[string(kind)])
				if shared[key] == nil {
					shared[key] = &column{name: p.allocateName(binding.Name), byRoute: map[*route.Route]*expr.Expr{}}
					layerColumns[depth] = append(layerColumns[depth], shared[key])
				}
				binding.Column.Text = shared[key].name
				shared[key].setValue(r, binding.Value)
			}
		}
		for i, value := range lowered.Values {
			own[i].setValue(r, value)
		}
	}
	var layers []Layer
	for depth, columns := range append(layerColumns, own) {
		layer := Layer{Name: s.name, From: from}
		if depth < len(layerColumns) {
			layer.Name = fmt.Sprintf("%s_inputs_%d", s.name, depth+1)
		}
		for _, c := range columns {
			layer.Items = append(layer.Items, expr.Item{Name: c.name, Value: p.mergeRoutes(c, depth == len(layerColumns) || len(p.routes) > 1)})
		}
		layers, from = append(layers, layer), layer.Name
	}
	return layers
}

func (c *column) setValue(r *route.Route, value *expr.Expr) {
	if r == nil {
		c.otherwise = value
	} else if value != nil {
		c.byRoute[r] = value
	}
}

func (p *Pipeline) allocateName(base string) string {
	name := base
	for n := 2; p.takenNames[strings.ToLower(name)]; n++ {
		name = fmt.Sprint(base, "_", n)
	}
	p.takenNames[name] = true
	return name
}

// mergeRoutes merges routes with equal values into one branch.
func (p *Pipeline) mergeRoutes(c *column, withComments bool) *expr.Expr {
	var branches []expr.When
	routes := p.routes.FilterBy(func(r *route.Route) bool { return c.byRoute[r] != nil })
	for _, group := range route.GroupBy(routes, func(r *route.Route) string { return c.byRoute[r].FormatKey() }) {
		value := c.byRoute[group[0]]
		branch := expr.When{If: group.ContainsID(p.routeID), Then: value}
		if withComments && len(value.Args) > 0 { // a constant explains itself
			branch.Note = group.FormatComment()
		}
		branches = append(branches, branch)
	}
	return expr.Case(branches, c.otherwise)
}
