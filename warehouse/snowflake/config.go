package snowflake

import (
	"cmp"
	"errors"
	"net"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/snowflakedb/gosnowflake/v2"

	"github.com/snowmend/snowmend/warehouse"
)

const (
	// lockTimeout exceeds the five minutes after which Snowflake aborts a disconnected client's transaction.
	lockTimeout = 6 * time.Minute
	// requestRetryTimeout is the driver's maximum total retry time for one request.
	requestRetryTimeout = 30 * time.Second
)

func (c connection) buildConfig(options warehouse.Options) (gosnowflake.Config, error) {
	account := strings.TrimPrefix(c.getSetting("account", "accountname"), "https://")
	account, _, _ = strings.Cut(account, ".snowflakecomputing.")
	account, region, _ := strings.Cut(account, ".")
	if region == "us-west-2" { // the one region that host names leave out
		region = ""
	}
	config := gosnowflake.Config{
		Account:        account,
		Region:         cmp.Or(region, c.getSetting("region")),
		User:           c.getSetting("user", "username"),
		Role:           c.getSetting("role", "rolename"),
		Warehouse:      c.getSetting("warehouse"),
		Database:       c.getSetting("database", "dbname"),
		Schema:         c.getSetting("schema", "schemaname"),
		Application:    "snowmend",
		Params:         buildSessionParameters(options),
		LoginTimeout:   requestRetryTimeout, //nolint:staticcheck // deprecated, with no replacement yet
		RequestTimeout: requestRetryTimeout, //nolint:staticcheck // deprecated, with no replacement yet
	}
	if account == "" {
		return config, c.newDeniedError("has no account; add account = 'ORGANIZATION-ACCOUNT'")
	}
	if err := c.configureEndpoint(&config, options.Endpoint); err != nil {
		return config, err
	}
	return config, c.configureAuthentication(&config)
}

// configureEndpoint sets config's protocol, host and port from endpoint, or else from the connection's host setting.
func (c connection) configureEndpoint(config *gosnowflake.Config, endpoint string) error {
	if host := c.getSetting("host"); endpoint == "" && host != "" {
		endpoint = cmp.Or(c.getSetting("protocol"), "https") + "://" + net.JoinHostPort(host, cmp.Or(c.getSetting("port"), "443"))
	}
	if endpoint == "" {
		return nil
	}
	if !strings.Contains(endpoint, "://") {
		endpoint = "https://" + endpoint
	}
	address, err := url.Parse(endpoint)
	if err != nil || address.Hostname() == "" || address.Scheme != "https" && address.Scheme != "http" {
		return errors.New("the Snowflake endpoint or host is not an address; write it like acme-main.privatelink.snowflakecomputing.com")
	}
	config.Protocol, config.Host, config.Region = address.Scheme, address.Hostname(), ""
	config.Port, err = net.LookupPort("tcp", cmp.Or(address.Port(), address.Scheme))
	return err
}

// buildSessionParameters overrides the account and user defaults that affect the generated SQL.
func buildSessionParameters(options warehouse.Options) map[string]*string {
	parameters := map[string]*string{
		"timezone":                       new("UTC"),
		"date_input_format":              new("AUTO"),
		"timestamp_input_format":         new("AUTO"),
		"quoted_identifiers_ignore_case": new("false"),
		"rows_per_resultset":             new("0"),
		"autocommit":                     new("true"),
		"transaction_abort_on_error":     new("true"),
		"abort_detached_query":           new("true"),
		"lock_timeout":                   formatSeconds(lockTimeout),
		"client_session_keep_alive":      new("true"),
		"client_telemetry_enabled":       new("false"),
		"query_tag":                      new(strings.TrimSpace("snowmend " + options.Run)),
	}
	if options.Timeout > 0 {
		parameters["statement_timeout_in_seconds"] = formatSeconds(min(options.Timeout, 7*24*time.Hour)) // Snowflake's maximum
	}
	return parameters
}

// formatSeconds rounds up, because zero would mean no limit.
func formatSeconds(d time.Duration) *string {
	return new(strconv.Itoa(int((d + time.Second - 1) / time.Second)))
}
