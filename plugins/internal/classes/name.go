package classes

import (
	"slices"
	"strings"

	"github.com/nluhost/nluhost/framework/sdk"
	"github.com/nluhost/nluhost/plugins/internal/lexicon"
)

// name names every class, and merges those that a featurizer gives one name.
func (s *Set) name() {
	names := s.featureNames()
	var merged []Class
	for c, class := range s.Classes {
		class.Name, class.Named = names[c], true
		switch at := slices.IndexFunc(merged, func(other Class) bool { return other.Name == names[c] }); {
		case at >= 0:
			merged[at].Members = append(merged[at].Members, class.Members...)
			continue
		case class.Name != "":
		case class.Members[0].Text == lexicon.Number:
			class.Name = "NUMBER"
		default:
			class.Name, class.Named = class.Members[0].Text+"/"+class.Members[1].Text+"/…", false
			// One field, so that a template can be taken apart at its spaces.
			class.Name = strings.ReplaceAll(class.Name, " ", "_")
		}
		merged = append(merged, class)
	}
	s.Classes = merged
}

// featureNames gives each class the name of the dimensions that mark it, if any do: they are on in
// most of its members, and off in nearly all words outside classes, as no dense vector's are.
func (s *Set) featureNames() []string {
	const (
		minInside  = 0.5
		maxOutside = 0.1
	)
	names := make([]string, len(s.Classes))
	named := slices.DeleteFunc(slices.Clone(s.batch.Features), func(f sdk.Features) bool { return len(f.Names) == 0 })
	if len(named) == 0 {
		return names
	}
	pieces := make([][]piece, len(s.sample))
	for i, at := range s.sample {
		pieces[i] = s.read(&s.batch.Utterances[at])
	}
	best := make([]float64, len(s.Classes))
	for _, features := range named {
		// Row 0 is for the words outside classes, and the last column counts all of a row's words.
		on := make([][]float64, len(s.Classes)+1)
		for i := range on {
			on[i] = make([]float64, len(features.Names)+1)
		}
		// A member counts once, or a library with a town called Show Low would make "show" a city.
		counted := map[place]bool{}
		for i, at := range s.sample {
			for _, p := range pieces[i] {
				if p.class >= 0 && counted[p.place] {
					continue
				}
				counted[p.place] = true
				sums := on[p.class+1]
				sums[len(features.Names)]++
				for d, value := range features.Row(s.batch.Utterances[at].First + p.first)[:len(features.Names)] {
					if value != 0 {
						sums[d]++
					}
				}
			}
		}
		share := func(row, d int) float64 { return on[row][d] / max(1, on[row][len(features.Names)]) }
		for c := range s.Classes {
			for d, name := range features.Names {
				if inside := share(c+1, d); inside > max(minInside, best[c]) && share(0, d) < maxOutside {
					names[c], best[c] = className(name), inside
				}
			}
		}
	}
	return names
}

// className turns a dimension's name, such as "city_name_1", into "CITY".
func className(dimension string) string {
	name := strings.TrimSuffix(strings.TrimSuffix(dimension, "_1"), "_2")
	return strings.ToUpper(strings.Join(strings.Fields(strings.TrimSuffix(name, "_name")), "_"))
}
