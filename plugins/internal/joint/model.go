package joint

import (
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/plugins/internal/nn"
	"github.com/nluhost/nluhost/plugins/internal/transformer"
)

// header is the part of a model that is stored as JSON.
type header struct {
	Shape
	lexicon
	Calibration calibration `json:"scope"`
	WordNgrams  int         `json:"runs"`
	Kinds       int         `json:"kinds"`
	// Intents and Labels are sorted.
	Intents  []string       `json:"intents"`
	Labels   []nlu.Label    `json:"labels"`
	Features []featureBlock `json:"features"`
	// Endings are the words whose closing mark belongs to a slot that they end.
	Endings []string `json:"endings"`
	// Conversation is nil in a model of the first release, or one without intents.
	Conversation *conversation `json:"conversation,omitempty"`
	// Corrections spells the correctable words, for an encoder.
	Corrections []string  `json:"corrections,omitempty"`
	Semantics   semantics `json:"semantics,omitzero"`
}

// featureBlock is one featurizer's part of the input. Scale brings its vectors to a usual length.
type featureBlock struct {
	Width int     `json:"width"`
	Scale float32 `json:"scale"`
	// VectorWidth is that of its vector for the utterance.
	VectorWidth int `json:"vector_width,omitempty"`
}

type model struct {
	header
	networks  []network
	gazetteer *gazetteer
	linear    linear
	// prototypes read the vectors of featurizers or, if there is an encoder, its own.
	prototypes  prototypes
	laidOut     *nn.Matrix
	encoder     *transformer.Encoder
	encoderHead slotHead
	// workers holds the scratch space of tagging.
	workers    sync.Pool
	longWorker atomic.Pointer[worker]
}

// valid checks every number that is used as a size or an index, against the size of the whole state.
func (m *model) valid(size int) bool {
	sizes := []int{
		m.Words - 1, m.Grams - m.Shared, m.Shared, m.WordNgrams, m.Kinds,
		m.Embedding - minWidth, m.Hidden - minWidth, m.Layers, m.Networks - 1, m.Semantics.Width,
	}
	for _, block := range m.Features {
		sizes = append(sizes, block.Width, block.VectorWidth)
	}
	if slices.Min(sizes) < 0 || slices.Max(sizes) > size || m.Layers > maxLayers || m.Networks > maxNetworks {
		return false
	}
	// Many rare numbers share a fingerprint, so there may be more of them than bytes.
	if m.Rare < 0 || m.Rare > math.MaxInt32 {
		return false
	}
	if m.Semantics.Width != 0 && m.Semantics.Width != m.vectorWidth() {
		return false
	}
	if m.Conversation != nil && !m.Conversation.valid(m) {
		return false
	}
	return m.gazetteer.valid(m.Words, m.Kinds) && m.linear.valid(m.terms(), len(m.Intents))
}
