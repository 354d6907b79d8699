package manifesttest

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	"github.com/google/go-cmp/cmp"
	"golang.org/x/sync/errgroup"

	engine "github.com/snowmend/snowmend/internal/testing/engine/dynamodb"
)

// The name and region of the test's event manifest.
const (
	Table  = "event-manifest"
	Region = "eu-west-1"
)

const ttlSeconds = 180 * 24 * 60 * 60

// AWSEnv is the environment in which the AWS SDK reaches endpoint and nothing else.
func AWSEnv(endpoint string) map[string]string {
	return map[string]string{
		"AWS_ENDPOINT_URL": endpoint, "AWS_ENDPOINT_URL_DYNAMODB": endpoint, "AWS_ENDPOINT_URL_S3": endpoint,
		"AWS_IGNORE_CONFIGURED_ENDPOINT_URLS": "false", "AWS_EC2_METADATA_DISABLED": "true",
		"AWS_ACCESS_KEY_ID": "test", "AWS_SECRET_ACCESS_KEY": "test", "AWS_REGION": Region, "AWS_DEFAULT_REGION": "",
		"AWS_PROFILE": "", "AWS_CONFIG_FILE": os.DevNull, "AWS_SHARED_CREDENTIALS_FILE": os.DevNull, "AWS_CA_BUNDLE": "",
	}
}

// UseAWS sets AWSEnv for the rest of the test.
func UseAWS(t testing.TB, endpoint string) {
	for name, value := range AWSEnv(endpoint) {
		t.Setenv(name, value)
	}
}

// Dynamo is a dynalite with an event manifest in it.
type Dynamo struct {
	URL    string
	Client *dynamodb.Client
	t      testing.TB
}

// StartDynamo runs a server until the test ends.
func StartDynamo(t testing.TB) *Dynamo {
	t.Helper()
	server, err := engine.StartServer()
	RequireNoError(t, err)
	t.Cleanup(func() { RequireNoError(t, server.Close()) })
	client := dynamodb.New(dynamodb.Options{
		Region: Region, BaseEndpoint: &server.URL, Credentials: credentials.NewStaticCredentialsProvider("test", "test", ""),
	})
	id, fingerprint := aws.String("eventId"), aws.String("fingerprint")
	_, err = client.CreateTable(t.Context(), &dynamodb.CreateTableInput{
		TableName: aws.String(Table), BillingMode: types.BillingModePayPerRequest,
		KeySchema:            []types.KeySchemaElement{{AttributeName: id, KeyType: "HASH"}, {AttributeName: fingerprint, KeyType: "RANGE"}},
		AttributeDefinitions: []types.AttributeDefinition{{AttributeName: id, AttributeType: "S"}, {AttributeName: fingerprint, AttributeType: "S"}},
	})
	RequireNoError(t, err)
	return &Dynamo{server.URL, client, t}
}

// BuildItem is what a loader stores for the event.
func (e Event) BuildItem() map[string]types.AttributeValue {
	return map[string]types.AttributeValue{
		"eventId":     &types.AttributeValueMemberS{Value: e.ID},
		"fingerprint": &types.AttributeValueMemberS{Value: e.Fingerprint},
		"etlTime":     &types.AttributeValueMemberN{Value: strconv.FormatInt(e.ETL.Unix(), 10)},
		"ttl":         &types.AttributeValueMemberN{Value: strconv.FormatInt(e.ETL.Unix()+ttlSeconds, 10)},
	}
}

// ShredEvents records the events under the loader's own condition, and returns those that it does not drop as duplicates.
func (d *Dynamo) ShredEvents(events []Event) (kept []Event) {
	d.t.Helper()
	var mutex sync.Mutex
	var group errgroup.Group
	group.SetLimit(8)
	for _, event := range events {
		group.Go(func() error {
			item := event.BuildItem()
			_, err := d.Client.PutItem(context.Background(), &dynamodb.PutItemInput{
				TableName: aws.String(Table), Item: item,
				ConditionExpression:       aws.String("(attribute_not_exists(eventId) AND attribute_not_exists(fingerprint)) OR etlTime = :tst"),
				ExpressionAttributeValues: map[string]types.AttributeValue{":tst": item["etlTime"]},
			})
			if _, duplicate := errors.AsType[*types.ConditionalCheckFailedException](err); duplicate {
				return nil
			}
			mutex.Lock()
			defer mutex.Unlock()
			kept = append(kept, event)
			return err
		})
	}
	RequireNoError(d.t, group.Wait())
	return kept
}

// PutItems stores the events' items whatever is there, many times faster than Shred.
func (d *Dynamo) PutItems(events []Event) {
	d.t.Helper()
	for batch := range slices.Chunk(events, 25) {
		var writes []types.WriteRequest
		for _, event := range batch {
			writes = append(writes, types.WriteRequest{PutRequest: &types.PutRequest{Item: event.BuildItem()}})
		}
		_, err := d.Client.BatchWriteItem(context.Background(), &dynamodb.BatchWriteItemInput{RequestItems: map[string][]types.WriteRequest{Table: writes}})
		RequireNoError(d.t, err)
	}
}

// ListItems describes everything in the table, sorted, as ItemsOf does.
func (d *Dynamo) ListItems() (items []string) {
	d.t.Helper()
	for pages := dynamodb.NewScanPaginator(d.Client, &dynamodb.ScanInput{TableName: aws.String(Table)}); pages.HasMorePages(); {
		page, err := pages.NextPage(context.Background())
		RequireNoError(d.t, err)
		for _, item := range page.Items {
			items = append(items, formatItem(item))
		}
	}
	slices.Sort(items)
	return items
}

// formatItems describes the items that a loader stores for the events, sorted.
func formatItems(runs ...[]Event) (items []string) {
	for _, event := range slices.Concat(runs...) {
		items = append(items, formatItem(event.BuildItem()))
	}
	slices.Sort(items)
	return items
}

// AssertItems fails the test unless the table holds exactly the events' items.
func (d *Dynamo) AssertItems(runs ...[]Event) {
	d.t.Helper()
	if diff := cmp.Diff(formatItems(runs...), d.ListItems()); diff != "" {
		d.t.Fatalf("the manifest differs (-expected +actual):\n%s", diff)
	}
}

func formatItem(item map[string]types.AttributeValue) string {
	text, _ := json.Marshal(item) // strings cannot fail
	return string(text)
}

// StartProxy returns the URL of a proxy that shows hook each request first. A hook that has answered returns true.
func (d *Dynamo) StartProxy(hook func(operation string, w http.ResponseWriter, r *http.Request) bool) string {
	target, err := url.Parse(d.URL)
	RequireNoError(d.t, err)
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.ErrorLog = log.New(io.Discard, "", 0) // killed clients are part of the tests
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, operation, _ := strings.Cut(r.Header.Get("X-Amz-Target"), "."); !hook(operation, w, r) {
			proxy.ServeHTTP(w, r)
		}
	}))
	d.t.Cleanup(server.Close)
	return server.URL
}

// WriteError answers a request with one of DynamoDB's errors.
func WriteError(w http.ResponseWriter, status int, code string) bool {
	w.WriteHeader(status)
	_, _ = fmt.Fprintf(w, `{"__type": "com.amazonaws.dynamodb.v20120810#%s", "message": "injected error"}`, code)
	return true
}
