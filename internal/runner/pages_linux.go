package runner

import "golang.org/x/sys/unix"

// preferHugePages spares linking, which jumps all over a snapshot, most of its TLB misses.
func preferHugePages(mapping []byte) {
	_ = unix.Madvise(mapping, unix.MADV_HUGEPAGE) // only advice
}
