// Package pseudonym hashes recovered data as the pipeline's PII enrichment would have.
package pseudonym

import (
	"fmt"

	"github.com/snowmend/snowmend/generate/check"
	"github.com/snowmend/snowmend/generate/expr"
	"github.com/snowmend/snowmend/generate/pii"
	"github.com/snowmend/snowmend/schema"
)

// Hasher hashes with one function and salt.
type Hasher struct {
	Algorithm string
	Salt      *expr.Expr
	Regex     expr.Regex
	LowerCase bool // of the text, before it is hashed
	// StripsNulls is true if an absent member may have been tracked as null.
	StripsNulls bool
	// IsUpperCased is true if a step may have put a digest in upper case.
	IsUpperCased bool
	// HashedTests are tests of a text for having been hashed already.
	HashedTests []func(text *expr.Expr) *expr.Expr
}

// JSONPath is a JSON path from the PII rules.
type JSONPath []pii.Selector

var hexDigits = map[string]int{"MD2": 32, "MD5": 32, "SHA-1": 40, "SHA-256": 64, "SHA-384": 96, "SHA-512": 128}

// IsDigest tests for the form of the hash function's digests or, if they may have been cut, of the start of one.
func (h Hasher) IsDigest(cut bool) func(text *expr.Expr) *expr.Expr {
	length := fmt.Sprint(hexDigits[h.Algorithm])
	if cut {
		length = "0," + length
	}
	return func(text *expr.Expr) *expr.Expr { return h.Regex.MatchPattern(text, `^[0-9a-f]{`+length+`}$`) }
}

// HashSelection hashes what a path selects in a payload that passes the schema root.
func (h Hasher) HashSelection(payload *expr.Document, root *schema.Node, path JSONPath) error {
	paths, err := expandSearch(path, root, nil)
	for _, path := range paths {
		keys := path.getKeyPrefix()
		old := payload.Read(keys)
		if hashed := h.hashBelow(old, check.GetNodeAt(root, keys), path[len(keys):]); hashed != old {
			payload.Write(keys, expr.BindValue("hashed_value", hashed), false)
		}
	}
	return err
}

// hashBelow returns its input expression where the schema leaves nothing to hash.
func (h Hasher) hashBelow(value *expr.Expr, node *schema.Node, path JSONPath) *expr.Expr {
	types := check.GetLimits(node).Types
	var branches []expr.When
	add := func(possible schema.JSONTypes, when, hashed *expr.Expr) {
		if types&possible != 0 {
			branches = append(branches, expr.When{If: when, Then: hashed})
		}
	}
	isArray, items := expr.IsJSONType(value, schema.TypeArray), expr.ListItems(value)
	switch {
	case len(path) == 0:
		add(schema.TypeString, h.needsHash(value), h.computeDigest(value))
		add(schema.TypeArray, isArray, expr.ArrayOf(expr.MapItems("x", items, func(item *expr.Expr) *expr.Expr {
			return expr.If(h.needsHash(item), h.computeDigest(item), item)
		})))
	case path[0].All:
		hashed := expr.MapItems("x", items, func(item *expr.Expr) *expr.Expr { return h.hashBelow(item, check.GetItemNode(node), path[1:]) })
		if hashed != items {
			add(schema.TypeArray, isArray, expr.ArrayOf(hashed))
		}
		add(schema.TypeObject, expr.IsJSONType(value, schema.TypeObject), expr.ObjectOf(expr.MapItems("e", expr.ListEntries(value), func(entry *expr.Expr) *expr.Expr {
			return expr.NewEntry(expr.GetField(entry, "name"), h.hashBelow(expr.GetField(entry, "val"), nil, path[1:]))
		})))
	case path[0].Index != nil:
		index := *path[0].Index
		item := expr.GetItem(items, index)
		hashed := expr.AppendList(expr.TakeItems(items, index), expr.NewList(h.hashBelow(item, check.GetItemNode(node), path[1:])))
		add(schema.TypeArray, expr.NotNull(item), expr.ArrayOf(expr.AppendList(hashed, expr.DropItems(items, index+1))))
	default:
		key := path[0].Key
		member := expr.GetMember(value, key)
		if hashed := h.hashBelow(member, check.GetMemberNode(node, key), path[1:]); hashed != member {
			isSelected := expr.NotNull(member)
			for _, required := range path[0].RequiredKeys {
				if required != key && (!h.StripsNulls || !check.AdmitsNull(check.GetMemberNode(node, required))) {
					isSelected = expr.And(isSelected, expr.NotNull(expr.GetMember(value, required)))
				}
			}
			add(schema.TypeObject, isSelected, expr.SetMember(value, key, hashed))
		}
	}
	return expr.Case(branches, value)
}

func (h Hasher) needsHash(value *expr.Expr) *expr.Expr {
	needs, text := expr.IsJSONType(value, schema.TypeString), expr.GetScalarText(value)
	if h.IsUpperCased {
		text = expr.Lower(text)
	}
	for _, isHashed := range h.HashedTests {
		needs = expr.And(needs, expr.Not(expr.IsTrue(isHashed(text))))
	}
	return needs
}

func (h Hasher) computeDigest(value *expr.Expr) *expr.Expr {
	text := expr.GetScalarText(value)
	if h.LowerCase {
		text = expr.Lower(text)
	}
	return expr.ToJSON(expr.ComputeDigest(h.Algorithm, expr.Concat(text, h.Salt)))
}
