// Package bigquery is the test engine for the BigQuery dialect. Tests reach it through the real client and driver.
package bigquery

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync"
	"time"

	bq "cloud.google.com/go/bigquery"

	"github.com/snowmend/snowmend/internal/testing/engine"
	"github.com/snowmend/snowmend/internal/testing/engine/bigquery/service"
	"github.com/snowmend/snowmend/internal/testing/engine/bigquery/zetasql"
	"github.com/snowmend/snowmend/schema/table"
	"github.com/snowmend/snowmend/warehouse"
	driver "github.com/snowmend/snowmend/warehouse/bigquery"
)

// Engine is a BigQuery project, real or local. It uses only the public API, so both are treated alike.
type Engine struct {
	// Service is the stand-in behind a local engine, and nil for a real account.
	Service *service.Service

	address, endpoint string
	client            *bq.Client
	stop              func() error

	mutex    sync.Mutex
	datasets []*bq.Dataset
}

// StartServer runs ZetaSQL's evaluator behind a stand-in for BigQuery's REST API, on loopback.
func StartServer(ctx context.Context) (engine.Engine, error) {
	dir := engine.GetDirectory("bigquery")
	if _, err := os.Stat(filepath.Join(dir, zetasql.Program)); err != nil {
		return nil, fmt.Errorf("bigquery: %w", engine.ErrNotInstalled)
	}
	evaluator, err := zetasql.StartServer(ctx, dir)
	if err != nil {
		return nil, err
	}
	standIn, err := service.New(ctx, evaluator)
	if err != nil {
		return nil, errors.Join(err, evaluator.Close())
	}
	server := httptest.NewServer(standIn)
	return connectEngine(ctx, &Engine{Service: standIn, address: "bigquery://test-project", endpoint: server.URL, stop: func() error {
		defer server.Close()
		return evaluator.Close()
	}})
}

// AttachAccount uses a real project, bigquery://PROJECT, with default credentials. Close deletes the datasets that it made.
func AttachAccount(ctx context.Context, address string) (engine.Engine, error) {
	return connectEngine(ctx, &Engine{address: address, stop: func() error { return nil }})
}

func connectEngine(ctx context.Context, e *Engine) (engine.Engine, error) {
	var err error
	if e.client, err = driver.NewClient(ctx, e.address, warehouse.Options{Endpoint: e.endpoint}); err != nil {
		return nil, errors.Join(err, e.stop())
	}
	return e, nil
}

// Open starts a session. A test may put a proxy of its own in options.Endpoint.
func (e *Engine) Open(ctx context.Context, options warehouse.Options) (warehouse.Warehouse, error) {
	options.Endpoint = cmp.Or(options.Endpoint, e.endpoint)
	return driver.Open(ctx, e.address, options)
}

// ListEnvironment points the built binary at this engine.
func (e *Engine) ListEnvironment(context.Context) ([]string, error) {
	return []string{"SNOWMEND_WAREHOUSE=" + e.address, "SNOWMEND_ENDPOINT=" + e.endpoint}, nil
}

// NewSchema makes a dataset. It is outside the default location, where a job that names none is not found.
func (e *Engine) NewSchema(ctx context.Context) (table.Name, error) {
	dataset := e.client.Dataset("snowmend_test_" + rand.Text()[:10])
	if err := dataset.Create(ctx, &bq.DatasetMetadata{Location: "europe-west2"}); err != nil {
		return table.Name{}, err
	}
	e.mutex.Lock()
	defer e.mutex.Unlock()
	e.datasets = append(e.datasets, dataset)
	return table.Name{Catalog: dataset.ProjectID, Schema: dataset.DatasetID}, nil
}

func (e *Engine) getTableHandle(name table.Name) *bq.Table {
	return e.client.DatasetInProject(name.Catalog, name.Schema).Table(name.Name)
}

// CreateTable makes a table, with its partitioning.
func (e *Engine) CreateTable(ctx context.Context, table *table.Table) error {
	metadata := &bq.TableMetadata{Description: table.Comment, RequirePartitionFilter: table.Partition.Required}
	for _, column := range table.Columns {
		metadata.Schema = append(metadata.Schema, driver.BuildFieldSchema(column))
	}
	if partition := table.Partition; partition.Column != "" {
		metadata.TimePartitioning = &bq.TimePartitioning{Type: bq.DayPartitioningType, Field: partition.Column, Expiration: partition.Expiry}
		if partition.Span == time.Hour {
			metadata.TimePartitioning.Type = bq.HourPartitioningType
		} else if partition.Span > 24*time.Hour {
			metadata.TimePartitioning.Type = bq.MonthPartitioningType
		}
	}
	return e.getTableHandle(table.Name).Create(ctx, metadata)
}

// Close deletes the engine's datasets, and stops a local engine.
func (e *Engine) Close() error {
	var errs []error
	for _, dataset := range e.datasets {
		errs = append(errs, dataset.DeleteWithContents(context.Background()))
	}
	return errors.Join(append(errs, e.client.Close(), e.stop())...)
}
