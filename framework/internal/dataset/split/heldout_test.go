package split_test

import (
	"testing"

	"github.com/nluhost/nluhost/framework/internal/dataset"
	"github.com/nluhost/nluhost/framework/internal/dataset/datatest"
	"github.com/nluhost/nluhost/framework/internal/dataset/split"
)

func TestOnlyForgetsWhatOtherExamplesAnnotate(t *testing.T) {
	data, _, err := dataset.Parse("tea.yaml", []byte(`type: intent
name: order
utterances: ["a [tea](rooibos)", "a [tea](oolong)", "a [tea](chai)"]
---
type: entity
name: tea
automatically_extensible: no
values: [chai]
`), dataset.Options{})
	if err != nil {
		t.Fatal(err)
	}
	datatest.Equal(t, split.Only(data, data.Examples[1:2]).Lookups[0].Entries, []string{"chai", "oolong"})
	datatest.Equal(t, data.Lookups[0].Entries, []string{"chai", "rooibos", "oolong"})
	datatest.Equal(t, split.Only(data, data.Examples), data)
}
