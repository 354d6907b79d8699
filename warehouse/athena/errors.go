package athena

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/aws-sdk-go-v2/service/athena/types"
	"github.com/aws/smithy-go"

	"github.com/snowmend/snowmend/warehouse"
	"github.com/snowmend/snowmend/warehouse/trino"
)

const userErrorCategory = 2

var (
	reasonPattern = regexp.MustCompile(`(?s)^([A-Z][A-Z_]+): (.*)`)
	deniedCodes   = []string{"AccessDeniedException", "UnrecognizedClientException", "InvalidSignatureException", "ExpiredTokenException"}
)

// parseFailure reads the reason of a query that did not succeed, which starts with Trino's error name unless it comes from DDL.
func parseFailure(id string, status *types.QueryExecutionStatus) trino.Failure {
	reason := aws.ToString(status.StateChangeReason)
	failure := trino.Failure{QueryID: id, Message: reason, Causes: reason}
	failure.IsUserError = status.AthenaError != nil && aws.ToInt32(status.AthenaError.ErrorCategory) == userErrorCategory
	if parts := reasonPattern.FindStringSubmatch(reason); parts != nil {
		failure.Name, failure.Message = parts[1], parts[2]
	}
	switch {
	case strings.HasPrefix(reason, "Query timeout"):
		failure.Name = "EXCEEDED_TIME_LIMIT"
	case strings.HasPrefix(reason, "Bytes scanned limit was exceeded"):
		failure.Name = "EXCEEDED_SCAN_LIMIT"
	case status.State == types.QueryExecutionStateCancelled:
		failure.Name = "USER_CANCELED"
	case failure.Name == "ICEBERG_COMMIT_ERROR": // Amazon documents it as a conflict
		failure.Name = "TRANSACTION_CONFLICT"
	case strings.Contains(reason, "AlreadyExistsException"):
		failure.Name = "ALREADY_EXISTS"
	}
	return failure
}

// wrapRequestError describes a request that the SDK has stopped retrying. The service's message can quote the statement or its
// parameters, so it is included only if isMessageSafe, or if it is about the account.
func wrapRequestError(err, noResponseClass error, isMessageSafe bool) error {
	rejection, isRejected := errors.AsType[smithy.APIError](err)
	_, wasRetried := errors.AsType[*retry.MaxAttemptsError](err)
	switch {
	case errors.Is(err, context.Canceled):
		return context.Canceled
	case !isRejected:
		return fmt.Errorf("%w: no response from Athena (%v); check the region and the network", noResponseClass, err) //nolint:errorlint // no statement timed out
	case wasRetried || rejection.ErrorFault() == smithy.FaultServer: // an earlier attempt may have been accepted
		return fmt.Errorf("%w: Athena answered %s", noResponseClass, rejection.ErrorCode())
	case slices.Contains(deniedCodes, rejection.ErrorCode()):
		message, _, _ := strings.Cut(rejection.ErrorMessage(), "\n") // further lines repeat the signed request
		return fmt.Errorf("%w: %s; check the AWS credentials and their IAM policy", warehouse.ErrDenied, cmp.Or(message, rejection.ErrorCode()))
	case isMessageSafe:
		return fmt.Errorf("the request was rejected: %s", rejection.ErrorMessage())
	}
	code := rejection.ErrorCode()
	if invalid, ok := errors.AsType[*types.InvalidRequestException](err); ok {
		code = cmp.Or(aws.ToString(invalid.AthenaErrorCode), code)
	}
	return fmt.Errorf(`the statement was rejected (%s); the message may quote data, so run "snowmend doctor RECIPE" to see it`, code)
}

// wrapWaitError describes a query that was stopped before it had ended. Whatever the cause, a write may have committed.
func wrapWaitError(ctx context.Context, id string, err, interruptedClass error) error {
	switch {
	case errors.Is(err, warehouse.ErrByteLimitExceeded):
		return err
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return fmt.Errorf("%w: query %s exceeded its timeout; raise the timeout or narrow the window: %w", interruptedClass, id, ctx.Err())
	case ctx.Err() != nil:
		return fmt.Errorf("%w: query %s was stopped: %w", interruptedClass, id, ctx.Err())
	}
	return fmt.Errorf("%w: the state of query %s could not be read: %v", interruptedClass, id, err) //nolint:errorlint // only the class may decide a retry
}
