package compare

import (
	"io"
	"slices"

	"github.com/nluhost/nluhost/framework/internal/report"
	"github.com/nluhost/nluhost/framework/internal/score"
)

// Page is the name of the page among a result's Files.
const Page = "compare.html"

// Files returns the result as a page, as a plot and as JSON.
func (r *Result) Files() report.Folder {
	plot := r.plot()
	return report.Folder{
		Page:           func(w io.Writer) error { return report.WriteComparison(w, plot, r.pageTables()) },
		"compare.svg":  plot.WriteSVG,
		"compare.png":  plot.WritePNG,
		"compare.json": report.JSON(r),
	}
}

// pageTables leads with the ranking, and that with its verdicts, which a phone would otherwise not show.
func (r *Result) pageTables() []report.Table {
	ranking := r.rankTable()
	if last := len(ranking.Rows[0]) - 1; ranking.Rows[0][last] == "verdict" {
		for i, row := range ranking.Rows {
			ranking.Rows[i] = slices.Concat(row[:1], row[last:], row[1:last])
		}
	}
	return []report.Table{ranking, r.scoreTable(), r.costTable()}
}

func (r *Result) plot() report.Figure {
	contenders := make([]report.Contender, len(r.Configs))
	for place, i := range r.ranked() {
		e := r.Configs[i]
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
		contenders[place] = c
	}
	return report.ComparisonPlot(r.Metric.Title(), []string{"training, s", "latency, ms", "size, MB"}, contenders)
}
