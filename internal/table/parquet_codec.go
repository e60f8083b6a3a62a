package table

import (
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
	"time"

	"github.com/parquet-go/parquet-go"
	annotation "github.com/parquet-go/parquet-go/format"
)

const secondsInDay = 24 * 60 * 60

// codec turns the values of one Parquet type into text and back.
type codec struct {
	Type
	format func(dst []byte, v parquet.Value) []byte
	// parse appends the value's plain encoding.
	parse func(dst []byte, cell string) ([]byte, error)
}

// parquetType returns the type that a column is written as.
func (t Type) parquetType() parquet.Type {
	if t.parquet != nil {
		return t.parquet
	}
	switch t.kind {
	case kindInteger:
		return parquet.Int(64).Type()
	case kindFloat:
		return parquet.DoubleType
	case kindBoolean:
		return parquet.BooleanType
	case kindDate:
		return parquet.Date().Type()
	case kindTimestamp, kindInstant:
		return parquet.TimestampAdjusted(parquet.Microsecond, t.kind == kindInstant).Type()
	case kindBytes:
		return parquet.ByteArrayType
	case kindJSON:
		return parquet.JSON().Type()
	default: // also decimals of no fixed scale, which only text holds exactly
		return parquet.String().Type()
	}
}

func codecFor(t parquet.Type) codec {
	var logical annotation.LogicalTypeValue
	if t.LogicalType() != nil {
		logical = t.LogicalType().Value
	}
	var c codec
	switch logical := logical.(type) {
	case *annotation.StringType, *annotation.EnumType:
		c = textCodec(kindText)
	case *annotation.JsonType:
		c = textCodec(kindJSON)
	case *annotation.NullType:
		return textCodec(kindText)
	case *annotation.IntType:
		c = integerCodec(t, int(logical.BitWidth), logical.IsSigned)
	case *annotation.DecimalType:
		c = decimalCodec(t, int(logical.Precision), int(logical.Scale))
	case *annotation.DateType:
		c = withInfinity(dateCodec(), t, math.MaxInt32)
	case *annotation.TimeType:
		c = clockCodec(t, logical.Unit.Value.Duration())
	case *annotation.TimestampType:
		c = withInfinity(timestampCodec(logical.Unit.Value.Duration(), logical.IsAdjustedToUTC), t, math.MaxInt64)
	case *annotation.UUIDType:
		c = uuidCodec()
	default:
		c = physicalCodec(t)
	}
	if c.parquet == nil {
		c.parquet = t
	}
	return c
}

func physicalCodec(t parquet.Type) codec {
	switch t.Kind() {
	case parquet.Boolean:
		return codec{
			Type{kind: kindBoolean},
			func(dst []byte, v parquet.Value) []byte { return strconv.AppendBool(dst, v.Boolean()) },
			func(dst []byte, cell string) ([]byte, error) {
				b, err := strconv.ParseBool(cell)
				return parquet.BooleanValue(b).AppendBytes(dst), err
			},
		}
	case parquet.Int32, parquet.Int64:
		return integerCodec(t, t.Length(), true)
	case parquet.Float, parquet.Double:
		return floatCodec(t.Length())
	case parquet.Int96:
		return int96Codec()
	default:
		return codec{
			Type{kind: kindBytes},
			func(dst []byte, v parquet.Value) []byte { return hex.AppendEncode(append(dst, `\x`...), v.ByteArray()) },
			func(dst []byte, cell string) ([]byte, error) {
				return hex.AppendDecode(dst, []byte(strings.TrimPrefix(cell, `\x`)))
			},
		}
	}
}

func textCodec(k kind) codec {
	return codec{
		Type{kind: k},
		func(dst []byte, v parquet.Value) []byte { return append(dst, v.ByteArray()...) },
		func(dst []byte, cell string) ([]byte, error) { return append(dst, cell...), nil },
	}
}

func integerOf(v parquet.Value) int64 {
	if v.Kind() == parquet.Int32 {
		return int64(v.Int32())
	}
	return v.Int64()
}

func appendInteger(dst []byte, t parquet.Type, n int64) []byte {
	if t.Kind() == parquet.Int32 {
		return binary.LittleEndian.AppendUint32(dst, uint32(n))
	}
	return binary.LittleEndian.AppendUint64(dst, uint64(n))
}

func integerCodec(t parquet.Type, bits int, signed bool) codec {
	c := codec{Type: Integer}
	if signed {
		c.postgres = map[int]string{8: "smallint", 16: "smallint", 32: "integer"}[bits]
		c.format = func(dst []byte, v parquet.Value) []byte { return strconv.AppendInt(dst, integerOf(v), 10) }
		c.parse = func(dst []byte, cell string) ([]byte, error) {
			n, err := strconv.ParseInt(cell, 10, bits)
			return appendInteger(dst, t, n), err
		}
		return c
	}
	if bits == 64 {
		c.postgres = "numeric(20,0)"
	}
	c.format = func(dst []byte, v parquet.Value) []byte {
		return strconv.AppendUint(dst, v.Uint64()&(math.MaxUint64>>(64-bits)), 10)
	}
	c.parse = func(dst []byte, cell string) ([]byte, error) {
		n, err := strconv.ParseUint(cell, 10, bits)
		return appendInteger(dst, t, int64(n)), err
	}
	return c
}

func floatCodec(bits int) codec {
	c := codec{Type: Float}
	if bits == 32 {
		c.postgres = "real"
	}
	c.format = func(dst []byte, v parquet.Value) []byte {
		if bits == 32 {
			return appendFloat(dst, float64(v.Float()), bits)
		}
		return appendFloat(dst, v.Double(), bits)
	}
	c.parse = func(dst []byte, cell string) ([]byte, error) {
		x, err := strconv.ParseFloat(cell, bits)
		if bits == 32 {
			return binary.LittleEndian.AppendUint32(dst, math.Float32bits(float32(x))), err
		}
		return binary.LittleEndian.AppendUint64(dst, math.Float64bits(x)), err
	}
	return c
}

// appendFloat keeps the exponent for extremes, so that IDs stored as floats show their digits.
func appendFloat(dst []byte, x float64, bits int) []byte {
	switch size := math.Abs(x); {
	case math.IsInf(x, 1):
		return append(dst, "Infinity"...)
	case math.IsInf(x, -1):
		return append(dst, "-Infinity"...)
	case size != 0 && (size < 1e-9 || size >= 1e21):
		return strconv.AppendFloat(dst, x, 'e', -1, bits)
	}
	return strconv.AppendFloat(dst, x, 'f', -1, bits)
}

func decimalCodec(t parquet.Type, precision, scale int) codec {
	inInteger := t.Kind() == parquet.Int32 || t.Kind() == parquet.Int64
	c := codec{Type: Type{kind: kindDecimal, postgres: fmt.Sprintf("numeric(%d,%d)", precision, scale)}}
	c.format = func(dst []byte, v parquet.Value) []byte {
		var n big.Int
		if inInteger {
			n.SetInt64(integerOf(v))
		} else if raw := v.ByteArray(); n.SetBytes(raw).Sign() > 0 && raw[0] >= 0x80 {
			n.Sub(&n, twoToThe(8*len(raw)))
		}
		if n.Sign() < 0 {
			dst = append(dst, '-')
		}
		digits := n.Abs(&n).String()
		if scale <= 0 {
			return append(dst, digits...)
		}
		digits = strings.Repeat("0", max(0, scale+1-len(digits))) + digits
		return append(append(append(dst, digits[:len(digits)-scale]...), '.'), digits[len(digits)-scale:]...)
	}
	c.parse = func(dst []byte, cell string) ([]byte, error) {
		whole, fraction, _ := strings.Cut(cell, ".")
		n, ok := new(big.Int).SetString(whole+fraction+strings.Repeat("0", max(0, scale-len(fraction))), 10)
		if !ok || len(fraction) > scale || len(strings.TrimLeft(whole, "-0")) > precision-scale {
			return nil, strconv.ErrRange
		}
		if inInteger {
			return appendInteger(dst, t, n.Int64()), nil
		}
		size := t.Length()
		if t.Kind() == parquet.ByteArray {
			size = n.BitLen()/8 + 1
		}
		return append(dst, n.Mod(n, twoToThe(8*size)).FillBytes(make([]byte, size))...), nil
	}
	return c
}

func twoToThe(power int) *big.Int { return new(big.Int).SetBit(new(big.Int), power, 1) }

// withInfinity spells the largest number and its negative as Postgres does,
// which is how DuckDB stores an endless date or time.
func withInfinity(c codec, t parquet.Type, largest int64) codec {
	format, parse := c.format, c.parse
	c.format = func(dst []byte, v parquet.Value) []byte {
		switch integerOf(v) {
		case largest:
			return append(dst, "infinity"...)
		case -largest:
			return append(dst, "-infinity"...)
		}
		return format(dst, v)
	}
	c.parse = func(dst []byte, cell string) ([]byte, error) {
		switch cell {
		case "infinity":
			return appendInteger(dst, t, largest), nil
		case "-infinity":
			return appendInteger(dst, t, -largest), nil
		}
		return parse(dst, cell)
	}
	return c
}

func dateCodec() codec {
	return codec{
		Type{kind: kindDate},
		func(dst []byte, v parquet.Value) []byte {
			return time.Unix(int64(v.Int32())*secondsInDay, 0).UTC().AppendFormat(dst, time.DateOnly)
		},
		func(dst []byte, cell string) ([]byte, error) {
			day, err := parseTime(cell)
			return appendInteger(dst, parquet.Int32Type, day.Unix()/secondsInDay), err
		},
	}
}

func clockCodec(t parquet.Type, unit time.Duration) codec {
	const dayEnd = "24:00:00"
	inDay := int64(24 * time.Hour / unit)
	return codec{
		Type{postgres: "time without time zone"},
		func(dst []byte, v parquet.Value) []byte {
			if integerOf(v) == inDay {
				return append(dst, dayEnd...)
			}
			return time.Unix(0, integerOf(v)*int64(unit)).UTC().AppendFormat(dst, clockLayout)
		},
		func(dst []byte, cell string) ([]byte, error) {
			if cell == dayEnd {
				return appendInteger(dst, t, inDay), nil
			}
			clock, err := time.Parse(clockLayout, cell)
			return appendInteger(dst, t, clock.AddDate(1970, 0, 0).UnixNano()/int64(unit)), err
		},
	}
}

func timestampCodec(unit time.Duration, zoned bool) codec {
	c, layout, inSecond := codec{Type: Type{kind: kindTimestamp}}, timestampLayout, int64(time.Second/unit)
	if zoned {
		c.kind, layout = kindInstant, timestampLayout+"-07"
	}
	c.format = func(dst []byte, v parquet.Value) []byte {
		return time.Unix(v.Int64()/inSecond, v.Int64()%inSecond*int64(unit)).UTC().AppendFormat(dst, layout)
	}
	c.parse = func(dst []byte, cell string) ([]byte, error) {
		t, err := parseTime(cell)
		if err == nil && int64(t.Nanosecond())%int64(unit) != 0 {
			err = errors.New("too fine")
		}
		return appendInteger(dst, parquet.Int64Type, t.Unix()*inSecond+int64(t.Nanosecond())/int64(unit)), err
	}
	return c
}

// int96Codec is for the timestamps of Hive and Spark: nanoseconds into a Julian day.
func int96Codec() codec {
	const unixEpochDay = 2440588
	return codec{
		Type{kind: kindTimestamp},
		func(dst []byte, v parquet.Value) []byte {
			n := v.Int96()
			return time.Unix((int64(n[2])-unixEpochDay)*secondsInDay, int64(n[1])<<32|int64(n[0])).UTC().AppendFormat(dst, timestampLayout)
		},
		func(dst []byte, cell string) ([]byte, error) {
			t, err := parseTime(cell)
			seconds := t.Unix() + unixEpochDay*secondsInDay
			dst = appendInteger(dst, parquet.Int64Type, seconds%secondsInDay*int64(time.Second)+int64(t.Nanosecond()))
			return appendInteger(dst, parquet.Int32Type, seconds/secondsInDay), err
		},
	}
}

func uuidCodec() codec {
	return codec{
		Type{postgres: "uuid"},
		func(dst []byte, v parquet.Value) []byte {
			b := v.ByteArray()
			return fmt.Appendf(dst, "%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
		},
		func(dst []byte, cell string) ([]byte, error) {
			return hex.AppendDecode(dst, []byte(strings.ReplaceAll(cell, "-", "")))
		},
	}
}
