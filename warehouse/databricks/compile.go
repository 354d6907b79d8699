package databricks

import (
	"context"
	"strings"

	"github.com/databricks/databricks-sql-go/driverctx"

	"github.com/snowmend/snowmend/warehouse"
)

var _ warehouse.Compiler = (*session)(nil)

// CompileStatement runs EXPLAIN, which succeeds on an analysis error and returns its message in place of the physical plan.
func (s *session) CompileStatement(ctx context.Context, statement warehouse.Statement) error {
	explain := warehouse.Statement{SQL: "EXPLAIN " + statement.SQL, Params: map[string]string{}, ReadsNoData: true}
	for name := range statement.Params {
		explain.Params[name] = "placeholder"
	}
	var statementID string
	text, err := s.queryText(driverctx.NewContextWithQueryIdCallback(ctx, func(id string) { statementID = id }), explain)
	if err != nil || strings.HasPrefix(text, "== Physical Plan ==") && !analysisErrorPattern.MatchString(text) {
		return err
	}
	for _, heading := range []string{"== Physical Plan ==", "Error occurred during query planning:"} {
		text = strings.TrimSpace(strings.TrimPrefix(text, heading))
	}
	// The first line is the message, and the others are the logical plan.
	message, _, _ := strings.Cut(text, "\n")
	rejected := statementFailure{state: "ERROR", condition: parseCondition(message), message: message, statementID: statementID}
	if rejected.isAccessDenied() {
		rejected.message = text
		return rejected.classifyError(explain)
	}
	return &rejectionError{rejected}
}
