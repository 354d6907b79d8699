package athena

import (
	"cmp"
	"net/http"
	"strings"
)

// GetLocation returns the S3 location of DATABASE.TABLE. A table that was not created through the fake has a loader's.
func (s *Service) GetLocation(qualifiedName string) string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return cmp.Or(s.locations[qualifiedName], "s3://lake/"+qualifiedName)
}

// describeTables serves GetTableMetadata and ListTableMetadata. A table whose name starts with delta_ is reported as Delta.
func (s *Service) describeTables(r *http.Request) (any, error) {
	database, tableName := r.PathValue("database"), r.PathValue("table")
	quote := func(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }
	query := "SELECT table_name, column_name FROM information_schema.columns WHERE table_schema = " + quote(database)
	if tableName != "" {
		query += " AND table_name = " + quote(tableName)
	}
	rows, err := s.queryTrino(r.Context(), query+" ORDER BY table_name, ordinal_position")
	if err != nil {
		return nil, &apiError{Type: "MetadataException", Message: err.Error()}
	}
	tables := []object{}
	for _, row := range rows[1:] {
		if name := *row[0]; len(tables) == 0 || tables[len(tables)-1]["Name"] != name {
			parameters := object{"table_type": "ICEBERG", "location": s.GetLocation(database + "." + name)}
			if strings.HasPrefix(name, "delta_") {
				parameters["table_type"] = "delta"
			}
			tables = append(tables, object{"Name": name, "TableType": "EXTERNAL_TABLE", "Parameters": parameters, "Columns": []object{}})
		}
		last := tables[len(tables)-1]
		last["Columns"] = append(last["Columns"].([]object), object{"Name": row[1]})
	}
	switch {
	case tableName == "":
		return object{"TableMetadataList": tables}, nil
	case len(tables) == 0:
		return nil, &apiError{Type: "MetadataException", Message: "Entity Not Found (Service: AmazonDataCatalog; Status Code: 400; Error Code: EntityNotFoundException)"}
	}
	return object{"TableMetadata": tables[0]}, nil
}
