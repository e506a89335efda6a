// Package seqcnn is tagger-seqcnn: the sequential CNN slot tagger, which pools over the words
// before each word.
package seqcnn

import (
	"github.com/nluhost/nluhost/framework/sdk"
	"github.com/nluhost/nluhost/plugins/internal/cnn"
)

// Plugin describes the tagger to the host.
func Plugin() sdk.Plugin {
	return sdk.Plugin{
		Name:    "tagger-seqcnn",
		Version: "1.1.0",
		Summary: "Finds slots with a CNN that pools over the words before each word.",
		Ignores: sdk.UtteranceVectors,
		New:     func() any { return cnn.New(false) },
	}
}
