// Package examples embeds the sample data that `nluhost demo` trains on.
package examples

import "embed"

// Travel is a small, model-labelled Rasa project: travel/data/nlu.yml to train on,
// travel/tests/nlu.yml to score on, and travel/domain.yml.
//
//go:embed travel
var Travel embed.FS
