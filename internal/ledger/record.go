package ledger

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/snowmend/snowmend/generate/expr"
	"github.com/snowmend/snowmend/schema/table"
	"github.com/snowmend/snowmend/warehouse"
)

// field maps a column to a *string, *[]string, *int64 or *time.Time, so that one list of fields creates, writes and reads a table. A zero
// time is NULL.
type field struct {
	column string
	value  any
}

func (f field) buildLiteral() *expr.Expr {
	switch value := f.value.(type) {
	case *string:
		return expr.Text(*value)
	case *[]string:
		return expr.Text(strings.Join(*value, " "))
	case *int64:
		return expr.Cast(expr.Int(*value), expr.Int64)
	}
	if at := *f.value.(*time.Time); !at.IsZero() {
		return expr.NewTimeLiteral(at, expr.Timestamp)
	}
	return expr.Null(expr.Timestamp)
}

func (f field) parseValue(text string) (err error) {
	switch value := f.value.(type) {
	case *string:
		*value = text
	case *[]string:
		*value = strings.Fields(text)
	case *int64:
		*value, err = strconv.ParseInt(text, 10, 64)
	case *time.Time:
		var micros int64
		if micros, err = strconv.ParseInt(text, 10, 64); err == nil {
			*value = time.UnixMicro(micros).UTC()
		}
	}
	return err
}

func buildLiterals(fields []field) []expr.Item {
	items := make([]expr.Item, len(fields))
	for i, f := range fields {
		items[i] = expr.Item{Name: f.column, Value: f.buildLiteral()}
	}
	return items
}

func scanRow(row warehouse.Row, fields []field) error {
	for i, f := range fields {
		if !row[i].Valid {
			continue
		}
		if err := f.parseValue(row[i].String); err != nil {
			return fmt.Errorf("reading the ledger's %s: %w", f.column, err)
		}
	}
	return nil
}

// record is a pointer to a row of one of the tables.
type record[T any] interface {
	*T
	listFields() []field
}

// readRecords selects records. Before a migration, a missing table has no rows and a missing column reads as NULL.
func readRecords[T any, R record[T]](ctx context.Context, l *Ledger, tableName table.Name, where *expr.Expr) ([]*T, error) {
	hasColumn := func(string) bool { return true }
	if !l.HasCurrentFormat() {
		stored, err := l.session.ReadTable(ctx, tableName)
		if errors.Is(err, warehouse.ErrNoTable) {
			return nil, nil
		} else if err != nil {
			return nil, err
		}
		hasColumn = func(name string) bool { return stored.FindColumn(name) != nil }
	}
	var items []expr.Item
	for _, f := range R(new(T)).listFields() {
		item := expr.Item{Value: expr.ReadAlias(f.column, f.buildLiteral().Type)}
		if !hasColumn(f.column) {
			item = expr.Item{Name: f.column, Value: expr.Null(expr.String)}
		} else if item.Value.Type.Kind == table.Timestamp {
			item = expr.Item{Name: f.column + "_micros", Value: expr.ToMicros(item.Value)}
		}
		items = append(items, item)
	}
	var records []*T
	err := l.queryTemplate(ctx, "selection", tableView{Table: tableName, Items: items, Where: where}, func(row warehouse.Row) error {
		records = append(records, new(T))
		return scanRow(row, R(records[len(records)-1]).listFields())
	})
	return records, err
}
