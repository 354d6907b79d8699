// Package manifest checks, cleans and restores the DynamoDB table in which Snowplow's batch loaders
// record the events that they have seen, for cross-batch deduplication.
package manifest

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/ratelimit"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	"github.com/cenkalti/backoff/v5"

	"github.com/snowmend/snowmend/internal/manifest/enriched"
)

// throttleRetryTimeout is the maximum total retry time for one throttled request.
const throttleRetryTimeout = 10 * time.Minute

var errUnprocessed = errors.New("DynamoDB returned unprocessed keys because of insufficient capacity")

// Table is an event manifest.
type Table struct {
	Name   string
	Region string

	rateLimit RateLimit
	client    *dynamodb.Client
	throttled atomic.Int64
}

func newTable(settings aws.Config, name string, rateLimit RateLimit) *Table {
	client := dynamodb.NewFromConfig(settings, func(options *dynamodb.Options) {
		// The SDK retries transient errors. Throttling can last for minutes, so retryThrottled handles it.
		options.Retryer = retry.NewStandard(func(standard *retry.StandardOptions) {
			standard.MaxAttempts, standard.MaxBackoff, standard.RateLimiter = 5, time.Second, ratelimit.None
			standard.Retryables = append([]retry.IsErrorRetryable{retry.IsErrorRetryableFunc(func(err error) aws.Ternary {
				if isThrottle(err) {
					return aws.FalseTernary
				}
				return aws.UnknownTernary
			})}, standard.Retryables...)
		})
	})
	return &Table{Name: name, Region: settings.Region, rateLimit: rateLimit, client: client}
}

// CountThrottled returns the number of throttled requests.
func (t *Table) CountThrottled() int64 { return t.throttled.Load() }

// getItems reads the items that exist for the events, whose keys must differ.
func (t *Table) getItems(ctx context.Context, events []enriched.Event) (map[enriched.Key]item, error) {
	requested := types.KeysAndAttributes{ConsistentRead: aws.Bool(true)}
	for _, event := range events {
		requested.Keys = append(requested.Keys, buildKeyAttributes(event.Key))
	}
	found := make(map[enriched.Key]item, len(events))
	return found, t.retryThrottled(ctx, func() error {
		response, err := t.client.BatchGetItem(ctx, &dynamodb.BatchGetItemInput{RequestItems: map[string]types.KeysAndAttributes{t.Name: requested}})
		if err != nil {
			return err
		}
		for _, attributes := range response.Responses[t.Name] {
			found[item(attributes).getKey()] = attributes
		}
		if requested.Keys = response.UnprocessedKeys[t.Name].Keys; len(requested.Keys) > 0 {
			return errUnprocessed
		}
		return nil
	})
}

// deleteItem removes an item unless its ETL time has changed since it was read.
func (t *Table) deleteItem(ctx context.Context, seen item) (bool, error) {
	return checkCondition(t.retryThrottled(ctx, func() error {
		_, err := t.client.DeleteItem(ctx, &dynamodb.DeleteItemInput{
			TableName:                 &t.Name,
			Key:                       buildKeyAttributes(seen.getKey()),
			ConditionExpression:       aws.String(timeAttribute + " = :seen"),
			ExpressionAttributeValues: item{":seen": seen[timeAttribute]},
		})
		return err
	}))
}

// createItem writes an item unless one with its key exists.
func (t *Table) createItem(ctx context.Context, saved item) (bool, error) {
	return checkCondition(t.retryThrottled(ctx, func() error {
		_, err := t.client.PutItem(ctx, &dynamodb.PutItemInput{
			TableName:           &t.Name,
			Item:                saved,
			ConditionExpression: aws.String("attribute_not_exists(" + idAttribute + ")"),
		})
		return err
	}))
}

func checkCondition(err error) (bool, error) {
	if _, unmet := errors.AsType[*types.ConditionalCheckFailedException](err); unmet {
		return false, nil
	}
	return err == nil, err
}

// retryThrottled retries request while it is throttled, with jittered exponential backoff.
func (t *Table) retryThrottled(ctx context.Context, request func() error) error {
	retryPolicy := backoff.NewExponentialBackOff()
	retryPolicy.InitialInterval, retryPolicy.MaxInterval = 50*time.Millisecond, 5*time.Second
	_, err := backoff.Retry(ctx, func() (struct{}, error) {
		err := request()
		if err != nil && !isThrottle(err) {
			return struct{}{}, backoff.Permanent(err)
		}
		if err != nil {
			t.throttled.Add(1)
		}
		return struct{}{}, err
	}, backoff.WithBackOff(retryPolicy), backoff.WithMaxElapsedTime(throttleRetryTimeout))
	return t.wrapError(err)
}

func isThrottle(err error) bool {
	return errors.Is(err, errUnprocessed) || retry.IsErrorThrottles(retry.DefaultThrottles).IsErrorThrottle(err).Bool()
}

func (t *Table) wrapError(err error) error {
	if err == nil {
		return nil
	}
	var coded interface{ ErrorCode() string }
	hint := ""
	if isThrottle(err) {
		hint = "; lower --rate or raise the table's capacity"
	} else if errors.As(err, &coded) {
		switch coded.ErrorCode() {
		case "ResourceNotFoundException":
			return fmt.Errorf("there is no DynamoDB table %q in %s; check the name, the region and the account", t.Name, t.Region)
		case "ValidationException":
			hint = "; check the name, and that it is an event manifest, keyed by " + idAttribute + " and " + fingerprintAttribute
		}
	}
	return fmt.Errorf("DynamoDB table %q in %s: %w%s", t.Name, t.Region, err, hint)
}
