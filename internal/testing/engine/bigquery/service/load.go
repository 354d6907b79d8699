package service

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"

	api "google.golang.org/api/bigquery/v2"
)

// loadFormats are the texts that a JSON load takes for a type, where CAST takes more.
var loadFormats = map[string]*regexp.Regexp{
	"INTEGER":   regexp.MustCompile(`^-?\d+$`),
	"DATE":      regexp.MustCompile(`^\d{4}-\d\d-\d\d$`),
	"TIMESTAMP": regexp.MustCompile(`^\d{4}-\d\d-\d\d[ T]\d\d:\d\d(:\d\d(\.\d{1,6})?)?(Z| UTC|[-+]\d\d:\d\d)?$`),
}

// insertLoadJob appends an uploaded file of JSON lines to a table, all or nothing, as an INSERT of its values.
func (s *Service) insertLoadJob(r *http.Request) (any, error) {
	request, content, err := readMultipartUpload(r)
	if err != nil {
		return nil, newInvalidError("The test engine models only multipart uploads: %v", err)
	}
	load := request.Configuration.Load
	if load.SourceFormat != "NEWLINE_DELIMITED_JSON" || load.WriteDisposition != "WRITE_APPEND" || load.CreateDisposition != "CREATE_NEVER" ||
		load.Schema != nil || load.Autodetect || load.IgnoreUnknownValues || load.MaxBadRecords > 0 {
		return nil, newInvalidError("The test engine models only strict appends of JSON to an existing table.")
	}
	name := load.DestinationTable.ProjectId + "." + load.DestinationTable.DatasetId + "." + load.DestinationTable.TableId
	target, err := s.findTable(name)
	if err != nil {
		return nil, err
	}
	sql, inputErr := renderLoadInsert(name, target.getFields(), content)
	insert := &api.Job{JobReference: request.JobReference, Configuration: &api.JobConfiguration{Query: &api.JobConfigurationQuery{Query: sql}}}
	return s.startJob(r, request, s.newScript(insert), inputErr)
}

func readMultipartUpload(r *http.Request) (request *api.Job, content string, err error) {
	_, parameters, err := mime.ParseMediaType(r.Header.Get("Content-Type"))
	if err != nil {
		return nil, "", err
	}
	var parts [2][]byte
	reader := multipart.NewReader(r.Body, parameters["boundary"])
	for i := range parts {
		part, err := reader.NextPart()
		if err == nil {
			parts[i], err = io.ReadAll(part)
		}
		if err != nil {
			return nil, "", err
		}
	}
	err = json.Unmarshal(parts[0], &request)
	return request, string(parts[1]), err
}

func renderLoadInsert(name string, fields []*field, content string) (string, error) {
	var columns, rows []string
	for _, column := range fields {
		columns = append(columns, quoteIdentifier(column.Name))
	}
	for line := range strings.Lines(content) {
		values, err := renderLoadedRecord(fields, json.RawMessage(line))
		if err != nil {
			return "", newInvalidError("Error while reading data, error message: JSON parsing error in row %d: %v", len(rows)+1, err)
		}
		rows = append(rows, values)
	}
	return fmt.Sprintf("INSERT INTO %s (%s) VALUES %s", quoteIdentifier(name), strings.Join(columns, ", "), strings.Join(rows, ", ")), nil
}

func renderLoadedRecord(fields []*field, text json.RawMessage) (string, error) {
	var members map[string]json.RawMessage
	if err := json.Unmarshal(text, &members); err != nil {
		return "", err
	}
	values := slices.Repeat([]string{"NULL"}, len(fields))
	for key, member := range members {
		i := fieldIndex(fields, key)
		if i < 0 {
			return "", fmt.Errorf("no such field: %s", key)
		}
		var err error
		if values[i], err = renderLoadedValue(fields[i], member); err != nil {
			return "", fmt.Errorf("%s: %w", key, err)
		}
	}
	return "(" + strings.Join(values, ", ") + ")", nil
}

func renderLoadedValue(f *field, text json.RawMessage) (string, error) {
	var scalar string
	switch {
	case string(text) == "null" && f.Mode != required:
		return "NULL", nil
	case string(text) == "null":
		return "", errors.New("only optional fields can be set to NULL")
	case f.Mode == repeated:
		var items []json.RawMessage
		err := json.Unmarshal(text, &items)
		values := make([]string, len(items))
		for i := 0; i < len(items) && err == nil; i++ {
			values[i], err = renderLoadedValue(getElementField(f), items[i])
		}
		return renderTypeName(f) + "[" + strings.Join(values, ", ") + "]", err
	case f.Type == "RECORD":
		values, err := renderLoadedRecord(f.Fields, text)
		return renderTypeName(f) + values, err
	case f.Type == "JSON":
		return "PARSE_JSON(" + strconv.Quote(string(text)) + ", wide_number_mode => 'round')", nil
	case text[0] == '{' || text[0] == '[':
		return "", errors.New("a JSON object or array was specified for a scalar field")
	case json.Unmarshal(text, &scalar) != nil:
		scalar = string(text)
	}
	if format := loadFormats[f.Type]; format != nil && !format.MatchString(scalar) {
		return "", fmt.Errorf("could not convert value %q to %s", scalar, f.Type)
	}
	return "CAST(" + strconv.Quote(scalar) + " AS " + renderTypeName(f) + ")", nil
}

func renderTypeName(f *field) string {
	switch {
	case f.Mode == repeated:
		return "ARRAY<" + renderTypeName(getElementField(f)) + ">"
	case f.Type == "FLOAT":
		return "FLOAT64"
	case f.Type != "RECORD":
		return cmp.Or(renamedTypes[f.Type], f.Type)
	}
	members := make([]string, len(f.Fields))
	for i, member := range f.Fields {
		members[i] = quoteIdentifier(member.Name) + " " + renderTypeName(member)
	}
	return "STRUCT<" + strings.Join(members, ", ") + ">"
}
