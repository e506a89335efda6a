package nn

import (
	"encoding/binary"

	"github.com/nluhost/nluhost/plugins/internal/state"
)

// Format 1 of tagger-joint and the CNN taggers has no index. Its one block holds each matrix's rows and
// columns in 32 bits and then its values, in the precision that PrecisionBySize gives.

// IsFormat1 reports whether a state has that version.
func IsFormat1(stored []byte) bool {
	version, _ := binary.Uvarint(stored)
	return version == 1
}

// OpenFormat1 is Open for such a state. Its tensors must be read in the order in which they were stored.
func OpenFormat1(stored []byte, header any) (*Reader, error) {
	r := &Reader{unnamed: true}
	return r, state.Unpack(stored, 1, header, &r.values)
}

func (r *Reader) nextUnnamed() (e entry, found bool) {
	const shapeSize = 8
	if len(r.values) < shapeSize {
		return entry{}, false
	}
	rows, cols := int(binary.LittleEndian.Uint32(r.values)), int(binary.LittleEndian.Uint32(r.values[4:]))
	return entry{rows, cols, PrecisionBySize(Matrix{Rows: rows, Cols: cols}), shapeSize}, true
}
