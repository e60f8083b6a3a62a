package table

import (
	"fmt"
	"strings"

	"github.com/parquet-go/parquet-go"
)

// typeFromPostgres takes a type as format_type spells it.
func typeFromPostgres(name string) Type {
	switch name {
	case "smallint":
		return Type{kind: kindInteger, parquet: parquet.Int(16).Type()}
	case "integer":
		return Type{kind: kindInteger, parquet: parquet.Int(32).Type()}
	case "bigint":
		return Integer
	case "real":
		return Type{kind: kindFloat, parquet: parquet.FloatType}
	case "double precision":
		return Float
	case "boolean":
		return Type{kind: kindBoolean}
	case "date":
		return Type{kind: kindDate}
	case "bytea":
		return Type{kind: kindBytes}
	case "json", "jsonb":
		return Type{kind: kindJSON}
	case "uuid":
		return Type{parquet: parquet.UUID().Type()}
	case "time without time zone":
		return Type{parquet: parquet.TimeAdjusted(parquet.Microsecond, false).Type()}
	}
	switch plain, _, _ := strings.Cut(strings.Replace(name, " ", "(", 1), "("); {
	case strings.HasSuffix(name, "]"):
	case plain == "timestamp" && strings.HasSuffix(name, "with time zone"):
		return Type{kind: kindInstant}
	case plain == "timestamp":
		return Type{kind: kindTimestamp}
	case plain == "numeric":
		t := Type{kind: kindDecimal}
		var precision, scale int
		if _, err := fmt.Sscanf(name, "numeric(%d,%d)", &precision, &scale); err == nil && precision <= 38 && scale >= 0 && scale <= precision {
			t.parquet = parquet.Decimal(scale, precision, parquet.FixedLenByteArrayType(16)).Type()
		}
		return t
	}
	return Text
}

// postgresName spells a kind's widest type as format_type does.
func (k kind) postgresName() string {
	return [...]string{
		kindText:      "text",
		kindInteger:   "bigint",
		kindFloat:     "double precision",
		kindDecimal:   "numeric",
		kindBoolean:   "boolean",
		kindDate:      "date",
		kindTimestamp: "timestamp without time zone",
		kindInstant:   "timestamp with time zone",
		kindBytes:     "bytea",
		kindJSON:      "json",
	}[k]
}
