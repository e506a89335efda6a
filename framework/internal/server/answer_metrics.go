package server

import (
	"maps"
	"strings"
	"sync"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/nluhost/nluhost/framework/nlu"
)

const (
	// mostIntentLabels is how many intents of one model are counted apart: the first to be answered.
	mostIntentLabels = 500
	// otherIntent stands for the rest, and for a payload's intent that the model does not have.
	otherIntent = "(other)"
	// noIntent stands for a best guess that there is not.
	noIntent = "(none)"
)

// answerMetrics count what the models answer.
type answerMetrics struct {
	intents, fallbacks *prometheus.CounterVec
	confidence         *prometheus.HistogramVec
	info               *prometheus.GaugeVec
}

func newAnswerMetrics(add promauto.Factory) answerMetrics {
	byIntent := []string{"model", "intent"}
	return answerMetrics{
		intents: add.NewCounterVec(prometheus.CounterOpts{
			Name: "nluhost_intents_total", Help: "Utterances answered with an intent, and not with nlu_fallback.",
		}, byIntent),
		fallbacks: add.NewCounterVec(prometheus.CounterOpts{
			Name: "nluhost_intent_fallbacks_total", Help: "Utterances answered with nlu_fallback, by their best guess.",
		}, byIntent),
		confidence: add.NewHistogramVec(prometheus.HistogramOpts{
			Name: "nluhost_confidence", Help: "Confidence of the best guess, whether or not the model falls back.",
			Buckets: []float64{0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99},
		}, []string{"model"}),
		info: add.NewGaugeVec(prometheus.GaugeOpts{
			Name: "nluhost_model_info", Help: "1 for each model that is loaded.",
		}, []string{"model", "id"}),
	}
}

// answerMeter records the answers of one served model, through all its swaps.
type answerMeter struct {
	answerMetrics
	model       string
	confidences prometheus.Observer

	mu       sync.RWMutex
	byIntent map[string]intentCounters
}

type intentCounters struct{ answered, refused prometheus.Counter }

func (m answerMetrics) meter(model string) *answerMeter {
	return &answerMeter{
		answerMetrics: m, model: model, confidences: m.confidence.WithLabelValues(model),
		byIntent: map[string]intentCounters{},
	}
}

func (m *answerMeter) record(model *running, frame *nlu.Frame) {
	if frame.Intent.Name == "" {
		return
	}
	guess := noIntent
	if len(frame.Ranking) > 0 {
		guess = frame.Ranking[0].Name
		m.confidences.Observe(frame.Ranking[0].Confidence)
	}
	counters := m.counters(model, guess)
	if frame.Intent.Name == nlu.Fallback {
		counters.refused.Inc()
	} else {
		counters.answered.Inc()
	}
}

func (m *answerMeter) counters(model *running, intent string) intentCounters {
	m.mu.RLock()
	counters, ok := m.byIntent[intent]
	m.mu.RUnlock()
	if ok {
		return counters
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if intent != noIntent && (!model.has(intent) || len(m.byIntent) >= mostIntentLabels) {
		intent = otherIntent
	}
	if _, ok := m.byIntent[intent]; !ok {
		// A payload's intent is a part of its request's text, which a label would keep for ever.
		intent = strings.Clone(intent)
		m.byIntent[intent] = intentCounters{
			m.intents.WithLabelValues(m.model, intent), m.fallbacks.WithLabelValues(m.model, intent),
		}
	}
	return m.byIntent[intent]
}

// swapped forgets the intents that the next model, which may be nil, does not have.
func (m *answerMeter) swapped(next *running) {
	m.info.DeletePartialMatch(prometheus.Labels{"model": m.model})
	if next == nil {
		return
	}
	m.info.WithLabelValues(m.model, next.ID()).Set(1)
	m.mu.Lock()
	defer m.mu.Unlock()
	maps.DeleteFunc(m.byIntent, func(intent string, _ intentCounters) bool {
		gone := intent != otherIntent && intent != noIntent && !next.has(intent)
		if gone {
			m.intents.DeleteLabelValues(m.model, intent)
			m.fallbacks.DeleteLabelValues(m.model, intent)
		}
		return gone
	})
}
