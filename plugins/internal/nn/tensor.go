package nn

import (
	"encoding/binary"
	"fmt"
	"math"
	"unsafe"

	"github.com/nluhost/nluhost/plugins/internal/kernel"
)

// Precision is how a tensor's values are stored. All are little-endian.
type Precision string

const (
	// Float32 is exact, and is used where it lies, with no copy.
	Float32 Precision = "float32"
	// BFloat16 is the upper half of a float32, rounded. It is widened when it is loaded.
	BFloat16 Precision = "bfloat16"
	// Int8 is for values that were quantised already. They are used where they lie.
	Int8 Precision = "int8"
)

// size is the bytes that a value takes, or 0 if the precision is not known.
func (p Precision) size() int {
	switch p {
	case Float32:
		return 4
	case BFloat16:
		return 2
	case Int8:
		return 1
	}
	return 0
}

// Tensor is a matrix to be stored.
type Tensor struct {
	Name      string
	Precision Precision
	Matrix
	bytes []byte
}

// BytesTensor is one row of quantised values, for Reader.Bytes.
func BytesTensor(name string, values []byte) Tensor {
	return Tensor{Name: name, Precision: Int8, Matrix: Matrix{Rows: 1, Cols: len(values)}, bytes: values}
}

// PrecisionBySize is BFloat16 for a matrix of over a megabyte, and otherwise Float32. In the small taggers
// that costs no accuracy, and nearly halves the model.
func PrecisionBySize(m Matrix) Precision {
	if m.Rows*m.Cols > 1<<18 {
		return BFloat16
	}
	return Float32
}

// maxWeight is far above anything that training gives, and low enough that sums stay finite.
const maxWeight = 1 << 20

// magnitude orders floats by their size, with NaN above all.
func magnitude(x float32) uint32 { return math.Float32bits(x) &^ (1 << 31) }

// appendValues adds the tensor's values to block.
func (t *Tensor) appendValues(block []byte) ([]byte, error) {
	if t.Precision == Int8 {
		return append(block, t.bytes...), nil
	}
	for i := range t.Rows {
		for _, x := range t.Row(i) {
			switch {
			case magnitude(x) > magnitude(maxWeight):
				return nil, fmt.Errorf("training gave a weight of %g; lower the learning rate, or scale the features down", x)
			case t.Precision == BFloat16:
				block = binary.LittleEndian.AppendUint16(block, uint16((math.Float32bits(x)+1<<15)>>16))
			default:
				block = binary.LittleEndian.AppendUint32(block, math.Float32bits(x))
			}
		}
	}
	return block, nil
}

// decodeValues returns stored values as floats, and whether all are within maxWeight.
func decodeValues(stored []byte, precision Precision) (values []float32, ok bool) {
	start := unsafe.Pointer(unsafe.SliceData(stored))
	n := len(stored) / precision.size()
	littleEndian := binary.NativeEndian.Uint16([]byte{1, 0}) == 1
	var largest uint32
	switch {
	case precision == BFloat16:
		values = kernel.Make[float32](n)
		for i := range values {
			x := math.Float32frombits(uint32(binary.LittleEndian.Uint16(stored[2*i:])) << 16)
			values[i], largest = x, max(largest, magnitude(x))
		}
	case n > 0 && littleEndian && uintptr(start)%alignment == 0:
		values = unsafe.Slice((*float32)(start), n)
		for _, x := range values {
			largest = max(largest, magnitude(x))
		}
	default:
		values = kernel.Make[float32](n)
		for i := range values {
			x := math.Float32frombits(binary.LittleEndian.Uint32(stored[4*i:]))
			values[i], largest = x, max(largest, magnitude(x))
		}
	}
	return values, largest <= magnitude(maxWeight)
}
