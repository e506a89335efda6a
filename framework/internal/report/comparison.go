package report

import (
	"cmp"
	"io"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Table is rows of text, of which the first is the header, and remarks on them.
type Table struct {
	Title string
	Rows  [][]string
	Notes []string
}

// WriteComparison writes the page of a comparison.
func WriteComparison(w io.Writer, plot Figure, tables []Table) error {
	return writePage(w, "comparison.html", "Comparison of configs", map[string]any{"Plot": plot, "Tables": tables})
}

// Contender is a row of a comparison's plot. Scores run from 0 to 1, and Runs is empty if it has none.
type Contender struct {
	Name            string
	Mean, Low, High float64
	Runs            []float64
	// Worse marks one that is behind the best by more than noise.
	Worse bool
	// Published is 0 where there is no such figure.
	Published float64
	// Costs has a value for each of the plot's cost titles.
	Costs []float64
}

// ComparisonPlot draws each contender's score with its interval and its runs, then a bar for each cost. The
// narrow drawing leaves the costs out.
func ComparisonPlot(metric string, costs []string, contenders []Contender) Figure {
	const rowHeight, scoreWidth, costWidth, gap = 22, 300, 100, 30
	names, low, high := make([]string, len(contenders)), 1.0, 0.0
	for i, c := range contenders {
		// Paths differ at their ends.
		names[i] = c.Name
		if name, most := []rune(c.Name), mostLabel-len("#99 "); len(name) > most {
			names[i] = "…" + string(name[len(name)-most+1:])
		}
		if len(c.Runs) > 0 {
			low = min(low, c.Low, slices.Min(c.Runs), cmp.Or(c.Published, 1))
			high = max(high, c.High, slices.Max(c.Runs), c.Published)
		}
	}
	if low >= high {
		low, high = 0, 1
	}
	names, needsKey := numbered(names)
	left, top := 24+widthOf(names), chartBottom+rowHeight*vg.Length(len(contenders))
	row := func(i int) vg.Length { return top - rowHeight*(vg.Length(i)+0.5) }
	wide := Drawing{left + scoreWidth + (costWidth+gap)*vg.Length(len(costs)) + 24, top + 22, func(p *painter) error {
		if needsKey && !p.anyScript {
			p.write(keyNote, 12, top+12, leftAligned, 0, hullColor)
		}
		x := newAxis(metric+", %", 100*low, 100*high, 6, left, left+scoreWidth)
		p.across(x, chartBottom, top)
		for i, c := range contenders {
			p.write(names[i], left-10, row(i), rightAligned, 0, inkColor)
			if len(c.Runs) > 0 {
				p.estimate(c, x, row(i))
			}
		}
		for k, title := range costs {
			most := slices.MaxFunc(contenders, func(a, b Contender) int { return cmp.Compare(a.Costs[k], b.Costs[k]) }).Costs[k]
			x = newAxis(title, 0, most, 3, x.end+gap, x.end+gap+costWidth)
			p.across(x, chartBottom, top)
			for i, c := range contenders {
				p.box(x.start, row(i)-5, max(x.start+1, x.at(c.Costs[k])), row(i)+5, hullColor)
			}
		}
		return nil
	}}
	return Figure{wide, narrowComparison(metric, names, contenders, low, high)}
}

// narrowComparison puts each name above its score.
func narrowComparison(metric string, names []string, contenders []Contender, low, high float64) Drawing {
	const rowHeight, margin = 36, 20
	top := chartBottom + rowHeight*vg.Length(len(contenders))
	return Drawing{narrowWidth, top + 10, func(p *painter) error {
		x := newAxis(metric+", %", 100*low, 100*high, 5, margin, narrowWidth-margin)
		p.across(x, chartBottom, top)
		for i, c := range contenders {
			y := top - rowHeight*vg.Length(i)
			p.write(names[i], margin+3, y-9, leftAligned, 0, inkColor)
			if len(c.Runs) > 0 {
				p.estimate(c, x, y-24)
			}
		}
		return nil
	}}
}

func (p *painter) estimate(c Contender, x axis, y vg.Length) {
	ink := rightColor
	if c.Worse {
		ink = hullColor
	}
	p.line(x.at(100*c.Low), y, x.at(100*c.High), y, 1.6, ink)
	for _, run := range c.Runs {
		p.line(x.at(100*run), y-6, x.at(100*run), y+6, 0.6, ink)
	}
	p.dot(x.at(100*c.Mean), y, 3.5, ink)
	if c.Published > 0 {
		p.DrawGlyphNoClip(draw.GlyphStyle{Color: wrongColor, Radius: 4, Shape: draw.CrossGlyph{}},
			vg.Point{X: x.at(100 * c.Published), Y: y})
	}
}
