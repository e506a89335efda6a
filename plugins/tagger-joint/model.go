package joint

import (
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/nluhost/nluhost/framework/nlu"
)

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
