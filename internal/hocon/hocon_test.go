package hocon

import (
	"encoding/json"
	"encoding/json/jsontext"
	"fmt"
	"reflect"
	"regexp"
	"strings"
	"testing"
)

func lookupTestVariable(name string) (string, bool) {
	text, isSet := map[string]string{"KEY": `s3"cret`, "HOST": "iglu.test", "EMPTY": "", "NUMBER": "5", "LARGE": strings.Repeat("x", 4096)}[name]
	return text, isSet
}

func convertToJSON(text string) (string, error) {
	document, err := parseDocument("f", text, lookupTestVariable)
	if err != nil {
		return "", err
	}
	var converted json.RawMessage
	err = document.DecodeInto(&converted)
	return string(converted), err
}

var validDocuments = map[string]string{
	"a = 1 # c\rb = 2\r": `{"a":1,"b":2}`,
	``:                   `{}`,
	`{"a": [1, -2.5e+3, true, null, "x\u0041//#"], "b.c": {}, "": []}`: `{"a":[1,-2.5e+3,true,null,"xA//#"],"b.c":{},"":[]}`,
	"# c\r\na = 1 // c\r\nb: two words  # c\r\nc {\r\n d: e/f }\r\n":   `{"a":1,"b":"two words","c":{"d":"e/f"}}`,
	"a: [1\n2,\n3\n,4,], b\n:\n5,":                                     `{"a":[1,2,3,4],"b":5}`,
	`a.b."c.d" = 1, a { e f = SHA-256 }, a.b.g = 1-0-0`:                `{"a":{"b":{"c.d":1,"g":"1-0-0"},"e f":"SHA-256"}}`,
	`a = {x: 1}, a = null, a = {y: 1}, b = [1], b = [2]`:               `{"a":{"y":1},"b":[2]}`,
	`a.b.x = 1, a {b = 0, b {y = 1}}`:                                  `{"a":{"b":{"y":1}}}`,
	`a = truest, b = 1 2, c = "true", d = 10px`:                        `{"a":"truest","b":"1 2","c":"true","d":"10px"}`,
	"a = \"\"\"x\\\n\"y\"\"\"\"":                                       `{"a":"x\\\n\"y\""}`,
	`a = ${KEY}, b = "https://"${HOST}/api, c = "${KEY}"`:              `{"a":"s3\"cret","b":"https://iglu.test/api","c":"${KEY}"}`,
	`a = ${NUMBER}, b = x, b = ${?EMPTY}, c = x, c = ${?HOST}`:         `{"a":"5","b":"","c":"iglu.test"}`,
	`a = x, a = ${?UNSET}, b = ${?UNSET}, c = [${?UNSET}, y${?UNSET}]`: `{"a":"x","c":["y"]}`,
	"\"include\" = 1, included\u00a0=\u00a02":                          `{"include":1,"included":2}`,
}

func TestValidDocuments(t *testing.T) {
	for text, expected := range validDocuments {
		if actual, err := convertToJSON(text); actual != expected {
			t.Errorf("%q = %s, %v; expected %s", text, actual, err, expected)
		}
	}
}

func TestErrorsHaveAPositionAndNoContent(t *testing.T) {
	for text, expected := range map[string]string{
		"a = 1\né = ${UNSET}":            "f:2:5: the environment variable UNSET is not set",
		`include "secret.conf"`:          "f:1:1: include is not supported",
		`a += secret`:                    "f:1:3: += is not supported",
		`a = ${b}, b = secret`:           "f:1:5: a substitution of another key",
		`a = ${?secret.path}`:            "f:1:5: a substitution of a key path",
		`a = [{b: 1} {b: secret}]`:       "f:1:13: concatenation with an object or array",
		`a = $secret`:                    "f:1:5: expected ${NAME}",
		`a = https://secret`:             "f:1:10: expected a comma or a new line",
		`{"a": "secret" "b": 1}`:         "f:1:19: expected a comma or a new line",
		`a = "secret`:                    "f:1:5: this string has no closing quote",
		`a = """secret`:                  `f:1:5: this string has no closing """`,
		`a = "\secret"`:                  "f:1:5: this string has an invalid escape",
		`{a = [secret`:                   "f:1:6: this bracket has no closing ]",
		`a = [secret}`:                   "f:1:12: this closing bracket",
		`{} secret`:                      "f:1:4: unexpected text after",
		`a = secret,, b = 1`:             "f:1:12: expected a key",
		`a..b = secret`:                  "f:1:1: expected a key",
		`a = [,secret]`:                  "f:1:6: expected a value",
		`secret`:                         "f:1:1: expected :, = or {",
		"```json\n{}\n```":               "f:1:1: remove the ``` lines",
		`[secret]`:                       "f:1:1: expected an object",
		"a=" + strings.Repeat("[", 200):  "f:1:130: nested deeper than the limit of 128",
		strings.Repeat("a.", 200) + "a=": "f:1:403: nested deeper than the limit of 128",

		"a=" + strings.Repeat("${LARGE}", 300): "f:1:2051: the substituted values are larger",
	} {
		_, err := convertToJSON(text)
		if actual := fmt.Sprint(err); !strings.HasPrefix(actual, expected) || strings.Contains(actual, "secret") {
			t.Errorf("%.40q: %v; expected %s", text, err, expected)
		}
	}
}

func TestTypeMismatchHasAPosition(t *testing.T) {
	for text, expected := range map[string]string{
		"b = 1\na.n = ${KEY}\nc = 2": `f:2:7: unexpected string for "a.n"`,
		"a {n = [1, 2]}":             `f:1:8: unexpected array for "a.n"`,
		"a {n {x = 1}}":              `f:1:6: unexpected object for "a.n"`,
		"b = 1, a = 7, c = 1":        `f:1:12: unexpected number for "a"`,
	} {
		document, err := parseDocument("f", text, lookupTestVariable)
		if err == nil {
			err = document.DecodeInto(new(struct{ A struct{ N int } }))
		}
		if !strings.EqualFold(fmt.Sprint(err), expected) {
			t.Errorf("%q: %v; expected %s", text, err, expected)
		}
	}
}

func TestSubstitutedValuesAreSecrets(t *testing.T) {
	document, err := parseDocument("f", `a = ${KEY}${EMPTY}, b = ${?HOST}`, lookupTestVariable)
	if err != nil {
		t.Fatal(err)
	}
	if actual, expected := document.ListSecrets(), []string{"iglu.test", `s3"cret`}; !reflect.DeepEqual(actual, expected) {
		t.Errorf("ListSecrets() = %q, expected %q", actual, expected)
	}
	if actual := document.WrapError(fmt.Errorf("%q, %[1]s", `s3"cret`)).Error(); actual != `f: "${KEY}", ${KEY}` {
		t.Errorf("WrapError() = %s", actual)
	}
}

// FuzzParse checks that every error has a position, that the output parses to itself, and that JSON keeps its meaning.
func FuzzParse(f *testing.F) {
	for text, converted := range validDocuments {
		f.Add(text)
		f.Add(converted)
	}
	position := regexp.MustCompile(`^f:\d+:\d+: `)
	f.Fuzz(func(t *testing.T, text string) {
		converted, err := convertToJSON(text)
		var expected, actual map[string]any
		isJSON := jsontext.Value(text).IsValid() && json.Unmarshal([]byte(text), &expected) == nil && expected != nil
		if err != nil {
			if !position.MatchString(err.Error()) || isJSON && !strings.Contains(err.Error(), "nested deeper") {
				t.Fatal(err)
			}
			return
		}
		if isJSON && (json.Unmarshal([]byte(converted), &actual) != nil || !reflect.DeepEqual(actual, expected)) {
			t.Fatalf("JSON was converted to %s", converted)
		}
		if reconverted, err := convertToJSON(converted); err != nil || reconverted != converted && strings.ToValidUTF8(text, "") == text {
			t.Fatalf("%s was converted to %s, %v", converted, reconverted, err)
		}
	})
}
