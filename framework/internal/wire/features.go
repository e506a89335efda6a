package wire

import (
	"errors"
	"fmt"
	"unsafe"

	"github.com/nluhost/nluhost/framework/pluginpb"
)

// The parts of a featurizer's output, as a Description's Ignores adds them up.
const (
	NamedRows = 1 << iota
	UnnamedRows
	Vectors

	// AllParts is what a stage ignores if it reads no features at all.
	AllParts = NamedRows | UnnamedRows | Vectors
)

// Ignores returns the parts that a plugin has no use for. Before revision 1 there were no vectors.
func Ignores(d *pluginpb.Description) uint32 {
	if d.Revision == 0 {
		return d.Ignores&AllParts | Vectors
	}
	return d.Ignores & AllParts
}

// Shape says what a fitted featurizer gives. Either width may be 0.
type Shape struct {
	// Names, if there are any, name the dimensions of a token's row.
	Names              []string
	Width, VectorWidth int
	PerWord            bool
}

// maxWidth is far above that of any encoder, and keeps a stranger's model from asking for all memory.
const maxWidth = 1 << 16

// ShapeOf reads the shape in a featurizer's state.
func ShapeOf(state *pluginpb.State) Shape {
	return Shape{state.Names, max(len(state.Names), int(state.Width)), int(state.VectorWidth), state.PerWord}
}

// Check reports a shape that no featurizer may have.
func (s Shape) Check() error {
	switch {
	case s.Width+s.VectorWidth == 0:
		return errors.New("it has no dimensions; give their names or their number, or say that the stage is idle")
	case min(s.Width, s.VectorWidth) < 0 || max(s.Width, s.VectorWidth) > maxWidth:
		return fmt.Errorf("a row or a vector may have at most %d dimensions", maxWidth)
	case len(s.Names) > 0 && len(s.Names) != s.Width:
		return fmt.Errorf("it names %d of its %d dimensions", len(s.Names), s.Width)
	case s.PerWord && s.VectorWidth > 0:
		return errors.New("a featurizer that is asked word by word cannot give a vector for the utterance")
	}
	return nil
}

// Parts returns the parts that the shape has.
func (s Shape) Parts() (parts uint32) {
	if len(s.Names) > 0 {
		parts = NamedRows
	} else if s.Width > 0 {
		parts = UnnamedRows
	}
	if s.VectorWidth > 0 {
		parts |= Vectors
	}
	return parts
}

// Without returns the shape less the parts that a plugin ignores.
func (s Shape) Without(parts uint32) Shape {
	if parts&s.Parts()&^Vectors != 0 {
		s.Names, s.Width = nil, 0
	}
	if parts&Vectors != 0 {
		s.VectorWidth = 0
	}
	return s
}

// Empty reports whether nothing is left of a shape.
func (s Shape) Empty() bool { return s.Width+s.VectorWidth == 0 }

// Select returns as much of a block of features as the shape has.
func (s Shape) Select(all *pluginpb.Features) *pluginpb.Features {
	f := &pluginpb.Features{Width: uint32(s.Width), VectorWidth: uint32(s.VectorWidth), PerWord: s.PerWord}
	if s.Width > 0 {
		f.Rows, f.Index = all.Rows, all.Index
	}
	if s.VectorWidth > 0 {
		f.Vectors = all.Vectors
	}
	return f
}

// UnpackVectors parts a featurizer's reply to a batch into tokens' rows and utterances' vectors.
func UnpackVectors(reply *pluginpb.Vectors, batch *pluginpb.Batch, s Shape) (rows, vectors []float32, err error) {
	size := Tokens(batch) * s.Width
	if batch.VectorsOnly {
		size = 0
	}
	if want := size + len(batch.Texts)*s.VectorWidth; len(reply.Rows) != want {
		return nil, nil, fmt.Errorf("got %d numbers for %d tokens of %d dimensions and %d utterances of %d, not %d",
			len(reply.Rows), Tokens(batch), s.Width, len(batch.Texts), s.VectorWidth, want)
	}
	for i, x := range reply.Rows {
		if x-x != 0 {
			return nil, nil, fmt.Errorf("number %d of its rows is %v", i, x)
		}
	}
	return reply.Rows[:size:size], reply.Rows[size:], nil
}

// FloatBytes gives floats as a blob holds them. It copies nothing, as every processor that nluhost runs on is
// little-endian.
func FloatBytes(floats []float32) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(floats))), 4*len(floats))
}

// BytesFloats is the inverse of FloatBytes.
func BytesFloats(data []byte) []float32 {
	return unsafe.Slice((*float32)(unsafe.Pointer(unsafe.SliceData(data))), len(data)/4)
}
