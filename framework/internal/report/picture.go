package report

import (
	"errors"
	"image/color"
	"io"
	"math"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/image/font/opentype"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/polytope"
)

const (
	pictureWidth, pictureHeight = 560, 460
	// pictureFill is the part of each side that the points take.
	pictureFill = 0.8
	// mostLabel is the longest label, in characters.
	mostLabel = 44
)

var (
	simplexColor = color.NRGBA{0xc2, 0x41, 0x0c, 0xff}
	hullColor    = color.NRGBA{0x5b, 0x65, 0x75, 0xff}
	hullFill     = color.NRGBA{0xee, 0xf1, 0xf5, 0xff}
	dotColor     = color.NRGBA{0x1f, 0x5f, 0xbf, 0x70}
)

// WriteSVG writes the picture of the utterances in two dimensions.
func WriteSVG(w io.Writer, found *nlu.Discovery) error { return pictureOf(found).WriteSVG(w) }

// WritePNG is WriteSVG in pixels.
func WritePNG(w io.Writer, found *nlu.Discovery) error { return pictureOf(found).WritePNG(w) }

func pictureOf(found *nlu.Discovery) Figure {
	paintOn := func(p *painter) error { return paint(p, found) }
	return Figure{Drawing{pictureWidth, pictureHeight, paintOn}, Drawing{narrowWidth, narrowWidth, paintOn}}
}

// triangle returns the corners of the picture's simplex. They are tagged as vertices only if they are those of
// the last polytope, whose cards have such tags.
func triangle(found *nlu.Discovery) []Card {
	samePlace := func(a, b polytope.Pattern) bool { return slices.Equal(a.Coordinates, b.Coordinates) }
	corners, n := found.Picture.Simplex, len(found.Polytopes)
	if n > 0 && slices.EqualFunc(found.Polytopes[n-1].Vertices, corners, samePlace) {
		return cards("V", corners)
	}
	return cards("T", corners)
}

// painter draws at one scale on both axes, so that distances look as they are.
type painter struct {
	draw.Canvas
	typeface *opentype.Font
	// anyScript is set where the reader's fonts draw the text.
	anyScript bool
	middle    [2]float64
	scale     float64
	// marks holds the dots and points along the lines so far, and taken the labels.
	marks []vg.Point
	taken []vg.Rectangle
}

func paint(p *painter, found *nlu.Discovery) error {
	picture := found.Picture
	if picture == nil {
		return errors.New("there is no picture to draw: the plugin placed no utterances in two dimensions")
	}
	dots := make([][]float64, len(picture.Points))
	for i, point := range picture.Points {
		dots[i] = []float64{float64(point[0]), float64(point[1])}
	}
	hull, simplex := coordinates(picture.Hull), coordinates(picture.Simplex)
	p.zoomTo(slices.Concat(dots, hull, simplex))

	p.FillPolygon(hullFill, p.place(hull))
	p.outline(p.place(hull), hullColor, 0.6)
	size := vg.Length(13)
	if p.Max.X == narrowWidth {
		const narrowDots = 1000
		size, dots = textSize, every(1+len(dots)/narrowDots, dots)
	}
	for _, dot := range p.place(dots) {
		p.marks = append(p.marks, dot)
		// Fewer dots are drawn larger.
		radius := vg.Length(1 + 100/float64(50+len(dots))) // from 3 for a few dots to 1 for thousands
		p.DrawGlyphNoClip(draw.GlyphStyle{Color: dotColor, Radius: radius, Shape: draw.CircleGlyph{}}, dot)
	}
	p.outline(p.place(simplex), simplexColor, 1.2)
	p.axes(found)
	for _, corner := range triangle(found) {
		label := corner.Tag + " " + corner.Name
		if !p.anyScript && strings.ContainsFunc(label, lacksGlyph) {
			label = corner.Tag + " (its words need an SVG)"
		}
		p.corner(corner.Coordinates, label, simplexColor, size)
	}
	for _, corner := range cards("N", picture.Hull) {
		p.corner(corner.Coordinates, corner.Tag, hullColor, textSize)
	}
	return nil
}

func every(nth int, dots [][]float64) (some [][]float64) {
	for i := 0; i < len(dots); i += nth {
		some = append(some, dots[i])
	}
	return some
}

func coordinates(corners []polytope.Pattern) [][]float64 {
	all := make([][]float64, len(corners))
	for k, corner := range corners {
		all[k] = corner.Coordinates
	}
	return all
}

// zoomTo chooses the scale at which the points fill the picture.
func (p *painter) zoomTo(points [][]float64) {
	p.scale = math.Inf(1)
	for axis, room := range []float64{float64(p.Max.X) * pictureFill, float64(p.Max.Y) * pictureFill} {
		low, high := math.Inf(1), math.Inf(-1)
		for _, point := range points {
			low, high = min(low, point[axis]), max(high, point[axis])
		}
		p.middle[axis], p.scale = (low+high)/2, min(p.scale, room/max(high-low, 1e-12))
	}
}

func (p *painter) place(points [][]float64) []vg.Point {
	placed := make([]vg.Point, len(points))
	for i, point := range points {
		x, y := (point[0]-p.middle[0])*p.scale, (point[1]-p.middle[1])*p.scale
		placed[i] = p.Center().Add(vg.Point{X: vg.Length(x), Y: vg.Length(y)})
	}
	return placed
}

func (p *painter) outline(corners []vg.Point, ink color.Color, width vg.Length) {
	for k, from := range corners {
		to := corners[(k+1)%len(corners)]
		p.StrokeLine2(draw.LineStyle{Color: ink, Width: width}, from.X, from.Y, to.X, to.Y)
		length := math.Hypot(float64(to.X-from.X), float64(to.Y-from.Y))
		for along := 0.0; along < length; along++ {
			p.marks = append(p.marks, from.Add(to.Sub(from).Scale(vg.Length(along/length))))
		}
	}
}

func (p *painter) face(size vg.Length) font.Face {
	return font.Face{Font: font.Font{Typeface: "Go", Size: size}, Face: p.typeface}
}

// axes names the two directions, along the bottom and the left edge.
func (p *painter) axes(found *nlu.Discovery) {
	face := p.face(10)
	p.SetColor(hullColor)
	for axis, name := range []string{"first dimension", "second dimension"} {
		if axis < len(found.Variances) && found.TotalVariance > 0 {
			name += ", " + Percent(found.Variances[axis]/found.TotalVariance) + " of the variance"
		}
		p.Push()
		if axis == 0 {
			p.Translate(vg.Point{X: p.Max.X / 2, Y: 8})
		} else {
			p.Translate(vg.Point{X: 16, Y: p.Max.Y / 2})
			p.Rotate(math.Pi / 2)
		}
		p.FillString(face, vg.Point{X: -face.Width(name) / 2}, name)
		p.Pop()
	}
}

// corner rings a point and labels it, clear of other labels and where it hides least.
func (p *painter) corner(point []float64, label string, ink color.Color, size vg.Length) {
	at, face := p.place([][]float64{point})[0], p.face(size)
	p.DrawGlyphNoClip(draw.GlyphStyle{Color: ink, Radius: size / 3, Shape: draw.RingGlyph{}}, at)
	label, width := p.fit(label, face)
	if p.anyScript {
		const widerFont = 1.15 // the reader may lack those that the SVG asks for
		width *= widerFont
	}
	var best vg.Rectangle
	least := math.Inf(1)
	for _, lines := range []vg.Length{1, -1, 2, -2, 3, -3, 4, -4} {
		for _, left := range []vg.Length{0.5, 0, 1} {
			start := vg.Point{X: max(24, min(at.X-left*width, p.Max.X-8-width)), Y: at.Y + lines*(size+1) - size/2}
			box := vg.Rectangle{Min: start, Max: start.Add(vg.Point{X: width, Y: size})}
			collides := slices.ContainsFunc(p.taken, func(other vg.Rectangle) bool { return overlap(box, other) })
			if box.Min.Y < 20 || box.Max.Y > p.Max.Y || collides {
				continue
			}
			cost := 4 * float64(lines*lines)
			for _, mark := range p.marks {
				if overlap(box, vg.Rectangle{Min: mark, Max: mark}) {
					cost++
				}
			}
			if cost < least {
				best, least = box, cost
			}
		}
	}
	if !math.IsInf(least, 1) {
		p.taken = append(p.taken, best)
		p.SetColor(color.NRGBA{0xff, 0xff, 0xff, 0xc0})
		p.Fill(best.Path())
		p.SetColor(ink)
		p.FillString(face, best.Min.Add(vg.Point{Y: size / 5}), label)
	}
}

func overlap(a, b vg.Rectangle) bool {
	return a.Min.X < b.Max.X && b.Min.X < a.Max.X && a.Min.Y < b.Max.Y && b.Min.Y < a.Max.Y
}

// fit returns the words of a label that can be drawn, cut to length, and their width.
func (p *painter) fit(label string, face font.Face) (string, vg.Length) {
	label = strings.Join(slices.DeleteFunc(strings.Fields(label), func(word string) bool {
		return strings.ContainsFunc(word, func(r rune) bool { return !unicode.IsGraphic(r) || !p.anyScript && lacksGlyph(r) })
	}), " ")
	label = Shorten(label, mostLabel)
	width := vg.Length(0)
	for _, r := range label {
		if lacksGlyph(r) {
			width += face.Font.Size
		} else {
			width += face.Width(string(r))
		}
	}
	return label, width
}

// Shorten cuts text to at most so many characters, of which the last is then an ellipsis.
func Shorten(text string, most int) string {
	if nlu.Slice(text, 0, most) == text {
		return text
	}
	return nlu.Slice(text, 0, most-1) + "…"
}
