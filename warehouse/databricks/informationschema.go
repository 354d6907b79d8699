package databricks

import (
	"context"
	"fmt"

	"github.com/snowmend/snowmend/schema/table"
	"github.com/snowmend/snowmend/warehouse"
)

const columnsQuery = `SELECT c.column_name, c.full_data_type, c.is_nullable, c.partition_index, t.table_type, t.storage_path, t.comment
FROM system.information_schema.columns AS c
JOIN system.information_schema.tables AS t USING (table_catalog, table_schema, table_name)
WHERE table_catalog = %s AND table_schema = %s AND table_name = %s
ORDER BY c.ordinal_position`

// readInformationSchema describes an existing table for which DESCRIBE AS JSON is not supported.
func (s *session) readInformationSchema(ctx context.Context, name table.Name) (*description, error) {
	var described description
	query := fmt.Sprintf(columnsQuery, s.dialect.QuoteText(name.Catalog), s.dialect.QuoteText(name.Schema), s.dialect.QuoteText(name.Name))
	err := s.RunQuery(ctx, warehouse.Statement{SQL: query}, func(row warehouse.Row) error {
		columnType, err := table.ParseType(row[1].String, s.dialect.TypeNames)
		if err != nil {
			return wrapIncompleteDescription(name, fmt.Errorf("%s: %w", row[0].String, err))
		}
		described.columns = append(described.columns, table.Field{Name: row[0].String, Type: columnType, NotNull: row[2].String == "NO"})
		if row[3].Valid {
			described.PartitionColumns = append(described.PartitionColumns, row[0].String)
		}
		described.Type, described.Location, described.Comment = row[4].String, row[5].String, row[6].String
		return nil
	})
	if err == nil && described.columns == nil {
		err = fmt.Errorf("cannot read the columns of %s: DESCRIBE AS JSON is not supported for it, and system.information_schema does not list it; "+
			"register the table in Unity Catalog", name)
	}
	return &described, err
}
