package main

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/plotutil"
	"gonum.org/v1/plot/vg"
)

// review scores builtin:pretrained on what the simulated reviewer makes of each budget, beside as many labels drawn
// at random, and plots both. Each is run once.
func (b *bench) review() {
	curves := plot.New()
	curves.X.Label.Text, curves.Y.Label.Text = "utterances read", "intent accuracy on the test split, %"
	curves.Add(plotter.NewGrid())
	var ticks plot.ConstantTicks
	for n, corpus := range []string{"CLINC150", "HWU64"} {
		if !must(regexp.Compile(b.only)).MatchString(corpus) {
			continue
		}
		name := "corpus:" + strings.ToLower(corpus)
		rows := strings.Split(strings.TrimSpace(string(b.rows(name+"/train"))), "\n")
		rand.New(rand.NewPCG(1, 0)).Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
		var reviewed, random plotter.XYs
		for _, budget := range map[string][]int{"CLINC150": {300, 500, 1000, 1500}, "HWU64": {300, 500, 1000}}[corpus] {
			score := func(data string) plotter.XY {
				model := b.path("review.nlu")
				output(b.nluhost("train", "-c", "builtin:pretrained", "--data", data, "-o", model))
				return plotter.XY{X: float64(budget), Y: 100 * b.score(model, name+"/test").Intents.Accuracy}
			}
			data := b.path("reviewed.yml")
			output(b.nluhost("review", "-c", "builtin:pretrained", "--simulate", name+"/train", "--budget",
				strconv.Itoa(budget), "-o", data))
			ours, theirs := score(data), score(b.write("random.jsonl", budget, func(i int) string { return rows[i] }))
			fmt.Printf("| %s, %d read: intent accuracy (labels drawn at random) | %.2f | %.2f | |\n",
				corpus, budget, ours.Y, theirs.Y)
			reviewed, random = append(reviewed, ours), append(random, theirs)
			ticks = append(ticks, plot.Tick{Value: ours.X, Label: strconv.Itoa(budget)})
		}
		for dashes, points := range []plotter.XYs{reviewed, random} {
			line, dots, err := plotter.NewLinePoints(points)
			check(err)
			line.Color, line.Width, line.Dashes = plotutil.DarkColors[2*n], 1.5, plotutil.Dashes(dashes)
			dots.Color = line.Color
			curves.Add(line, dots)
			curves.Legend.Add(corpus+[]string{", reviewed", ", random lines"}[dashes], line)
		}
	}
	curves.X.Tick.Marker, curves.Y.Max = ticks, 100
	if b.curve != "" {
		check(curves.Save(16*vg.Centimeter, 9*vg.Centimeter, b.curve))
	}
}
