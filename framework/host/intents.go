package host

import (
	"slices"
	"strings"

	"github.com/nluhost/nluhost/framework/internal/supervisor"
	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/sdk"
)

// decideIntent sets a frame's ranking and intent from the taggers' answers.
func (m *Model) decideIntent(frame *nlu.Frame, answers []*sdk.Answer, allowed []string) {
	ranking, answered := pool(answers)
	if !answered {
		return
	}
	// Data may hold examples of what to refuse, and then a tagger ranks that like any intent.
	refused := len(ranking) > 0 && ranking[0].Name == nlu.Fallback
	ranking = slices.DeleteFunc(ranking, func(i nlu.Intent) bool {
		return i.Name == nlu.Fallback || len(allowed) > 0 && !slices.Contains(allowed, i.Name)
	})
	if len(m.domain.Retrieval) > 0 {
		ranking, frame.Retrieval = m.domain.retrieve(ranking)
	}
	frame.Ranking = ranking[:min(len(ranking), nlu.MaxRanking)]
	limits := m.bundle.Fallback
	if refused || len(ranking) == 0 || ranking[0].Confidence < limits.Threshold ||
		len(ranking) > 1 && ranking[0].Confidence-ranking[1].Confidence < limits.Ambiguity {
		frame.Intent = nlu.Intent{Name: nlu.Fallback, Confidence: limits.Threshold}
	} else {
		frame.Intent = ranking[0]
	}
}

// pool averages the rankings of the taggers that say anything about intents.
func pool(answers []*sdk.Answer) (ranking []nlu.Intent, answered bool) {
	voters := 0
	for _, a := range answers {
		if len(a.Intents) == 0 && a.None == 0 {
			continue
		}
		// The order stands even where None is 1, so that the best guess is still known.
		for i := range a.Intents {
			a.Intents[i].Confidence *= max(1-a.None, 1e-9)
		}
		if voters++; voters == 1 {
			ranking = a.Intents
			continue
		}
		for _, intent := range a.Intents {
			ranking = addTo(ranking, intent)
		}
	}
	if voters > 1 {
		for i := range ranking {
			ranking[i].Confidence /= float64(voters)
		}
		slices.SortFunc(ranking, supervisor.BestFirst)
	}
	return ranking, voters > 0
}

func addTo(ranking []nlu.Intent, intent nlu.Intent) []nlu.Intent {
	if i := slices.IndexFunc(ranking, func(other nlu.Intent) bool { return other.Name == intent.Name }); i >= 0 {
		ranking[i].Confidence += intent.Confidence
		return ranking
	}
	return append(ranking, intent)
}

// retrievalIntent returns "faq" for "faq/hours", if that is a retrieval intent.
func (d *domain) retrievalIntent(label string) (string, bool) {
	intent, _, cut := strings.Cut(label, "/")
	return intent, cut && has(d.Retrieval, intent)
}

// retrieve folds the sub-labels of each retrieval intent into one entry of the ranking.
func (d *domain) retrieve(labels []nlu.Intent) ([]nlu.Intent, *nlu.Retrieval) {
	var ranking []nlu.Intent
	r := &nlu.Retrieval{Intents: d.Retrieval}
	for _, label := range labels {
		intent, ok := d.retrievalIntent(label.Name)
		if !ok {
			ranking = addTo(ranking, label)
			continue
		}
		ranking = addTo(ranking, nlu.Intent{Name: intent, Confidence: label.Confidence})
		i := slices.IndexFunc(r.Choices, func(c nlu.Choice) bool { return c.Intent == intent })
		if i < 0 {
			i, r.Choices = len(r.Choices), append(r.Choices, nlu.Choice{Intent: intent, Responses: d.Responses[label.Name]})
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
	slices.SortFunc(ranking, supervisor.BestFirst)
	return ranking, r
}
