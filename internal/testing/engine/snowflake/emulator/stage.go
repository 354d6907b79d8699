//go:build cgo

package emulator

import (
	"compress/gzip"
	"context"
	"encoding/json"
	"encoding/json/jsontext"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const (
	literalPattern    = `'((?:[^'\\]|''|\\.)*)'`
	objectNamePattern = `((?:"(?:[^"]|"")+"|[\w.])+)`
)

// These are the only forms of the statements on stages, which sqlglot does not check.
var (
	createStagePattern = regexp.MustCompile(`^CREATE TEMPORARY STAGE IF NOT EXISTS ` + objectNamePattern + `$`)
	putPattern         = regexp.MustCompile(`^PUT ` + literalPattern + ` ` + literalPattern + `$`)
	copyPattern        = regexp.MustCompile(`^COPY INTO ` + objectNamePattern + ` FROM ` + literalPattern +
		` FILE_FORMAT = \(TYPE = JSON( NULL_IF = \(\))?( ALLOW_DUPLICATE = TRUE)?\) MATCH_BY_COLUMN_NAME = CASE_INSENSITIVE ON_ERROR = ABORT_STATEMENT PURGE = TRUE$`)
	locationPattern = regexp.MustCompile(`^@` + objectNamePattern + `/(\w+)/$`)
)

func (s *scope) executeStageStatement(ctx context.Context, text string) (_ result, isStageStatement bool) {
	session := s.session
	if match := createStagePattern.FindStringSubmatch(text); match != nil {
		session.commitTransaction()
		if name := session.qualifyName(session.parseObjectName(match[1])); session.stages[name] == "" {
			directory, err := os.MkdirTemp("", "snowmend-stage-")
			raiseStorageError(err)
			session.stages[name] = directory
		}
		return newStatusResult("Stage area successfully created."), true
	}
	if match := putPattern.FindStringSubmatch(text); match != nil {
		path, isFile := strings.CutPrefix(unescapeLiteral(match[1]), "file://")
		if !isFile {
			rejectStatement("the source of PUT must start with file://")
		}
		return result{upload: map[string]any{
			"command": "UPLOAD", "src_locations": []string{path}, "autoCompress": true, "sourceCompression": "auto_detect",
			"stageInfo": map[string]any{"locationType": "LOCAL_FS", "location": session.resolveLocation(match[2])},
		}}, true
	}
	if match := copyPattern.FindStringSubmatch(text); match != nil {
		return s.copyFiles(ctx, match[1], session.resolveLocation(match[2]), fileFormat{keepsNullMarker: match[3] != "", allowsDuplicates: match[4] != ""}), true
	}
	return result{}, false
}

func newStatusResult(status string) result {
	return result{columns: []column{{name: "status", term: term{dataType: textType}}}, rows: [][]any{{status}}}
}

func raiseStorageError(err error) {
	if err != nil {
		raiseError(603, "XX000", "the emulator's stage failed: %v", err)
	}
}

func (s *session) parseObjectName(name string) node {
	return s.server.parser.parseStatement("DELETE FROM " + name).getChild("this")
}

// resolveLocation returns the directory of @STAGE/PREFIX/.
func (s *session) resolveLocation(literal string) string {
	match := locationPattern.FindStringSubmatch(unescapeLiteral(literal))
	if match == nil {
		rejectStatement("invalid stage location")
	}
	directory := s.stages[s.qualifyName(s.parseObjectName(match[1]))]
	if directory == "" {
		raiseNotFound("Stage", match[1])
	}
	return filepath.Join(directory, match[2])
}

func (s *session) dropStages() {
	for _, directory := range s.stages {
		_ = os.RemoveAll(directory) // at worst it stays on disk
	}
}

// fileFormat holds the options that differ from the defaults, in which \N is NULL and a duplicate key is an error.
type fileFormat struct{ keepsNullMarker, allowsDuplicates bool }

// copyFiles casts each member to the column of its name, and ignores a member that has none.
func (s *scope) copyFiles(ctx context.Context, tableName, directory string, format fileFormat) result {
	target := s.session.requireTable(s.session.parseObjectName(tableName))
	files, _ := os.ReadDir(directory) // a prefix with no files has no directory
	if len(files) == 0 {
		return newStatusResult("Copy executed with 0 files processed.")
	} else if len(files) > 1 {
		rejectStatement("the emulator copies one file at a time")
	}
	rows := readStagedRows(filepath.Join(directory, files[0].Name()), format)
	var names, values []string
	for _, defined := range target.columns {
		if !slices.ContainsFunc(rows, func(row map[string]any) bool { return row[defined.name] != nil }) {
			continue
		}
		value := "STRIP_NULL_VALUE(GET(value, '" + defined.name + "'))"
		switch defined.kind {
		case date, timestamp:
			value += "::VARCHAR::" + string(defined.kind)
		case number:
			value += fmt.Sprintf("::NUMBER(%d, %d)", defined.precision, defined.scale)
		default:
			value += "::" + string(defined.kind)
		}
		names, values = append(names, `"`+defined.name+`"`), append(values, value)
	}
	encoded, err := json.Marshal(rows)
	raiseStorageError(err)
	s.binds["staged"] = string(encoded)
	inserted := s.executeStatement(ctx, s.session.server.parser.parseStatement(fmt.Sprintf("INSERT INTO %s (%s) SELECT %s FROM TABLE(FLATTEN(INPUT => PARSE_JSON(:staged)))",
		tableName, strings.Join(names, ", "), strings.Join(values, ", "))))
	raiseStorageError(os.RemoveAll(directory))
	loaded := result{rows: [][]any{{files[0].Name(), "LOADED", fmt.Sprint(len(rows)), inserted.rows[0][0]}}}
	for i, name := range []string{"file", "status", "rows_parsed", "rows_loaded"} {
		loaded.columns = append(loaded.columns, column{name: name, term: term{dataType: selectIf(i < 2, textType, integerType)}})
	}
	return loaded
}

// readStagedRows returns the objects in a gzip file, with their own keys in upper case.
func readStagedRows(path string, format fileFormat) (rows []map[string]any) {
	file, err := os.Open(path)
	raiseStorageError(err)
	defer file.Close()
	decompressed, err := gzip.NewReader(file)
	raiseStorageError(err)
	content, err := io.ReadAll(decompressed)
	raiseStorageError(err)
	for line := range strings.Lines(string(content)) {
		var members map[string]any
		decoder := json.NewDecoder(strings.NewReader(line))
		decoder.UseNumber()
		if !jsontext.Value(line).IsValid(jsontext.AllowDuplicateNames(format.allowsDuplicates)) || decoder.Decode(&members) != nil {
			raiseError(100069, "22P02", "Error parsing JSON: %s", line)
		}
		row := map[string]any{}
		for key, member := range members {
			if member != `\N` || format.keepsNullMarker {
				row[strings.ToUpper(key)] = member
			}
		}
		rows = append(rows, row)
	}
	return rows
}
