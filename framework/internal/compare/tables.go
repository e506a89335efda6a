package compare

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/nluhost/nluhost/framework/internal/report"
	"github.com/nluhost/nluhost/framework/internal/score"
)

// absent fills the cell of a score that a config does not have.
const absent = "-"

// Tables lays out the scores, the ranking and the costs.
func (r *Result) Tables() []report.Table {
	return []report.Table{r.scoreTable(), r.rankTable(), r.costTable()}
}

// table has a row for each config, and only the columns in which some config has a cell.
func (r *Result) table(title string, header []string, cells func(i int, e Entry) []string) report.Table {
	rows := [][]string{append([]string{"config"}, header...)}
	for i, e := range r.Configs {
		rows = append(rows, append([]string{e.Config}, cells(i, e)...))
	}
	for column := len(header); column > 0; column-- {
		if !slices.ContainsFunc(rows[1:], func(row []string) bool { return row[column] != absent }) {
			for i := range rows {
				rows[i] = slices.Delete(rows[i], column, column+1)
			}
		}
	}
	return report.Table{Title: title, Rows: rows}
}

func (r *Result) scoreTable() report.Table {
	header := []string{
		"token accuracy", "precision", "recall", "F1", "published F1", "intent accuracy", "sentence accuracy",
	}
	t := r.table("Scores", header, func(_ int, e Entry) []string {
		published := absent
		if f1, ok := e.Published["f1"]; ok {
			published = points(f1)
		}
		cell := func(m score.Metric) string { return e.Scores[m].cell() }
		return []string{
			cell(score.TokenAccuracy), cell(score.SlotPrecision), cell(score.SlotRecall), cell(score.SlotF1), published,
			cell(score.IntentAccuracy), cell(score.SentenceAccuracy),
		}
	})
	var tests []string
	users := map[string][]string{}
	for _, e := range r.Configs {
		test := fmt.Sprintf("Scored on %s (%d examples), with one seed", e.Test, e.Examples)
		if len(e.Seeds) > 1 {
			test = fmt.Sprintf("Scored on %s (%d examples): mean ± standard deviation over %d seeds",
				e.Test, e.Examples, len(e.Seeds))
		}
		users[test] = append(users[test], e.Config)
		if len(users[test]) == 1 {
			tests = append(tests, test)
		}
	}
	for _, test := range tests {
		if len(tests) > 1 {
			test += ", for " + strings.Join(users[test], ", ")
		}
		t.Notes = append(t.Notes, test+".")
	}
	return t
}

func (e *Estimate) cell() string {
	switch {
	case e == nil:
		return absent
	case len(e.Runs) == 1:
		return points(e.Mean)
	}
	return points(e.Mean) + " ± " + points(e.Spread)
}

func (r *Result) rankTable() report.Table {
	header := []string{r.Metric.Title(), "95% interval", "behind the best", "p", "verdict"}
	t := r.table("Ranking", header, func(i int, e Entry) []string {
		row := slices.Repeat([]string{absent}, len(header))
		s := e.Scores[r.Metric]
		if s == nil {
			return row
		}
		row[0], row[1] = points(s.Mean), points(s.Low)+" to "+points(s.High)
		switch d := r.behindBest(i); {
		case d != nil:
			row[2], row[3], row[4] = points(d.By), pValue(d.P), "within noise"
			if d.Significant {
				row[4] = "worse"
			}
		case slices.ContainsFunc(r.Differences, func(d Difference) bool { return d.Ahead == i }):
			row[4] = "best"
		}
		return row
	})
	given := slices.Clone(t.Rows[1:])
	for place, i := range r.ranked() {
		t.Rows[1+place] = given[i]
	}
	if len(r.Differences) > 0 {
		t.Notes = append(t.Notes,
			"p is the chance of so large a gap between equally good configs; below 0.05, the gap is more than noise.")
	} else if len(r.Configs) > 1 {
		t.Notes = append(t.Notes,
			fmt.Sprintf("No two configs have a %s on the same test data, so none are ranked.", r.Metric.Title()))
	}
	if slices.ContainsFunc(r.Configs, func(e Entry) bool { return len(e.Seeds) == 1 }) {
		t.Notes = append(t.Notes, "One seed cannot show how much training varies; add --seeds 3 to allow for that.")
	}
	return t
}

// ranked returns the configs' indexes, best first among those with one test.
func (r *Result) ranked() []int {
	order := make([]int, len(r.Configs))
	for i := range order {
		order[i] = i
	}
	firstWithTest := func(i int) int {
		return slices.IndexFunc(r.Configs, func(e Entry) bool { return e.Test == r.Configs[i].Test })
	}
	mean := func(i int) float64 {
		if s := r.Configs[i].Scores[r.Metric]; s != nil {
			return s.Mean
		}
		return -1
	}
	slices.SortStableFunc(order, func(a, b int) int {
		return cmp.Or(firstWithTest(a)-firstWithTest(b), cmp.Compare(mean(b), mean(a)))
	})
	return order
}

// behindBest returns how far a config is behind the best on its test, or nil if it is behind none.
func (r *Result) behindBest(config int) *Difference {
	var widest *Difference
	for i, d := range r.Differences {
		if d.Behind == config && (widest == nil || d.By > widest.By) {
			widest = &r.Differences[i]
		}
	}
	return widest
}

func (r *Result) costTable() report.Table {
	t := r.table("Cost", []string{"training", "latency", "95th percentile", "size"}, func(_ int, e Entry) []string {
		return []string{
			figure(e.TrainSeconds, "s"), figure(e.LatencyMedian, "ms"), figure(e.LatencyP95, "ms"),
			figure(float64(e.Bytes)/1e6, "MB"),
		}
	})
	if r.Jobs > 1 {
		t.Notes = append(t.Notes,
			fmt.Sprintf("%d models trained at a time; --jobs 1 times each alone. Latency is always timed alone.", r.Jobs))
	}
	return t
}

func points(share float64) string { return fmt.Sprintf("%.2f", 100*share) }

func pValue(p float64) string {
	if p < 0.001 {
		return "<0.001"
	}
	return fmt.Sprintf("%.3f", p)
}

// figure shows about three digits.
func figure(value float64, unit string) string {
	decimals := 3
	for limit := 1.0; value >= limit && decimals > 0; limit *= 10 {
		decimals--
	}
	return fmt.Sprintf("%.*f %s", decimals, value, unit)
}
