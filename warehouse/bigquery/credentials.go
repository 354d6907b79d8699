package bigquery

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"

	"cloud.google.com/go/auth"
	"cloud.google.com/go/auth/credentials"
	"cloud.google.com/go/auth/credentials/impersonate"
	"google.golang.org/api/option"

	"github.com/snowmend/snowmend/warehouse"
)

// cloudScope is the scope that impersonation needs of the caller; it covers BigQuery too.
const cloudScope = "https://www.googleapis.com/auth/cloud-platform"

func buildClientOptions(ctx context.Context, options warehouse.Options) ([]option.ClientOption, error) {
	var clientOptions []option.ClientOption
	if options.Endpoint != "" {
		endpoint, err := parseEndpoint(options.Endpoint)
		if err != nil {
			return nil, err
		}
		clientOptions = append(clientOptions, option.WithEndpoint(endpoint.String()))
		if endpoint.Scheme == "http" {
			return append(clientOptions, option.WithoutAuthentication()), nil
		}
	}
	resolvedCredentials, err := signIn(ctx, options.Impersonate)
	if err != nil {
		return nil, err
	}
	return append(clientOptions, option.WithAuthCredentials(resolvedCredentials)), nil
}

func parseEndpoint(text string) (*url.URL, error) {
	endpoint, err := url.Parse(text)
	if err != nil || endpoint.Host == "" || endpoint.User != nil || endpoint.Scheme != "https" && endpoint.Scheme != "http" {
		return nil, errors.New("write the endpoint as https://HOST for a private link, or http://127.0.0.1:PORT for an emulator")
	}
	if host := endpoint.Hostname(); endpoint.Scheme == "http" && host != "localhost" && !net.ParseIP(host).IsLoopback() {
		return nil, fmt.Errorf("the endpoint %s is not encrypted: use https://, or an emulator on this machine", endpoint.Host)
	}
	if endpoint.Path == "" || endpoint.Path == "/" {
		endpoint.Path = "bigquery/v2"
	}
	return endpoint.JoinPath("/"), nil
}

// signIn fetches a first token at once, so that a bad credential is not mistaken for a failed statement.
func signIn(ctx context.Context, serviceAccount string) (*auth.Credentials, error) {
	const login = "run `gcloud auth application-default login`, or set GOOGLE_APPLICATION_CREDENTIALS to a credentials file"
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	defaultCredentials, err := credentials.DetectDefault(&credentials.DetectOptions{Scopes: []string{cloudScope}})
	if err == nil {
		_, err = defaultCredentials.Token(ctx)
	}
	if err != nil {
		return nil, wrapSignInError("cannot sign in to Google Cloud", err, login)
	}
	if serviceAccount == "" {
		return defaultCredentials, nil
	}
	impersonatedCredentials, err := impersonate.NewCredentials(&impersonate.CredentialsOptions{
		TargetPrincipal: serviceAccount, Scopes: []string{cloudScope}, Credentials: defaultCredentials,
	})
	if err == nil {
		_, err = impersonatedCredentials.Token(ctx)
	}
	if err != nil {
		return nil, wrapSignInError("cannot act as "+serviceAccount, err, "ask for roles/iam.serviceAccountTokenCreator on that service account")
	}
	return impersonatedCredentials, nil
}

func wrapSignInError(description string, cause error, hint string) error {
	if _, isNetworkError := errors.AsType[*url.Error](cause); isNetworkError {
		return fmt.Errorf("%w: %s: %w; check the network and any proxy", warehouse.ErrTransient, description, cause)
	}
	return fmt.Errorf("%w: %s: %w; %s", warehouse.ErrDenied, description, cause, hint)
}
