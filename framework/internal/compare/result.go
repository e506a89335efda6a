package compare

import (
	"slices"

	"github.com/nluhost/nluhost/framework/internal/score"
)

// Result is what a comparison found. Every score runs from 0 to 1.
type Result struct {
	// Metric is the score that the differences are about.
	Metric score.Metric `json:"metric"`
	// Jobs is how many models trained at once.
	Jobs    int     `json:"jobs"`
	Configs []Entry `json:"configs"`
	// Differences has every pair of configs that were scored on the same test.
	Differences []Difference `json:"differences"`
}

// Entry is one config's part of a Result.
type Entry struct {
	Config string `json:"config"`
	// Test says what was scored, and Examples how large that is.
	Test     string   `json:"test"`
	Examples int      `json:"examples"`
	Seeds    []uint64 `json:"seeds"`
	// Scores leaves out those that do not apply, such as intent accuracy for a model of slots alone.
	Scores    map[score.Metric]*Estimate `json:"scores"`
	Published map[string]float64         `json:"published,omitempty"`
	Cost
}

// Estimate is a score over several seeds.
type Estimate struct {
	Mean float64 `json:"mean"`
	// Spread is the standard deviation over the seeds.
	Spread float64 `json:"sd"`
	// Low and High bound the 95% confidence interval of the mean, over both texts and seeds.
	Low  float64   `json:"low"`
	High float64   `json:"high"`
	Runs []float64 `json:"runs"`
}

// Difference is how far one config is ahead of another.
type Difference struct {
	// Ahead and Behind are indexes of Result.Configs.
	Ahead  int     `json:"ahead"`
	Behind int     `json:"behind"`
	By     float64 `json:"by"`
	// Low and High bound the 95% confidence interval of By, for this pair taken alone.
	Low  float64 `json:"low"`
	High float64 `json:"high"`
	// P allows for the number of pairs. Significant means that it is below 0.05.
	P           float64 `json:"p"`
	Significant bool    `json:"significant"`
}

func summarise(contenders []*contender, metric score.Metric) *Result {
	r := &Result{Metric: metric, Differences: []Difference{}}
	for _, c := range contenders {
		r.Configs = append(r.Configs, c.entry())
	}
	if r.Metric == "" {
		r.Metric = r.broadestMetric()
	}
	var earlier []sample
	for i, c := range contenders {
		earlier = append(earlier, sampleOf(r.Metric, c.tallies))
		for j := range i {
			if r.comparable(i, j) {
				r.Differences = append(r.Differences, differenceOf(earlier, j, i))
			}
		}
	}
	ps := make([]*float64, len(r.Differences))
	for i := range ps {
		ps[i] = &r.Differences[i].P
	}
	holm(ps)
	for i := range r.Differences {
		r.Differences[i].Significant = r.Differences[i].P < alpha
	}
	return r
}

func (c *contender) entry() Entry {
	e := Entry{
		Config: c.config.Name, Test: c.testbed.test, Examples: len(c.testbed.examples),
		Scores: map[score.Metric]*Estimate{}, Published: c.config.Published,
	}
	var total score.Tally
	for seed, texts := range c.tallies {
		e.Seeds = append(e.Seeds, c.config.Seed+uint64(seed))
		total.Add(sum(texts))
	}
	for _, metric := range score.Metrics() {
		// Without intents a right sentence means less, and would flatter a model beside one that has them.
		if metric.Measurable(total) && (metric != score.SentenceAccuracy || total.Intents > 0) {
			s := sampleOf(metric, c.tallies)
			low, high := s.interval()
			e.Scores[metric] = &Estimate{s.mean(), s.spread(), low, high, s.runs}
		}
	}
	return e
}

func (r *Result) broadestMetric() score.Metric {
	everywhere := func(m score.Metric) bool {
		return !slices.ContainsFunc(r.Configs, func(e Entry) bool { return e.Scores[m] == nil })
	}
	switch intents, slots := everywhere(score.IntentAccuracy), everywhere(score.SlotF1); {
	case intents && slots:
		return score.SentenceAccuracy
	case intents:
		return score.IntentAccuracy
	}
	return score.SlotF1
}

func (r *Result) comparable(i, j int) bool {
	a, b := r.Configs[i], r.Configs[j]
	return a.Test == b.Test && a.Examples == b.Examples && a.Scores[r.Metric] != nil && b.Scores[r.Metric] != nil
}

func differenceOf(samples []sample, ahead, behind int) Difference {
	if samples[behind].mean() > samples[ahead].mean() {
		ahead, behind = behind, ahead
	}
	by := samples[ahead].mean() - samples[behind].mean()
	p, margin := pairedTest(samples[ahead], samples[behind])
	return Difference{Ahead: ahead, Behind: behind, By: by, Low: max(-1, by-margin), High: min(1, by+margin), P: p}
}
