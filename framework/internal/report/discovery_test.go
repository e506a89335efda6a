package report

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/polytope"
)

func withParents(dims int, parents ...int) polytope.Polytope {
	p := polytope.Polytope{Dims: dims}
	for k, parent := range parents {
		p.Vertices = append(p.Vertices, polytope.Pattern{TopWords: []string{fmt.Sprintf("w%d%d", dims, k)}})
		if parent >= 0 {
			p.Vertices[k].Parent = &parent
		}
	}
	return p
}

func spell(branches []*branch) string {
	var parts []string
	for _, b := range branches {
		parts = append(parts,
			fmt.Sprintf("%s>%s %d-%d %v(%s)", b.Name, b.Last.Name, b.Since, b.Dims, b.New, spell(b.Children)))
	}
	return strings.Join(parts, ", ")
}

func TestTreeJoinsAPatternUntilItSplits(t *testing.T) {
	got := spell(tree([]polytope.Polytope{
		withParents(1, -1, -1), withParents(2, 1, 0, -1), withParents(3, 0, 0, 1, 2),
	}))
	want := "w10>w32 1-3 false(), w11>w20 1-2 false(w30>w30 3-3 false(), w31>w31 3-3 false()), w22>w33 2-3 true()"
	if got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestPageHasOnlyWhatThePluginGave(t *testing.T) {
	corner := polytope.Pattern{Coordinates: []float64{1, 1}}
	whole := []polytope.Polytope{{Vertices: []polytope.Pattern{{Share: 1}}}}
	drawn := func(hull ...polytope.Pattern) polytope.Projection {
		return polytope.Projection{Picture: &polytope.Picture{Hull: hull}}
	}
	for want, found := range map[string]nlu.Discovery{
		"":                 {},
		"groups":           {Groups: []nlu.Group{{Name: "hello", Size: 3}}},
		"patterns":         {Polytopes: []polytope.Polytope{{Dims: 1, Vertices: []polytope.Pattern{{}}}}},
		"patterns earlier": {Polytopes: []polytope.Polytope{withParents(1, -1, -1), withParents(2, -1, -1, -1)}},
		"picture":          {Projection: drawn(corner, corner)},
		"patterns picture": {Projection: drawn(), Groups: []nlu.Group{{Size: 3}}, Polytopes: whole},
	} {
		var page strings.Builder
		if err := WriteDiscovery(&page, &found, Source{Name: "logs.txt", Utterances: 3}); err != nil {
			t.Fatal(err)
		}
		var sections []string
		for _, rest := range strings.Split(page.String(), `<section id="`)[1:] {
			sections = append(sections, rest[:strings.IndexByte(rest, '"')])
		}
		garbled := strings.Contains(page.String(), "NaN") || strings.Contains(page.String(), "ZgotmplZ")
		if got := strings.Join(sections, " "); got != want || garbled {
			t.Errorf("want the sections %q, and got %q in\n%s", want, got, &page)
		}
		if err := WritePNG(io.Discard, &found); (err == nil) != (found.Picture != nil) {
			t.Errorf("%s: the picture gives %v", want, err)
		}
	}
}
