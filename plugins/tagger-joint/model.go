package joint

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/plugins/internal/kernel"
	"github.com/nluhost/nluhost/plugins/internal/nn"
	"github.com/nluhost/nluhost/plugins/internal/state"
)

// format is the version of the stored state. Format 1 differs only in having no rare words, and all its words folded.
const format = 2

// header is the part of a model that is stored as JSON.
type header struct {
	shape
	lexicon
	Scope scope `json:"scope"`
	Runs  int   `json:"runs"`
	Kinds int   `json:"kinds"`
	// Intents and Labels are sorted.
	Intents  []string       `json:"intents"`
	Labels   []nlu.Label    `json:"labels"`
	Features []featureBlock `json:"features"`
	// Endings are the words whose closing mark belongs to a slot that they end.
	Endings []string `json:"endings"`
}

// featureBlock is one featurizer's part of the input. Scale brings its vectors to a usual length.
type featureBlock struct {
	Width int     `json:"width"`
	Scale float32 `json:"scale"`
}

type model struct {
	header
	networks []network
	phrases  *phrases
	linear   linear
	// workers holds the scratch space of tagging.
	workers    sync.Pool
	longWorker atomic.Pointer[worker]
}

// blocks lists what is stored as it is.
func (m *model) blocks() []*[]byte {
	return []*[]byte{&m.words.stored, &m.grams.stored, &m.shortened.stored, &m.phrases.steps.stored, &m.linear.runs.stored, &m.linear.entries}
}

func (m *model) save() ([]byte, error) {
	matrices := []nn.Matrix{kernel.View(m.linear.rarity, 1, len(m.linear.rarity))}
	for i := range m.networks {
		m.weights(&m.networks[i], func(p **nn.Param, _, _ int) { matrices = append(matrices, (*p).Matrix) })
	}
	weights, err := nn.Save(format, nil, matrices...)
	if err != nil {
		return nil, err
	}
	blocks := [][]byte{weights, packNumbers(m.phrases.records), packNumbers(m.phrases.roots), packNumbers(m.linear.starts)}
	for _, block := range m.blocks() {
		blocks = append(blocks, *block)
	}
	return state.Pack(format, m.header, blocks...)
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

func load(stored []byte) (*model, error) {
	m := &model{phrases: &phrases{}}
	var weights, records, roots, starts []byte
	if err := state.Unpack(stored, format, &m.header, append([]*[]byte{&weights, &records, &roots, &starts}, m.blocks()...)...); err != nil {
		return nil, err
	}
	m.Folded = cmp.Or(m.Folded, m.Words)
	// Copies let the stored weights be freed.
	size := 0
	for _, block := range m.blocks() {
		size += len(*block)
	}
	room := kernel.Make[byte](size)
	for _, block := range m.blocks() {
		n := copy(room, *block)
		*block, room = room[:n:n], room[n:]
	}
	m.phrases.records, m.phrases.roots, m.linear.starts = unpackNumbers(records), unpackNumbers(roots), unpackNumbers(starts)
	if !m.sound(len(stored)) {
		return nil, state.ErrDamaged
	}
	r, err := nn.Open(weights, format, new(any))
	if err != nil {
		return nil, err
	}
	m.linear.rarity = r.Matrix(1, m.terms()).Data
	m.networks = make([]network, m.Networks)
	for i := range m.networks {
		m.weights(&m.networks[i], func(p **nn.Param, rows, cols int) { *p = r.Param(rows, cols) })
	}
	return m, cmp.Or(r.Close(), m.words.open(m.Words), m.grams.open(m.Grams), m.shortened.open(m.Words),
		m.phrases.steps.open(len(m.phrases.records)/recordSize), m.linear.runs.open(m.Runs))
}

// sound checks every number that is used as a size or an index, against the size of the whole state.
func (m *model) sound(size int) bool {
	sizes := []int{m.Words - 1, m.Grams - m.Shared, m.Shared, m.Runs, m.Kinds, m.Embedding - 2, m.Hidden - 2, m.Layers, m.Networks - 1}
	// Many rare numbers share a fingerprint, so there may be more of them than bytes.
	if m.Rare < 0 || m.Rare > math.MaxInt32 {
		return false
	}
	for _, block := range m.Features {
		sizes = append(sizes, block.Width)
	}
	for record := range slices.Chunk(m.phrases.records, recordSize) {
		for i := 1; i+1 < len(record); i += 2 {
			if record[i+1] > 0 && (record[i] < 0 || int(record[i]) >= m.Kinds) {
				return false
			}
		}
	}
	nodes := len(m.phrases.records) / recordSize
	if len(m.phrases.roots) != m.Words || slices.ContainsFunc(m.phrases.roots, func(node int32) bool { return node < 0 || int(node) >= nodes }) {
		return false
	}
	return slices.Min(sizes) >= 0 && slices.Max(sizes) <= size && m.Layers <= 8 && m.Networks <= 16 && m.linear.sound(m.terms(), len(m.Intents))
}
