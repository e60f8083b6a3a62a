// Package prefetch asks the processor to start loading memory that will be
// needed soon. Unlike a read, the request holds up no other work.
package prefetch

import "unsafe"

// List gathers addresses to load. They are only hints, so they keep nothing alive.
type List []uintptr

// Add adds the cache line that holds *item.
func Add[T any](list *List, item *T) { *list = append(*list, uintptr(unsafe.Pointer(item))) }

// Start asks for every address in the list, and empties it.
func (l *List) Start() {
	start(*l)
	*l = (*l)[:0]
}
