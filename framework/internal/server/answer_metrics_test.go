package server

import (
	"fmt"
	"testing"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/nluhost/nluhost/framework/nlu"
)

func TestIntentLabelsAreBounded(t *testing.T) {
	registry, model := prometheus.NewRegistry(), &running{}
	meter := newAnswerMetrics(promauto.With(registry)).meter("bot")
	for i := range 3 * mostIntentLabels {
		model.intents = append(model.intents, fmt.Sprintf("intent%04d", i))
	}
	for _, name := range model.intents {
		intent := nlu.Intent{Name: name, Confidence: 1}
		meter.record(model, &nlu.Frame{Intent: intent, Ranking: []nlu.Intent{intent}})
	}
	families, err := registry.Gather()
	series, total := 0, 0.0
	for _, family := range families {
		for _, metric := range family.GetMetric() {
			if family.GetName() == "nluhost_intents_total" {
				series, total = series+1, total+metric.GetCounter().GetValue()
			}
		}
	}
	if err != nil || series != mostIntentLabels+1 || int(total) != len(model.intents) {
		t.Errorf("%d series count %v answers (%v)", series, total, err)
	}
}
