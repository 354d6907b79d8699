package validate

import (
	_ "embed"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
)

// Format is Enrich's constraint on a string with a "format". The generated SQL and FindViolations both use it.
type Format struct {
	// Patterns must all match. They are ASCII, in Go's syntax, and anchored to the very start and end.
	Patterns []string
	// RequiresValidDate requires that the first ten characters be a date that exists.
	RequiresValidDate bool
	// RequiresKnownTLD requires that the text after the last dot, in lower case and without trailing spaces,
	// be in ListTLDs or end in "]".
	RequiresKnownTLD bool
}

const (
	hexDigit = `[\dA-Fa-f]`
	octet    = `(25[0-5]|(2[0-4]|1\d|[1-9])?\d)`
	ipv4     = `(` + octet + `\.){3}` + octet
	label    = `[A-Za-z\d]([A-Za-z\d-]{0,61}[A-Za-z\d])?`
	date     = `\d{4}-\d\d-\d\d`
	// Offsets run to 18 hours, and -00:00 is rejected.
	offset        = `([Zz]|\+00:00|[+-]((0[1-9]|1[0-7]):[0-5]\d|00:(0[1-9]|[1-5]\d)|18:00))`
	emailWord     = `(([^\x00-\x20\x7f"(),.:;<>@\[\\\]]|\\.)+|"(\\"|[^"])*")`
	rgbValue      = `\s*` + octet + `\s*`
	rgbPercentage = `\s*(\d?\d%|100%)+\s*`
)

var formats = map[string]Format{
	"date":      {Patterns: []string{`^` + date + `$`}, RequiresValidDate: true},
	"date-time": {Patterns: []string{`^` + date + `[Tt ]([01]\d|2[0-3]):[0-5]\d:[0-5]\d(\.\d{1,9})?` + offset + `$`}, RequiresValidDate: true},
	"time":      {Patterns: []string{`^\d\d:\d\d:\d\d(\.\d+)?$`}},
	"uuid":      {Patterns: []string{`^` + hexDigit + `{8}(-` + hexDigit + `{4}){3}-` + hexDigit + `{12}$`}},
	"hostname":  {Patterns: []string{`^(` + label + `\.)*` + label + `$`}},
	"ipv4":      {Patterns: []string{`^` + ipv4 + `$`}},
	"uri": {Patterns: []string{
		`^[A-Za-z][A-Za-z\d+.-]*:(//([\w!$-.:;=~]*@)?[\w!$-.:;=~\[\]]*)?[\w!$-;=?@~]*(#[\w!$-;=?@~]*)?$`,
	}},
	"email": {RequiresKnownTLD: true, Patterns: []string{
		`^ *(` + emailWord + `\.)*` + emailWord + `@((` + label + `\.)+[A-Za-z\d-]+|\[` + ipv4 + `\]) *$`,
		`^.{1,64}@[^@]{1,253}$`,
	}},
	// The patterns check the groups' syntax, the separators, and the group count when :: is present.
	"ipv6": {Patterns: []string{
		`^:*(` + hexDigit + `{1,4}:+)*(` + hexDigit + `{1,4}|` + ipv4 + `)?$`,
		`^((\w+:){6}(\w+:\w+|\d+\.[\d.]+)|(\w+(:\w+)*)?::((\w+:)*[\w.]+)?)$`,
		`^(\w+(:[\w.]+)+|:*(\w+:+){0,5}([\d.]+|(\w+:*){0,2}))$`,
	}},
	"duration": {Patterns: []string{
		`^-?P(\d+Y)?(\d+M)?(\d+[DW])?(T(\d+H)?(\d+M)?(\d+(\.\d+)?S)?)?$`,
		`^-?PT?\d.*$`,
	}},
	"ip-address":   {Patterns: []string{`^((25[0-5]|2[0-4]\d|[01]?\d?\d)\.){3}(25[0-5]|2[0-4]\d|[01]?\d?\d)$`}},
	"alpha":        {Patterns: []string{`^[A-Za-z]+$`}},
	"alphanumeric": {Patterns: []string{`^[A-Za-z\d]+$`}},
	"phone":        {Patterns: []string{`^\+(\d ?){6,14}\d$`}},
	"utc-millisec": {Patterns: []string{`^\d+(\.\d+)?$`}},
	"style":        {Patterns: []string{`^\s*.+:[^;]+;?$`}},
	"color": {Patterns: []string{
		`^(#?` + hexDigit + `{3,6}|aqua|black|blue|fuchsia|gray|green|lime|maroon|navy|olive|orange|purple|red|silver|teal|white|yellow` +
			`|rgb\(((` + rgbValue + `,){2}` + rgbValue + `|(` + rgbPercentage + `,){2}` + rgbPercentage + `)\))$`,
	}},
}

// LookupFormat finds one of the formats that Enrich enforces. It ignores all others.
func LookupFormat(name string) (Format, bool) {
	format, enforced := formats[name]
	return format, enforced
}

//go:embed tlds.txt
var tldFile string

var tlds = sync.OnceValue(func() []string {
	var names []string
	for line := range strings.Lines(tldFile) {
		if !strings.HasPrefix(line, "#") {
			names = append(names, strings.Fields(line)...)
		}
	}
	return names
})

// ListTLDs lists, in lower case and in order, the top-level domains that Enrich's email format accepts.
func ListTLDs() []string { return slices.Clone(tlds()) }

// compileMatcher returns a predicate for strings in this format.
func (f Format) compileMatcher() func(string) bool {
	patterns := make([]*regexp.Regexp, len(f.Patterns))
	for i, source := range f.Patterns {
		patterns[i] = regexp.MustCompile(source)
	}
	return func(text string) bool {
		if slices.ContainsFunc(patterns, func(pattern *regexp.Regexp) bool { return !pattern.MatchString(text) }) {
			return false
		}
		if f.RequiresValidDate {
			_, err := time.Parse(time.DateOnly, text[:len(time.DateOnly)])
			return err == nil
		}
		if f.RequiresKnownTLD {
			ending := strings.ToLower(strings.TrimRight(text[strings.LastIndexByte(text, '.')+1:], " "))
			_, known := slices.BinarySearch(tlds(), ending)
			return known || strings.HasSuffix(ending, "]")
		}
		return true
	}
}
