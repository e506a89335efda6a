package dataset

import "testing"

func TestOnlyForgetsWhatOtherExamplesAnnotate(t *testing.T) {
	data, _, err := Parse("tea.yaml", []byte(`type: intent
name: order
utterances: ["a [tea](rooibos)", "a [tea](oolong)", "a [tea](chai)"]
---
type: entity
name: tea
automatically_extensible: no
values: [chai]
`), Options{})
	if err != nil {
		t.Fatal(err)
	}
	equal(t, Only(data, data.Examples[1:2]).Lookups[0].Entries, []string{"chai", "oolong"})
	equal(t, data.Lookups[0].Entries, []string{"chai", "rooibos", "oolong"})
	equal(t, Only(data, data.Examples), data)
}
