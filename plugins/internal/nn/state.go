package nn

import (
	"encoding/binary"
	"fmt"
	"math"

	"github.com/nluhost/nluhost/plugins/internal/kernel"
	"github.com/nluhost/nluhost/plugins/internal/state"
)

// The weights are one block of little-endian 32-bit words: each matrix's rows, columns and values.

// maxWeight is far above anything that training gives, and low enough that sums stay finite.
const maxWeight = 1e6

// ErrDamaged is the cause of every refusal of a state, but for its version.
var ErrDamaged = state.ErrDamaged

// Save packs a header, as JSON, and matrices into a plugin's state.
func Save(version uint64, header any, matrices ...Matrix) ([]byte, error) {
	size := 0
	for _, m := range matrices {
		size += 8 + 4*m.Rows*m.Cols
	}
	put := binary.LittleEndian.AppendUint32
	block := make([]byte, 0, size)
	for _, m := range matrices {
		block = put(put(block, uint32(m.Rows)), uint32(m.Cols))
		for i := range m.Rows {
			for _, x := range m.Row(i) {
				if !sound(math.Float32bits(x)) {
					return nil, fmt.Errorf("training gave a weight of %g; lower the learning rate, or scale the features down", x)
				}
				block = put(block, math.Float32bits(x))
			}
		}
	}
	return state.Pack(version, header, block)
}

// sound reports whether a float's bits are those of a number no larger than maxWeight.
func sound(bits uint32) bool { return bits<<1 <= math.Float32bits(maxWeight)<<1 }

// Reader hands out the matrices of a state in order. After a failure they are empty, so check
// Close before using any.
type Reader struct {
	rest []byte
	err  error
}

// Open reads the header of what Save returned.
func Open(stored []byte, version uint64, header any) (*Reader, error) {
	r := &Reader{}
	return r, state.Unpack(stored, version, header, &r.rest)
}

func (r *Reader) word() int {
	if len(r.rest) < 4 {
		r.err = ErrDamaged
		return 0
	}
	word := binary.LittleEndian.Uint32(r.rest)
	r.rest = r.rest[4:]
	return int(word)
}

// Matrix returns the next matrix, which must have this shape. It allocates no more than the state
// holds, so the shape may come from an unchecked header.
func (r *Reader) Matrix(rows, cols int) Matrix {
	if r.word() != rows || r.word() != cols || uint64(rows)*uint64(cols) > uint64(len(r.rest)/4) {
		r.err = ErrDamaged
	}
	if r.err != nil {
		return Matrix{}
	}
	m := kernel.NewMatrix(rows, cols)
	for i := range m.Data {
		bits := binary.LittleEndian.Uint32(r.rest[4*i:])
		if !sound(bits) {
			r.err = ErrDamaged
			return Matrix{}
		}
		m.Data[i] = math.Float32frombits(bits)
	}
	r.rest = r.rest[4*len(m.Data):]
	return m
}

// Param is Matrix for a layer's weights.
func (r *Reader) Param(rows, cols int) *Param { return &Param{Matrix: r.Matrix(rows, cols)} }

// Close reports whether every matrix was as expected and none is left over.
func (r *Reader) Close() error {
	if len(r.rest) > 0 {
		return ErrDamaged
	}
	return r.err
}
