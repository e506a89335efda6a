package suite

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/nluhost/nluhost/framework/internal/score"
	"github.com/nluhost/nluhost/framework/internal/suggest"
	"github.com/nluhost/nluhost/framework/internal/yamlpos"
	"github.com/nluhost/nluhost/framework/nlu"
)

// everyLabel stands for each label of the test data.
const everyLabel = "*"

// limit is a bound on the scores that a name stands for.
type limit struct {
	at nlu.Source
	gauge
	value float64
}

// gauge is a score's path in the JSON that eval prints: an overall metric, or a measure of one label.
// The zero gauge stands for every overall score of which more is better.
type gauge struct {
	metric                  score.Metric
	section, label, measure string
}

func (g gauge) String() string {
	if g.section == "" {
		return string(g.metric)
	}
	return g.section + ".labels." + g.label + "." + g.measure
}

func gaugeNamed(name string) (gauge, error) {
	section, rest, perLabel := strings.Cut(name, ".labels.")
	if !perLabel {
		metric, err := score.MetricNamed(name)
		if err != nil {
			return gauge{}, fmt.Errorf("%w (a label's score is named like intents.labels.greet.recall)", err)
		}
		return gauge{metric: metric}, nil
	}
	// Labels hold dots too, so the measure is what follows the last.
	dot := strings.LastIndexByte(rest, '.')
	g := gauge{section: section, label: rest[:max(dot, 0)], measure: rest[dot+1:]}
	if !slices.Contains([]string{"intents", "slots"}, section) || g.label == "" ||
		!slices.Contains([]string{"precision", "recall", "f1"}, g.measure) {
		return g, fmt.Errorf("there is no score %q; "+
			"write intents.labels.LABEL or slots.labels.LABEL, then .precision, .recall or .f1", name)
	}
	return g, nil
}

// limits reads a map from scores to bounds. A name may be written with dots or as nested maps.
func (r *reader) limits(node *yaml.Node, what string) []limit {
	var limits []limit
	var walk func(node *yaml.Node, prefix string)
	walk = func(node *yaml.Node, prefix string) {
		if yamlpos.IsNull(node) || node.Kind == yaml.MappingNode && len(node.Content) == 0 {
			r.Fail(node, "%s names no score; add one, such as slots.f1, or remove it", what)
			return
		}
		for key, value := range r.Entries(node, what) {
			if name := prefix + key.Value; value.Kind == yaml.MappingNode {
				walk(value, name+".")
			} else if g, err := gaugeNamed(name); err != nil {
				r.Fail(key, "%v", err)
			} else {
				limits = append(limits, limit{r.At(key), g, r.share(value, name)})
			}
		}
	}
	walk(node, "")
	return limits
}

func (g gauge) labels(s *score.Scores) map[string]score.Counts {
	if g.section == "intents" {
		return s.Intents.Labels
	}
	return s.Slots.Labels
}

// read gives the score of a gauge that expand returned.
func (g gauge) read(s *score.Scores) float64 {
	switch counts := g.labels(s)[g.label]; g.measure {
	case "precision":
		return counts.Precision
	case "recall":
		return counts.Recall
	case "f1":
		return counts.F1
	}
	return g.metric.Of(s.Tally)
}

// expand returns the single scores that a gauge stands for. It is an error if the test behind s
// cannot measure any of them.
func (g gauge) expand(s *score.Scores) ([]gauge, error) {
	if g == (gauge{}) {
		var all []gauge
		for _, metric := range score.Metrics() {
			if metric != score.FallbackRate && metric.Measurable(s.Tally) {
				all = append(all, gauge{metric: metric})
			}
		}
		return all, nil
	}
	if g.section == "" {
		if !g.metric.Measurable(s.Tally) {
			return nil, unmeasurable(g)
		}
		return []gauge{g}, nil
	}
	labels := g.labels(s)
	tested := slices.DeleteFunc(slices.Sorted(maps.Keys(labels)), func(label string) bool {
		return labels[label].Support == 0
	})
	switch {
	case len(tested) == 0:
		return nil, unmeasurable(g)
	case slices.Contains(tested, g.label):
		return []gauge{g}, nil
	case g.label != everyLabel:
		return nil, fmt.Errorf("%s: the test data has no example of %q; %s", g, g.label, suggest.Hint(g.label, tested))
	}
	all := make([]gauge, len(tested))
	for i, label := range tested {
		all[i] = gauge{section: g.section, label: label, measure: g.measure}
	}
	return all, nil
}

func unmeasurable(g gauge) error {
	if strings.HasPrefix(g.String(), "slots") {
		return fmt.Errorf("%s cannot be measured, since the test data has no annotated slots", g)
	}
	return fmt.Errorf("%s cannot be measured, since the test data or the model has no intents", g)
}

// resolve gives a limit for each single score. One that names a label overrules a wildcard's.
func resolve(limits []limit, s *score.Scores) ([]limit, error) {
	named := map[gauge]bool{}
	for _, l := range limits {
		named[l.gauge] = true
	}
	var single []limit
	var errs []error
	for _, l := range limits {
		gauges, err := l.expand(s)
		if err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", l.at, err))
		}
		for _, g := range gauges {
			if g == l.gauge || !named[g] {
				single = append(single, limit{l.at, g, l.value})
			}
		}
	}
	return single, errors.Join(errs...)
}
