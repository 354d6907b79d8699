// Package databricks runs snowmend on a Databricks SQL warehouse.
// One statement is the only atomic unit there, so its sessions are no warehouse.Transactor.
package databricks

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net"
	"strconv"
	"sync"
	"time"

	dbsql "github.com/databricks/databricks-sql-go"
	"github.com/databricks/databricks-sql-go/logger"

	"github.com/snowmend/snowmend/templates"
	"github.com/snowmend/snowmend/warehouse"
)

const (
	dialectName      = "databricks"
	queryTagsSetting = "QUERY_TAGS"
	pageRowCount     = 10_000
	// The driver retries a statement only after HTTP 429 or 503, which mean that it was not accepted.
	maxRetries    = 4
	minRetryDelay = 250 * time.Millisecond
	maxRetryDelay = 30 * time.Second
)

// The driver's log repeats the server's messages, which quote stored values.
var disableDriverLog = sync.OnceValue(func() error { return logger.SetLogLevel("disabled") })

// Open connects to databricks://PROFILE/WAREHOUSE_ID. It is a warehouse.Opener.
func Open(ctx context.Context, address string, options warehouse.Options) (warehouse.Warehouse, error) {
	if err := disableDriverLog(); err != nil {
		return nil, err
	}
	dialect, err := templates.LoadDialect(dialectName)
	if err != nil {
		return nil, err
	}
	profileName, warehouseID, err := parseAddress(address)
	if err != nil {
		return nil, err
	}
	found, err := loadProfile(profileName)
	if err != nil {
		return nil, err
	}
	workspace, err := parseWorkspaceURL(cmp.Or(options.Endpoint, found.host))
	if err != nil {
		return nil, fmt.Errorf("connecting with %s: %w", found.origin, err)
	}
	tokens, err := found.newTokenSource(ctx, workspace)
	if err != nil {
		return nil, err
	}
	port, err := net.LookupPort("tcp", cmp.Or(workspace.Port(), workspace.Scheme))
	if err != nil {
		return nil, err
	}
	requestSigner := signer{
		tokens: tokens, origin: found.origin,
		host: net.JoinHostPort(workspace.Hostname(), strconv.Itoa(port)), path: "/sql/1.0/warehouses/" + warehouseID,
	}
	settings := buildSessionSettings(options)
	connect := func() (warehouse.Warehouse, error) {
		return openSession(ctx, dialect, requestSigner, dbsql.WithServerHostname(workspace.Scheme+"://"+workspace.Hostname()),
			dbsql.WithPort(port), dbsql.WithSessionParams(settings))
	}
	opened, err := connect()
	if errors.Is(err, errQueryTagsUnavailable) { // a preview feature
		delete(settings, queryTagsSetting)
		return connect()
	}
	return opened, err
}

// openSession connects and runs a first query, which is where the warehouse rejects a session setting.
func openSession(ctx context.Context, dialect *templates.Dialect, requestSigner signer, options ...dbsql.ConnOption) (warehouse.Warehouse, error) {
	connector, err := dbsql.NewConnector(append(options,
		dbsql.WithHTTPPath(requestSigner.path),
		dbsql.WithAuthenticator(requestSigner),
		dbsql.WithUserAgentEntry("snowmend"),
		dbsql.WithRetries(maxRetries, minRetryDelay, maxRetryDelay),
		dbsql.WithMaxRows(pageRowCount),
		dbsql.WithCloudFetch(false), // so that results never pass through cloud storage
	)...)
	if err != nil {
		return nil, err
	}
	pool := sql.OpenDB(connector)
	pool.SetMaxIdleConns(0) // so that releasing a connection closes its session

	s := &session{pool: pool, signer: requestSigner, dialect: dialect}
	if err := s.readDefaults(ctx); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// buildSessionSettings overrides the workspace defaults that affect the generated SQL.
func buildSessionSettings(options warehouse.Options) map[string]string {
	tags := map[string]string{"application": "snowmend"}
	if options.Run != "" {
		tags["snowmend_run"] = options.Run
	}
	settings := map[string]string{
		"timezone":          "UTC",
		"ansi_mode":         "true",
		"use_cached_result": "false", // reads of the lock and the ledger must not be cached
		queryTagsSetting:    dbsql.SerializeQueryTags(tags),
	}
	if options.Timeout > 0 {
		// Rounded up, because 0 means no limit.
		settings["STATEMENT_TIMEOUT"] = strconv.Itoa(int((options.Timeout + time.Second - 1) / time.Second))
	}
	return settings
}
