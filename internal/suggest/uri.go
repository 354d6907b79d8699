package suggest

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/snowmend/snowmend/schema"
)

// malformedURI captures the vendor, name and version parts of a URI with a wrong or missing scheme, format or version separator.
var malformedURI = regexp.MustCompile(`(?i)^(?:iglu\s*[:/]\s*/*|https?://\S+/schemas/|/)?([\w.-]+)/+([\w-]+)/+(?:json_?-?schemas?/+)?` +
	`v?0*(\d+)(?:[._-]0*(\d+)(?:[._-]0*(\d+))?)?(?:\.json|[/#])?$`)

// correctURI returns the key that a malformed URI most likely stands for. Missing version parts are 0, and the model is at least 1.
func correctURI(uri string) (schema.Key, bool) {
	parts := malformedURI.FindStringSubmatch(strings.TrimSpace(uri))
	if parts == nil {
		return schema.Key{}, false
	}
	version := []string{parts[3], cmp.Or(parts[4], "0"), cmp.Or(parts[5], "0")}
	if version[0] == "0" {
		version = []string{"1", "0", "0"}
	}
	key, err := schema.ParseKey("iglu:" + parts[1] + "/" + parts[2] + "/jsonschema/" + strings.Join(version, "-"))
	return key, err == nil && !isWrapper(key)
}
