package inspect

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

var plainYAML = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(\$|[A-Za-z_][\w./-]*)$`) })

// FormatYAMLScalar formats text as a YAML scalar that parses back to text, also inside a flow map.
func FormatYAMLScalar(text string) string {
	if plainYAML().MatchString(text) && !slices.Contains([]string{"null", "true", "false"}, strings.ToLower(text)) {
		return text
	}
	return strconv.Quote(text)
}
