package cli

import (
	"strings"
	"testing"

	"github.com/nluhost/nluhost/framework/internal/report"
	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/polytope"
)

func TestTableHasOnlyWhatThePluginGave(t *testing.T) {
	first := 0
	nearest := []polytope.Neighbour{{Text: "hi\x1b[2J"}}
	bare := polytope.Polytope{Dims: 1, Vertices: []polytope.Pattern{{Nearest: nearest}}}
	split := polytope.Polytope{Dims: 2, Vertices: []polytope.Pattern{
		{TopWords: []string{"a"}, Parent: &first}, {TopWords: []string{"b"}, Parent: &first},
	}}
	for _, c := range []struct {
		found     nlu.Discovery
		want, not string
	}{
		{nlu.Discovery{}, "found no patterns", "share"},
		{nlu.Discovery{Groups: []nlu.Group{{Name: "greet", Size: 3}}}, "75.0%  greet", "patterns"},
		{nlu.Discovery{Polytopes: []polytope.Polytope{bare}}, "hi [2J", "groups"},
		{nlu.Discovery{Polytopes: []polytope.Polytope{bare, split}}, "a | b", "%"},
	} {
		var out strings.Builder
		a := &app{console: &console{out: &out}}
		err := a.printDiscovery(&c.found, report.Source{Utterances: 4}, false)
		if err != nil || !strings.Contains(out.String(), c.want) || strings.Contains(out.String(), c.not) {
			t.Errorf("want %q without %q, and got %v and\n%s", c.want, c.not, err, &out)
		}
	}
}
