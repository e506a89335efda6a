package host_test

import (
	"strings"
	"testing"

	"github.com/nluhost/nluhost/framework/host"
	"github.com/nluhost/nluhost/framework/internal/dataset"
)

func TestCrossValidateKeepsOrderAndGivesNothingAway(t *testing.T) {
	data, _, err := dataset.Parse("tea.yaml", []byte(`type: intent
name: order
utterances: ["one [tea](chai)", "a [tea](rooibos)", "two [tea](chai)", "an [tea](oolong)", "one [tea](chai)"]
---
type: entity
name: tea
automatically_extensible: no
values: [chai]
`), dataset.Options{})
	if err != nil {
		t.Fatal(err)
	}
	c := must(new(host.Host).LoadConfig(t.Context(), "", "taggers.joint=null", "taggers.values=null"))
	result := must(new(host.Host).CrossValidate(t.Context(), c, data, 3))
	for i, example := range data.Examples {
		if result.Frames[i].Text != example.Text {
			t.Errorf("frame %d is of %q, not %q", i, result.Frames[i].Text, example.Text)
		}
		// Only chai is listed. Each other tea is annotated in its own example alone.
		if found := len(result.Frames[i].Slots) > 0; found != strings.HasSuffix(example.Text, "chai") {
			t.Errorf("%q has the slots %v", example.Text, result.Frames[i].Slots)
		}
	}
}
