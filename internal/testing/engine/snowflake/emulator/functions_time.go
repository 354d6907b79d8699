//go:build cgo

package emulator

import (
	"math"
	"time"
)

func timeFunction(name string) builtin {
	switch name {
	case "TRY_TO_DATE":
		return func(args []expression) expression {
			if len(args) != 2 || args[1].literal != "YYYY-MM-DD" {
				rejectStatement("the emulator asks for the format 'YYYY-MM-DD'")
			}
			return newStrictBuiltin(dateType, 0, listTypes(textType), func(v []any) any {
				midnight, err := time.Parse("2006-1-2", v[0].(string))
				return selectIf[any](err == nil, day{midnight}, nil)
			})(args[:1])
		}
	case "TRY_TO_TIMESTAMP_TZ":
		return newConversionBuiltin(tryCast, zonedType)
	case "TO_TIMESTAMP_NTZ", "TO_TIMESTAMP_TZ":
		return func(args []expression) expression {
			checkArgumentCount(args, 2, 2)
			micros := map[int]int{0: 1e6, 3: 1e3, 6: 1}[literalInt(args[1])]
			if micros == 0 {
				rejectStatement("the emulator takes the scales 0, 3 and 6")
			}
			return newStrictBuiltin(selectIf(name == "TO_TIMESTAMP_TZ", zonedType, timestampType), 0, listTypes(integerType), func(v []any) any {
				if seconds := toFloat(v[0]).(float64) * float64(micros) / 1e6; math.Abs(seconds) > 1e12 {
					raiseInvalidValue("Timestamp out of range: %g seconds", seconds)
				}
				return time.UnixMicro(int64(intOf(v[0]) * micros)).UTC()
			})(args[:1])
		}
	case "CONVERT_TIMEZONE":
		return func(args []expression) expression {
			if len(args) != 2 || args[0].literal != "UTC" {
				rejectStatement("the emulator converts only to 'UTC'")
			}
			return newStrictBuiltin(dataType{kind: zoned, utc: true}, 0, listTypes(zonedType), func(v []any) any { return v[0] })(args[1:])
		}
	case "DATE_PART":
		return func(args []expression) expression {
			if len(args) != 2 || args[0].literal != "EPOCH_MICROSECOND" {
				rejectStatement("the emulator knows only the date part EPOCH_MICROSECOND")
			}
			return newStrictBuiltin(integerType, 0, listTypes(timestampType), func(v []any) any { return newIntegerRat(v[0].(time.Time).UnixMicro()) })(args[1:])
		}
	}
	return nil
}

// compileTimestampFormat is TO_VARCHAR of a timestamp.
func compileTimestampFormat(args []expression) expression {
	if args[1].literal != `YYYY-MM-DD"T"HH24:MI:SS.FF3"Z"` {
		rejectStatement("the emulator knows only the ISO 8601 format, with milliseconds")
	}
	return newStrictBuiltin(textType, 0, listTypes(timestampType), func(v []any) any { return v[0].(time.Time).Format("2006-01-02T15:04:05.000Z") })(args[:1])
}
