package rasareport

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"

	"github.com/nluhost/nluhost/framework/internal/score"
)

// mostConfusions is how many labels Rasa lists under confused_with.
const mostConfusions = 3

// confusion counts how often each wanted label got each predicted one.
type confusion map[string]map[string]int

func (c confusion) add(wanted, predicted string) {
	if c[wanted] == nil {
		c[wanted] = map[string]int{}
	}
	c[wanted][predicted]++
}

type row struct {
	Precision    float64        `json:"precision"`
	Recall       float64        `json:"recall"`
	F1           float64        `json:"f1-score"`
	Support      int            `json:"support"`
	ConfusedWith map[string]int `json:"confused_with,omitzero"`
}

func rowOf(c score.Counts) row { return row{c.Precision, c.Recall, c.F1, c.Support, nil} }

// include adds a label's row to an average, with the given weight.
func (r *row) include(label row, weight float64) {
	r.Precision += weight * label.Precision
	r.Recall += weight * label.Recall
	r.F1 += weight * label.F1
	r.Support += label.Support
}

func (r *row) divide(by int) {
	if by > 0 {
		r.Precision, r.Recall, r.F1 = r.Precision/float64(by), r.Recall/float64(by), r.F1/float64(by)
	}
}

// classes is scikit-learn's classification report, over the wanted labels, as Rasa extends it.
type classes struct {
	labels                 map[string]row
	accuracy               float64
	micro, macro, weighted row
}

// classes leaves out the empty label, which stands for none, from everything but the accuracy.
func (c confusion) classes() classes {
	counts := map[string]score.Counts{}
	var all score.Counts
	for wanted, predictions := range c {
		for predicted, n := range predictions {
			counts[wanted] = counts[wanted].Plus(n, 0, 0)
			counts[predicted] = counts[predicted].Plus(0, n, 0)
			all = all.Plus(n, 0, 0)
		}
		counts[wanted] = counts[wanted].Plus(0, 0, predictions[wanted])
		all = all.Plus(0, 0, predictions[wanted])
	}
	r := classes{labels: map[string]row{}, accuracy: all.Recall}
	var micro score.Counts
	for _, label := range slices.Sorted(maps.Keys(c)) {
		if label == "" {
			continue
		}
		n := counts[label]
		micro = micro.Plus(n.Support, n.Found, n.Correct)
		scores := rowOf(n)
		scores.ConfusedWith = c.mistakes(label)
		r.labels[label] = scores
		r.macro.include(scores, 1)
		r.weighted.include(scores, float64(n.Support))
	}
	r.micro = rowOf(micro)
	r.macro.divide(len(r.labels))
	r.weighted.divide(micro.Support)
	return r
}

// mistakes returns the labels that one is most often taken for.
func (c confusion) mistakes(wanted string) map[string]int {
	counts := c[wanted]
	others := slices.DeleteFunc(slices.Collect(maps.Keys(counts)), func(label string) bool {
		return label == wanted || label == ""
	})
	slices.SortFunc(others, func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
	top := map[string]int{}
	for _, label := range others[:min(len(others), mostConfusions)] {
		top[label] = counts[label]
	}
	return top
}

// MarshalJSON puts the averages among the labels, as Rasa does.
func (r classes) MarshalJSON() ([]byte, error) {
	all := map[string]any{}
	for label, scores := range r.labels {
		all[label] = scores
	}
	all["accuracy"], all["micro avg"], all["macro avg"], all["weighted avg"] = r.accuracy, r.micro, r.macro, r.weighted
	return json.Marshal(all)
}
