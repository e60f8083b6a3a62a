// Package segment prepares hand-typed Chinese text for matching.
//
// [Text.Fold] reduces a string to the characters that matter, so that
// "陽光花園 三棟" and "阳光花园３栋" become the same sequence. A [Dictionary] then
// finds every known word in it in one pass. Neither allocates once warm, and a
// Dictionary is one flat array that can be used straight from a mapped file.
//
// [AppendSounds] tells which characters are read alike, and [Words] splits a name
// that no dictionary knows into everyday words and its distinctive core.
package segment

//go:generate go run ./internal/gentables
