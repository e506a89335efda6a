package joint

import (
	"cmp"
	"encoding/binary"
	"fmt"

	"github.com/nluhost/nluhost/plugins/internal/kernel"
	"github.com/nluhost/nluhost/plugins/internal/nn"
	"github.com/nluhost/nluhost/plugins/internal/state"
	"github.com/nluhost/nluhost/plugins/internal/transformer"
)

// format is the version of the stored state. Format 1 has no rare words, all its words folded, and its
// tensors unnamed, in a state of their own in the first block.
const format = 2

// tables lists what is stored as it is used.
func (m *model) tables() []*[]byte {
	return []*[]byte{
		&m.words.stored, &m.grams.stored, &m.deletes.stored, &m.gazetteer.stored,
		&m.linear.wordNgrams.stored, &m.linear.entries,
	}
}

// eachTensor visits the weights of all the networks, under their stored names.
func (m *model) eachTensor(visit func(name string, p **nn.Param, rows, cols int)) {
	for i := range m.networks {
		m.weights(&m.networks[i], func(name string, p **nn.Param, rows, cols int) {
			visit(fmt.Sprintf("networks.%d.%s", i, name), p, rows, cols)
		})
	}
	if width := m.Semantics.Width; width > 0 {
		visit("prototypes.minus_centre", &m.prototypes.minusCentre, 1, width)
		visit("prototypes.directions", &m.prototypes.directions, len(m.Intents), width)
	}
	if m.encoder != nil {
		m.encoderHead.weights(m, visit)
	}
}

func (m *model) save() ([]byte, error) {
	var tensors []nn.Tensor
	add := func(name string, values nn.Matrix) {
		tensors = append(tensors, nn.Tensor{Name: name, Precision: nn.PrecisionBySize(values), Matrix: values})
	}
	add("idf", kernel.View(m.linear.idf, 1, len(m.linear.idf)))
	m.eachTensor(func(name string, p **nn.Param, _, _ int) { add(name, (*p).Matrix) })
	blocks := [][]byte{packNumbers(m.gazetteer.records), packNumbers(m.gazetteer.roots), packNumbers(m.linear.starts)}
	for _, table := range m.tables() {
		blocks = append(blocks, *table)
	}
	return nn.Save(format, m.header, tensors, blocks...)
}

func packNumbers(numbers []int32) []byte {
	block, _ := binary.Append(nil, binary.LittleEndian, numbers) // it takes any []int32
	return block
}

func unpackNumbers(block []byte) []int32 {
	numbers := make([]int32, len(block)/4)
	_, _ = binary.Decode(block, binary.LittleEndian, numbers) // the block is long enough
	return numbers
}

func (h *header) open(stored []byte, blocks []*[]byte) (*nn.Reader, error) {
	if !nn.IsFormat1(stored) {
		return nn.Open(stored, format, h, blocks...)
	}
	var weights []byte
	if err := state.Unpack(stored, 1, h, append([]*[]byte{&weights}, blocks...)...); err != nil {
		return nil, err
	}
	h.Folded = h.Words
	return nn.OpenFormat1(weights, new(any))
}

func load(stored []byte, encoder *transformer.Encoder) (*model, error) {
	m := &model{gazetteer: &gazetteer{}, encoder: encoder}
	var records, roots, starts []byte
	r, err := m.open(stored, append([]*[]byte{&records, &roots, &starts}, m.tables()...))
	if err != nil {
		return nil, err
	}
	for _, table := range m.tables() {
		*table = kernel.InHugePages(*table)
	}
	m.gazetteer.records, m.gazetteer.roots = unpackNumbers(records), unpackNumbers(roots)
	m.linear.starts = unpackNumbers(starts)
	if !m.valid(len(stored)) {
		return nil, state.ErrDamaged
	}
	m.linear.idf = r.Matrix("idf", 1, m.terms()).Data
	m.networks = make([]network, m.Networks)
	m.eachTensor(func(name string, p **nn.Param, rows, cols int) { *p = r.Param(name, rows, cols) })
	err = cmp.Or(r.Close(), m.words.open(m.Words), m.grams.open(m.Grams), m.deletes.open(m.Words),
		m.gazetteer.open(), m.linear.wordNgrams.open(m.WordNgrams))
	if err == nil && m.Semantics.Width > 0 {
		m.laidOut = m.prototypes.head().scorer.layOut()
	}
	return m, err
}
