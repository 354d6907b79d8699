package bigquery

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	bq "cloud.google.com/go/bigquery"
	"golang.org/x/sync/errgroup"
	"google.golang.org/api/iterator"

	"github.com/snowmend/snowmend/schema/table"
	"github.com/snowmend/snowmend/warehouse"
)

func (s *session) getTableHandle(name table.Name) *bq.Table {
	return s.client.DatasetInProject(cmp.Or(name.Catalog, s.client.Project()), name.Schema).Table(name.Name)
}

// fetchMetadata uses tables.get, which is free, where INFORMATION_SCHEMA is billed and lacks partitioning.
func (s *session) fetchMetadata(ctx context.Context, name table.Name) (*bq.TableMetadata, error) {
	// This is a command's first call, so a short timeout reports a wrong endpoint early.
	timeoutCtx, cancel := context.WithTimeout(ctx, callTimeout/4)
	defer cancel()
	metadata, err := callWithRetry(timeoutCtx, func(ctx context.Context) (*bq.TableMetadata, error) { return s.getTableHandle(name).Metadata(ctx) })
	if err != nil {
		return nil, wrapTableError(ctx, name, err)
	}
	return metadata, nil
}

func wrapTableError(ctx context.Context, name table.Name, err error) error {
	if getHTTPStatus(err) == http.StatusNotFound {
		return fmt.Errorf("%w: %s; check the project, and the letter case of the dataset and table", warehouse.ErrNoTable, name)
	}
	return wrapCallError(ctx, err)
}

func (s *session) ReadTable(ctx context.Context, name table.Name) (*table.Table, error) {
	metadata, err := s.fetchMetadata(ctx, name)
	if err != nil {
		return nil, err
	}
	if s.location = cmp.Or(s.location, metadata.Location); !strings.EqualFold(s.location, metadata.Location) {
		return nil, fmt.Errorf("%s is in %s and the other tables are in %s; a BigQuery statement reads one location, so copy or replicate the dataset",
			name, metadata.Location, s.location)
	}
	dataset, err := callWithRetry(ctx, s.client.DatasetInProject(cmp.Or(name.Catalog, s.client.Project()), name.Schema).Metadata)
	isUnknown := getHTTPStatus(err) == http.StatusForbidden // a role may cover only the table
	if err != nil && !isUnknown {
		return nil, wrapTableError(ctx, name, err)
	}
	s.columns[name] = convertFields(metadata.Schema)
	return &table.Table{
		Name: name, Columns: convertFields(metadata.Schema), Partition: convertPartitioning(metadata), Comment: metadata.Description,
		View: metadata.Type == bq.ViewTable || metadata.Type == bq.MaterializedView, IgnoresCase: isUnknown || dataset.IsCaseInsensitive,
	}, nil
}

func convertPartitioning(metadata *bq.TableMetadata) table.Partition {
	partitioning := metadata.TimePartitioning
	if partitioning == nil {
		return table.Partition{}
	}
	const day = 24 * time.Hour
	spans := map[bq.TimePartitioningType]time.Duration{
		bq.HourPartitioningType: time.Hour, bq.MonthPartitioningType: 31 * day, bq.YearPartitioningType: 366 * day,
	}
	return table.Partition{
		Column:   cmp.Or(partitioning.Field, "_PARTITIONTIME"),
		Span:     cmp.Or(spans[partitioning.Type], day),
		Required: metadata.RequirePartitionFilter || partitioning.RequirePartitionFilter, //nolint:staticcheck // older tables have only this
		Expiry:   partitioning.Expiration,
	}
}

// FindTablesWithColumn queries each dataset of the project, since the regional view requires privileges on all of them.
func (s *session) FindTablesWithColumn(ctx context.Context, column string) ([]table.Name, error) {
	datasets, err := callWithRetry(ctx, s.listDatasets)
	if err != nil {
		return nil, wrapCallError(ctx, err)
	}
	found := make([][]table.Name, len(datasets))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(8)
	for i, dataset := range datasets {
		group.Go(func() error {
			err := s.runQueryInLocation(ctx, "", warehouse.Statement{
				SQL: "SELECT table_name FROM " + s.dialect.QuoteTable(dataset) +
					".INFORMATION_SCHEMA.COLUMNS WHERE LOWER(column_name) = LOWER(@name) ORDER BY table_name",
				Params: map[string]string{"name": column},
			}, func(row warehouse.Row) error {
				found[i] = append(found[i], dataset.WithName(row[0].String))
				return nil
			})
			if errors.Is(err, warehouse.ErrDenied) || errors.Is(err, warehouse.ErrNoTable) {
				return nil
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return slices.Concat(found...), nil
}

func (s *session) listDatasets(ctx context.Context) ([]table.Name, error) {
	var names []table.Name
	for listing := s.client.Datasets(ctx); ; {
		dataset, err := listing.Next()
		if errors.Is(err, iterator.Done) {
			slices.SortFunc(names, func(a, b table.Name) int { return cmp.Compare(a.Schema, b.Schema) })
			return names, nil
		}
		if err != nil {
			return nil, err
		}
		names = append(names, table.Name{Catalog: dataset.ProjectID, Schema: dataset.DatasetID})
	}
}
