package builtin

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/nluhost/nluhost/framework/sdk/plugintest"
	"github.com/nluhost/nluhost/plugins/internal/transformer/transformertest"
)

const frames = `version: 1
intents:
  - {name: book_flight, words: [flight, fly], examples: [book a flight to Oslo]}
  - {name: weather, words: [weather], examples: [how is the weather]}
classes:
  - name: city
    values: [oslo, new york, são paulo, zürich]
    slots: [{name: origin, after: from}, {name: city}]
`

func TestConformance(t *testing.T) {
	file := func(name, content string) string {
		path := filepath.Join(t.TempDir(), name)
		if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
		return path
	}
	encoder := t.TempDir()
	if err := transformertest.New(32, 32).Write(encoder); err != nil {
		t.Fatal(err)
	}
	options := map[string][]string{
		"featurizer-encoder": {"model=" + encoder},
		"tagger-encoder":     {"model=" + encoder},
		"featurizer-vectors": {"file=" + file("vectors.txt", "flight 1 0 0\nhotel 0.8 0.2 0\noslo 0 1 0\nsoup 0 0 1\n")},
		"tagger-frames":      {"file=" + file("frames.yaml", frames)},
	}
	for _, plugin := range Plugins() {
		t.Run(plugin.Name, func(t *testing.T) { plugintest.Run(t, plugin, options[plugin.Name]...) })
	}
}
