package export

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/snowmend/snowmend/internal/jsonfile"
	"github.com/snowmend/snowmend/internal/textfile"
)

const (
	maxExportBytes = 256 << 20
	// maxTitleLines is the maximum number of lines before a CSV header.
	maxTitleLines = 50
)

var consoleRowLimits = []int{1000, 10_000, 64_000}

// exportRow is one row of INFORMATION_SCHEMA.COLUMNS, from whatever kind of file.
type exportRow struct {
	file    string
	line    int
	headers map[string]int // lower case
	cells   []string
}

func (r exportRow) getCell(header string) string {
	if i, present := r.headers[header]; present && i < len(r.cells) {
		return unescapeFormula(strings.TrimSpace(r.cells[i]))
	}
	return ""
}

func (r exportRow) formatPosition() string { return fmt.Sprintf("%s:%d", r.file, r.line) }

// escapeFormula keeps a spreadsheet from running a name as a formula.
func escapeFormula(text string) string {
	if text != "" && strings.ContainsRune("=+-@'\t\r", rune(text[0])) {
		return "'" + text
	}
	return text
}

func unescapeFormula(text string) string {
	if bare, quoted := strings.CutPrefix(text, "'"); quoted && escapeFormula(bare) == text {
		return bare
	}
	return text
}

func normalizeHeader(cell string) string {
	return strings.ReplaceAll(strings.ToLower(strings.TrimSpace(cell)), " ", "_")
}

func readExportRows(file string) ([]exportRow, error) {
	if strings.HasSuffix(strings.ToLower(file), ".xlsx") {
		return nil, fmt.Errorf("%s: a workbook cannot be read; save the sheet as CSV", file)
	}
	text, err := textfile.Read(file, maxExportBytes)
	if err != nil {
		return nil, err
	}
	if bytes.HasPrefix(bytes.TrimSpace(text), []byte("```")) {
		return nil, fmt.Errorf("%s: remove the ``` lines around the export", file)
	}
	read := readCSVRows
	// A title above a CSV may start with a bracket too.
	if start := bytes.TrimLeft(text, "[] \t\r\n"); bytes.HasPrefix(start, []byte("{")) || json.Valid(text) && len(start) == 0 {
		read = readJSONRows
	}
	rows, err := read(text)
	if err != nil {
		return nil, jsonfile.WrapWithName(file, err)
	}
	if len(rows) == 0 {
		return nil, fmt.Errorf("%s: the export lists no columns; check the table names in its query, letter case included", file)
	}
	for i := range rows {
		rows[i].file = file
		for _, header := range []string{"table_name", "column_name"} {
			if rows[i].getCell(header) == "" {
				return nil, fmt.Errorf("%s: the row has no %s", rows[i].formatPosition(), header)
			}
		}
	}
	// A table that has lost only its last columns shows no gap.
	if slices.Contains(consoleRowLimits, len(rows)) && rows[0].getCell("column_count") == "" {
		return nil, fmt.Errorf("%s: it has exactly %d rows, which is a console's row limit: export all rows, with %s",
			file, len(rows), "COUNT(ordinal_position) OVER (PARTITION BY table_schema, table_name) AS column_count")
	}
	return rows, checkHeaders(file, rows)
}

// checkHeaders looks at every row, because JSON exports leave out the keys of NULLs.
func checkHeaders(file string, rows []exportRow) error {
	var missing []string
	for _, choices := range [][]string{{"ordinal_position"}, {"data_type", "full_data_type"}, {"is_nullable"}} {
		if !slices.ContainsFunc(rows, func(row exportRow) bool {
			return slices.ContainsFunc(choices, func(header string) bool { _, has := row.headers[header]; return has })
		}) {
			missing = append(missing, choices[0])
		}
	}
	if missing != nil {
		return fmt.Errorf("%s: the export lacks %s: export SELECT * FROM INFORMATION_SCHEMA.COLUMNS", file, strings.Join(missing, " and "))
	}
	return nil
}

// findHeader returns the offset of the line that names column_name, and the separator beside that name.
func findHeader(text []byte) (offset int, separator rune, err error) {
	lines := 0
	for line := range bytes.Lines(text) {
		for _, separator := range ",;\t|" {
			cells := strings.Split(strings.ReplaceAll(string(line), `"`, ""), string(separator))
			if len(cells) > 1 && slices.ContainsFunc(cells, func(cell string) bool { return normalizeHeader(cell) == "column_name" }) {
				return offset, separator, nil
			}
		}
		if offset, lines = offset+len(line), lines+1; lines > maxTitleLines {
			break
		}
	}
	return 0, 0, errors.New("no header row names column_name: give an export of INFORMATION_SCHEMA.COLUMNS, as " +
		"CSV with its header, or JSON with no comment or title above it")
}

func readCSVRows(text []byte) ([]exportRow, error) {
	if !bytes.Contains(text, []byte("\n")) {
		text = bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))
	}
	offset, separator, err := findHeader(text)
	if err != nil {
		return nil, err
	}
	skipped := bytes.Count(text[:offset], []byte("\n"))
	reader := csv.NewReader(bytes.NewReader(text[offset:]))
	reader.Comma, reader.FieldsPerRecord, reader.TrimLeadingSpace = separator, -1, separator != '\t'
	var header []string
	var rows []exportRow
	headers := map[string]int{}
	for {
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return rows, nil
		}
		if parseErr := (*csv.ParseError)(nil); errors.As(err, &parseErr) {
			return nil, &jsonfile.PositionError{Line: skipped + parseErr.Line, Column: parseErr.Column, Cause: fmt.Errorf("not valid CSV: %w", parseErr.Err)}
		}
		line, _ := reader.FieldPos(0)
		switch filled := len(trimEmpty(cells)); {
		case header == nil:
			header = trimEmpty(cells)
			for i, cell := range slices.Backward(header) {
				headers[normalizeHeader(cell)] = i
			}
		case filled == 0, slices.Equal(cells[:filled], header): // a blank row, or the header of a file pasted below
		case len(cells) < len(header) || filled > len(header):
			return nil, &jsonfile.PositionError{Line: skipped + line, Column: 1, Cause: fmt.Errorf(
				"the row has %d cells and the header %d, so the file is truncated or wrongly quoted; export it again", len(cells), len(header))}
		default:
			rows = append(rows, exportRow{line: skipped + line, headers: headers, cells: cells})
		}
	}
}

func trimEmpty(cells []string) []string {
	for len(cells) > 0 && strings.TrimSpace(cells[len(cells)-1]) == "" {
		cells = cells[:len(cells)-1]
	}
	return cells
}

// readJSONRows reads an array of objects, or one object after another.
func readJSONRows(text []byte) ([]exportRow, error) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	if bytes.TrimSpace(text)[0] == '[' {
		if err := jsonfile.UnmarshalStrictly(text, new(json.RawMessage)); err != nil {
			return nil, err
		}
		_, _ = decoder.Token() // the [ just seen
	}
	var rows []exportRow
	for line, counted := 1, 0; decoder.More(); {
		offset := jsonfile.FindNextValue(text, decoder)
		line, counted = line+bytes.Count(text[counted:offset], []byte("\n")), offset
		var object map[string]any
		if decoder.Decode(&object) != nil {
			return nil, jsonfile.NewErrorAt(text, offset, "not a whole JSON object for one column; export the file again")
		}
		row := exportRow{line: line, headers: make(map[string]int, len(object))}
		for key, value := range object {
			if value != nil {
				row.headers[normalizeHeader(key)], row.cells = len(row.cells), append(row.cells, fmt.Sprint(value))
			}
		}
		rows = append(rows, row)
	}
	if offset := jsonfile.FindNextValue(text, decoder); offset < len(text) && bytes.TrimSpace(text)[0] != '[' {
		return nil, jsonfile.NewErrorAt(text, offset, "not valid JSON; export the file again")
	}
	return rows, nil
}
