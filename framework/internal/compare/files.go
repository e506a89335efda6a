package compare

import (
	"io"

	"github.com/nluhost/nluhost/framework/internal/report"
	"github.com/nluhost/nluhost/framework/internal/score"
)

// Page is the name of the page among a result's Files.
const Page = "compare.html"

// Files returns the result as a page, as a plot and as JSON.
func (r *Result) Files() report.Folder {
	plot := r.plot()
	return report.Folder{
		Page:           func(w io.Writer) error { return report.WriteComparison(w, plot, r.Tables()) },
		"compare.svg":  plot.WriteSVG,
		"compare.png":  plot.WritePNG,
		"compare.json": report.JSON(r),
	}
}

func (r *Result) plot() report.Drawing {
	contenders := make([]report.Contender, len(r.Configs))
	for i, e := range r.Configs {
		c := report.Contender{Name: e.Config, Costs: []float64{e.TrainSeconds, e.LatencyMedian, float64(e.Bytes) / 1e6}}
		if s := e.Scores[r.Metric]; s != nil {
			c.Mean, c.Low, c.High, c.Runs = s.Mean, s.Low, s.High, s.Runs
		}
		if d := r.behindBest(i); d != nil {
			c.Worse = d.Significant
		}
		if r.Metric == score.SlotF1 {
			c.Published = e.Published["f1"]
		}
		contenders[i] = c
	}
	return report.ComparisonPlot(r.Metric.Title(), []string{"training, s", "latency, ms", "size, MB"}, contenders)
}
