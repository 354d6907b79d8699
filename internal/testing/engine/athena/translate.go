package athena

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// statement is Trino's SQL, and the table that it creates, if any.
type statement struct{ sql, table, location string }

const (
	hiveTable    = "`(\\w+)`\\.`(\\w+)`"
	s3Location   = `'(s3://[^']+)'`
	quotedTokens = `--[^\n]*|'(?:[^']|'')*'|"(?:[^"]|"")*"|` + "`(?:[^`]|``)*`"
)

// compilePattern lets a space match any white space, and requires all of the text to match.
func compilePattern(pattern string) *regexp.Regexp {
	return regexp.MustCompile(`(?s)^` + strings.ReplaceAll(pattern, " ", `\s+`) + `$`)
}

// These are the only forms of DDL that the fake accepts.
var (
	createPattern   = compilePattern(`CREATE TABLE (IF NOT EXISTS )?` + hiveTable + ` \((.*)\) LOCATION ` + s3Location + ` TBLPROPERTIES \(\s*'table_type' = 'ICEBERG'\)`)
	createAsPattern = compilePattern(`CREATE TABLE "\w+"\."(\w+)"\."(\w+)" WITH \(\s*table_type = 'ICEBERG', is_external = false, location = ` + s3Location + `\) AS (.*)`)
	alterPattern    = compilePattern(`ALTER TABLE ` + hiveTable + ` ADD COLUMNS \((.*)\)`)
	dropPattern     = compilePattern(`DROP TABLE IF EXISTS ` + hiveTable)

	tokenPattern = regexp.MustCompile(quotedTokens + `|\w+|\S`)
)

// hiveTokens translate the words and symbols of a column list. Iceberg tables on Athena have no NOT NULL, VARCHAR or time zone.
var hiveTokens = map[string]string{
	"string": "varchar", "boolean": "boolean", "int": "integer", "bigint": "bigint", "double": "double", "decimal": "decimal", "date": "date",
	"timestamp": "timestamp(6)", "array": "array", "struct": "row", "comment": "COMMENT", "<": "(", ">": ")", ":": "", ",": ",", "(": "(", ")": ")",
}

func translateStatement(request Request) (translated statement, err error) {
	text, parameters := request.QueryString, request.ExecutionParameters
	if parts := createAsPattern.FindStringSubmatch(text); parts != nil {
		query, err := translateDML(parts[4], parameters)
		return statement{fmt.Sprintf("CREATE TABLE %q.%q AS %s", parts[1], parts[2], query), parts[1] + "." + parts[2], parts[3]}, err
	}
	if parts := createPattern.FindStringSubmatch(text); parts != nil && parameters == nil {
		columns, err := translateColumns(parts[4])
		return statement{fmt.Sprintf("CREATE TABLE %s%q.%q (%s)", parts[1], parts[2], parts[3], columns), parts[2] + "." + parts[3], parts[5]}, err
	}
	if parts := alterPattern.FindStringSubmatch(text); parts != nil && parameters == nil {
		column, err := translateColumns(parts[3])
		return statement{sql: fmt.Sprintf("ALTER TABLE %q.%q ADD COLUMN %s", parts[1], parts[2], column)}, err
	}
	if parts := dropPattern.FindStringSubmatch(text); parts != nil && parameters == nil {
		return statement{sql: fmt.Sprintf("DROP TABLE IF EXISTS %q.%q", parts[1], parts[2])}, nil
	}
	translated.sql, err = translateDML(text, parameters)
	return translated, err
}

func translateColumns(text string) (string, error) {
	tokens := tokenPattern.FindAllString(text, -1)
	for i, token := range tokens {
		translated, isKnown := hiveTokens[strings.ToLower(token)]
		switch {
		case isKnown:
			tokens[i] = translated
		case token[0] == '`':
			tokens[i] = `"` + strings.NewReplacer("``", "`", `"`, `""`).Replace(token[1:len(token)-1]) + `"`
		case !strings.ContainsRune("'0123456789", rune(token[0])):
			return "", fmt.Errorf("mismatched input %q in a column list", token)
		}
	}
	return strings.Join(tokens, " "), nil
}

var (
	clauseKeywords = []string{"select", "from", "join", "where", "group", "having", "order", "limit", "set", "values"}
	// unsupportedWords are Trino's, and need a session or a catalog that Athena does not have.
	unsupportedWords = []string{"current_path", "system", "version"}
)

// translateDML checks text, and puts parameters in place of its placeholders.
func translateDML(text string, parameters []string) (string, error) {
	var translated strings.Builder
	var verb string
	clauses, copied := []string{""}, 0 // the current clause at each depth of parentheses
	for _, span := range tokenPattern.FindAllStringIndex(text, -1) {
		token, depth := strings.ToLower(text[span[0]:span[1]]), len(clauses)-1
		if verb == "" && !strings.HasPrefix(token, "--") {
			verb = token
		}
		switch {
		case token == "(":
			clauses = append(clauses, clauses[depth])
		case token == ")" && depth > 0:
			clauses = clauses[:depth]
		case slices.Contains(clauseKeywords, token):
			clauses[depth] = token
		case token[0] == '`':
			return "", errors.New("backquoted identifiers are not supported; use double quotes to quote identifiers")
		case slices.Contains(unsupportedWords, token):
			return "", fmt.Errorf("%s is not supported", token)
		case token == "?" && (clauses[depth] != "where" || len(parameters) == 0 || !slices.Contains([]string{"select", "with", "insert"}, verb)):
			return "", errors.New("a parameter needs a value, and must be in a WHERE clause of SELECT, INSERT INTO or CTAS")
		case token == "?":
			translated.WriteString(text[copied:span[0]] + parameters[0])
			copied, parameters = span[1], parameters[1:]
		}
	}
	switch {
	case len(parameters) > 0:
		return "", errors.New("incorrect number of parameters")
	case !slices.Contains([]string{"select", "with", "insert", "update", "delete", "explain"}, verb):
		return "", fmt.Errorf("queries of this type are not supported: %.200s", text)
	}
	return translated.String() + text[copied:], nil
}
