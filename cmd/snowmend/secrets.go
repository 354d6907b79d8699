package main

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/alecthomas/kong"

	"github.com/snowmend/snowmend/internal/settings"
)

// secretVariableSuffixes end the names of the variables that vendors' clients take credentials from.
var secretVariableSuffixes = []string{
	"_SALT", "PASSWORD", "_PASSPHRASE", "_PASSCODE", "_PWD", "_TOKEN", "_SECRET", "_ACCESS_KEY", "_API_KEY", "_APIKEY", "_PRIVATE_KEY",
}

// freeTextFlags take text that may contain JSON or line breaks, and that no error quotes.
var freeTextFlags = []string{"--note", "--post-run"}

// parseArguments first rejects a file's content in an argument, since the shell and the parser split it into parts that cannot be redacted.
func parseArguments(parser *kong.Kong, args []string) (*kong.Context, error) {
	for _, name := range []string{"SNOWMEND_CONFIG", "SNOWMEND_LOG_JSON"} { // the parser reads these itself
		if settings.IsInlineContent(os.Getenv(name)) {
			return nil, fmt.Errorf("%s: %w", name, settings.ErrInlineContent)
		}
	}
	flagPattern := regexp.MustCompile(`^(--[a-z-]+)(?:=|$)`)
	for i, argument := range args {
		origin := fmt.Sprintf("argument %d", i+1)
		if flag := flagPattern.FindStringSubmatch(argument); flag != nil {
			origin, argument = flag[1], argument[len(flag[0]):]
		}
		isFreeText := slices.Contains(freeTextFlags, origin) || i > 0 && slices.Contains(freeTextFlags, args[i-1])
		if settings.IsInlineContent(argument) && !isFreeText {
			return nil, fmt.Errorf("%s: %w", origin, settings.ErrInlineContent)
		}
	}
	return parser.Parse(args)
}

// tableNamePattern matches a short qualified name, or a name with a word that events tables usually have.
var tableNamePattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^[\w"\x60-]{1,32}([.:][\w"\x60-]{1,32}){1,2}$|^[\w."\x60-]*(event|fail|good)[\w."\x60-]*$`)
})

// hideUnknownTableNames redacts the good and failed settings from now on, unless they look like table names.
// It is for a command that could not use them, since a secret typed in their place has no form by which to detect it.
func (a *app) hideUnknownTableNames() {
	if a.settings == nil {
		return
	}
	for _, value := range []string{a.settings.Good, a.settings.Failed} {
		if value = strings.TrimSpace(value); !tableNamePattern().MatchString(value) {
			for _, part := range append(strings.FieldsFunc(value, func(char rune) bool { return strings.ContainsRune(".:\"`", char) }), value) {
				a.AddSecrets(part, strings.ToLower(part), strings.ToUpper(part))
			}
		}
	}
}

// findSecrets returns the values in the environment and in args that logs and errors must hide.
func findSecrets(args []string) []string {
	var secrets []string
	for _, variable := range os.Environ() {
		name, value, _ := strings.Cut(variable, "=")
		hasSecretName := slices.ContainsFunc(secretVariableSuffixes, func(suffix string) bool { return strings.HasSuffix(name, suffix) })
		if hasSecretName || settings.IsInlineContent(value) || strings.HasPrefix(name, "SNOWMEND_") && settings.HasCredential(value) {
			secrets = append(secrets, value)
		}
	}
	for _, argument := range args {
		if strings.HasPrefix(argument, "--") {
			_, argument, _ = strings.Cut(argument, "=")
		}
		if settings.HasCredential(argument) {
			secrets = append(secrets, argument)
		}
	}
	return secrets
}
