package kernel

import "unsafe"

const hugePage = 2 << 20

// Make is make for a large table that is read at random. It asks the system for huge pages, without
// which nearly every read also misses the processor's cache of addresses.
func Make[T byte | float32](n int) []T {
	size := int(unsafe.Sizeof(T(0)))
	if n*size < hugePage/2 {
		return make([]T, n)
	}
	// Pages that are never touched cost nothing, so there is room to start and end on a boundary.
	whole := (n*size + hugePage - 1) &^ (hugePage - 1)
	room := make([]T, (whole+hugePage)/size)
	start := int(-uintptr(unsafe.Pointer(&room[0]))%hugePage) / size
	adviseHuge(unsafe.Slice((*byte)(unsafe.Pointer(&room[start])), whole))
	return room[start:][:n:n]
}

// InHugePages returns a table that is read at random: as it is if it is too small to gain by them, or else a copy.
func InHugePages(table []byte) []byte {
	if len(table) < hugePage/2 {
		return table
	}
	return append(Make[byte](len(table))[:0], table...)
}
