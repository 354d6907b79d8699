package expr

import "slices"

// An engine that compiles each expression and each lambda to one JVM method rejects a method over 64 KB, and
// interprets one over 8 KB. So parts of a large expression are moved into lambdas that are called once.

// lambdaNodeCount is about what calling a lambda adds to a method.
const lambdaNodeCount = 6

// countOwnNodes counts the nodes of a lowered expression that are outside its lambdas.
func countOwnNodes(e *Expr) int {
	switch {
	case e == nil:
		return 0
	case e.Var != nil:
		return lambdaNodeCount + countOwnNodes(e.Args[0])
	}
	count := 1
	for _, arg := range e.Args {
		count += countOwnNodes(arg)
	}
	return count
}

func moveToLambda(e *Expr) *Expr { return newLet(newVariable("unused", Int64), Int(0), e) }

// splitExpression keeps the own nodes of a lowered expression, and of each lambda in it, near maxNodeCount.
// Only a primitive with very many operands, such as a record, stays larger.
func splitExpression(e *Expr, maxNodeCount int) *Expr {
	e = e.mapArgs(func(_ int, arg *Expr) *Expr { return splitExpression(arg, maxNodeCount) })
	if countOwnNodes(e) <= maxNodeCount {
		return e
	}
	e = e.mapArgs(func(_ int, arg *Expr) *Expr {
		if countOwnNodes(arg) > maxNodeCount/4 {
			return moveToLambda(arg)
		}
		return arg
	})
	return splitOperands(e, maxNodeCount)
}

// splitOperands moves the second half of a CASE's branches, or of an associative operator's operands, into a lambda.
func splitOperands(e *Expr, maxNodeCount int) *Expr {
	if countOwnNodes(e) <= maxNodeCount {
		return e
	}
	head, tail := *e, *e
	switch {
	case e.Op == OpCase && len(e.Names) > 1:
		half := len(e.Names) / 2
		tail.Names, tail.Args = e.Names[half:], slices.Concat(e.Args[:1], e.Args[1+2*half:])
		head.Names, head.Args = e.Names[:half], slices.Concat([]*Expr{moveToLambda(splitOperands(&tail, maxNodeCount))}, e.Args[1:1+2*half])
	case slices.Contains([]Op{OpAnd, OpOr, OpCoalesce, OpConcat}, e.Op) && len(e.Args) > 3:
		half := len(e.Args) / 2
		tail.Args = e.Args[half:]
		head.Args = append(slices.Clone(e.Args[:half]), moveToLambda(splitOperands(&tail, maxNodeCount)))
	default:
		return e
	}
	return splitOperands(&head, maxNodeCount)
}
