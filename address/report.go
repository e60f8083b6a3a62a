package address

// Report says what became of a library's rows.
type Report struct {
	// Rows counts those that addresses can link to. Places also counts what
	// they lie in, such as a building known only through its rooms.
	Rows, Places int
	// Problems lists every row and alias that was set aside or is in doubt.
	Problems []Problem
}

// Problem is one thing wrong with a library.
type Problem struct {
	Kind ProblemKind
	// Line is that of the Row or Alias.
	Line int
	ID   string
	// Detail gives the cause, and what was done about it.
	Detail string
}

// ProblemKind sorts Problems.
type ProblemKind uint8

// The kinds of Problem.
const (
	DuplicateID    ProblemKind = iota // two rows have one ID
	DuplicatePlace                    // two rows describe one place
	OrphanAlias                       // an alias names no row
	UnusableRow                       // a row has no ID, or no address
)

// String returns the kind in words, such as "duplicate ID".
func (k ProblemKind) String() string {
	return [...]string{"duplicate ID", "duplicate place", "orphan alias", "unusable row"}[k]
}
