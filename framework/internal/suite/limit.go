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
	scorePath
	value float64
}

// scorePath is a score's path in the JSON that eval prints: an overall metric, or a measure of one label.
// The zero scorePath stands for every overall score of which more is better.
type scorePath struct {
	metric                  score.Metric
	section, label, measure string
}

func (p scorePath) String() string {
	if p.section == "" {
		return string(p.metric)
	}
	return p.section + ".labels." + p.label + "." + p.measure
}

func parseScorePath(name string) (scorePath, error) {
	section, rest, perLabel := strings.Cut(name, ".labels.")
	if !perLabel {
		metric, err := score.MetricNamed(name)
		if err != nil {
			return scorePath{}, fmt.Errorf("%w (a label's score is named like intents.labels.greet.recall)", err)
		}
		return scorePath{metric: metric}, nil
	}
	// Labels hold dots too, so the measure is what follows the last.
	dot := strings.LastIndexByte(rest, '.')
	p := scorePath{section: section, label: rest[:max(dot, 0)], measure: rest[dot+1:]}
	if !slices.Contains([]string{"intents", "slots"}, section) || p.label == "" ||
		!slices.Contains([]string{"precision", "recall", "f1"}, p.measure) {
		return p, fmt.Errorf("there is no score %q; "+
			"write intents.labels.LABEL or slots.labels.LABEL, then .precision, .recall or .f1", name)
	}
	return p, nil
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
			name := prefix + key.Value
			if value.Kind == yaml.MappingNode {
				walk(value, name+".")
			} else if p, err := parseScorePath(name); err != nil {
				r.Fail(key, "%v", err)
			} else {
				limits = append(limits, limit{r.At(key), p, r.share(value, name)})
			}
		}
	}
	walk(node, "")
	return limits
}

func (p scorePath) labels(s *score.Scores) map[string]score.Counts {
	if p.section == "intents" {
		return s.Intents.Labels
	}
	return s.Slots.Labels
}

// read gives the score of a scorePath that expand returned.
func (p scorePath) read(s *score.Scores) float64 {
	switch counts := p.labels(s)[p.label]; p.measure {
	case "precision":
		return counts.Precision
	case "recall":
		return counts.Recall
	case "f1":
		return counts.F1
	}
	return p.metric.Of(s.Tally)
}

// expand returns the single scores that a scorePath stands for. It is an error if the test behind s
// cannot measure any of them.
func (p scorePath) expand(s *score.Scores) ([]scorePath, error) {
	if p == (scorePath{}) {
		var all []scorePath
		for _, metric := range score.Metrics() {
			if metric != score.FallbackRate && metric.Measurable(s.Tally) {
				all = append(all, scorePath{metric: metric})
			}
		}
		return all, nil
	}
	if p.section == "" {
		if !p.metric.Measurable(s.Tally) {
			return nil, unmeasurable(p)
		}
		return []scorePath{p}, nil
	}
	labels := p.labels(s)
	tested := slices.DeleteFunc(slices.Sorted(maps.Keys(labels)), func(label string) bool {
		return labels[label].Support == 0
	})
	switch {
	case len(tested) == 0:
		return nil, unmeasurable(p)
	case slices.Contains(tested, p.label):
		return []scorePath{p}, nil
	case p.label != everyLabel:
		return nil, fmt.Errorf("%s: the test data has no example of %q; %s", p, p.label, suggest.Hint(p.label, tested))
	}
	all := make([]scorePath, len(tested))
	for i, label := range tested {
		all[i] = scorePath{section: p.section, label: label, measure: p.measure}
	}
	return all, nil
}

func unmeasurable(p scorePath) error {
	if strings.HasPrefix(p.String(), "slots") {
		return fmt.Errorf("%s cannot be measured, since the test data has no annotated slots", p)
	}
	return fmt.Errorf("%s cannot be measured, since the test data or the model has no intents", p)
}

// resolve gives a limit for each single score. One that names a label overrules a wildcard's.
func resolve(limits []limit, s *score.Scores) ([]limit, error) {
	named := map[scorePath]bool{}
	for _, l := range limits {
		named[l.scorePath] = true
	}
	var single []limit
	var errs []error
	for _, l := range limits {
		paths, err := l.expand(s)
		if err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", l.at, err))
		}
		for _, p := range paths {
			if p == l.scorePath || !named[p] {
				single = append(single, limit{l.at, p, l.value})
			}
		}
	}
	return single, errors.Join(errs...)
}
