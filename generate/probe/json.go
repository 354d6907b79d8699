package probe

import (
	encoding "encoding/json"

	"github.com/snowmend/snowmend/generate/expr"
	"github.com/snowmend/snowmend/schema"
)

func listJSONProbes() []Probe {
	absent := expr.GetMember(parseJSON("{}"), "a")
	is := func(text string, types schema.JSONTypes) *expr.Expr { return expr.IsJSONType(parseJSON(text), types) }
	nested, mixed := parseJSON(`{"a":1,"b":null,"c":{"~/":2}}`), parseJSON(`{"a":7,"b":"7","c":null,"d":1.5}`)
	isStrictJSON := func(text string) *expr.Expr { return expr.NotNull(expr.ParseStrictJSON(expr.Text(text))) }
	formatIndexed := func(text string) *expr.Expr {
		return expr.JSONText(expr.ArrayOf(expr.ListIndexedMembers(parseJSON(text))))
	}
	edited := expr.NewDocument(nested)
	edited.Write(schema.Path{{Key: "a"}}, absent, true)
	edited.Write(schema.Path{{Key: "c"}}, parseJSON(`{"x":null}`), false)
	edited.Write(schema.Path{{Key: "d"}}, parseJSON("null"), false)
	probes := []Probe{
		{"JSON types", "TTTTTTTFN", formatBooleans(is("{}", schema.TypeObject), is("[]", schema.TypeArray), is(`"1"`, schema.TypeString), is("-1", schema.TypeNumber),
			is("1.5e300", schema.TypeNumber), is("true", schema.TypeBoolean), is("null", schema.TypeNull), is(`"1"`, schema.TypeNumber), expr.IsJSONType(absent, schema.TypeNull))},
		{"JSON integers", "TTFFFN", formatBooleans(expr.IsInteger(parseJSON("-7")), expr.IsInteger(parseJSON("18446744073709551615")), expr.IsInteger(parseJSON("1.5")),
			expr.IsInteger(parseJSON(`"1"`)), expr.IsInteger(parseJSON("null")), expr.IsInteger(absent))},
		{"text that is not JSON", "T", formatBooleans(expr.IsNull(parseJSON(`{"a":`)))},
		{"strict JSON", "TTFFFFFFFF", formatBooleans(isStrictJSON(` {"a":[1,null],"A":"nan,]:\":\u003a","":{"a":{}}} `), isStrictJSON("[]"), isStrictJSON("[NaN]"), isStrictJSON("[-Infinity]"),
			isStrictJSON("[1,]"), isStrictJSON("[1] x"), isStrictJSON("[1],[2]"), isStrictJSON("{'a':1}"), isStrictJSON(`[{"a":1,"a":2}]`), isStrictJSON(`{"a":`))},
		{"indexed members", "[0,null,2,3,4,5,6,7,8,9,[10]] [] ok", joinWithSpaces(
			formatIndexed(`{"10":[10],"9":9,"8":8,"7":7,"6":6,"5":5,"4":4,"3":3,"2":2,"1":null,"0":0}`), formatIndexed("{}"),
			expr.Left(expr.Concat(expr.Text("ok"), joinWithSpaces(formatIndexed(`{"a":1,"":2}`), formatIndexed("[1]"), formatIndexed(`"a"`))), expr.Int(2)))},
		{"scalars", "a\"é 12 true NULL", joinWithSpaces(expr.GetScalarText(parseJSON(`"a\"\u00e9"`)), expr.GetScalarText(parseJSON("12")), expr.GetScalarText(parseJSON("true")), expr.GetScalarText(parseJSON("null")))},
		{"JSON text", `"a" {"a":[1,null]} null NULL`, joinWithSpaces(expr.JSONText(parseJSON(`"a"`)), expr.JSONText(parseJSON(`{"a": [1, null]}`)), expr.JSONText(parseJSON("null")), expr.JSONText(absent))},
		{"conversion to JSON", `"1" 1 true`, joinWithSpaces(expr.JSONText(expr.ToJSON(expr.Text("1"))), expr.JSONText(expr.ToJSON(expr.Int(1))), expr.JSONText(expr.ToJSON(expr.True)))},
		{"order of keys", "T", formatBooleans(expr.Compare(expr.FormatCanonical(parseJSON(`{"a":1,"b":{"c":1,"d":2}}`)), expr.Equal, expr.FormatCanonical(parseJSON(`{"b":{"d":2,"c":1},"a":1}`))))},
		{"absent members", "FTTTT", formatBooleans(expr.IsNull(expr.GetMember(parseJSON(`{"a":null}`), "a")), expr.IsNull(expr.GetMember(parseJSON(`{"A":1}`), "a")),
			expr.IsNull(expr.GetMember(parseJSON("[1]"), "0")), expr.IsNull(expr.GetMember(parseJSON(`"a"`), "a")), expr.IsNull(expr.GetMember(absent, "a")))},
		{"many members", "1 null 2 NULL", joinWithSpaces(expr.JSONText(expr.GetMember(nested, "a")), expr.JSONText(expr.GetMember(nested, "b")),
			expr.JSONText(expr.GetMember(expr.GetMember(nested, "c"), "~/")), expr.JSONText(expr.GetMember(nested, "d")))},
		{"types and texts of members", "TFFFN FT 7 1.5 NULL", joinWithSpaces(
			formatBooleans(expr.IsInteger(expr.GetMember(mixed, "a")), expr.IsInteger(expr.GetMember(mixed, "b")), expr.IsInteger(expr.GetMember(mixed, "c")),
				expr.IsInteger(expr.GetMember(mixed, "d")), expr.IsInteger(expr.GetMember(mixed, "e"))),
			formatBooleans(expr.IsNull(expr.GetMember(mixed, "c")), expr.IsNull(expr.GetMember(mixed, "e"))),
			expr.GetScalarText(expr.GetMember(mixed, "b")), expr.GetScalarText(expr.GetMember(mixed, "d")), expr.GetScalarText(expr.GetMember(mixed, "c")))},
		{"undeclared keys", `a b"c NULL a`, joinWithSpaces(expr.FindUndeclaredKey(mixed, []string{"b"}), expr.FindUndeclaredKey(parseJSON(`{"a.b":1,"b\"c":null}`), []string{"a.b"}),
			expr.FindUndeclaredKey(nested, []string{"a", "b", "c"}), expr.FindUndeclaredKey(mixed, nil))},
		{"undeclared keys after comment keys", "z.z NULL", joinWithSpaces(expr.FindUndeclaredKeyAfterComments(parseJSON(`{"#a.b":1,"#c":1,"z.z":1,"zz":1}`), []string{"zz"}),
			expr.FindUndeclaredKeyAfterComments(parseJSON(`{"#a":1,"#b":1,"c":1}`), []string{"c"}))},
		{"editing several members", "T", formatBooleans(expr.Compare(expr.FormatCanonical(edited.Read(nil)), expr.Equal, expr.FormatCanonical(parseJSON(`{"b":null,"c":{"x":null},"d":null}`))))},
		{"editing", `{"a":null} {"b":[1]} {}`, joinWithSpaces(expr.JSONText(expr.SetMember(parseJSON(`{"a":1}`), "a", expr.JSONLiteral("null"))),
			expr.JSONText(expr.SetMember(parseJSON("{}"), "b", expr.JSONLiteral("[1]"))), expr.JSONText(expr.RemoveMember(expr.RemoveMember(parseJSON(`{"a":1}`), "a"), "z")))},
		{"editing non-objects never raises", "ok", expr.Left(expr.Concat(expr.Text("ok"), joinWithSpaces(expr.JSONText(expr.SetMember(parseJSON("1"), "a", parseJSON("1"))), expr.JSONText(expr.RemoveMember(parseJSON("[]"), "a")))), expr.Int(2))},
		{"entries", `{"a":null} {}`, joinWithSpaces(expr.JSONText(expr.ObjectOf(expr.ListEntries(parseJSON(`{"a":null}`)))), expr.JSONText(expr.ObjectOf(expr.ListEntries(parseJSON("{}")))))},
		{"items", `[1,null,[]] []`, joinWithSpaces(expr.JSONText(expr.ArrayOf(expr.ListItems(parseJSON("[1,null,[]]")))), expr.JSONText(expr.ArrayOf(expr.ListItems(parseJSON("[]")))))},
		{"items and keys of other types", "FFFF", formatIsTrue(expr.NotEmpty(expr.ListItems(parseJSON(`{"a":1}`))), expr.NotEmpty(expr.ListItems(parseJSON("1"))),
			expr.NotEmpty(expr.ListKeys(parseJSON(`[{"a":1}]`))), expr.NotEmpty(expr.ListEntries(parseJSON(`"a"`))))},
	}
	for _, key := range []string{"a.b", specialCharacters} {
		document, _ := encoding.Marshal(map[string]any{key: map[string]int{"x": 1}}) // plain data
		object := parseJSON(string(document))
		probes = append(probes, Probe{"keys with special characters", key + ` {"x":1} 2 {}`, joinWithSpaces(expr.JoinTexts(expr.ListKeys(object), ","), expr.JSONText(expr.GetMember(object, key)),
			expr.JSONText(expr.GetMember(expr.SetMember(object, key, parseJSON("2")), key)), expr.JSONText(expr.RemoveMember(object, key)))})
	}
	return probes
}
