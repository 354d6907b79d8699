package suggest

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"
	"github.com/iancoleman/strcase"

	"github.com/snowmend/snowmend/generate/check"
	"github.com/snowmend/snowmend/schema"
)

// object is a JSON object in a payload, with its schema node and path.
type object struct {
	members map[string]any
	node    *schema.Node
	path    schema.Path
}

// walkObjects calls visit for each object at a declared path, outermost first. visit may edit the members.
func walkObjects(node *schema.Node, value any, path schema.Path, visit func(object)) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			walkObjects(check.GetItemNode(node), item, path.AppendItems(), visit)
		}
	case map[string]any:
		visit(object{value, node, path})
		for _, key := range check.ListDeclaredKeys(node) {
			walkObjects(check.GetMemberNode(node, key), value[key], path.AppendKey(key), visit)
		}
	}
}

// listUndeclaredKeys lists the keys that the schema does not name.
func (o object) listUndeclaredKeys() []string {
	declared := check.ListDeclaredKeys(o.node)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(o.members)), func(key string) bool { return slices.Contains(declared, key) })
}

// isDeclared reports whether a schema names every key of a path, so that printing the path shows nothing of a payload.
func isDeclared(root *schema.Node, path schema.Path) bool {
	for i, segment := range path {
		if !segment.Each && !slices.Contains(check.ListDeclaredKeys(check.GetNodeAt(root, path[:i])), segment.Key) {
			return false
		}
	}
	return true
}

// findClosestProperty returns the single null or absent property of which undeclaredKey is a name variant.
func (o object) findClosestProperty(undeclaredKey, qualifiedName string) (string, bool) {
	if !check.IsIdentifier(undeclaredKey) { // a rename would print the key, which may be personal data
		return "", false
	}
	for _, segment := range o.path {
		qualifiedName += "_" + segment.Key
	}
	forbidden := check.GetMemberNode(o.node, undeclaredKey) == check.Forbidden
	for _, isSimilar := range []func(name string) bool{
		func(name string) bool {
			return normalizeName(undeclaredKey) != "" && normalizeName(undeclaredKey) == normalizeName(name)
		},
		func(name string) bool { return isTypo(normalizeName(undeclaredKey), normalizeName(name)) },
		// type for elementType, and in a product, productName for name; but not discountPrice for price.
		func(name string) bool {
			qualifier, longer := strings.CutSuffix(formatWords(undeclaredKey), formatWords(name))
			return strings.HasSuffix(formatWords(name), formatWords(undeclaredKey)) || longer && strings.Contains(formatWords(qualifiedName), qualifier+"_")
		},
	} {
		names := slices.DeleteFunc(check.ListDeclaredKeys(o.node), func(name string) bool { return !isSimilar(name) })
		if len(names) > 0 {
			return names[0], len(names) == 1 && o.members[names[0]] == nil && (forbidden || check.RequiresKey(o.node, names[0]))
		}
	}
	return "", false
}

// formatWords formats name as _snake_case_.
func formatWords(name string) string { return "_" + strcase.ToSnake(name) + "_" }

func normalizeName(name string) string {
	return strings.Map(func(char rune) rune {
		if unicode.IsLetter(char) || unicode.IsDigit(char) {
			return unicode.ToLower(char)
		}
		return -1
	}, name)
}

// isTypo reports whether a and b differ by one inserted, deleted or transposed letter. A changed
// letter or digit more often makes another word: scrollX and scrollY, line and line2.
func isTypo(a, b string) bool {
	const minLength = 4
	digits := func(text string) string { return strings.Join(strings.FieldsFunc(text, unicode.IsLetter), "") }
	if min(len(a), len(b)) < minLength || a[0] != b[0] || digits(a) != digits(b) {
		return false
	}
	if len(a) != len(b) {
		return levenshtein.ComputeDistance(a, b) == 1
	}
	for i := range len(a) - 1 {
		if a[i] != b[i] {
			return a[i] == b[i+1] && a[i+1] == b[i] && a[i+2:] == b[i+2:]
		}
	}
	return false
}
