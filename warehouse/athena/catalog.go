package athena

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/athena"
	"github.com/aws/aws-sdk-go-v2/service/athena/types"

	"github.com/snowmend/snowmend/schema/table"
	"github.com/snowmend/snowmend/warehouse"
	"github.com/snowmend/snowmend/warehouse/trino"
)

var (
	locationPattern = regexp.MustCompile(`^s3://[\w.-]+(/[\w./=-]*)?$`)
	// locationPlaceholderPattern matches the template "location" in a CREATE TABLE, and captures its database and table.
	locationPlaceholderPattern = regexp.MustCompile(`(?s)^CREATE TABLE .*?('snowmend-location:([^'/]+)/([^']+)')`)
)

// ResolveName rejects another catalog, since DDL always applies to the session's.
func (s *session) ResolveName(text string) (table.Name, error) {
	name, err := s.Catalog.ResolveName(text)
	if err == nil && name.Catalog != s.Name {
		return table.Name{}, fmt.Errorf("%s is not in the catalog %s, which the warehouse setting names", name, s.catalog)
	}
	return name, err
}

func isIcebergTable(metadata types.TableMetadata) bool {
	return strings.EqualFold(metadata.Parameters["table_type"], "ICEBERG")
}

// ReadTable takes the columns from information_schema, since the API reports Hive's types.
func (s *session) ReadTable(ctx context.Context, name table.Name) (*table.Table, error) {
	output, err := s.client.GetTableMetadata(ctx, &athena.GetTableMetadataInput{
		CatalogName: &s.catalog, DatabaseName: &name.Schema, TableName: &name.Name, WorkGroup: &s.workgroup,
	})
	if failed, ok := errors.AsType[*types.MetadataException](err); ok && strings.Contains(failed.ErrorMessage(), "EntityNotFoundException") {
		return nil, fmt.Errorf("%w: %s; check the name and the region", warehouse.ErrNoTable, name)
	} else if err != nil {
		return nil, fmt.Errorf("reading %s: %w", name, wrapRequestError(err, warehouse.ErrTransient, true))
	}
	definition, err := s.ReadColumns(ctx, name)
	if err != nil {
		return nil, err
	}
	if definition.View = aws.ToString(output.TableMetadata.TableType) == "VIRTUAL_VIEW"; !definition.View && !isIcebergTable(*output.TableMetadata) {
		definition.WriteRestriction = trino.NotIcebergRestriction
	}
	return definition, nil
}

// fillLocation gives a new table an empty S3 prefix of its own, even if two sessions race to create it.
func (s *session) fillLocation(ctx context.Context, sql string) (_ string, err error) {
	span := locationPlaceholderPattern.FindStringSubmatchIndex(sql)
	if span == nil {
		return sql, nil
	}
	database, tableName, prefix := sql[span[4]:span[5]], sql[span[6]:span[7]], s.location
	if prefix == "" {
		if prefix, err = s.findDefaultLocation(ctx, database); err != nil {
			return "", err
		}
	}
	location := fmt.Sprintf("%s/%s/%s-%s/", strings.TrimRight(prefix, "/"), database, tableName, strings.ToLower(rand.Text()[:10]))
	return sql[:span[2]] + s.Dialect.QuoteText(location) + sql[span[3]:], nil
}

// findDefaultLocation returns a prefix beside database's events table. One inside it would be deleted by that table's VACUUM.
func (s *session) findDefaultLocation(ctx context.Context, database string) (string, error) {
	input := &athena.ListTableMetadataInput{CatalogName: &s.catalog, DatabaseName: &database, WorkGroup: &s.workgroup}
	for pages := athena.NewListTableMetadataPaginator(s.client, input); pages.HasMorePages(); {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return "", fmt.Errorf("listing the tables of %s: %w", database, wrapRequestError(err, warehouse.ErrTransient, true))
		}
		for _, metadata := range page.TableMetadataList {
			parent, _, _ := strings.CutLast(strings.TrimRight(metadata.Parameters["location"], "/"), "/")
			parent = strings.Replace(parent, "s3a://", "s3://", 1)
			hasEvents := slices.ContainsFunc(metadata.Columns, func(column types.Column) bool { return aws.ToString(column.Name) == "event_fingerprint" })
			if hasEvents && isIcebergTable(metadata) && locationPattern.MatchString(parent) && !strings.HasSuffix(parent, "/snowmend/"+database) {
				return parent + "/snowmend", nil
			}
		}
	}
	return "", fmt.Errorf("%s has no Iceberg events table beside which a new table could be stored; add ?location=s3://BUCKET/PREFIX to the warehouse setting", database)
}

// PatchSchema adds columns. It makes no addition unless it can make all of them.
func (s *session) PatchSchema(ctx context.Context, name table.Name, additions []table.Addition) error {
	for _, addition := range additions {
		if err := s.checkAddition(ctx, name, addition); err != nil {
			return err
		}
	}
	for _, addition := range additions {
		sql, err := s.Dialect.Render("alter_add_column", map[string]any{"Table": name, "Field": addition.Field})
		if err == nil {
			err = s.RunStatement(ctx, warehouse.Statement{SQL: sql, ReadsNoData: true})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *session) checkAddition(ctx context.Context, name table.Name, addition table.Addition) error {
	if len(addition.Parents) > 0 {
		return fmt.Errorf("the field %s cannot be added to %s of %s, since Athena has no DDL for a nested field; %s", addition.Field.Name, addition.Parents[0].Name, name, trino.AdditionHint)
	}
	if !hasTimestamp(addition.Field.Type) {
		return nil
	}
	// A table that snowmend created has no zones either.
	query := fmt.Sprintf("SELECT column_name FROM information_schema.columns WHERE table_schema = %s AND table_name = %s AND data_type LIKE '%%with time zone%%'",
		s.Dialect.QuoteText(name.Schema), s.Dialect.QuoteText(name.Name))
	return s.RunQuery(ctx, warehouse.Statement{SQL: query, ReadsNoData: true}, func(warehouse.Row) error {
		return fmt.Errorf("the column %s cannot be added to %s, since Athena has no DDL for the loader's timestamp with time zone; %s", addition.Field.Name, name, trino.AdditionHint)
	})
}

func hasTimestamp(t table.Type) bool {
	return t.Kind == table.Timestamp || t.Element != nil && hasTimestamp(*t.Element) ||
		slices.ContainsFunc(t.Fields, func(field table.Field) bool { return hasTimestamp(field.Type) })
}
