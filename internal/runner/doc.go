// Package runner reads job files, opens their tables and libraries, and drives
// rows through a linker.
//
// A [Job] comes from a file, by [LoadJob], or from a command's flags. There are
// three ways to use one:
//
//   - [Runner.Run] does it all in one process. It prepares a task (task.go), whose
//     libraries come from tables, snapshots or a cache (library.go), and sends its
//     rows through a pipeline (pipeline.go, passes_input.go).
//   - A fleet does the same in stages: [Runner.Freeze], a [Stage] for each shard,
//     and [Runner.Finish], which reads the shards back (passes_shards.go).
//   - [Runner.Open] gives only the linker, for rows that come from elsewhere.
//
// The first two end alike (conclude.go): they merge identities, write, ask the
// guard, and publish.
package runner
