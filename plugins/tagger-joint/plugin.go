// Package joint is tagger-joint, the default model: it ranks intents and finds slots together.
package joint

import (
	"github.com/nluhost/nluhost/framework/sdk"
	"github.com/nluhost/nluhost/plugins/internal/joint"
)

// Plugin describes the tagger to the host.
func Plugin() sdk.Plugin {
	return sdk.Plugin{
		Name:    "tagger-joint",
		Version: "1.1.0",
		Summary: "Ranks intents, finds slots with their roles and groups, and says when no intent fits.",
		New:     func() any { return joint.New() },
	}
}
