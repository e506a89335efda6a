package joint

import (
	"math"
	"slices"

	"github.com/nluhost/nluhost/plugins/internal/kernel"
)

// The threshold between in scope and out lies a little under the margin that 97 in 100 rightly answered
// examples have, but always high enough to stop gibberish and low enough to let new wording through.
const (
	thresholdPercentile, thresholdShare = 3, 0.9
	minThreshold, maxThreshold          = 0.12, 0.36
	// thresholdSlope is the log odds of being out of scope at a margin of 0.
	thresholdSlope = 6
)

const (
	minInverseTemperature, maxInverseTemperature = 4, 16
	// probabilityFloor bounds what one mislabelled example adds to the log loss.
	probabilityFloor = 1e-3
)

// calibration turns the linear model's margins into probabilities, by temperature scaling (Guo et al., 2017). It is
// fitted on held-out examples, so it suits the amount of data and the language.
type calibration struct {
	// InverseTemperature turns margins into logits.
	InverseTemperature float32 `json:"sharpness"`
	// Threshold is the margin at which a text is as likely to be out of scope as in.
	Threshold float32 `json:"least"`
	// accuracy is the share of held-out examples that were right. Only training knows it.
	accuracy float32
}

// calibrate takes a row of margins for each held-out example.
func calibrate(margins kernel.Matrix, intent func(row int) int32) calibration {
	c := calibration{Threshold: minThreshold}
	probabilities, bestLoss := make([]float32, margins.Cols), math.Inf(1)
	for scale := float32(minInverseTemperature); scale <= maxInverseTemperature; scale++ {
		loss := 0.0
		for i := range margins.Rows {
			kernel.Affine(probabilities, margins.Row(i), scale, 0)
			kernel.Softmax(probabilities, probabilities)
			loss -= math.Log(float64(probabilities[intent(i)]) + probabilityFloor)
		}
		if loss < bestLoss {
			c.InverseTemperature, bestLoss = scale, loss
		}
	}
	var tops []float32
	for i := range margins.Rows {
		if top := kernel.Largest(margins.Row(i)); margins.Row(i)[intent(i)] == top {
			tops = append(tops, top)
		}
	}
	c.accuracy = float32(len(tops)) / float32(max(margins.Rows, 1))
	if len(tops) > 0 {
		slices.Sort(tops)
		c.Threshold = min(max(thresholdShare*tops[len(tops)*thresholdPercentile/100], minThreshold), maxThreshold)
	}
	return c
}

// inScope returns the log odds that an intent fits, given its margin.
func (c calibration) inScope(margin float32) float64 {
	return thresholdSlope * float64(margin/max(c.Threshold, minThreshold)-1)
}
