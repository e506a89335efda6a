package host

import (
	"slices"

	"github.com/nluhost/nluhost/framework/internal/dialogue"
	"github.com/nluhost/nluhost/framework/internal/wire"
	"github.com/nluhost/nluhost/framework/nlu"
)

// leastInScope keeps a ranking's order where a tagger is sure that no intent fits.
const leastInScope = 1e-9

// decideIntent sets a frame's ranking and intent from the taggers' answers.
func (m *Model) decideIntent(frame *nlu.Frame, answers []*wire.Answer, known nlu.Context) {
	ranking, answered := pool(answers, m.weights)
	if !answered {
		return
	}
	// Data may hold examples of what to refuse, and then a tagger ranks that like any intent.
	refused := len(ranking) > 0 && ranking[0].Name == nlu.Fallback
	ranking = slices.DeleteFunc(ranking, func(i nlu.Intent) bool {
		return i.Name == nlu.Fallback || len(known.Intents) > 0 && !slices.Contains(known.Intents, i.Name)
	})
	if len(known.ExpectedIntents) > 0 {
		dialogue.Favour(ranking, known.ExpectedIntents)
	}
	if len(m.domain.Retrieval) > 0 {
		ranking, frame.Retrieval = m.domain.Retrieve(ranking)
	}
	m.chooseIntent(frame, ranking, refused)
}

// chooseIntent answers with the best of a ranking, or with the fallback.
func (m *Model) chooseIntent(frame *nlu.Frame, ranking []nlu.Intent, refused bool) {
	frame.Ranking = ranking[:min(len(ranking), nlu.MaxRanking)]
	limits := m.limitsFor(frame)
	if refused || len(ranking) == 0 || ranking[0].Confidence < limits.Threshold ||
		len(ranking) > 1 && ranking[0].Confidence-ranking[1].Confidence < limits.Ambiguity {
		frame.Intent = nlu.Intent{Name: nlu.Fallback, Confidence: limits.Threshold}
	} else {
		frame.Intent = ranking[0]
	}
}

// pool averages, by their weights, the rankings of the taggers that say anything about intents.
func pool(answers []*wire.Answer, weights []float64) (ranking []nlu.Intent, answered bool) {
	total := 0.0
	for t, a := range answers {
		if ranks(a) {
			total += weights[t]
		}
	}
	voters := 0
	for t, a := range answers {
		if !ranks(a) {
			continue
		}
		for i := range a.Intents {
			a.Intents[i].Confidence *= max(1-a.None, leastInScope) * (weights[t] / total)
		}
		voters++
		if voters == 1 {
			ranking = a.Intents
			continue
		}
		for _, intent := range a.Intents {
			ranking = nlu.AddIntent(ranking, intent)
		}
	}
	if voters > 1 {
		slices.SortFunc(ranking, nlu.BestFirst)
	}
	return ranking, voters > 0
}

func ranks(a *wire.Answer) bool { return len(a.Intents) > 0 || a.None != 0 }
