package server

import (
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/common/expfmt"
	"github.com/valyala/fasthttp"
)

// metrics has no label that a request can choose, so their number is bounded.
type metrics struct {
	registry                *prometheus.Registry
	answers                 answerMetrics
	requests, loads, unsure *prometheus.CounterVec
	seconds                 *prometheus.HistogramVec
	utterances, fallbacks   prometheus.Counter
	unlogged                prometheus.Counter
	unrouted                meter
}

func newMetrics(s *Server) *metrics {
	m := &metrics{registry: prometheus.NewRegistry()}
	m.registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	add := promauto.With(m.registry)
	m.requests = add.NewCounterVec(prometheus.CounterOpts{Name: "nluhost_requests_total", Help: "Requests answered."},
		[]string{"route", "code"})
	const firstBucket, bucketFactor, buckets = 50e-6, 3, 12
	m.seconds = add.NewHistogramVec(prometheus.HistogramOpts{
		Name: "nluhost_request_seconds", Help: "Time to answer a request.",
		Buckets: prometheus.ExponentialBuckets(firstBucket, bucketFactor, buckets),
	}, []string{"route"})
	m.utterances = add.NewCounter(prometheus.CounterOpts{Name: "nluhost_utterances_total", Help: "Utterances answered."})
	m.fallbacks = add.NewCounter(prometheus.CounterOpts{
		Name: "nluhost_fallbacks_total", Help: "Utterances answered with nlu_fallback.",
	})
	m.unlogged = add.NewCounter(prometheus.CounterOpts{
		Name: "nluhost_unlogged_total", Help: "Answers left out of the utterance log because its reader fell behind.",
	})
	m.unsure = add.NewCounterVec(prometheus.CounterOpts{
		Name: "nluhost_unsure_total", Help: "Answers for the log of unsure ones: written, dropped or failed.",
	}, []string{"result"})
	m.answers = newAnswerMetrics(add)
	m.loads = add.NewCounterVec(prometheus.CounterOpts{
		Name: "nluhost_model_loads_total", Help: "Attempts to load a model.",
	}, []string{"result"})
	add.NewGaugeFunc(prometheus.GaugeOpts{
		Name: "nluhost_waiting_utterances", Help: "Utterances waiting for the model or in it.",
	}, func() float64 { return float64(s.short.waiting() + s.long.waiting() + s.batches.waiting()) })
	add.NewGaugeFunc(prometheus.GaugeOpts{
		Name: "nluhost_plugin_restarts", Help: "Times that the loaded models' plugins were started again.",
	}, func() float64 {
		restarts := 0
		for _, model := range s.models.running() {
			restarts += model.Restarts()
		}
		return float64(restarts)
	})
	m.unrouted = m.meter("other")
	return m
}

func (m *metrics) serve(ctx *fasthttp.RequestCtx) error {
	families, err := m.registry.Gather()
	if err != nil {
		return err
	}
	ctx.SetContentType(string(expfmt.NewFormat(expfmt.TypeTextPlain)))
	for _, family := range families {
		if _, err := expfmt.MetricFamilyToText(ctx, family); err != nil {
			return err
		}
	}
	return nil
}

// meter records one route's requests, with the labels of the usual answer looked up in advance.
type meter struct {
	requests *prometheus.CounterVec
	ok       prometheus.Counter
	seconds  prometheus.Observer
}

func (m *metrics) meter(route string) meter {
	requests := m.requests.MustCurryWith(prometheus.Labels{"route": route})
	return meter{requests, requests.WithLabelValues("200"), m.seconds.WithLabelValues(route)}
}

func (m meter) record(status int, took time.Duration) {
	if status == fasthttp.StatusOK {
		m.ok.Inc()
	} else {
		m.requests.WithLabelValues(strconv.Itoa(status)).Inc()
	}
	m.seconds.Observe(took.Seconds())
}
