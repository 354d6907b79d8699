// Package bigquery is the driver for Google BigQuery.
package bigquery

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"strings"
	"sync/atomic"

	bq "cloud.google.com/go/bigquery"

	"github.com/snowmend/snowmend/schema/table"
	"github.com/snowmend/snowmend/templates"
	"github.com/snowmend/snowmend/warehouse"
)

// session runs each statement as a job of its own. It uses no BigQuery session,
// in which a transaction would outlive a crashed client and block other runs.
type session struct {
	client   *bq.Client
	rest     restClient
	dialect  *templates.Dialect
	options  warehouse.Options
	location string                       // of the tables read so far; jobs must run there
	columns  map[table.Name][]table.Field // as last read, to detect a schema change
}

var (
	_ warehouse.Transactor = (*session)(nil)
	_ warehouse.Estimator  = (*session)(nil)
	_ warehouse.Compiler   = (*session)(nil)
	_ warehouse.Patcher    = (*session)(nil)
	_ warehouse.Loader     = (*session)(nil)
)

// addressPattern admits old project IDs that start with a domain too.
var addressPattern = regexp.MustCompile(`^bigquery://((?:[a-z0-9.-]+:)?[a-z0-9-]+)/?$`)

// Open connects to bigquery://PROJECT, the project that runs the jobs and pays for them.
func Open(ctx context.Context, address string, options warehouse.Options) (warehouse.Warehouse, error) {
	dialect, err := templates.LoadDialect("bigquery")
	if err != nil {
		return nil, err
	}
	client, rest, err := newClients(ctx, address, options)
	if err != nil {
		return nil, err
	}
	options.Billed = cmp.Or(options.Billed, new(atomic.Int64))
	return &session{client: client, rest: rest, dialect: dialect, options: options, columns: map[table.Name][]table.Field{}}, nil
}

// NewClient signs in as Open does, for a caller that needs more of BigQuery's API.
func NewClient(ctx context.Context, address string, options warehouse.Options) (*bq.Client, error) {
	client, _, err := newClients(ctx, address, options)
	return client, err
}

func newClients(ctx context.Context, address string, options warehouse.Options) (*bq.Client, restClient, error) {
	match := addressPattern.FindStringSubmatch(address)
	if match == nil {
		return nil, restClient{}, warehouse.AddressError("write the warehouse as bigquery://PROJECT, with the project's lower-case ID and nothing after it")
	}
	clientOptions, err := buildClientOptions(ctx, options)
	if err != nil {
		return nil, restClient{}, err
	}
	ctx = context.WithoutCancel(ctx)
	rest, err := newRESTClient(ctx, clientOptions)
	if err != nil {
		return nil, restClient{}, err
	}
	client, err := bq.NewClient(ctx, match[1], clientOptions...)
	return client, rest, err
}

func (s *session) GetDialectName() string { return s.dialect.Name }

func (s *session) ResolveName(text string) (table.Name, error) {
	// The bq tool, and some of the console, put a colon after the project.
	name, err := s.dialect.ParseName(strings.Replace(text, ":", ".", 1))
	if err == nil && name.Schema == "" {
		err = fmt.Errorf("%q names no dataset; write dataset.table or project.dataset.table", text)
	}
	name.Catalog = cmp.Or(name.Catalog, s.client.Project())
	return name, err
}

func (s *session) Close() error { return s.client.Close() }
