package main

import (
	"fmt"
	"math/rand/v2"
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
	var curves []curve
	for _, corpus := range []string{"CLINC150", "HWU64"} {
		if !b.wanted(corpus) {
			continue
		}
		name := "corpus:" + strings.ToLower(corpus)
		rows := strings.Split(strings.TrimSpace(string(b.rows(name+"/train"))), "\n")
		rand.New(rand.NewPCG(1, 0)).Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
		c := curve{corpus: corpus}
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
			c.reviewed, c.random = append(c.reviewed, ours), append(c.random, theirs)
		}
		curves = append(curves, c)
	}
	if b.curve != "" {
		plotCurves(b.curve, curves)
	}
}

// curve holds a corpus's accuracy by the number of labels.
type curve struct {
	corpus           string
	reviewed, random plotter.XYs
}

func plotCurves(path string, curves []curve) {
	p := plot.New()
	p.X.Label.Text, p.Y.Label.Text = "utterances read", "intent accuracy, %"
	p.Add(plotter.NewGrid())
	var ticks plot.ConstantTicks
	for n, c := range curves {
		for dashes, points := range []plotter.XYs{c.reviewed, c.random} {
			line, dots, err := plotter.NewLinePoints(points)
			check(err)
			line.Color, line.Width, line.Dashes = plotutil.DarkColors[2*n], 1.5, plotutil.Dashes(dashes)
			dots.Color = line.Color
			p.Add(line, dots)
			p.Legend.Add(c.corpus+[]string{", reviewed", ", random lines"}[dashes], line)
		}
		for _, point := range c.reviewed[min(len(ticks), len(c.reviewed)):] {
			ticks = append(ticks, plot.Tick{Value: point.X, Label: fmt.Sprint(point.X)})
		}
	}
	p.X.Tick.Marker, p.Y.Min, p.Y.Max = ticks, min(p.Y.Min, 70), 100
	check(p.Save(18*vg.Centimeter, 10*vg.Centimeter, path))
}
