package expr

import (
	"fmt"
	"slices"
	"testing"

	"github.com/snowmend/snowmend/schema"
)

func countNodes(e *Expr, op Op) (count int) {
	e.VisitNodes(func(n *Expr) {
		if n.Op == op {
			count++
		}
	})
	return count
}

func listLayerNames(stage LoweredStage) string {
	var layers [][]string
	for _, bindings := range stage.Layers {
		var names []string
		for _, binding := range bindings {
			names = append(names, binding.Name)
		}
		layers = append(layers, names)
	}
	return fmt.Sprint(layers)
}

func TestBoundValuesBecomeLayersOfColumns(t *testing.T) {
	column := ReadAlias("c", String)
	a, b := BindValue("a", Upper(column)), BindValue("b", Lower(column))
	dependent, usedOnce := BindValue("dependent", Concat(a, a)), BindValue("used_once", Concat(b, b))
	stages := Engine{}.LowerStages([][]*Expr{{Concat(dependent, dependent, usedOnce), nil}, {a}})
	if actual := listLayerNames(stages[0]); actual != "[[a b] [dependent]]" {
		t.Errorf("the first stage's layers are %s", actual)
	}
	if stages[0].Values[1] != nil || len(stages[1].Layers) > 0 || stages[1].Values[0] != stages[0].Layers[0][0].Column {
		t.Errorf("the second stage does not reuse the first one's column: %+v", stages[1])
	}
}

func TestAValueThatReadsAnItemStaysInItsLambda(t *testing.T) {
	invariant := BindValue("invariant", Upper(ReadAlias("c", String)))
	mapped := MapItems("x", ReadAlias("list", ListOf(String)), func(x *Expr) *Expr {
		own := BindValue("own", Upper(x))
		return Concat(own, own, invariant)
	})
	stage := Engine{}.LowerStages([][]*Expr{{mapped}})[0]
	if layers, letCount := listLayerNames(stage), countNodes(stage.Values[0], OpLet); layers != "[[invariant]]" || letCount != 1 {
		t.Errorf("the layers are %s, with %d lets; expected [[invariant]] with 1", layers, letCount)
	}
}

func TestReadsOfOneObjectShareAParse(t *testing.T) {
	payload := ReadAlias("payload", JSON)
	texts := Concat(GetScalarText(GetMember(payload, "a")), GetScalarText(GetMember(GetMember(payload, "b/"), "c")), GetScalarText(GetMember(payload, "a")), GetScalarText(GetMember(payload, "0")))
	stage := Engine{ParsesJSONText: true}.LowerStages([][]*Expr{{texts}})[0]
	if actual := stage.Layers[0][0].Value.Names; !slices.Equal(actual, []string{"/a", "/b~1/c"}) || countNodes(stage.Values[0], opGet) != 1 {
		t.Errorf("the batch reads %v; expected each pointer once, and the key of digits apart", actual)
	}
}

func buildNestedSearch(value *Expr, depth int) *Expr {
	if depth == 0 {
		return GetScalarText(value)
	}
	return FindFirst("x", ListItems(value), func(item *Expr) *Expr { return buildNestedSearch(item, depth-1) })
}

func TestDeepLambdasAreFlattened(t *testing.T) {
	stage := Engine{MaxLambdaDepth: 3}.LowerStages([][]*Expr{{buildNestedSearch(ReadAlias("payload", JSON), 12)}})[0]
	values := stage.Values
	for _, binding := range slices.Concat(stage.Layers...) {
		values = append(values, binding.Value)
	}
	for _, value := range values {
		if depth := (&flattening{depths: map[*Expr]int{}}).measureDepth(value); depth > 3 {
			t.Errorf("a value has lambdas %d deep, expected at most 3", depth)
		}
	}
}

func TestClosedLambdasNameOnlyTheirArgument(t *testing.T) {
	closed := Engine{ClosedLambdas: true}.LowerInline(MapItems("x", ListItems(ReadAlias("payload", JSON)), func(outer *Expr) *Expr {
		return FindFirst("y", ListItems(outer), func(inner *Expr) *Expr {
			text := BindValue("text", Concat(GetScalarText(inner), GetScalarText(outer), ReadParameter("salt")))
			return Concat(text, text, ReadAlias("c", String))
		})
	}))
	lambdaCount := 0
	closed.VisitNodes(func(e *Expr) {
		if e.Var != nil {
			if lambdaCount++; len(listCaptures(e)) > 0 {
				t.Errorf("a lambda of %s names %s", e.Var.Text, listCaptures(e)[0].Text)
			}
		}
	})
	if lambdaCount != 3 {
		t.Errorf("found %d lambdas, expected 3", lambdaCount)
	}
}

func TestIndependentEditsRebuildTheObjectOnce(t *testing.T) {
	document := NewDocument(ReadAlias("payload", JSON))
	for i := range 50 {
		keys := schema.Path{{Key: fmt.Sprint("p", i)}}
		document.Write(keys, BindValue("edited_member", ToJSON(GetScalarText(document.Read(keys)))), false)
	}
	stage := Engine{}.LowerStages([][]*Expr{{document.Read(nil)}})[0]
	if count := countNodes(stage.Values[0], "with_members"); len(stage.Layers) > 0 || count != 1 {
		t.Errorf("50 edits make %d layers and %d rebuilds, expected 0 and 1", len(stage.Layers), count)
	}
}
