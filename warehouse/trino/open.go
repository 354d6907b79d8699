// Package trino runs snowmend on Trino's Iceberg tables.
// One statement is the only atomic unit there, so its sessions are no warehouse.Transactor.
package trino

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/trinodb/trino-go-client/trino"

	"github.com/snowmend/snowmend/schema/table"
	"github.com/snowmend/snowmend/templates"
	"github.com/snowmend/snowmend/warehouse"
)

const (
	passwordVariable = "TRINO_PASSWORD"
	tokenVariable    = "TRINO_ACCESS_TOKEN"
	// maxRequestAttempts spans about 8 seconds. Resending is safe, since a statement starts only when its first result page is requested.
	maxRequestAttempts = 9
	// clientTimeoutMargin lets the server report its own timeout first.
	clientTimeoutMargin = time.Minute

	errAddress warehouse.AddressError = "write the address as trino://USER@HOST:PORT/CATALOG, with ?tls=true or ?tls=false as its only option"
)

// Open connects to trino://USER@HOST:PORT/CATALOG. It is a warehouse.Opener.
func Open(ctx context.Context, address string, options warehouse.Options) (warehouse.Warehouse, error) {
	dialect, err := templates.LoadDialect("trino")
	if err != nil {
		return nil, err
	}
	server, config, err := buildConfig(address, options)
	if err != nil {
		return nil, err
	}
	connector, err := trino.NewConnector(config)
	if err != nil {
		return nil, err
	}
	s := &session{pool: sql.OpenDB(connector), server: server, icebergTables: map[table.Name]bool{}}
	s.Catalog = Catalog{Name: config.Catalog, Dialect: dialect, Runner: s}
	if err := s.checkCatalog(ctx); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// buildConfig also returns the server's URL without credentials, for messages.
func buildConfig(address string, options warehouse.Options) (string, *trino.Config, error) {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Hostname() == "" || parsed.User.Username() == "" {
		return "", nil, errAddress
	}
	catalog := strings.ToLower(strings.Trim(parsed.Path, "/"))
	if _, hasPassword := parsed.User.Password(); hasPassword || catalog == "" || strings.Contains(catalog, "/") {
		return "", nil, errAddress
	}
	password, token := os.Getenv(passwordVariable), strings.TrimSpace(os.Getenv(tokenVariable))
	if password != "" && token != "" {
		return "", nil, fmt.Errorf("both %s and %s are set; unset one", passwordVariable, tokenVariable)
	}
	hasCredential := password != "" || token != ""
	server := url.URL{Scheme: "https", Host: parsed.Host}
	switch option := parsed.RawQuery; {
	case option == "tls=false" && hasCredential:
		return "", nil, fmt.Errorf("%s and %s are never sent over plain HTTP; unset them, or remove tls=false from the address", passwordVariable, tokenVariable)
	case option == "tls=false", option == "" && !hasCredential && IsLoopback(parsed.Hostname()):
		server.Scheme = "http"
	case option != "" && option != "tls=true":
		return "", nil, errAddress
	}
	displayURL := server.String()
	if server.User = parsed.User; password != "" {
		server.User = url.UserPassword(parsed.User.Username(), password)
	}
	config := &trino.Config{
		ServerURI: server.String(), AccessToken: token, Catalog: catalog, Source: "snowmend", TraceToken: options.Run,
		TimeZone: "UTC", RequestRetryMaxAttempts: new(maxRequestAttempts),
	}
	if options.Timeout > 0 {
		// The lock relies on the server to end a statement whose client has crashed.
		config.SessionProperties = map[string]string{"query_max_run_time": fmt.Sprintf("%dms", max(1, options.Timeout.Milliseconds()))}
		config.QueryTimeout = new(options.Timeout + clientTimeoutMargin)
	}
	return displayURL, config, nil
}

// IsLoopback reports whether host is this machine, so that plain HTTP to it crosses no network.
func IsLoopback(host string) bool {
	ip, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && ip.IsLoopback()
}
