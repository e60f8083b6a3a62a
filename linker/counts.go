package linker

import "github.com/guiyi/guiyi/address"

// Counts says how the rows of one address came out.
type Counts struct {
	// Null counts the rows whose address was NULL. They have no status.
	Null int64
	// ByStatus counts the other rows, indexed by their [address.Status].
	ByStatus [address.Invalid + 1]int64
	// ByLevel counts the same rows, indexed by the [address.Level] linked.
	ByLevel [address.Room + 1]int64
}

// Add adds other to c.
func (c *Counts) Add(other Counts) {
	c.Null += other.Null
	for status, n := range other.ByStatus {
		c.ByStatus[status] += n
	}
	for level, n := range other.ByLevel {
		c.ByLevel[level] += n
	}
}

// Rows returns the number of rows counted.
func (c *Counts) Rows() int64 {
	total := c.Null
	for _, n := range c.ByStatus {
		total += n
	}
	return total
}
