package report

import (
	"fmt"
	"image/color"
	"math"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

const textSize = 10

var (
	inkColor   = color.NRGBA{0x1c, 0x23, 0x30, 0xff}
	gridColor  = color.NRGBA{0xdc, 0xe1, 0xe8, 0xff}
	rightColor = color.NRGBA{0x1f, 0x5f, 0xbf, 0xff}
	wrongColor = simplexColor
)

// An alignment is the share of a text's width that lies before its anchor.
type alignment vg.Length

const (
	leftAligned  alignment = 0
	centred      alignment = 0.5
	rightAligned alignment = 1
)

// write draws a line of text with its middle at the height of x, y, turned by an angle in radians.
func (p *painter) write(text string, x, y vg.Length, align alignment, angle float64, ink color.Color) {
	face := p.face(textSize)
	text, width := p.fit(text, face)
	p.Push()
	defer p.Pop()
	p.SetColor(ink)
	p.Translate(vg.Point{X: x, Y: y})
	if angle != 0 {
		p.Rotate(angle)
	}
	p.FillString(face, vg.Point{X: -vg.Length(align) * width, Y: -textSize / 3.0}, text)
}

func (p *painter) box(x0, y0, x1, y1 vg.Length, ink color.Color) {
	p.SetColor(ink)
	p.Fill(vg.Rectangle{Min: vg.Point{X: x0, Y: y0}, Max: vg.Point{X: x1, Y: y1}}.Path())
}

func (p *painter) line(x0, y0, x1, y1, width vg.Length, ink color.Color) {
	p.StrokeLine2(draw.LineStyle{Color: ink, Width: width}, x0, y0, x1, y1)
}

func (p *painter) dot(x, y, radius vg.Length, ink color.Color) {
	p.DrawGlyphNoClip(draw.GlyphStyle{Color: ink, Radius: radius, Shape: draw.CircleGlyph{}}, vg.Point{X: x, Y: y})
}

// axis maps the values from low to high on to the places from start to end.
type axis struct {
	title           string
	low, high, step float64
	start, end      vg.Length
}

// newAxis widens a range to round numbers, with at most about so many steps between them.
func newAxis(title string, low, high float64, steps int, start, end vg.Length) axis {
	least := max(high-low, 1e-9) / float64(steps)
	step := math.Pow(10, math.Floor(math.Log10(least)))
	for _, factor := range []float64{1, 2, 5, 10} {
		if factor*step >= least*(1-1e-9) {
			step *= factor
			break
		}
	}
	low = step * math.Floor(low/step+1e-9)
	return axis{title, low, max(low+step, step*math.Ceil(high/step-1e-9)), step, start, end}
}

func (a axis) at(value float64) vg.Length {
	return a.start + (a.end-a.start)*vg.Length((value-a.low)/(a.high-a.low))
}

func (a axis) ticks(visit func(place vg.Length, label string)) {
	for i := range 1 + int(math.Round((a.high-a.low)/a.step)) {
		value := a.low + float64(i)*a.step
		visit(a.at(value), fmt.Sprintf("%.*f", max(0, int(math.Ceil(-math.Log10(a.step)-1e-9))), value))
	}
}

// across draws a horizontal axis along bottom, with its grid lines up to top.
func (p *painter) across(x axis, bottom, top vg.Length) {
	x.ticks(func(place vg.Length, label string) {
		p.line(place, bottom, place, top, 0.6, gridColor)
		p.write(label, place, bottom-10, centred, 0, hullColor)
	})
	p.write(x.title, (x.start+x.end)/2, bottom-26, centred, 0, inkColor)
}

// grid draws both axes.
func (p *painter) grid(x, y axis) {
	p.across(x, y.start, y.end)
	y.ticks(func(place vg.Length, label string) {
		p.line(x.start, place, x.end, place, 0.6, gridColor)
		p.write(label, x.start-5, place, rightAligned, 0, hullColor)
	})
	p.write(y.title, 14, (y.start+y.end)/2, centred, math.Pi/2, inkColor)
}
