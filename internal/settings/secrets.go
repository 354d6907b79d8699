package settings

import (
	"errors"
	"regexp"
	"strings"
	"sync"
)

// ErrInlineContent rejects a value before any other message can quote it.
var ErrInlineContent = errors.New("the value looks like the content of a file, so it is not shown; save it in a file, and give that file's path")

var errCredential = errors.New("the value seems to include a password or token, so it is not shown; " +
	"put credentials in the warehouse vendor's own configuration file or environment variables")

var (
	inlineContentPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\n|"\s*:|^\{$|\{.*[:=]|-----BEGIN|^(?:ey[ABJ]|ew[op]|ew0K)[\w+/=-]{40,}$`) // the last is Base64 that starts with {
	})
	// quotedTableNamePattern matches a schema-qualified name, whose quoted last part may contain any character.
	quotedTableNamePattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:(?:\w+|(?:"[^"]*")+)\.){1,2}(?:"[^"]*")+$`)
	})
	credentialPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)://[^/]*:.*@|(?:password|pwd|token|secret|api_?key)=`)
	})
)

// IsInlineContent reports whether a value looks like JSON, HOCON, PEM or Base64-encoded JSON, any of which may hold a secret.
func IsInlineContent(value string) bool {
	return inlineContentPattern().MatchString(strings.TrimSpace(value)) && !quotedTableNamePattern().MatchString(value)
}

// HasCredential reports whether a value looks like a URL or connection string with a password or token.
func HasCredential(value string) bool { return credentialPattern().MatchString(value) }

// checkForSecrets rejects a setting's value that later messages must not quote.
func checkForSecrets(key, value string) error {
	acceptsCredential := key == "iglu" || key == "endpoint"
	switch {
	case IsInlineContent(value):
		return ErrInlineContent
	case HasCredential(value) && !acceptsCredential:
		return errCredential
	}
	return nil
}
