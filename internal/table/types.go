package table

import (
	"fmt"
	"strconv"
	"time"

	"github.com/parquet-go/parquet-go"
)

// Type is a column's type. The zero Type is text.
type Type struct {
	kind kind

	// The exact type, where the column came from one of these formats or has
	// a counterpart there that is narrower than its kind's.
	postgres string
	parquet  parquet.Type
}

// The types that callers give to result columns.
var (
	Text    = Type{}
	Integer = Type{kind: kindInteger}
	Float   = Type{kind: kindFloat}
)

// kind says how a column's cells are spelled, which is as Postgres spells them.
type kind uint8

const (
	kindText kind = iota
	kindInteger
	kindFloat
	kindDecimal
	kindBoolean // true or false
	kindDate
	kindTimestamp
	kindInstant // a timestamp with a zone
	kindBytes   // \x and hex digits
	kindJSON
)

const (
	timestampLayout = "2006-01-02 15:04:05.999999999"
	clockLayout     = "15:04:05.999999999"
)

func (k kind) isNumber() bool { return k == kindInteger || k == kindFloat || k == kindDecimal }

// parseTime reads a date or a timestamp. Without a zone it is taken as UTC.
func parseTime(cell string) (time.Time, error) {
	layout := timestampLayout
	if len(cell) == len(time.DateOnly) {
		layout = time.DateOnly
	}
	for i := len(time.DateTime); i < len(cell); i++ {
		if cell[i] == '+' || cell[i] == '-' {
			const zoned = timestampLayout + "-07:00:00"
			layout = zoned[:min(len(zoned), len(timestampLayout)+len(cell)-i)]
			break
		}
	}
	return time.Parse(layout, cell)
}

// looksLikeTime tells a sheet's dates and times from other literal cells.
func looksLikeTime(cell string) bool {
	return len(cell) >= 8 && isDigit(cell[0]) && (cell[2] == ':' || cell[4] == '-' && cell[7] == '-')
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// isFinite tells numbers from NaN and Infinity.
func isFinite(number string) bool { return number != "" && isDigit(number[len(number)-1]) }

// isNull reports whether a typed format gets NULL for a cell: only the input's
// text can be empty.
func (s sides) isNull(side, row, column int, k kind) bool {
	return s[side].Cell(row, column) == "" && (side == 1 || k != kindText || s[side].IsNull(row, column))
}

// uniqueNames names unnamed columns by their place and refuses two of a name,
// for formats that find columns by name.
func uniqueNames(columns []Column) error {
	seen := make(map[string]int, len(columns))
	for i := range columns {
		if columns[i].Name == "" {
			columns[i].Name = "column_" + strconv.Itoa(i+1)
		}
		if first, ok := seen[columns[i].Name]; ok {
			return fmt.Errorf("columns %d and %d are both named %q, which this format cannot hold: rename one, or write CSV",
				first+1, i+1, columns[i].Name)
		}
		seen[columns[i].Name] = i
	}
	return nil
}

// holds reports whether a column of type t can take the cells of another.
func (t Type) holds(other Type) bool {
	return t.kind == kindText && t.postgres == "" || t.kind == other.kind && t.postgres == other.postgres
}
