// Package linker turns a batch of input rows into their result columns.
//
// Every way of running guiyi hands its rows to a [Linker], so the same row
// always gets the same answer. A Linker opens no file and no socket: give it
// indexes from [address.Open] and [org.Open], and batches from anywhere.
package linker
