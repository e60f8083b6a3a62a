package table

// Type is a column's type. The zero Type is text.
type Type struct {
	kind kind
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
)
