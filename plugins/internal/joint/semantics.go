package joint

import (
	"context"
	"math"

	"github.com/nluhost/nluhost/framework/sdk"
	"github.com/nluhost/nluhost/plugins/internal/kernel"
)

// semantics says how the prototypes' logits join those of the lexical models. Its zero value means no prototypes.
type semantics struct {
	// Width is that of the utterance's vector.
	Width int `json:"width"`
	// Weight multiplies the prototypes' logits, and LexicalWeight the others.
	Weight        float32 `json:"weight"`
	LexicalWeight float32 `json:"lexical_weight"`
	// At the cosine Even a text is as likely to be out of scope as in, and at Sure it has sureLogOdds of being in.
	Even float32 `json:"even"`
	Sure float32 `json:"sure"`
	// LexicalScope is the linear model's share of the say on scope.
	LexicalScope float32 `json:"lexical_scope"`
}

// sureLogOdds is a probability a little over 0.9.
const sureLogOdds = 2.5

// inScope returns the log odds that an intent fits, from the cosine to it and the linear model's own log odds.
func (s *semantics) inScope(cosine float32, lexical float64) float64 {
	semantic := sureLogOdds * (cosine - s.Even) / max(s.Sure-s.Even, 0.01)
	return float64((1-s.LexicalScope)*semantic) + float64(s.LexicalScope)*lexical
}

// fusion holds the constants that set a bot's semantics. They were fitted on the development splits of CLINC150,
// HWU64 and three samples, whole and with intents left out.
type fusion struct {
	// The lexical models weigh scale·r^power beside the prototypes, within bounds, where r is how many times more
	// errors the published encoder makes on held-out examples than the linear model. So a language or a jargon
	// that the encoder hardly knows falls back on the default model.
	scale, power, least, most float64
	// The logits' weights add up to temperature/(1 + cooling·ratio).
	temperature, cooling float64
	// Even is evenAt + evenSlope·tightness: where a bot's examples vary more, so may what its users say.
	evenAt, evenSlope, sure float32
	// At this ratio the linear model has half the say on scope.
	halfScope float64
}

var (
	frozenFusion = fusion{
		scale: 0.5, power: 1.5, least: 0.3, most: 2, temperature: 2.2, cooling: 0.3,
		evenAt: 0, evenSlope: 0.56, sure: 0.55, halfScope: 2.5,
	}
	// Fine-tuning draws an intent's examples together, so its cosines are higher.
	tunedFusion = fusion{
		scale: 0.13, power: 2, least: 0.06, most: 1.2, temperature: 1.7, cooling: 0.35,
		evenAt: 0.27, evenSlope: 0.43, sure: 0.71, halfScope: 1.2,
	}
)

const (
	// errorFloor keeps the ratio of two small error rates from being noise.
	errorFloor = 0.03
	// Examples that are tighter than this were made from templates, and say nothing of how users vary.
	minTightness, maxTightness = 0.3, 0.66
)

func (f *fusion) semantics(width int, encoder leaveOneOut, linearAccuracy float32) semantics {
	errors := float64((1 - encoder.accuracy + errorFloor) / (1 - linearAccuracy + errorFloor))
	ratio := min(max(f.scale*math.Pow(errors, f.power), f.least), f.most)
	weight := f.temperature / (1 + f.cooling*ratio) / (1 + ratio)
	return semantics{
		Width: width, Weight: float32(weight), LexicalWeight: float32(weight * ratio),
		Even: f.evenAt + f.evenSlope*min(max(encoder.tightness, minTightness), maxTightness), Sure: f.sure,
		LexicalScope: float32(ratio / (ratio + f.halfScope)),
	}
}

// vectorWidth is that of the utterance vectors that the model can read.
func (m *model) vectorWidth() (width int) {
	if m.encoder != nil {
		return m.encoder.Width
	}
	for _, block := range m.Features {
		width += block.VectorWidth
	}
	return width
}

// joinVectors puts an utterance's vectors side by side, each of unit length so that all count alike.
func joinVectors(dst []float32, batch *sdk.Batch, utterance int) {
	for i := range batch.Features {
		n := copy(dst, batch.Features[i].Vector(utterance))
		kernel.Normalize(dst[:n])
		dst = dst[n:]
	}
}

// fitFrozen learns the prototypes from the featurizers' vectors.
func (m *model) fitFrozen(ctx context.Context, c *corpus, job sdk.Job) (leaveOneOut, error) {
	vectors := kernel.NewMatrix(len(c.examples), m.vectorWidth())
	var intents []int32
	for _, e := range c.examples {
		if e.intent != noIntent {
			joinVectors(vectors.Row(len(intents)), c.batch, e.utterance)
			intents = append(intents, e.intent)
		}
	}
	vectors = vectors.RowRange(0, len(intents))
	var sums classSums
	m.prototypes, sums = newPrototypes(vectors, intents, len(m.Intents))
	heldOut := m.prototypes.leaveOneOut(vectors, intents, sums)
	job.Reporter = nil
	return heldOut, m.prototypes.fit(ctx, job, vectors, intents)
}
