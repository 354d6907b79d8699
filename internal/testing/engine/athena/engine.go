// Package athena runs the Athena dialect for tests: the real driver talks to a fake of Athena's API, which runs its SQL on Trino.
// Hive DDL, Glue's metadata and the service's limits are modelled from Amazon's documentation.
package athena

import (
	"context"
	"errors"
	"net/http/httptest"
	"net/url"
	"os"
	"strings"

	"github.com/snowmend/snowmend/internal/testing/engine"
	"github.com/snowmend/snowmend/internal/testing/engine/trino"
	"github.com/snowmend/snowmend/warehouse"
	driver "github.com/snowmend/snowmend/warehouse/athena"
)

// clientEnvironment keeps the AWS SDK away from the developer's own account and from any metadata service.
var clientEnvironment = []string{
	"AWS_ACCESS_KEY_ID=AKIDSNOWMENDTEST", "AWS_SECRET_ACCESS_KEY=snowmend-test-key", "AWS_SESSION_TOKEN=", "AWS_PROFILE=", "AWS_REGION=" + region,
	"AWS_EC2_METADATA_DISABLED=true", "AWS_CONFIG_FILE=" + os.DevNull, "AWS_SHARED_CREDENTIALS_FILE=" + os.DevNull,
}

// Engine loads and reads tables through Trino, as a loader would bypass Athena.
type Engine struct {
	engine.Engine
	// Address is the value of the warehouse setting.
	Address string
	Service *Service
	server  *httptest.Server
}

// StartServer starts Trino and the fake.
func StartServer(ctx context.Context) (engine.Engine, error) {
	backend, err := trino.StartServer(ctx)
	if err != nil {
		return nil, err
	}
	e, err := StartBefore(backend.(*trino.Engine))
	if err != nil {
		return nil, errors.Join(err, backend.Close())
	}
	return e, nil
}

// StartBefore starts the fake in front of backend, which Close stops too.
func StartBefore(backend *trino.Engine) (*Engine, error) {
	address, err := url.Parse(backend.Address)
	if err != nil {
		return nil, err
	}
	service, err := newService(address)
	if err != nil {
		return nil, err
	}
	return &Engine{Engine: backend, Address: "athena://" + workgroup + address.Path, Service: service, server: httptest.NewServer(service.buildHandler())}, nil
}

// AttachAccount fails: the tests' tables need timestamps with a zone, which Athena cannot create.
func AttachAccount(context.Context, string) (engine.Engine, error) {
	return nil, errors.New("the tests cannot create the loader's tables on a real Athena account")
}

// Open also sets this process's AWS variables.
func (e *Engine) Open(ctx context.Context, options warehouse.Options) (warehouse.Warehouse, error) {
	for _, variable := range clientEnvironment {
		name, value, _ := strings.Cut(variable, "=")
		if err := os.Setenv(name, value); err != nil {
			return nil, err
		}
	}
	options.Endpoint = e.server.URL
	return driver.Open(ctx, e.Address, options)
}

// GetEndpoint returns the fake's URL.
func (e *Engine) GetEndpoint() string { return e.server.URL }

// ListEnvironment implements engine.Engine.
func (e *Engine) ListEnvironment(context.Context) ([]string, error) {
	return append([]string{"SNOWMEND_WAREHOUSE=" + e.Address, "SNOWMEND_ENDPOINT=" + e.server.URL}, clientEnvironment...), nil
}

// Close implements engine.Engine.
func (e *Engine) Close() error {
	return errors.Join(e.StopService(), e.Engine.Close())
}

// StopService stops the fake, and leaves Trino running.
func (e *Engine) StopService() error {
	e.server.Close()
	return e.Service.database.Close()
}
