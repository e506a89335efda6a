package cnn

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/nluhost/nluhost/plugins/internal/crf"
	"github.com/nluhost/nluhost/plugins/internal/nn"
	"github.com/nluhost/nluhost/plugins/internal/state"
)

// stateVersion 1 differs only in having no rare words, and no names for its tensors.
const stateVersion = 2

// Bounds on a stored shape; the options' own limits are the same.
const (
	maxUnits   = 2048
	maxContext = 31
)

// header is the part of a model that is not weights.
type header struct {
	Shape
	Future bool `json:"future"`
	// Features is the width of all the featurizers' rows together, and FeatureScale multiplies them.
	Features     int        `json:"features"`
	FeatureScale float32    `json:"feature_scale"`
	Tags         crf.TagSet `json:"tags"`
	Vocabulary   vocabulary `json:"vocabulary"`
}

// model holds the weights of the package comment.
type model struct {
	header
	embeddings *nn.Param
	local      convolution
	sides      []side
	scores     nn.Linear
	// params holds all the weights above, by their stored names.
	params map[string]*nn.Param
}

// convolution is a set of filters over the words in reach.
type convolution struct {
	reach
	project nn.Linear
	bias    *nn.Param
}

// convolutions lists the local one, and then that of each side.
func (m *model) convolutions() []convolution {
	all := []convolution{m.local}
	for _, s := range m.sides {
		all = append(all, s.convolution)
	}
	return all
}

// side is the past or the future: filters, the places that they are pooled over, and their way
// into the hidden layer.
type side struct {
	convolution
	pooled reach
	mix    nn.Linear
}

// build makes the weights, in the order in which format 1 stores them. newParam is also told how many values
// feed each unit: none for a bias.
func (m *model) build(newParam func(name string, rows, cols, fanIn int) *nn.Param) {
	m.params = map[string]*nn.Param{}
	param := func(name string, rows, cols, fanIn int) *nn.Param {
		m.params[name] = newParam(name, rows, cols, fanIn)
		return m.params[name]
	}
	input := m.Embedding + m.Features
	filters := func(name string, r reach, units int) convolution {
		weights := param(name+".filters", input, r.width()*units, r.width()*input)
		return convolution{r, nn.Linear{W: weights}, param(name+".bias", 1, units, 0)}
	}
	addSide := func(name string, window, pooled reach) {
		c := filters(name, window, m.Filters)
		m.sides = append(m.sides, side{c, pooled, nn.Linear{W: param(name+".mix", m.Filters, m.Hidden, m.Filters)}})
	}
	const embeddingFanIn = 33 // gives a deviation of 0.1
	m.embeddings = param("embeddings", m.Vocabulary.size(), m.Embedding, embeddingFanIn)
	m.local = filters("local", reach{-(m.Context / 2), m.Context / 2}, m.Hidden)
	addSide("past", reach{1 - m.Width, 0}, reach{m.Width - m.Context, 0})
	if m.Future {
		addSide("future", reach{0, m.Width - 1}, reach{0, m.Context - m.Width})
	}
	m.scores.W = param("scores.weight", m.Hidden, m.Tags.Size(), m.Hidden)
	m.scores.B = param("scores.bias", 1, m.Tags.Size(), 0)
}

// initialise gives the model random weights.
func (m *model) initialise(rng *rand.Rand) {
	m.build(func(_ string, rows, cols, fanIn int) *nn.Param {
		deviation := 0.0
		if fanIn > 0 {
			deviation = 1 / math.Sqrt(3*float64(fanIn))
		}
		return nn.NewParam(rows, cols, deviation, rng)
	})
	m.embeddings.Sparse = true
}

func (m *model) save() ([]byte, error) {
	var tensors []nn.Tensor
	for _, name := range slices.Sorted(maps.Keys(m.params)) {
		weights := m.params[name].Matrix
		tensors = append(tensors, nn.Tensor{Name: name, Precision: nn.PrecisionBySize(weights), Matrix: weights})
	}
	return nn.Save(stateVersion, m.header, tensors)
}

func (h *header) open(stored []byte) (*nn.Reader, error) {
	if nn.IsFormat1(stored) {
		return nn.OpenFormat1(stored, h)
	}
	return nn.Open(stored, stateVersion, h)
}

func load(stored []byte) (*model, error) {
	m := &model{}
	r, err := m.open(stored)
	if err != nil {
		return nil, err
	}
	outside := func(units int) bool { return units < 1 || units > maxUnits }
	if slices.ContainsFunc([]int{m.Embedding, m.Filters, m.Hidden, m.Width}, outside) ||
		m.Context > maxContext || m.Validate() != nil || m.Features < 0 || m.Features > len(stored) ||
		m.Vocabulary.Rare < 0 || m.Vocabulary.Rare > math.MaxInt32 {
		return nil, state.ErrDamaged
	}
	m.build(func(name string, rows, cols, _ int) *nn.Param { return r.Param(name, rows, cols) })
	m.Vocabulary.index()
	return m, r.Close()
}
