package databricks

import (
	"context"
	"errors"
	"strconv"
	"time"
)

// Result is a statement's rows, as text, or its error.
type Result struct {
	Columns []Column
	Rows    [][]*string
	Error   string
	State   string // the error's SQLSTATE
	// IsStaging marks the instructions for a file transfer, which the client carries out.
	IsStaging bool
}

// Column describes a result's column by Spark's name for its type.
type Column struct{ Name, Type string }

func (c Column) isInteger() bool { return c.Type == "integer" || c.Type == "long" }

// The API's numbers for the states of an operation and for types.
const (
	stateRunning   = 1
	stateFinished  = 2
	stateCancelled = 3
	stateError     = 5
	stateTimedOut  = 8

	typeBigint = 4
	typeString = 7
)

// operation is a statement under way, or its result.
type operation struct {
	cancel context.CancelFunc
	done   chan struct{}
	state  int
	result Result
	sent   int // rows
}

func startOperation(ctx context.Context, timeout time.Duration, run func(context.Context) Result) *operation {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	o := &operation{cancel: cancel, done: make(chan struct{})}
	go func() {
		defer close(o.done)
		defer cancel()
		o.result = run(ctx)
		switch {
		case o.result.Error == "":
			o.state = stateFinished
		case errors.Is(ctx.Err(), context.DeadlineExceeded):
			o.state = stateTimedOut
		case ctx.Err() != nil:
			o.state = stateCancelled
		default:
			o.state = stateError
		}
	}()
	return o
}

func (o *operation) buildStatus() record {
	select {
	case <-o.done:
		return record{1: success, 2: o.state, 3: o.result.State, 1281: o.result.Error}
	default:
		return record{1: success, 2: stateRunning}
	}
}

func (o *operation) buildMetadata() record {
	var columns []record
	isFinished := getField[int](o.buildStatus(), 2) == stateFinished
	if isFinished {
		for i, column := range o.result.Columns {
			kind := typeString
			if column.isInteger() {
				kind = typeBigint
			}
			columns = append(columns, record{1: column.Name, 2: record{1: []record{{1: record{1: kind}}}}, 3: i + 1})
		}
	}
	return record{1: success, 2: record{1: columns}, 1287: isFinished && o.result.IsStaging}
}

// fetchPage sends the next rows, column by column.
func (o *operation) fetchPage(size int64) record {
	<-o.done
	start := o.sent
	o.sent = min(start+int(size), len(o.result.Rows))
	rows := o.result.Rows[start:o.sent]

	var columns []record
	for c, column := range o.result.Columns {
		texts, numbers, nulls := make([]string, len(rows)), make([]int64, len(rows)), make([]byte, len(rows)/8+1)
		for r, row := range rows {
			if row[c] == nil {
				nulls[r/8] |= 1 << (r % 8)
				continue
			}
			texts[r] = *row[c]
			numbers[r], _ = strconv.ParseInt(*row[c], 10, 64) // used only for a column of whole numbers
		}
		if column.isInteger() {
			columns = append(columns, record{5: record{1: numbers, 2: string(nulls)}})
		} else {
			columns = append(columns, record{7: record{1: texts, 2: string(nulls)}})
		}
	}
	return record{1: success, 2: o.sent < len(o.result.Rows), 3: record{1: int64(start), 2: []record{}, 3: columns}, 1281: o.buildMetadata()}
}
