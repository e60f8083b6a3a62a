package stream

import (
	"cmp"
	"container/heap"
	"slices"
)

// openWindows finds a window by its end, and the earliest, however many a long lateness keeps open.
type openWindows struct {
	byEnd map[instant]*window
	all   windowHeap
}

// at returns the window that has this end, which it opens if need be.
func (o *openWindows) at(end instant) *window {
	win := o.byEnd[end]
	if win == nil {
		win = &window{end: end, newest: map[string]*entry{}}
		o.byEnd[end] = win
		heap.Push(&o.all, win)
	}
	return win
}

// takeEnded removes the earliest window, or returns nil if it ends after mark.
func (o *openWindows) takeEnded(mark instant) *window {
	if len(o.all) == 0 || o.all[0].end > mark {
		return nil
	}
	delete(o.byEnd, o.all[0].end)
	return heap.Pop(&o.all).(*window)
}

// removeIf visits the windows in order.
func (o *openWindows) removeIf(isSpent func(*window) bool) {
	slices.SortFunc(o.all, func(a, b *window) int { return cmp.Compare(a.end, b.end) }) // which is also a heap's order
	o.all = slices.DeleteFunc(o.all, func(win *window) bool {
		spent := isSpent(win)
		if spent {
			delete(o.byEnd, win.end)
		}
		return spent
	})
}

// windowHeap implements heap.Interface.
type windowHeap []*window

func (h *windowHeap) Len() int           { return len(*h) }
func (h *windowHeap) Less(i, j int) bool { return (*h)[i].end < (*h)[j].end }
func (h *windowHeap) Swap(i, j int)      { (*h)[i], (*h)[j] = (*h)[j], (*h)[i] }
func (h *windowHeap) Push(win any)       { *h = append(*h, win.(*window)) }

func (h *windowHeap) Pop() any {
	last := len(*h) - 1
	win := (*h)[last]
	*h = slices.Delete(*h, last, last+1)
	return win
}
