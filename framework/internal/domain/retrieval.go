package domain

import (
	"slices"
	"strings"

	"github.com/nluhost/nluhost/framework/nlu"
)

// retrievalIntent returns "faq" for "faq/hours", if that is a retrieval intent.
func (d *Domain) retrievalIntent(label string) (string, bool) {
	intent, _, cut := strings.Cut(label, "/")
	return intent, cut && has(d.Retrieval, intent)
}

// IsResponse reports whether a label is one of a retrieval intent's.
func (d *Domain) IsResponse(label string) bool {
	_, ok := d.retrievalIntent(label)
	return ok
}

// Retrieve folds the sub-labels of each retrieval intent into one entry of the ranking.
func (d *Domain) Retrieve(labels []nlu.Intent) ([]nlu.Intent, *nlu.Retrieval) {
	var ranking []nlu.Intent
	r := &nlu.Retrieval{Intents: d.Retrieval}
	for _, label := range labels {
		intent, ok := d.retrievalIntent(label.Name)
		if !ok {
			ranking = nlu.AddIntent(ranking, label)
			continue
		}
		ranking = nlu.AddIntent(ranking, nlu.Intent{Name: intent, Confidence: label.Confidence})
		i := slices.IndexFunc(r.Choices, func(c nlu.Choice) bool { return c.Intent == intent })
		if i < 0 {
			i = len(r.Choices)
			r.Choices = append(r.Choices, nlu.Choice{Intent: intent, Responses: d.Responses[label.Name]})
		}
		r.Choices[i].Ranking = append(r.Choices[i].Ranking, label)
	}
	for _, choice := range r.Choices {
		total := 0.0
		for _, label := range choice.Ranking {
			total += label.Confidence
		}
		for i := range choice.Ranking {
			if total > 0 {
				choice.Ranking[i].Confidence /= total
			}
		}
	}
	slices.SortFunc(ranking, nlu.BestFirst)
	return ranking, r
}

// AllowedLabels lists the allowed intents in order and once each. It adds "faq/hours" and the like
// where "faq" is allowed, since taggers know those.
func (d *Domain) AllowedLabels(allowed []string) []string {
	allowed = slices.Compact(slices.Sorted(slices.Values(allowed)))
	labels := slices.Clone(allowed)
	if len(d.Retrieval) == 0 {
		return labels
	}
	for _, label := range d.Intents {
		if intent, ok := d.retrievalIntent(label); ok && has(allowed, intent) && !has(allowed, label) {
			labels = append(labels, label)
		}
	}
	slices.Sort(labels)
	return labels
}
