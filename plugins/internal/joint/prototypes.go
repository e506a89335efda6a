package joint

import (
	"context"
	"math/rand/v2"

	"github.com/nluhost/nluhost/framework/sdk"
	"github.com/nluhost/nluhost/plugins/internal/kernel"
	"github.com/nluhost/nluhost/plugins/internal/nn"
)

// cosineScale turns cosines into logits in training. It is low, so that no example is ever learned for good and
// each intent's examples keep drawing together.
const cosineScale = 10

// prototypes is a cosine classifier over an encoder's vectors (Gidaris and Komodakis, 2018). Unlike a softmax, the
// cosine to the nearest intent also says whether any intent is near.
type prototypes struct {
	// minusCentre is added to every unit vector: what all of a bot's texts share tells none of them apart.
	minusCentre *nn.Param
	// directions has a row for each intent.
	directions *nn.Param
}

// classSums sums vectors by intent.
type classSums struct {
	sums   nn.Matrix
	counts []int
}

// newPrototypes starts each intent at the mean of its vectors, which it centres and normalises in place.
func newPrototypes(vectors nn.Matrix, intents []int32, count int) (prototypes, classSums) {
	p := prototypes{nn.NewParam(1, vectors.Cols, 0, nil), nn.NewParam(count, vectors.Cols, 0, nil)}
	c := classSums{kernel.NewMatrix(count, vectors.Cols), make([]int, count)}
	for _, intent := range intents {
		c.counts[intent]++
	}
	for i, intent := range intents {
		kernel.Normalize(vectors.Row(i))
		// Each intent counts alike, and an empty one more, or the only intent of a bot would be centred away.
		kernel.Axpy(p.minusCentre.Data, vectors.Row(i), -1/float32(c.counts[intent]*(count+1)))
	}
	for i, intent := range intents {
		p.centre(vectors.Row(i))
		kernel.Add(c.sums.Row(int(intent)), vectors.Row(i))
	}
	p.start(c)
	return p, c
}

// centre readies a unit vector for the directions.
func (p prototypes) centre(vector []float32) {
	kernel.Add(vector, p.minusCentre.Data)
	kernel.Normalize(vector)
}

func (p prototypes) start(c classSums) {
	copy(p.directions.Data, c.sums.Data)
	for i := range p.directions.Rows {
		kernel.Normalize(p.directions.Row(i))
	}
}

// leaveOneOut says how well the intents' means fit examples that they do not include.
type leaveOneOut struct {
	accuracy float32
	// tightness is the mean cosine between an example and the others of its intent.
	tightness float32
}

func (p prototypes) leaveOneOut(vectors nn.Matrix, intents []int32, c classSums) leaveOneOut {
	var right, cosines, tried float32
	others := make([]float32, vectors.Cols)
	for i := 0; i < len(intents); i += 1 + len(intents)/(4*enoughHeldOut) {
		x, intent := vectors.Row(i), int(intents[i])
		if c.counts[intent] < 2 {
			continue
		}
		copy(others, c.sums.Row(intent))
		kernel.Axpy(others, x, -1)
		kernel.Normalize(others)
		own := kernel.Dot(others, x)
		if own > p.nearest(x, intent) {
			right++
		}
		cosines, tried = cosines+own, tried+1
	}
	return leaveOneOut{accuracy: right / max(tried, 1), tightness: cosines / max(tried, 1)}
}

// nearest returns a centred vector's highest cosine to any intent but one.
func (p prototypes) nearest(vector []float32, except int) float32 {
	top := float32(-1)
	for i := range p.directions.Rows {
		if i != except {
			top = max(top, kernel.Dot(vector, p.directions.Row(i)))
		}
	}
	return top
}

// cosineHead is one goroutine's layers for some prototypes.
type cosineHead struct {
	unit, centred unitRows
	scorer        cosineScorer
}

func (p prototypes) head() *cosineHead {
	return &cosineHead{centred: unitRows{shift: p.minusCentre}, scorer: cosineScorer{directions: p.directions}}
}

// cosineLogits gives each vector cosineScale times its cosine to each intent.
func cosineLogits[Node any](r nn.Runner[Node], h *cosineHead, vectors Node) Node {
	return r.Apply(&h.scorer, r.Apply(&h.centred, r.Apply(&h.unit, vectors)))
}

// unitRows adds a fixed shift, if any, to each row and gives it unit length.
type unitRows struct {
	nn.NoParams
	shift   *nn.Param
	factors []float32
}

func (u *unitRows) Forward(out *nn.Matrix, in ...*nn.Matrix) {
	out.Resize(in[0].Rows, in[0].Cols)
	copy(out.Data, in[0].Data)
	u.factors = u.factors[:0]
	for i := range out.Rows {
		if u.shift != nil {
			kernel.Add(out.Row(i), u.shift.Data)
		}
		u.factors = append(u.factors, kernel.Normalize(out.Row(i)))
	}
}

func (u *unitRows) Backward(p *nn.Pass) { u.backward(p.DIn[0], p.DOut, p.Out) }

func (u *unitRows) backward(dIn, dOut, out *nn.Matrix) {
	for i, factor := range u.factors {
		kernel.Axpy(dIn.Row(i), dOut.Row(i), factor)
		kernel.Axpy(dIn.Row(i), out.Row(i), -factor*kernel.Dot(dOut.Row(i), out.Row(i)))
	}
}

// cosineScorer multiplies unit rows by the normalised directions.
type cosineScorer struct {
	directions *nn.Param
	// fixed is the weights of a model that is no longer trained, shared by all its goroutines.
	fixed *nn.Matrix

	unit                unitRows
	rows, weights, grad nn.Matrix
}

func (s *cosineScorer) Params() []*nn.Param { return []*nn.Param{s.directions} }

// layOut returns the scaled unit directions, a column each.
func (s *cosineScorer) layOut() *nn.Matrix {
	s.unit.Forward(&s.rows, &s.directions.Matrix)
	s.weights.Resize(s.rows.Cols, s.rows.Rows)
	kernel.Transpose(s.weights, s.rows)
	return &s.weights
}

func (s *cosineScorer) Forward(out *nn.Matrix, in ...*nn.Matrix) {
	weights := s.fixed
	if weights == nil {
		weights = s.layOut()
	}
	out.Reset(in[0].Rows, weights.Cols)
	kernel.Product(*out, *in[0], *weights)
	kernel.Affine(out.Data, out.Data, cosineScale, 0)
}

func (s *cosineScorer) Backward(p *nn.Pass) {
	s.learnDirections(p, *p.In[0])
	kernel.Product(*p.DIn[0], *p.DOut, s.rows)
}

// learnDirections adds to their gradient, and leaves that by the cosines in p.DOut.
func (s *cosineScorer) learnDirections(p *nn.Pass, x nn.Matrix) {
	kernel.Affine(p.DOut.Data, p.DOut.Data, cosineScale, 0)
	s.grad.Reset(s.rows.Rows, s.rows.Cols)
	kernel.ProductT(s.grad, *p.DOut, x)
	s.unit.backward(&p.Grads[0].Matrix, &s.grad, &s.rows)
}

// fit trains the directions alone, on vectors that newPrototypes has centred.
func (p prototypes) fit(ctx context.Context, job sdk.Job, vectors nn.Matrix, intents []int32) error {
	const batch, rate, leastSteps, leastEpochs = 128, 0.005, 100, 8
	plan := nn.Plan{
		Examples: len(intents), Batch: batch, Rate: rate, Beta2: adamBeta2,
		Epochs: max(leastSteps/((len(intents)+batch-1)/batch), leastEpochs),
	}
	return nn.Train(ctx, job, plan, func(*rand.Rand) nn.Net {
		return &prototypeNet{vectors: vectors, intents: intents, cosineScorer: p.head().scorer}
	})
}

// prototypeNet learns the directions from fixed vectors. It is itself the layer that scores a batch of them.
type prototypeNet struct {
	cosineScorer
	vectors nn.Matrix
	intents []int32

	batch nn.Matrix
	loss  nn.CrossEntropy
}

// Build implements nn.Net.
func (n *prototypeNet) Build(g *nn.Graph) []nn.Node { return []nn.Node{g.Apply(&n.loss, g.Apply(n))} }

// Feed implements nn.Net.
func (n *prototypeNet) Feed(examples []int, weight float32) {
	n.batch.Resize(len(examples), n.vectors.Cols)
	n.loss.Targets, n.loss.Weight = n.loss.Targets[:0], weight
	for row, i := range examples {
		copy(n.batch.Row(row), n.vectors.Row(i))
		n.loss.Targets = append(n.loss.Targets, n.intents[i])
	}
}

func (n *prototypeNet) Forward(out *nn.Matrix, _ ...*nn.Matrix) {
	n.cosineScorer.Forward(out, &n.batch)
}

func (n *prototypeNet) Backward(p *nn.Pass) { n.learnDirections(p, n.batch) }
