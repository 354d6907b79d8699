package snowflake

import (
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/snowflakedb/gosnowflake/v2"
)

// record is one statement of a sqllogictest file, with the result that Snowflake returned.
type record struct {
	line         int
	directive    string // "query", "statement ok" or "statement error"
	sql          string
	expectedRows []string // tab-separated values, or the error message
}

// The outcomes of replaying a record, other than a test failure.
const (
	outcomeSameResult       = "same result"
	outcomeEquivalentResult = "equivalent result"
	outcomeSameError        = "same error"
	outcomeRejectedByBoth   = "rejected by both"
	outcomeUnsupported      = "outside the subset"
	outcomeUnsupportedData  = "setup outside the subset"
)

func TestRecordedSnowflakeResults(t *testing.T) {
	corpus := os.Getenv("SNOWMEND_CORPUS")
	if corpus == "" {
		t.Skip("SNOWMEND_CORPUS is not set")
	}
	requireEngine(t)
	root, counts := os.DirFS(filepath.Join(corpus, "snowflake-sqllogictest")), map[string]int{}
	paths, err := fs.Glob(root, "*/*/*.slt")
	requireNoError(t, err)
	for _, path := range paths {
		text, err := fs.ReadFile(root, path)
		requireNoError(t, err)
		t.Run(filepath.Base(path), func(t *testing.T) {
			replay := replayer{fileName: filepath.Base(path), conn: connectToNewSchema(t), staleTables: map[string]bool{}}
			for _, recorded := range parseRecords(string(text)) {
				if outcome := replay.replayRecord(t, recorded); recorded.directive != "statement ok" {
					counts[outcome]++
				}
			}
		})
	}
	// docs/snowflake.md states these counts.
	expectedCounts := map[string]int{
		outcomeSameResult: 157, outcomeEquivalentResult: 6, outcomeSameError: 3, outcomeRejectedByBoth: 13,
		outcomeUnsupported: 460, outcomeUnsupportedData: 108,
	}
	if !maps.Equal(counts, expectedCounts) {
		t.Errorf("outcome counts are %v, expected %v", counts, expectedCounts)
	}
}

// connectToNewSchema uses gosnowflake directly, because snowmend's driver hides column types and error messages.
// Start has already turned off gosnowflake's platform detection.
func connectToNewSchema(t *testing.T) *sql.Conn {
	t.Helper()
	name, err := shared.NewSchema(t.Context())
	requireNoError(t, err)
	endpoint, err := url.Parse(shared.(*testEngine).endpoint)
	requireNoError(t, err)
	port, err := strconv.Atoi(endpoint.Port())
	requireNoError(t, err)
	db := sql.OpenDB(gosnowflake.NewConnector(gosnowflake.SnowflakeDriver{}, gosnowflake.Config{
		Account: "emulator", User: "tester", Password: "unused", Database: name.Catalog, Schema: name.Schema,
		Protocol: endpoint.Scheme, Host: endpoint.Hostname(), Port: port,
		Params: map[string]*string{"client_telemetry_enabled": new("false")},
	}))
	conn, err := db.Conn(t.Context())
	requireNoError(t, err)
	t.Cleanup(func() { requireNoError(t, errors.Join(conn.Close(), db.Close())) })
	return conn
}

var directivePattern = regexp.MustCompile(`^(query|statement ok|statement error)\b`)

func parseRecords(text string) (records []record) {
	var current *record
	inResult := false
	for i, line := range strings.Split(text, "\n") {
		switch directive := directivePattern.FindString(line); {
		case directive != "":
			records = append(records, record{line: i + 1, directive: directive})
			current, inResult = &records[len(records)-1], false
		case current == nil:
		case line == "" && inResult, line == "exclude-from-coverage":
			current = nil
		case inResult:
			current.expectedRows = append(current.expectedRows, line)
		case line == "----":
			inResult = true
		default:
			current.sql += line + "\n"
		}
	}
	return records
}

type replayer struct {
	fileName string
	conn     *sql.Conn
	// staleTables are those whose last change the emulator did not run, by lower-case name.
	staleTables map[string]bool
}

var (
	writePattern = regexp.MustCompile(`(?i)^\s*(CREATE[\w ]*? (?:TABLE|VIEW)|INSERT(?: OVERWRITE)? INTO|UPDATE|DELETE FROM|ALTER TABLE|TRUNCATE TABLE)\s+(\w+)`)
	wordPattern  = regexp.MustCompile(`\w+`)
	orderPattern = regexp.MustCompile(`(?is)\bORDER\s+BY\b[^)]*$`)
)

func (r replayer) replayRecord(t *testing.T, recorded record) (outcome string) {
	t.Helper()
	write := writePattern.FindStringSubmatch(strings.ToLower(recorded.sql))
	if write != nil && strings.HasPrefix(write[1], "create") {
		delete(r.staleTables, write[2])
	}
	defer func() {
		if write != nil && (outcome == outcomeUnsupported || outcome == outcomeUnsupportedData) {
			r.staleTables[write[2]] = true
		}
	}()
	if slices.ContainsFunc(wordPattern.FindAllString(strings.ToLower(recorded.sql), -1), func(word string) bool { return r.staleTables[word] }) {
		return outcomeUnsupportedData
	}
	actualRows, err := r.queryRows(t, recorded.sql)
	failure, isFailure := errors.AsType[*gosnowflake.SnowflakeError](err)
	isUnsupported := isFailure && strings.HasPrefix(failure.Message, "SQL compilation error")
	switch {
	case recorded.directive == "statement error" && isUnsupported:
		return outcomeRejectedByBoth
	case recorded.directive == "statement error" && isFailure && strings.HasPrefix(recorded.expectedRows[0], strconv.Itoa(failure.Number)+" "):
		return outcomeSameError
	case isUnsupported:
		return outcomeUnsupported
	case err == nil && recorded.directive == "statement ok":
		return outcomeSameResult
	case err == nil && recorded.directive == "query":
		if slices.Equal(normalizeRows(actualRows, recorded.sql), normalizeRows(recorded.expectedRows, recorded.sql)) {
			return outcomeSameResult
		}
		if normalize := unspecifiedResults[r.fileName]; normalize != nil &&
			slices.Equal(normalize(actualRows), normalize(recorded.expectedRows)) {
			return outcomeEquivalentResult
		}
	}
	t.Errorf("line %d: %s\nactual   %q, %v\nexpected %q", recorded.line, strings.TrimSpace(recorded.sql), actualRows, err, recorded.expectedRows)
	return "different result"
}

// queryRows formats a result as the recording does.
func (r replayer) queryRows(t *testing.T, query string) (formatted []string, err error) {
	rows, err := r.conn.QueryContext(t.Context(), query)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	types, err := rows.ColumnTypes()
	requireNoError(t, err)
	for rows.Next() {
		values, targets, texts := make([]any, len(types)), make([]any, len(types)), make([]string, len(types))
		for i := range values {
			targets[i] = &values[i]
		}
		requireNoError(t, rows.Scan(targets...))
		for i, value := range values {
			texts[i] = formatRecordedValue(value, types[i].DatabaseTypeName())
		}
		formatted = append(formatted, strings.Join(texts, "\t"))
	}
	return formatted, rows.Err()
}

func formatRecordedValue(value any, typeName string) string {
	timestamp, isTime := value.(time.Time)
	text, isText := value.(string)
	switch {
	case isTime && typeName == "DATE":
		return timestamp.Format("'2006-01-02'")
	case isTime:
		return strings.Replace(timestamp.Format("'2006-01-02T15:04:05.000000'"), ".000000", "", 1)
	case !isText:
		return "NULL"
	case typeName == "BOOLEAN":
		return strings.ToUpper(text)
	case text == "":
		return "''"
	case strings.ContainsAny(text[:1], "[{"):
		return "'" + text + "'"
	}
	return text
}

// normalizeRows rewrites arrays and objects as the recorder's JSON library did, with null for undefined,
// and sorts the rows unless query ends in ORDER BY.
func normalizeRows(rows []string, query string) []string {
	rows = mapValues(rows, func(text string) string {
		var document any
		if !strings.HasPrefix(text, "'") || json.Unmarshal([]byte(strings.ReplaceAll(strings.Trim(text, "'"), "undefined", "null")), &document) != nil {
			return text
		}
		encoded, _ := json.Marshal(document) // it was decoded from JSON
		return "'" + string(encoded) + "'"
	})
	if !orderPattern.MatchString(query) {
		slices.Sort(rows)
	}
	return rows
}

func mapValues(rows []string, transform func(string) string) (mapped []string) {
	for _, row := range rows {
		values := strings.Split(row, "\t")
		for i := range values {
			values[i] = transform(values[i])
		}
		mapped = append(mapped, strings.Join(values, "\t"))
	}
	return mapped
}

// unspecifiedResults removes, by file name, the part of a result that Snowflake's reference leaves unspecified.
// The emulator differs there deliberately, so that SQL which depends on that part fails in tests.
var unspecifiedResults = map[string]func(rows []string) []string{
	// The order of rows with equal sort keys.
	"join-lateral.slt": func(rows []string) []string { return normalizeRows(rows, "") },
	// The order of the elements.
	"array_distinct.slt": func(rows []string) []string {
		return mapValues(normalizeRows(rows, ""), func(text string) string {
			var elements []json.RawMessage
			if json.Unmarshal([]byte(strings.Trim(text, "'")), &elements) != nil {
				return text
			}
			slices.SortFunc(elements, slices.Compare)
			return fmt.Sprintf("%s", elements)
		})
	},
	// The hash algorithm. Only which values are equal is compared.
	"hash.slt": func(rows []string) []string {
		var hashes []string
		return mapValues(rows, func(hash string) string {
			hashes = append(hashes, hash)
			return strconv.Itoa(slices.Index(hashes, hash))
		})
	},
}
