package generate

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/snowmend/snowmend/generate/expr"
	"github.com/snowmend/snowmend/generate/query"
	"github.com/snowmend/snowmend/generate/store"
	"github.com/snowmend/snowmend/schema/table"
)

// searchRowLimit is the number of passing rows after which a search of the target drops the tests that they passed.
const searchRowLimit = 10_000

// FindNullableFields adds to in.Usage which nested fields take a NULL, where the catalog does not show that.
// queryTexts runs a query of one text column.
func FindNullableFields(in Input, queryTexts func(sql string) ([]string, error)) error {
	if !in.Dialect.HidesNestedNotNull {
		return nil
	}
	source, err := in.buildValidSource()
	if err != nil {
		return err
	}
	target := cmp.Or(in.Copy, in.Good)
	failedRows := rowSearch{in, queryTexts, in.Failed.Name, query.IsLoadedBetween(in.Failed, "", in.Window.Since, in.Window.Until), 0}
	targetRows := rowSearch{in, queryTexts, target.Name, query.IsLoadedBetween(target, "", in.Window.Since.Add(-in.Lookback), time.Time{}), searchRowLimit}
	return store.FindNullableFields(in.getLayoutOptions(), source.Routes, failedRows.findPassedTests, targetRows.findPassedTests)
}

// rowSearch is a store.RowSearch of a table's rows. With a Limit, it reads them all only for a test that none passes.
type rowSearch struct {
	in         Input
	queryTexts func(sql string) ([]string, error)
	Table      table.Name
	Where      *expr.Expr
	Limit      int
}

func (s rowSearch) findPassedTests(tests store.RowTests) (map[string]bool, error) {
	passed := map[string]bool{}
	for names := slices.Sorted(maps.Keys(tests)); len(names) > 0; {
		marks := make([]*expr.Expr, len(names))
		for i, name := range names {
			marks[i] = expr.If(tests[name], expr.Text(strconv.Itoa(i)+" "), expr.Text(""))
		}
		sql, err := s.in.Dialect.Render("passed_tests", struct {
			rowSearch
			Indexes *expr.Expr
		}{s, expr.Concat(marks...)})
		if err != nil {
			return nil, err
		}
		rows, err := s.queryTexts(sql)
		if err != nil {
			return nil, err
		}
		indexes := strings.Fields(strings.Join(rows, " "))
		for i, name := range names {
			if slices.Contains(indexes, strconv.Itoa(i)) {
				passed[name] = true
			}
		}
		if s.Limit == 0 || len(indexes) == 0 {
			break
		}
		names = slices.DeleteFunc(names, func(name string) bool { return passed[name] })
	}
	return passed, nil
}
