package expr

import (
	"slices"
	"strconv"
	"testing"
)

func TestSplittingBoundsEachLambdaAndKeepsTheOrderOfBranches(t *testing.T) {
	const maxNodeCount = 40
	var branches []When
	var expected []string
	for i := range 200 {
		expected = append(expected, strconv.Itoa(i))
		branches = append(branches, When{If: IsNull(ReadAlias("c", String)), Then: Text(expected[i])})
	}
	split := splitExpression(Coalesce(Case(branches[:100], nil), Case(branches[100:], nil)), maxNodeCount)

	var actual []string
	var visitInEvaluationOrder func(*Expr)
	visitInEvaluationOrder = func(e *Expr) {
		if e == nil {
			return
		}
		if count := countOwnNodes(e); count > maxNodeCount {
			t.Errorf("a %s has %d nodes of its own, expected at most %d", e.Op, count, maxNodeCount)
		}
		operands := e.Args
		switch e.Op {
		case OpText:
			actual = append(actual, e.Text)
		case OpCase:
			operands = slices.Concat(e.Args[1:], e.Args[:1])
		}
		for _, operand := range operands {
			visitInEvaluationOrder(operand)
		}
	}
	visitInEvaluationOrder(split)
	if !slices.Equal(actual, expected) {
		t.Errorf("the branches are now %v", actual)
	}
}
