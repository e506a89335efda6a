// Package builtin lists the plugins that ship inside the nluhost binary.
package builtin

import (
	"github.com/nluhost/nluhost/framework/sdk"
	cpm "github.com/nluhost/nluhost/plugins/discovery-cpm"
	grouping "github.com/nluhost/nluhost/plugins/discovery-groups"
	frozen "github.com/nluhost/nluhost/plugins/featurizer-encoder"
	externallib "github.com/nluhost/nluhost/plugins/featurizer-external-lib"
	vectors "github.com/nluhost/nluhost/plugins/featurizer-vectors"
	biscnn "github.com/nluhost/nluhost/plugins/tagger-bisCNN"
	finetuned "github.com/nluhost/nluhost/plugins/tagger-encoder"
	framestagger "github.com/nluhost/nluhost/plugins/tagger-frames"
	joint "github.com/nluhost/nluhost/plugins/tagger-joint"
	rules "github.com/nluhost/nluhost/plugins/tagger-rules"
	seqcnn "github.com/nluhost/nluhost/plugins/tagger-seqcnn"
	values "github.com/nluhost/nluhost/plugins/tagger-values"
)

// Plugins returns every built-in plugin.
func Plugins() []sdk.Plugin {
	return []sdk.Plugin{
		cpm.Plugin(),
		grouping.Plugin(),
		frozen.Plugin(),
		externallib.Plugin(),
		vectors.Plugin(),
		biscnn.Plugin(),
		seqcnn.Plugin(),
		finetuned.Plugin(),
		framestagger.Plugin(),
		joint.Plugin(),
		rules.Plugin(),
		values.Plugin(),
	}
}
