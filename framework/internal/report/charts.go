package report

import (
	"cmp"
	"fmt"
	"image/color"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/nluhost/nluhost/framework/internal/score"
	"github.com/nluhost/nluhost/framework/nlu"
)

const (
	chartWidth, chartHeight = 560, 340
	chartLeft, chartBottom  = 58, 42
	// mostInMatrix is how many labels a confusion matrix can show and still be read.
	mostInMatrix = 40
	// characterWidth is enough for the usual character of a label.
	characterWidth = 5.6
)

// Histogram draws how sure the right predictions were, beside the wrong ones.
func Histogram(right, wrong []float64) Drawing {
	const bins = 20
	return Drawing{chartWidth, chartHeight, func(p *painter) error {
		var counts [2][bins]float64
		for kind, confidences := range [][]float64{right, wrong} {
			for _, confidence := range confidences {
				counts[kind][min(bins-1, int(confidence*bins))]++
			}
		}
		x := newAxis("confidence", 0, 1, 10, chartLeft, chartWidth-20)
		y := newAxis("predictions", 0, max(6, slices.Max(counts[0][:]), slices.Max(counts[1][:])), 6, chartBottom,
			chartHeight-32)
		p.grid(x, y)
		for kind, ink := range []color.Color{rightColor, wrongColor} {
			for bin, count := range counts[kind] {
				if count > 0 {
					const gap, bar = 0.1, 0.4 // shares of a bin
					left := (float64(bin) + gap + bar*float64(kind)) / bins
					p.box(x.at(left), y.start, x.at(left+bar/bins), max(y.start+1, y.at(count)), ink)
				}
			}
			left := chartLeft + 110*vg.Length(kind)
			p.box(left, chartHeight-21, left+10, chartHeight-11, ink)
			p.write([]string{fmt.Sprint(len(right), " right"), fmt.Sprint(len(wrong), " wrong")}[kind], left+15, chartHeight-16,
				leftAligned, 0, inkColor)
		}
		return nil
	}}
}

// ConfusionMatrix draws how often each wanted label got each predicted one. The empty label is none. If a
// PNG cannot show every label they are numbered, and it needs the SVG beside it as a key.
func ConfusionMatrix(counts map[string]map[string]int) (_ Drawing, needsKey bool) {
	const cell = 24
	labels, all := mostConfused(counts)
	names := slices.Clone(labels)
	for i, name := range names {
		names[i] = cmp.Or(name, "(none)")
	}
	names, needsKey = numbered(names)
	margin, side := 36+widthOf(names), cell*vg.Length(len(labels))
	width, height := margin+side+24, margin+side+24
	if needsKey {
		width, height = max(width, 24+widthOf([]string{keyNote})), height+14
	}
	return Drawing{width, height, func(p *painter) error {
		if needsKey && !p.anyScript {
			p.write(keyNote, 12, height-12, leftAligned, 0, hullColor)
		}
		if all > len(labels) {
			p.write(fmt.Sprintf("the %d most confused of %d labels", len(labels), all), margin, margin+side+12,
				leftAligned, 0, inkColor)
		}
		p.write("wanted", 14, margin+side/2, centred, math.Pi/2, hullColor)
		p.write("predicted", margin+side/2, 14, centred, 0, hullColor)
		for row, wanted := range labels {
			y, total := margin+side-cell*vg.Length(row+1), 0
			name := names[row]
			p.write(name, margin-5, y+cell/2, rightAligned, 0, inkColor)
			p.write(name, margin+cell*(vg.Length(row)+0.5), margin-5, rightAligned, math.Pi/2, inkColor)
			for _, n := range counts[wanted] {
				total += n
			}
			for column, predicted := range labels {
				x, n, ink := margin+cell*vg.Length(column), counts[wanted][predicted], wrongColor
				if n == 0 {
					p.box(x, y, x+cell-1, y+cell-1, hullFill)
					continue
				}
				if row == column {
					ink = rightColor
				}
				ink.A = uint8(50 + 90*n/total)
				p.box(x, y, x+cell-1, y+cell-1, ink)
				label := fmt.Sprint(n)
				if n >= 10000 {
					label = fmt.Sprint(n/1000, "k")
				}
				p.write(label, x+cell/2-0.5, y+cell/2, centred, 0, inkColor)
			}
		}
		return nil
	}}, needsKey
}

// mostConfused returns the labels that fit in a matrix, sorted, and how many there are in all.
func mostConfused(counts map[string]map[string]int) (labels []string, all int) {
	mistakes := map[string]int{}
	for wanted, predictions := range counts {
		for predicted, n := range predictions {
			if predicted == wanted {
				n = 0
			}
			mistakes[wanted] += n
			mistakes[predicted] += n
		}
	}
	labels = slices.Sorted(maps.Keys(mistakes))
	slices.SortStableFunc(labels, func(a, b string) int { return mistakes[b] - mistakes[a] })
	labels = labels[:min(len(labels), mostInMatrix)]
	slices.Sort(labels)
	return labels, len(mistakes)
}

// widthOf is about that of the longest label, for sizing a drawing.
func widthOf(labels []string) (width vg.Length) {
	for _, label := range labels {
		own := vg.Length(0)
		for _, r := range nlu.Slice(label, 0, mostLabel) {
			own += characterWidth
			if lacksGlyph(r) {
				own += textSize - characterWidth
			}
		}
		width = max(width, own)
	}
	return width
}

// coverageChart draws accuracy against coverage, and marks where the model stands now.
func coverageChart(curve []score.Cutoff, now score.Cutoff) Figure {
	paintOn := func(p *painter) error {
		least := 0.95
		for _, c := range append(slices.Clip(curve), now) {
			if c.Answered > 0 {
				least = min(least, c.Accuracy)
			}
		}
		x := newAxis("coverage: answered, % of all", 0, 100, int(p.Max.X/chartWidth*10), chartLeft, p.Max.X-20)
		y := newAxis("accuracy: right, % of answered", 100*least, 100, 6, chartBottom, p.Max.Y-20)
		p.grid(x, y)
		var points []vg.Point
		for i, c := range curve {
			// Points closer than a hair's breadth add only bytes.
			at := vg.Point{X: x.at(100 * c.Coverage), Y: y.at(100 * c.Accuracy)}
			if i == 0 || i == len(curve)-1 || at.X-points[len(points)-1].X > 0.5 {
				points = append(points, at)
			}
		}
		p.StrokeLines(draw.LineStyle{Color: rightColor, Width: 1.6}, points)
		if now.Answered > 0 {
			atX, atY, align, shift := x.at(100*now.Coverage), y.at(100*now.Accuracy), rightAligned, vg.Length(-8)
			if now.Coverage < 0.2 {
				align, shift = leftAligned, 8
			}
			p.dot(atX, atY, 4, wrongColor)
			p.write("this model", atX+shift, max(atY-9, y.start+8), align, 0, wrongColor)
		}
		return nil
	}
	return Figure{Drawing{chartWidth, chartHeight, paintOn}, Drawing{narrowWidth, narrowWidth * 4 / 5, paintOn}}
}
