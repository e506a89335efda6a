package cnn

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/nluhost/nluhost/plugins/internal/nn"
)

// stateVersion 1 differs only in having no rare words.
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
	Tags         nn.TagSet  `json:"tags"`
	Vocabulary   vocabulary `json:"vocabulary"`
}

// model is the network of the package comment.
type model struct {
	header
	embeddings *nn.Param
	local      convolution
	sides      []side
	scores     nn.Linear
}

// convolution is a set of filters over the words in reach.
type convolution struct {
	reach
	project nn.Linear
	bias    *nn.Param
}

func (c *convolution) window(l *layout) *window {
	return &window{layout: l, reach: c.reach, bias: c.bias}
}

// side is the past or the future: filters, the places that they are pooled over, and their way
// into the hidden layer.
type side struct {
	convolution
	pooled reach
	mix    nn.Linear
}

// build lays out the weights in the order that they are stored. param is also told how many values
// feed each unit: none for a bias.
func (m *model) build(param func(rows, cols, fanIn int) *nn.Param) {
	input := m.Embedding + m.Features
	filters := func(r reach, units int) convolution {
		return convolution{r, nn.Linear{W: param(input, r.width()*units, r.width()*input)}, param(1, units, 0)}
	}
	addSide := func(window, pooled reach) {
		m.sides = append(m.sides, side{filters(window, m.Filters), pooled, nn.Linear{W: param(m.Filters, m.Hidden, m.Filters)}})
	}
	const embeddingFanIn = 33 // gives a deviation of 0.1
	m.embeddings = param(m.Vocabulary.size(), m.Embedding, embeddingFanIn)
	m.local = filters(reach{-(m.Context / 2), m.Context / 2}, m.Hidden)
	addSide(reach{1 - m.Width, 0}, reach{m.Width - m.Context, 0})
	if m.Future {
		addSide(reach{0, m.Width - 1}, reach{0, m.Context - m.Width})
	}
	m.scores = nn.Linear{W: param(m.Hidden, m.Tags.Size(), m.Hidden), B: param(1, m.Tags.Size(), 0)}
}

// initialise gives the model random weights, and returns them in the order that they are stored.
func (m *model) initialise(rng *rand.Rand) (params []*nn.Param) {
	m.build(func(rows, cols, fanIn int) *nn.Param {
		deviation := 0.0
		if fanIn > 0 {
			deviation = 1 / math.Sqrt(3*float64(fanIn))
		}
		params = append(params, nn.NewParam(rows, cols, deviation, rng))
		return params[len(params)-1]
	})
	m.embeddings.Sparse = true
	return params
}

func (m *model) save(params []*nn.Param) ([]byte, error) {
	matrices := make([]nn.Matrix, len(params))
	for i, p := range params {
		matrices[i] = p.Matrix
	}
	return nn.Save(stateVersion, m.header, matrices...)
}

func load(state []byte) (*model, error) {
	m := &model{}
	r, err := nn.Open(state, stateVersion, &m.header)
	if err != nil {
		return nil, err
	}
	outside := func(units int) bool { return units < 1 || units > maxUnits }
	if slices.ContainsFunc([]int{m.Embedding, m.Filters, m.Hidden, m.Width}, outside) ||
		m.Context > maxContext || m.Validate() != nil || m.Features < 0 || m.Features > len(state) ||
		m.Vocabulary.Rare < 0 || m.Vocabulary.Rare > math.MaxInt32 {
		return nil, nn.ErrDamaged
	}
	m.build(func(rows, cols, _ int) *nn.Param { return r.Param(rows, cols) })
	m.Vocabulary.index()
	return m, r.Close()
}
