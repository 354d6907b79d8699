// Package athena runs snowmend on Amazon Athena's Iceberg tables. Its SQL, apart from DDL, and its errors are Trino's.
package athena

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/athena"

	"github.com/snowmend/snowmend/templates"
	"github.com/snowmend/snowmend/warehouse"
	"github.com/snowmend/snowmend/warehouse/trino"
)

const (
	maxRequestAttempts = 8
	// maxServerTimeout is the highest value to which an account's DML query timeout can be raised.
	maxServerTimeout = 240 * time.Minute

	errAddress warehouse.AddressError = "write the address as athena://WORKGROUP/CATALOG, such as athena://primary/AwsDataCatalog, " +
		"with ?location=s3://BUCKET/PREFIX as its only option"
)

type session struct {
	trino.Catalog
	client  *athena.Client
	options warehouse.Options
	// catalog is in the address's letter case, as IAM policies name it.
	workgroup, catalog string
	// location, if set, is the S3 prefix of the tables that snowmend creates.
	location string
}

var (
	_ warehouse.Compiler              = (*session)(nil)
	_ warehouse.Loader                = (*session)(nil)
	_ warehouse.Patcher               = (*session)(nil)
	_ warehouse.ServerTimeoutReporter = (*session)(nil)
)

// Open connects to athena://WORKGROUP/CATALOG. It is a warehouse.Opener.
func Open(ctx context.Context, address string, options warehouse.Options) (warehouse.Warehouse, error) {
	s, err := parseAddress(address)
	if err != nil {
		return nil, err
	}
	if s.options = options; options.Billed == nil {
		s.options.Billed = new(atomic.Int64)
	}
	s.Catalog = trino.Catalog{Name: strings.ToLower(s.catalog), Runner: s}
	if s.Dialect, err = templates.LoadDialect("athena"); err != nil {
		return nil, err
	}
	if s.client, err = newClient(ctx, options.Endpoint); err != nil {
		return nil, err
	}
	if err := s.checkWorkgroup(ctx); err != nil {
		return nil, err
	}
	return s, nil
}

func parseAddress(address string) (*session, error) {
	parsed, err := url.Parse(address)
	if err != nil || parsed.User != nil || parsed.Host == "" {
		return nil, errAddress
	}
	s := &session{workgroup: parsed.Host, catalog: strings.Trim(parsed.Path, "/"), location: parsed.Query().Get("location")}
	isOptionValid := parsed.RawQuery == "" || len(parsed.Query()) == 1 && locationPattern.MatchString(s.location)
	if s.catalog == "" || strings.Contains(s.catalog, "/") || !isOptionValid {
		return nil, errAddress
	}
	return s, nil
}

func newClient(ctx context.Context, endpoint string) (*athena.Client, error) {
	settings, err := config.LoadDefaultConfig(ctx, config.WithAppID("snowmend"))
	if err != nil {
		return nil, fmt.Errorf("reading the AWS configuration: %w", err)
	}
	if settings.Region == "" {
		return nil, errors.New("no AWS region is set; set AWS_REGION, or region in the AWS profile")
	}
	client := athena.NewFromConfig(settings, func(options *athena.Options) {
		if options.RetryMaxAttempts == 0 {
			options.RetryMaxAttempts = maxRequestAttempts
		}
		if endpoint != "" {
			options.BaseEndpoint = &endpoint
		}
	})
	if resolved := client.Options().BaseEndpoint; resolved != nil {
		if parsed, err := url.Parse(*resolved); err != nil || parsed.Scheme != "https" && !trino.IsLoopback(parsed.Hostname()) {
			return nil, errors.New("the Athena endpoint must start with https://, since requests carry credentials and the salt; check endpoint and AWS_ENDPOINT_URL")
		}
	}
	if _, err := settings.Credentials.Retrieve(ctx); err != nil {
		return nil, fmt.Errorf(`%w: no AWS credentials were found (%w); set AWS_PROFILE, or run "aws sso login"`, warehouse.ErrDenied, err)
	}
	return client, nil
}

func (s *session) checkWorkgroup(ctx context.Context) error {
	output, err := s.client.GetWorkGroup(ctx, &athena.GetWorkGroupInput{WorkGroup: &s.workgroup})
	if err != nil {
		return fmt.Errorf("workgroup %q in %s: %w", s.workgroup, s.client.Options().Region, wrapRequestError(err, warehouse.ErrTransient, true))
	}
	if settings := output.WorkGroup.Configuration; settings != nil && settings.EngineVersion != nil {
		if version := aws.ToString(settings.EngineVersion.EffectiveEngineVersion); version != "Athena engine version 3" {
			return fmt.Errorf("workgroup %q runs %q; name one with Athena engine version 3", s.workgroup, version)
		}
	}
	return nil
}

// GetServerTimeout is the service's limit, since a query takes no timeout of its own.
func (s *session) GetServerTimeout() time.Duration { return maxServerTimeout }

func (s *session) Close() error { return nil }
