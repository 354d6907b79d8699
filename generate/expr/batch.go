package expr

import (
	"slices"
	"strings"

	"github.com/snowmend/snowmend/schema/table"
)

// Where JSON is text, these primitives read the type, the Scalar or the value at each JSON pointer in Names, in one parse.
// Their result is a list, or for a type that is not a list, the one pointer's.
const (
	opMemberTypes  Op = "member_types"
	opMemberTexts  Op = "member_texts"
	opMemberValues Op = "member_values"
)

// minBatchedReads is the number of reads of one kind and one object from which they share a parse.
const minBatchedReads = 3

type batchKey struct {
	object *Expr
	op     Op
}

// memberRead is a read below an object.
type memberRead struct {
	batchKey
	pointer string
}

var pointerEscaper = strings.NewReplacer("~", "~0", "/", "~1")

// splitMemberPath returns the object in which a chain of Gets starts, and the JSON pointer from there.
// The chain ends at a key of digits, which in a pointer would also index an array.
func splitMemberPath(value *Expr) (object *Expr, pointer string) {
	for value.Op == opGet && (value.Text == "" || strings.Trim(value.Text, "0123456789") != "") {
		value, pointer = value.Args[0], "/"+pointerEscaper.Replace(value.Text)+pointer
	}
	return value, pointer
}

// listMemberReads lists the reads that e makes directly.
func listMemberReads(e *Expr) []memberRead {
	value, ops := e, []Op{opMemberValues}
	switch e.Op {
	case opGet:
	case opJSONType, OpIsNull:
		value, ops = e.Args[0], []Op{opMemberTypes}
	case opScalar, opConvert:
		value, ops = e.Args[0], []Op{opMemberTexts}
	case opIsInteger:
		value, ops = e.Args[0], []Op{opMemberTypes, opMemberTexts}
	default:
		return nil
	}
	object, pointer := splitMemberPath(value)
	if pointer == "" {
		return nil
	}
	return MapSlice(ops, func(op Op) memberRead { return memberRead{batchKey{object, op}, pointer} })
}

// batchMemberReads makes all reads of one kind below an object share one parse of it.
// Convert then takes the member's text, and IsInteger its type and its text.
func (engine Engine) batchMemberReads(roots []*Expr) []*Expr {
	readCounts, visitedBinds := map[batchKey]int{}, map[*Expr]bool{}
	var countReads func(*Expr)
	countReads = func(e *Expr) {
		if e == nil || visitedBinds[e] {
			return
		}
		if e.Op == opBind {
			visitedBinds[e] = true
		}
		operands := e.Args
		for _, read := range listMemberReads(e) {
			readCounts[read.batchKey]++
			operands = []*Expr{read.object}
		}
		for _, operand := range operands {
			countReads(operand)
		}
	}
	for _, root := range roots {
		countReads(root)
	}

	var rewrite func(*Expr) *Expr
	batches, freeVariables := map[batchKey]*Expr{}, map[*Expr][]*Expr{}
	buildRead := func(read memberRead) *Expr {
		itemType := String
		if read.op == opMemberValues {
			itemType = JSON
		}
		newRead := func(t table.Type) *Expr { return newNode(read.op, t, rewrite(read.object)) }
		if readCounts[read.batchKey] < minBatchedReads || engine.CostlyLambdaNesting && len(read.object.listFreeVariables(freeVariables)) > 0 {
			single := newRead(itemType)
			single.Names = []string{read.pointer}
			return single
		}
		if batches[read.batchKey] == nil {
			batches[read.batchKey] = BindValue(string(read.op), newRead(ListOf(itemType)))
		}
		bound := batches[read.batchKey]
		batch := bound.Args[0]
		batch.Names = AppendOnce(batch.Names, read.pointer)
		return GetItem(bound, slices.Index(batch.Names, read.pointer))
	}
	rewrite = newRewriter(func(e *Expr) *Expr {
		results := MapSlice(listMemberReads(e), buildRead)
		switch {
		case len(results) == 0:
			return nil
		case e.Op == OpIsNull || e.Op == opConvert || e.Op == opIsInteger:
			consumer := *e
			consumer.Args = results
			return &consumer
		}
		return results[0]
	})
	return MapSlice(roots, rewrite)
}
