package databricks

import (
	"context"
	"errors"
	"fmt"

	"github.com/apache/thrift/lib/go/thrift"
)

// record is a Thrift struct by field number. The driver's own generated types are internal to it.
type record map[int16]any

// getField follows field numbers down nested records, and returns the zero value for one that is absent.
func getField[T any](r record, path ...int16) T {
	for _, field := range path[:len(path)-1] {
		r, _ = r[field].(record)
	}
	value, _ := r[path[len(path)-1]].(T)
	return value
}

// decodeValue reads a value as a record, []any, map[string]string, string, int64 or nil for an ignored type.
func decodeValue(ctx context.Context, in thrift.TProtocol, kind thrift.TType) (any, error) {
	switch kind {
	case thrift.STRING:
		return in.ReadString(ctx)
	case thrift.I64:
		return in.ReadI64(ctx)
	case thrift.STRUCT:
		fields := record{}
		for {
			_, kind, number, err := in.ReadFieldBegin(ctx)
			if err != nil || kind == thrift.STOP {
				return fields, err
			}
			if fields[number], err = decodeValue(ctx, in, kind); err != nil {
				return nil, err
			}
		}
	case thrift.LIST:
		kind, size, err := in.ReadListBegin(ctx)
		items := make([]any, size)
		for i := 0; i < size && err == nil; i++ {
			items[i], err = decodeValue(ctx, in, kind)
		}
		return items, err
	case thrift.MAP:
		_, _, size, err := in.ReadMapBegin(ctx)
		entries := map[string]string{}
		for ; size > 0 && err == nil; size-- {
			key, keyErr := in.ReadString(ctx)
			value, valueErr := in.ReadString(ctx)
			entries[key], err = value, errors.Join(keyErr, valueErr)
		}
		return entries, err
	}
	return nil, in.Skip(ctx, kind)
}

func kindOf(value any) thrift.TType {
	switch value.(type) {
	case bool:
		return thrift.BOOL
	case int:
		return thrift.I32
	case int64:
		return thrift.I64
	case string:
		return thrift.STRING
	case record:
		return thrift.STRUCT
	}
	return thrift.LIST
}

func encodeValue(ctx context.Context, out thrift.TProtocol, value any) error {
	switch value := value.(type) {
	case bool:
		return out.WriteBool(ctx, value)
	case int:
		return out.WriteI32(ctx, int32(value))
	case int64:
		return out.WriteI64(ctx, value)
	case string:
		return out.WriteString(ctx, value)
	case record:
		for number, field := range value {
			if err := errors.Join(out.WriteFieldBegin(ctx, "", kindOf(field), number), encodeValue(ctx, out, field)); err != nil {
				return err
			}
		}
		return out.WriteFieldStop(ctx)
	case []record:
		return encodeList(ctx, out, value)
	case []string:
		return encodeList(ctx, out, value)
	case []int64:
		return encodeList(ctx, out, value)
	}
	return fmt.Errorf("no Thrift type for %T", value)
}

func encodeList[T any](ctx context.Context, out thrift.TProtocol, items []T) error {
	var zero T
	err := out.WriteListBegin(ctx, kindOf(zero), len(items))
	for i := 0; i < len(items) && err == nil; i++ {
		err = encodeValue(ctx, out, items[i])
	}
	return err
}
