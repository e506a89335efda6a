// Package biscnn is tagger-bisCNN: the bidirectional sequential CNN slot tagger, which pools over the
// words on both sides.
package biscnn

import (
	"github.com/nluhost/nluhost/framework/sdk"
	"github.com/nluhost/nluhost/plugins/internal/cnn"
)

// Plugin describes the tagger to the host.
func Plugin() sdk.Plugin {
	return sdk.Plugin{
		Name:    "tagger-bisCNN",
		Version: "1.1.0",
		Summary: "Finds slots with a CNN that pools over the words on both sides of each word.",
		Ignores: sdk.UtteranceVectors,
		New:     func() any { return cnn.New(true) },
	}
}
