// Package org links the names of organisations, as people write them, to a registry.
//
// A [Builder] compiles the registry into a snapshot, and [Open] uses that in
// place. [Index.NewWaterfall] gives the rules that [DefaultRules] puts in order:
// exact spellings first, then branches, short names and
// typing errors, each of which scores its candidates.
package org
