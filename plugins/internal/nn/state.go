package nn

import (
	"encoding/binary"
	"fmt"
	"math"

	"github.com/nluhost/nluhost/plugins/internal/kernel"
	"github.com/nluhost/nluhost/plugins/internal/state"
)

// The weights are one little-endian block: each matrix's rows and columns in 32 bits, then its values.

// valueSize is the bytes that a value takes in a matrix of n. A large table keeps only the upper half of
// each float32, which costs no accuracy and halves the time to load a model.
func valueSize(n uint64) uint64 {
	if n > 1<<18 {
		return 2
	}
	return 4
}

// maxWeight is far above anything that training gives, and low enough that sums stay finite.
const maxWeight = 1 << 20

// ErrDamaged is the cause of every refusal of a state, but for its version.
var ErrDamaged = state.ErrDamaged

// Save packs a header, as JSON, and matrices into a plugin's state.
func Save(version uint64, header any, matrices ...Matrix) ([]byte, error) {
	size := 0
	for _, m := range matrices {
		size += 8 + int(valueSize(uint64(m.Rows*m.Cols)))*m.Rows*m.Cols
	}
	put := binary.LittleEndian.AppendUint32
	block := make([]byte, 0, size)
	for _, m := range matrices {
		block = put(put(block, uint32(m.Rows)), uint32(m.Cols))
		halved := valueSize(uint64(m.Rows*m.Cols)) == 2
		for i := range m.Rows {
			for _, x := range m.Row(i) {
				if !sound(math.Float32bits(x)) {
					return nil, fmt.Errorf("training gave a weight of %g; lower the learning rate, or scale the features down", x)
				}
				if halved {
					block = binary.LittleEndian.AppendUint16(block, uint16((math.Float32bits(x)+0x8000)>>16))
				} else {
					block = put(block, math.Float32bits(x))
				}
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
	n := uint64(rows) * uint64(cols)
	size := valueSize(n)
	if r.word() != rows || r.word() != cols || n > uint64(len(r.rest))/size {
		r.err = ErrDamaged
	}
	if r.err != nil {
		return Matrix{}
	}
	m, values := kernel.NewMatrix(rows, cols), r.rest[:n*size]
	r.rest = r.rest[len(values):]
	var largest uint32
	for i := range m.Data {
		var bits uint32
		if size == 2 {
			bits = uint32(binary.LittleEndian.Uint16(values[2*i:])) << 16
		} else {
			bits = binary.LittleEndian.Uint32(values[4*i:])
		}
		m.Data[i], largest = math.Float32frombits(bits), max(largest, bits&^(1<<31))
	}
	if !sound(largest) {
		r.err = ErrDamaged
		return Matrix{}
	}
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
