package compare

import (
	"context"
	"slices"
	"time"
)

const (
	// Latency is that of so many single requests, or of as many as fit in the time.
	timedRequests = 500
	timingLimit   = 2 * time.Second
	warmUps       = 20
	// primeStride spreads the texts over a test that is sorted by intent.
	primeStride = 7919
)

// Cost is what a config takes to train, to run and to store.
type Cost struct {
	// TrainSeconds is the median over the runs, which share the cores unless Result.Jobs is 1.
	TrainSeconds float64 `json:"train_seconds"`
	// LatencyMedian and LatencyP95 are of one request at a time, in milliseconds.
	LatencyMedian float64 `json:"latency_ms"`
	LatencyP95    float64 `json:"latency_p95_ms"`
	// Bytes is the size of the model file.
	Bytes int64 `json:"size_bytes"`
}

type byteCounter int64

func (n *byteCounter) Write(p []byte) (int, error) {
	*n += byteCounter(len(p))
	return len(p), nil
}

func (c *contender) cost(ctx context.Context) (Cost, error) {
	var size byteCounter
	if err := c.first.Write(&size); err != nil {
		return Cost{}, err
	}
	model, err := c.host.Start(ctx, c.first)
	if err != nil {
		return Cost{}, err
	}
	defer model.Close()
	test := c.testbed.rounds[0][0].Test
	var latencies []time.Duration
	for i, began := 0, time.Now(); i < warmUps+timedRequests && (i == 0 || time.Since(began) < timingLimit); i++ {
		text, asked := test[i*primeStride%len(test)].Text, time.Now()
		if _, err := model.Parse(ctx, text); err != nil {
			return Cost{}, err
		}
		latencies = append(latencies, time.Since(asked))
	}
	latencies = latencies[min(warmUps, len(latencies)/2):]
	return Cost{
		quantile(c.training, 0.5), 1000 * quantile(latencies, 0.5), 1000 * quantile(latencies, 0.95), int64(size),
	}, nil
}

// quantile is in seconds.
func quantile(times []time.Duration, share float64) float64 {
	slices.Sort(times)
	return times[int(share*float64(len(times)))].Seconds()
}
