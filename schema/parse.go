package schema

import (
	"regexp"
	"sync"

	"github.com/snowmend/snowmend/internal/jsonfile"
)

// maxExpansion limits the number of subschemas in one schema once every $ref is followed.
const maxExpansion = 100_000

const igluMetaschema = "http://iglucentral.com/schemas/com.snowplowanalytics.self-desc/schema/jsonschema/1-0-0#"

var metaschemaPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^https?://(iglucentral\.com/schemas/com\.snowplowanalytics\.self-desc/schema/jsonschema/1-0-0|json-schema\.org/draft-04/schema)#?$`)
})

// Schema is one version of an Iglu schema. It is safe for concurrent use.
type Schema struct {
	Key Key
	// Raw is the document as canonical JSON, which white space and the order of members do not change.
	Raw  []byte
	Root *Node
	// SupersededBy is the later version that Enrich validates against, and writes, in place of this one.
	SupersededBy *Version

	Document *jsonfile.Element
	// Invalid is the reason that Enrich would reject the schema. Loaders still merge it into later versions' types.
	Invalid error
}

// Parse parses document as the Iglu schema key. It rejects a schema that is invalid in Enrich.
func Parse(key Key, document []byte) (*Schema, error) {
	parsed, err := ParseLeniently(key, document, key.String())
	if err != nil {
		return nil, err
	}
	if parsed.Invalid != nil {
		return nil, parsed.Invalid
	}
	return parsed, nil
}

// ParseNode parses document as a draft 4 schema, from Iglu or not. On error, the node may be incomplete.
func ParseNode(document []byte) (*Node, error) {
	root, err := jsonfile.ReadDocument(document)
	if err != nil {
		return nil, err
	}
	return buildNodes(document, root)
}

// ParseLeniently fails only if text is not a JSON object, and stores other errors in Schema.Invalid. Errors start with origin.
func ParseLeniently(key Key, text []byte, origin string) (*Schema, error) {
	document, err := jsonfile.ReadDocument(text)
	if err != nil {
		return nil, newInvalidSchemaError(origin, err)
	}
	parsed := &Schema{Key: key, Raw: document.FormatCanonical(), Document: document}
	parsed.Root, err = buildNodes(text, document)
	if element := document.Members["$schema"]; element != nil && !metaschemaPattern().MatchString(document.GetText("$schema")) {
		err = jsonfile.NewErrorAt(text, element.Offset, "Enrich does not know this $schema: use %q", igluMetaschema)
	}
	if element := document.Members["$supersededBy"]; element != nil {
		if version, ok := parseVersionPattern(document.GetText("$supersededBy")); ok && version.isExact() && version.Compare(key.Version) > 0 {
			parsed.SupersededBy = &version
		} else {
			err = jsonfile.NewErrorAt(text, element.Offset, "$supersededBy must be a version later than %s", key.Version)
		}
	}
	if err != nil {
		parsed.Invalid = newInvalidSchemaError(origin, err)
	}
	return parsed, nil
}

// invalidSchemaError is an ErrInvalidSchema whose message starts with its position.
type invalidSchemaError struct{ error }

func (invalidSchemaError) Is(target error) bool { return target == ErrInvalidSchema }

func newInvalidSchemaError(origin string, err error) error {
	return invalidSchemaError{jsonfile.WrapWithName(origin, err)}
}
