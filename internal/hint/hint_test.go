package hint

import "testing"

func TestDidYouMean(t *testing.T) {
	candidates := []string{"rename", "remove", "truncate", "to", "com.example/user_entity"}
	for word, expected := range map[string]string{
		"renmae":                  `; did you mean "rename"?`,
		"REMOVE":                  `; did you mean "remove"?`,
		"trunc":                   "",
		"too":                     `; did you mean "to"?`,
		"com.example/userEntity":  `; did you mean "com.example/user_entity"?`,
		"com.example/cart_update": "",
		"":                        "",
	} {
		if actual := FormatSuggestion(word, candidates); actual != expected {
			t.Errorf("%q: actual %q, expected %q", word, actual, expected)
		}
	}
}
