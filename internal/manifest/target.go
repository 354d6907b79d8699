package manifest

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials"

	"github.com/snowmend/snowmend/internal/exit"
	"github.com/snowmend/snowmend/internal/manifest/enriched"
	"github.com/snowmend/snowmend/internal/textfile"
	"github.com/snowmend/snowmend/schema"
)

const (
	configSchema    = "amazon_dynamodb_config"
	maxConfigSize   = 1 << 20
	responseTimeout = 30 * time.Second
)

// Target identifies an event manifest. Empty fields default to the AWS SDK's configuration.
type Target struct {
	Table  string
	Region string
	keys   accessKeys
}

type accessKeys struct {
	AccessKeyID     string `json:"accessKeyId"`
	SecretAccessKey string `json:"secretAccessKey"`
}

// ReadConfig reads the pipeline's amazon_dynamodb_config file, of version 1 or 2.
func ReadConfig(path string) (Target, error) {
	text, err := textfile.Read(path, maxConfigSize)
	if err != nil {
		return Target{}, err
	}
	var document struct {
		Schema string
		Data   struct {
			accessKeys               // version 1
			Auth          accessKeys // version 2
			AWSRegion     string
			DynamoDBTable string
		}
	}
	if err := json.Unmarshal(text, &document); err != nil {
		return Target{}, formatJSONError(path, text, err)
	}
	key, err := schema.ParseKey(document.Schema)
	if err != nil || key.Name != configSchema || key.Version.Model > 2 {
		return Target{}, fmt.Errorf(`%s: "schema" is %q; give the pipeline's %s file, of version 1 or 2`, path, document.Schema, configSchema)
	}
	data := document.Data
	target := Target{Table: data.DynamoDBTable, Region: data.AWSRegion, keys: cmp.Or(data.Auth, data.accessKeys)}
	switch {
	case target.Table == "" || target.Region == "":
		return Target{}, fmt.Errorf(`%s: "data" needs both "dynamodbTable" and "awsRegion"`, path)
	case (target.keys.AccessKeyID == "") != (target.keys.SecretAccessKey == ""):
		return Target{}, fmt.Errorf(`%s: give both "accessKeyId" and "secretAccessKey", or neither`, path)
	}
	return target, nil
}

// loadAWSConfig loads the SDK configuration with a connection pool of MaxWorkers.
func (t Target) loadAWSConfig(ctx context.Context) (aws.Config, error) {
	client := awshttp.NewBuildableClient().WithTransportOptions(func(transport *http.Transport) {
		transport.MaxIdleConns, transport.MaxIdleConnsPerHost = MaxWorkers, MaxWorkers
		transport.ResponseHeaderTimeout = responseTimeout
	})
	settings, err := config.LoadDefaultConfig(ctx, config.WithRegion(t.Region), config.WithHTTPClient(client))
	if err == nil && settings.Region == "" {
		err = errors.New("no AWS region is set; give --region, or set AWS_REGION")
	}
	return settings, exit.Usage.MarkError(err)
}

// Open makes a client for the table. It sends nothing to DynamoDB.
func (t Target) Open(ctx context.Context, rateLimit RateLimit) (*Table, error) {
	settings, err := t.loadAWSConfig(ctx)
	if err != nil {
		return nil, err
	}
	if t.keys.AccessKeyID != "" {
		settings.Credentials = credentials.NewStaticCredentialsProvider(t.keys.AccessKeyID, t.keys.SecretAccessKey, "")
	}
	return newTable(settings, t.Table, rateLimit), nil
}

// OpenDirectory lists the run directory at path, local or in a bucket. As in the pipeline, t.keys apply only to DynamoDB.
func (t Target) OpenDirectory(ctx context.Context, path string) (*enriched.Directory, error) {
	return enriched.OpenDirectory(ctx, path, t.loadAWSConfig)
}

// formatJSONError reports the position of err without quoting text, which may contain an access key.
func formatJSONError(path string, text []byte, err error) error {
	if typeErr, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("%s: %s cannot be a JSON %s", path, cmp.Or(typeErr.Field, "the document"), typeErr.Value)
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		before := text[:max(syntax.Offset-1, 0)]
		return fmt.Errorf("%s:%d:%d: not valid JSON", path, 1+bytes.Count(before, []byte("\n")), len(before)-bytes.LastIndexByte(before, '\n'))
	}
	return err
}
