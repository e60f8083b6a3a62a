// Package rows holds the batch of text cells that travels between table
// readers, the linker and table writers.
//
// Fill a [Batch] cell by cell after [Batch.Reset], and use it again for the next
// rows: once it has grown, it allocates nothing. [FindColumn] finds a header as
// people spell it.
package rows
