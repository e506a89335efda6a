package nn

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/nluhost/nluhost/plugins/internal/kernel"
	"github.com/nluhost/nluhost/plugins/internal/state"
)

// A state's last blocks are an index of its tensors as JSON, padding, and the tensors' values.

// alignment is a cache line. Every tensor starts at a multiple of it in the state.
const alignment = 64

// entry describes a tensor in the index.
type entry struct {
	Rows      int       `json:"rows"`
	Cols      int       `json:"cols"`
	Precision Precision `json:"precision"`
	// Offset counts bytes in the block of values.
	Offset int `json:"offset"`
}

// padding brings a size to a multiple of the alignment.
func padding(size int) []byte { return make([]byte, -size&(alignment-1)) }

// Save packs a header, as JSON, tensors, and any blocks of the plugin's own into its state.
func Save(version uint64, header any, tensors []Tensor, blocks ...[]byte) ([]byte, error) {
	size := 0
	for _, t := range tensors {
		size += alignment + t.Rows*t.Cols*t.Precision.size()
	}
	index, values := map[string]entry{}, make([]byte, 0, size)
	for _, t := range tensors {
		if _, taken := index[t.Name]; taken || t.Precision.size() == 0 {
			return nil, fmt.Errorf("tensor %q needs a name of its own and a precision", t.Name)
		}
		values = append(values, padding(len(values))...)
		index[t.Name] = entry{t.Rows, t.Cols, t.Precision, len(values)}
		var err error
		values, err = t.appendValues(values)
		if err != nil {
			return nil, err
		}
	}
	indexJSON, err := json.Marshal(index)
	if err != nil {
		return nil, err
	}
	blocks = append(slices.Clip(blocks), indexJSON)
	unpadded, err := state.Pack(version, header, append(blocks, nil)...)
	if err != nil {
		return nil, err
	}
	valuesAt := len(binary.AppendUvarint(unpadded, uint64(len(values))))
	return state.Pack(version, header, append(blocks, padding(valuesAt), values)...)
}

// Reader hands out the tensors of a state. They may share its memory, so it must stay as it is. After a
// failure they are empty: check Close before using any.
type Reader struct {
	// index holds the tensors that have not been read.
	index  map[string]entry
	values []byte
	// read counts the bytes handed out, which exceed the values only if tensors overlap.
	read int
	// unnamed marks format 1, where values is what has not been read.
	unnamed bool
	err     error
}

// Open reads the header and the blocks of what Save returned.
func Open(stored []byte, version uint64, header any, blocks ...*[]byte) (*Reader, error) {
	r := &Reader{}
	var index, padding []byte
	blocks = append(slices.Clip(blocks), &index, &padding, &r.values)
	if err := state.Unpack(stored, version, header, blocks...); err != nil {
		return nil, err
	}
	if json.Unmarshal(index, &r.index) != nil {
		return nil, state.ErrDamaged
	}
	return r, nil
}

// Matrix returns a tensor, which must have this shape and not have been read before. It allocates no more
// than twice what the state holds, so the shape may come from an unchecked header.
func (r *Reader) Matrix(name string, rows, cols int) Matrix {
	stored, precision := r.take(name, rows, cols)
	if r.err == nil && precision != Int8 {
		if values, ok := decodeValues(stored, precision); ok {
			return kernel.View(values, rows, cols)
		}
	}
	r.err = state.ErrDamaged
	return Matrix{}
}

// Bytes is Matrix for a BytesTensor.
func (r *Reader) Bytes(name string, size int) []byte {
	stored, precision := r.take(name, 1, size)
	if precision != Int8 {
		r.err = state.ErrDamaged
	}
	return stored
}

func (r *Reader) take(name string, rows, cols int) ([]byte, Precision) {
	e, found := r.index[name]
	delete(r.index, name)
	if r.unnamed {
		e, found = r.nextUnnamed()
	}
	if r.err != nil || !found || e.Rows != rows || e.Cols != cols || !e.fits(len(r.values)) {
		r.err = state.ErrDamaged
		return nil, ""
	}
	end := e.Offset + rows*cols*e.Precision.size()
	stored := r.values[e.Offset:end]
	r.read += len(stored)
	if r.unnamed {
		r.values, r.read = r.values[end:], 0
	}
	if r.read > len(r.values) {
		r.err = state.ErrDamaged
	}
	return stored, e.Precision
}

// fits reports whether the tensor lies within a block of this size.
func (e entry) fits(size int) bool {
	if min(e.Rows, e.Cols, e.Offset) < 0 || e.Offset > size || e.Precision.size() == 0 {
		return false
	}
	return e.Cols == 0 || e.Rows <= (size-e.Offset)/e.Precision.size()/e.Cols
}

// Param is Matrix for a layer's weights.
func (r *Reader) Param(name string, rows, cols int) *Param {
	return &Param{Matrix: r.Matrix(name, rows, cols)}
}

// Close reports whether every tensor was as expected and none is left over.
func (r *Reader) Close() error {
	if len(r.index) > 0 || r.unnamed && len(r.values) > 0 {
		return state.ErrDamaged
	}
	return r.err
}
