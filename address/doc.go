// Package address links hand-typed Chinese addresses to a standard library.
//
// A [Builder] compiles the library's rows into a snapshot, [Open] turns the
// snapshot into an [Index], and a [Matcher] links texts to it:
//
//	builder := address.NewBuilder(nil)
//	builder.Add(&address.Row{ID: "1", Address: "南京市鼓楼区青桐路8号梧桐雅苑3栋"})
//	snapshot, report, err := builder.Build()
//	index, err := address.Open(snapshot)
//	matcher, err := index.NewMatcher(address.Options{MinScore: address.DefaultMinScore})
//	result := matcher.Link("鼓楼梧桐雅苑3-501") // ID 1, Partial, Rest 501
//	kept := result.Clone()                     // the next Link overwrites result
//
// Goroutines may share an Index, but each needs a Matcher of its own. For many
// texts, [Matcher.Feed] and [Matcher.Next] are faster than Link.
//
// The package opens no file: store the snapshot, and map it, as you like. The
// file that "guiyi index" writes is such a snapshot.
package address
