package transformer

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/edsrzf/mmap-go"
	"github.com/nlpodyssey/safetensors"
	"github.com/x448/float16"

	"github.com/nluhost/nluhost/plugins/internal/kernel"
	"github.com/nluhost/nluhost/plugins/internal/nn"
	"github.com/nluhost/nluhost/plugins/internal/parallel"
	"github.com/nluhost/nluhost/plugins/internal/subword"
)

// Checkpoint is a published model, with its weights mapped. It serves one goroutine.
type Checkpoint struct {
	Description
	tokenizer []byte
	mapped    mmap.MMap
	tensors   safetensors.SafeTensors
	// err is the first failure to read a tensor.
	err error
}

// Open maps the model in a folder, and checks every tensor's shape before anything is allocated for one.
func (d *Description) Open(dir string) (*Checkpoint, error) {
	if err := d.check(); err != nil {
		return nil, err
	}
	tokenizerJSON, err := readFile(dir, TokenizerFile, maxTokenizerBytes)
	if err != nil {
		return nil, err
	}
	c := &Checkpoint{Description: *d}
	c.tokenizer, err = subword.Compile(tokenizerJSON)
	if err != nil {
		return nil, err
	}
	file, size, err := openFile(dir, WeightsFile, MaxWeightsBytes)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if size == 0 {
		return nil, fmt.Errorf("%s is empty; %s", WeightsFile, again)
	}
	c.mapped, err = mmap.Map(file, mmap.RDONLY, 0)
	if err != nil {
		return nil, fmt.Errorf("mapping %s: %w", WeightsFile, err)
	}
	err = c.index(c.mapped)
	if err == nil {
		err = c.checkSize()
	}
	if err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

// Close unmaps the weights. Encoders made from them do not need them.
func (c *Checkpoint) Close() { _ = c.mapped.Unmap() }

// maxHeaderBytes is ten times the list of tensors of the deepest model that is allowed.
const maxHeaderBytes = 1 << 20

func (c *Checkpoint) index(data []byte) (err error) {
	if bytes.HasPrefix(data, []byte("version https://git-lfs")) {
		return fmt.Errorf("%s is only a Git LFS pointer; run `git lfs pull` in the model's folder", WeightsFile)
	}
	if len(data) < 8 || binary.LittleEndian.Uint64(data) > min(maxHeaderBytes, uint64(len(data)-8)) {
		return fmt.Errorf("%s is cut short, or is not a safetensors file; %s", WeightsFile, again)
	}
	c.tensors, err = safetensors.Deserialize(data)
	if err != nil {
		return fmt.Errorf("%s is cut short or damaged (%w); %s", WeightsFile, err, again)
	}
	c.find(wordsPart, c.Vocabulary, c.Width)
	if c.architecture.tokenTypes {
		c.find(typesPart, c.tokenTypes, c.Width)
	}
	(&Encoder{Config: c.Config}).visit(visitor{
		param: func(name part, _ **nn.Param, rows, cols int) {
			if name == positionsPart {
				rows = c.positions
			}
			c.find(name, rows, cols)
		},
		projection: func(name part, _ *projection, in, out int) { c.find(name, out, in) },
	})
	return c.err
}

var wordsPart, typesPart = part{-1, "words", "weight"}, part{-1, "types", "weight"}

// olderKinds are the names that TensorFlow gave a layer norm's weights.
var olderKinds = map[string]string{"weight": "gamma", "bias": "beta"}

// find returns the tensors that, stacked, make a part of this shape.
func (c *Checkpoint) find(name part, rows, cols int) (found []safetensors.TensorView) {
	modules := c.architecture.modulesOf(name)
	want := []uint64{uint64(rows / len(modules)), uint64(cols)}
	if name.kind == "bias" || strings.HasSuffix(name.module, "norm") {
		want = []uint64{uint64(cols / len(modules))}
	}
	for _, module := range modules {
		tensor, ok := c.lookUp(module, name.kind)
		var problem string
		switch {
		case !ok:
			problem = "is missing"
		case rows < 1 || !slices.Equal(tensor.Shape(), want):
			problem = fmt.Sprintf("has the shape %v, where %s implies %v", tensor.Shape(), ConfigFile, want)
		case widen[tensor.DType()] == nil:
			problem = fmt.Sprintf("has the type %s, and only F32, F16 and BF16 are read", tensor.DType())
		default:
			found = append(found, tensor)
			continue
		}
		c.fail(fmt.Errorf("the tensor %s.%s %s; take all the files from one model", module, name.kind, problem))
		return nil
	}
	return found
}

func (c *Checkpoint) lookUp(module, kind string) (safetensors.TensorView, bool) {
	for _, root := range []string{"", c.architecture.root} {
		for _, kind := range []string{kind, olderKinds[kind]} {
			if tensor, ok := c.tensors.Tensor(root + module + "." + kind); ok {
				return tensor, true
			}
		}
	}
	return safetensors.TensorView{}, false
}

func (c *Checkpoint) fail(err error) {
	if c.err == nil {
		c.err = fmt.Errorf("%s: %w", WeightsFile, err)
	}
}

// widen fills floats from a tensor's values, from the one with this number on.
var widen = map[safetensors.DType]func(dst []float32, data []byte, from int){
	safetensors.F32: func(dst []float32, data []byte, from int) {
		for i := range dst {
			dst[i] = math.Float32frombits(binary.LittleEndian.Uint32(data[4*(from+i):]))
		}
	},
	safetensors.F16: func(dst []float32, data []byte, from int) {
		for i := range dst {
			dst[i] = float16.Frombits(binary.LittleEndian.Uint16(data[2*(from+i):])).Float32()
		}
	},
	safetensors.BF16: func(dst []float32, data []byte, from int) {
		for i := range dst {
			dst[i] = math.Float32frombits(uint32(binary.LittleEndian.Uint16(data[2*(from+i):])) << 16)
		}
	},
}

// plausible reports whether values could be trained weights. Those that are not numbers fail.
func plausible(values []float32) bool {
	const maxLength = 1 << 19
	return kernel.Dot(values, values) <= maxLength*maxLength
}

func (c *Checkpoint) failValues(name part) {
	c.fail(fmt.Errorf("%s holds values that are huge or not numbers; %s", c.architecture.modulesOf(name)[0], again))
}

// read returns a copy of a part, as PyTorch lays it out.
func (c *Checkpoint) read(name part, rows, cols int) nn.Matrix {
	m, tensors := kernel.NewMatrix(rows, cols), c.find(name, rows, cols)
	for i, tensor := range tensors {
		size := len(m.Data) / len(tensors)
		widen[tensor.DType()](m.Data[i*size:][:size], tensor.Data(), 0)
	}
	if !plausible(m.Data) {
		c.failValues(name)
	}
	return m
}

// Encoder returns the model in the configured precision.
func (c *Checkpoint) Encoder() (*Encoder, error) {
	e := &Encoder{Config: c.Config}
	if err := e.useTokenizer(c.tokenizer); err != nil {
		return nil, err
	}
	e.words = c.readWords()
	calibration := calibrator{pending: map[*projection]func() nn.Matrix{}}
	e.visit(visitor{
		param: func(name part, p **nn.Param, rows, cols int) {
			if name == positionsPart {
				*p = &nn.Param{Matrix: c.readPositions()}
			} else {
				*p = &nn.Param{Matrix: c.read(name, rows, cols)}
			}
		},
		projection: func(name part, p *projection, in, out int) {
			read := func() nn.Matrix { return c.read(name, out, in) }
			if e.Precision == nn.Int8 && smoothed(name) {
				calibration.pending[p] = read
			} else {
				p.weights.set(read(), e.Precision)
			}
		},
	})
	e.layOutDistances()
	if c.err == nil && e.Precision == nn.Int8 {
		calibration.run(e)
	}
	return e, c.err
}

func (c *Checkpoint) readPositions() nn.Matrix {
	all := c.read(positionsPart, c.positions, c.Width)
	used := all.RowRange(c.firstPosition, c.firstPosition+c.Window)
	if c.architecture.tokenTypes {
		types := c.read(typesPart, c.tokenTypes, c.Width)
		for i := range used.Rows {
			kernel.Add(used.Row(i), types.Row(0))
		}
	}
	return used
}

// readWords quantises the table a row at a time, as a multilingual one has hundreds of megabytes in floats.
func (c *Checkpoint) readWords() wordTable {
	if c.Precision == nn.Float32 {
		return wordTable{exact: c.read(wordsPart, c.Vocabulary, c.Width)}
	}
	tensor := c.find(wordsPart, c.Vocabulary, c.Width)[0]
	t := wordTable{bytes: make([]byte, c.Vocabulary*c.Width), scales: make([]float32, c.Vocabulary)}
	parallel.Ranges(c.Vocabulary, 1, func(from, to int) {
		row := make([]float32, c.Width)
		for id := from; id < to; id++ {
			widen[tensor.DType()](row, tensor.Data(), id*c.Width)
			t.scales[id] = kernel.QuantizeRow(t.bytes[id*c.Width:][:c.Width], row)
			if !plausible(row) {
				t.scales[id] = float32(math.NaN())
			}
		}
	})
	if !plausible(t.scales) {
		c.failValues(wordsPart)
	}
	return t
}
