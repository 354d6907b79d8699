package snowflake

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os/exec"
	"strings"

	"github.com/snowflakedb/gosnowflake/v2"
	"golang.org/x/oauth2"

	"github.com/snowmend/snowmend/warehouse"
)

// Snowflake's error numbers.
const (
	internalError       = 603
	cancelled           = 604
	noWarehouse         = 606
	lockWaitTimeout     = 625
	timedOut            = 630
	noSuchObject        = 2003
	noPrivilege         = 3001
	quotaExceeded       = 90073
	sessionNotFound     = 390111
	sessionTokenExpired = 390114
	// The driver's own errors, such as an HTTP failure, lie between these.
	firstDriverError, lastDriverError = 260000, 279999
)

var errNoOutcome = errors.New("no outcome reported")

// findServerError returns the Snowflake error in err that confirms that a statement failed with no effect, or nil.
func findServerError(err error) *gosnowflake.SnowflakeError {
	response, ok := errors.AsType[*gosnowflake.SnowflakeError](err)
	if !ok || response.Number <= 0 || response.Number == internalError || response.Number >= firstDriverError && response.Number <= lastDriverError {
		return nil
	}
	return response
}

// wrapStatementError classifies a statement's failure. It never wraps the driver's error, and repeats
// only messages about SQL text, because one about a running statement may quote event data.
func (s *session) wrapStatementError(ctx context.Context, err error, statement warehouse.Statement, noResponseClass error) error {
	response := findServerError(err)
	driverErr, isDriverErr := errors.AsType[*gosnowflake.SnowflakeError](err)
	switch {
	case ctx.Err() != nil && (response != nil || errors.Is(noResponseClass, warehouse.ErrTransient)):
		return ctx.Err()
	case ctx.Err() != nil:
		return fmt.Errorf("%w: %w", noResponseClass, ctx.Err())
	case isDriverErr && driverErr.Number == internalError:
		// It can recur on every attempt, so it gets no retryable class. A run that fails still reconciles its ledger.
		return fmt.Errorf("query %s failed with Snowflake's internal error %06d; check its outcome in the query history, and give that id to Snowflake support",
			driverErr.QueryID, internalError)
	case response == nil:
		return fmt.Errorf("%w: Snowflake did not report a statement's outcome: %s", noResponseClass, summarizeError(err))
	}
	classified := s.classifyError(response.Number, strings.Join(strings.Fields(redactSecrets(response.Message, statement.Params)), " "))
	if response.QueryID == "" { // the statement did not start, as when the session has ended
		return fmt.Errorf("%w (Snowflake error %06d)", classified, response.Number)
	}
	return fmt.Errorf("%w (Snowflake error %06d, query %s)", classified, response.Number, response.QueryID)
}

// classifyError maps Snowflake's error number to an error class and a next step.
func (s *session) classifyError(number int, message string) error {
	switch number {
	case noSuchObject:
		return fmt.Errorf("%w: %s Check the name, and that the role has USAGE on its database and schema and SELECT on it", warehouse.ErrNoTable, message)
	case noPrivilege:
		return fmt.Errorf("%w: %s Grant the role what docs/snowflake.md lists, or set another role in the connection", warehouse.ErrDenied, message)
	case noWarehouse:
		return s.connection.newDeniedError("has no virtual warehouse to run on; set its warehouse, and grant the role USAGE on that")
	case quotaExceeded:
		return fmt.Errorf("%w: a resource monitor has suspended the virtual warehouse; raise its quota, or use another", warehouse.ErrDenied)
	case lockWaitTimeout:
		return fmt.Errorf("%w: another transaction kept a table locked; SHOW LOCKS IN ACCOUNT names it", warehouse.ErrTransient)
	case sessionNotFound, sessionTokenExpired:
		return errors.Join(fmt.Errorf("%w: Snowflake ended the session", warehouse.ErrTransient), s.Close())
	case timedOut:
		return errors.New("a statement exceeded its timeout; raise that, shorten the window, or use a larger virtual warehouse")
	case cancelled:
		return errors.New("a statement was cancelled in Snowflake")
	}
	if !strings.HasPrefix(message, "SQL compilation error") {
		return errors.New("a statement failed; its message may quote event data, so read it in Snowflake's query history")
	}
	return errors.New(message)
}

func (s *session) wrapSignInError(ctx context.Context, err error, config *gosnowflake.Config) error {
	secrets := map[string]string{
		"password": config.Password, "passcode": config.Passcode, "token": config.Token, "oauth_client_secret": config.OauthClientSecret,
	}
	response, isDriverErr := errors.AsType[*gosnowflake.SnowflakeError](err)
	oauthErr, isOAuthErr := errors.AsType[*oauth2.RetrieveError](err)
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case findServerError(err) != nil:
		return s.connection.newDeniedError("was refused: %s %s", redactSecrets(response.Message, secrets), getSignInHint(config.Authenticator))
	case isOAuthErr && oauthErr.Response.StatusCode < http.StatusInternalServerError && oauthErr.Response.StatusCode != http.StatusTooManyRequests:
		return s.connection.newDeniedError("was refused by its OAuth token endpoint (HTTP %d, %q); check its oauth_ settings and role",
			oauthErr.Response.StatusCode, redactSecrets(oauthErr.ErrorCode, secrets))
	case errors.Is(err, exec.ErrNotFound):
		return s.connection.newDeniedError("needs a browser, and none is installed; use a key pair or a token on this machine")
	case isDriverErr && config.Authenticator == gosnowflake.AuthTypeOkta && response.Number != gosnowflake.ErrCodeServiceUnavailable:
		return s.connection.newDeniedError("could not sign in through Okta (%s); check its account, user, password and authenticator URL", summarizeError(err))
	case isDriverErr && response.Number != gosnowflake.ErrCodeServiceUnavailable:
		return s.connection.newDeniedError("could not sign in (%s); check its account, which is written ORGANIZATION-ACCOUNT, and any host or endpoint", summarizeError(err))
	}
	return fmt.Errorf("%w: cannot sign in to Snowflake: %s; check the network, the account and any endpoint", warehouse.ErrTransient, redactSecrets(summarizeError(err), secrets))
}

func getSignInHint(authenticator gosnowflake.AuthType) string {
	switch authenticator {
	case gosnowflake.AuthTypeJwt:
		return "Check its user and role, the clock, and that DESCRIBE USER shows the matching public key"
	case gosnowflake.AuthTypePat, gosnowflake.AuthTypeOAuth:
		return "Check its user and role, that the token has not expired, and the user's network policy"
	}
	return "Check its user, role and credentials"
}

// summarizeError describes a transport error without its URL, whose query can contain a signature.
func summarizeError(err error) string {
	if response, ok := errors.AsType[*gosnowflake.SnowflakeError](err); ok {
		return strings.TrimSpace(fmt.Sprintf("error %06d %s", response.Number, response.QueryID))
	}
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return failure.Err.Error()
	}
	return err.Error()
}

func redactSecrets(message string, secrets map[string]string) string {
	for name, secret := range secrets {
		if secret != "" {
			message = strings.ReplaceAll(message, secret, "<"+name+">")
		}
	}
	return message
}
