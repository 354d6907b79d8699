package bigquery

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"net/url"

	"google.golang.org/api/googleapi"
	"google.golang.org/api/option"
	transport "google.golang.org/api/transport/http"

	"github.com/snowmend/snowmend/schema/table"
)

// restClient reads and patches a table as untyped JSON. The client library drops the field attributes
// that it does not know, such as dataPolicies, so a schema that passed through it could lose them.
type restClient struct {
	client   *http.Client
	endpoint string
}

// tableResource is the part of the API's Table that a schema patch needs.
type tableResource struct {
	ETag   string         `json:"etag,omitempty"`
	Schema map[string]any `json:"schema"`
}

func newRESTClient(ctx context.Context, options []option.ClientOption) (restClient, error) {
	client, endpoint, err := transport.NewClient(ctx, options...)
	return restClient{client, cmp.Or(endpoint, "https://bigquery.googleapis.com/bigquery/v2/")}, err
}

func (c restClient) getTable(ctx context.Context, name table.Name) (*tableResource, error) {
	return c.sendTableRequest(ctx, http.MethodGet, name, "", nil)
}

// patchSchema fails with HTTP 412 if the table has changed since table was read.
func (c restClient) patchSchema(ctx context.Context, name table.Name, table *tableResource) (*tableResource, error) {
	body, err := json.Marshal(tableResource{Schema: table.Schema})
	if err != nil {
		return nil, err
	}
	return c.sendTableRequest(ctx, http.MethodPatch, name, table.ETag, body)
}

func (c restClient) sendTableRequest(ctx context.Context, method string, name table.Name, etag string, body []byte) (*tableResource, error) {
	address := c.endpoint + "projects/" + url.PathEscape(name.Catalog) + "/datasets/" + url.PathEscape(name.Schema) + "/tables/" + url.PathEscape(name.Name)
	request, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	if body != nil {
		request.Header.Set("Content-Type", "application/json")
		request.Header.Set("If-Match", etag)
	}
	response, err := c.client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if err := googleapi.CheckResponse(response); err != nil {
		return nil, err
	}
	table := new(tableResource)
	return table, json.NewDecoder(response.Body).Decode(table)
}
