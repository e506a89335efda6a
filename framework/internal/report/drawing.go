package report

import (
	"bytes"
	"html/template"
	"image/color"
	"io"
	"strings"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgsvg"
)

// Drawing is a picture that has yet to be drawn. It uses gonum/plot's canvases and not its root
// package, which would parse twelve fonts at the start of every process and add megabytes to the binary.
type Drawing struct {
	width, height vg.Length
	paint         func(*painter) error
}

// narrowWidth is that of a drawing for a phone, where its text is then at least as large as drawn.
const narrowWidth = 320

// Figure is a drawing, and the same laid out for a phone.
type Figure struct {
	Drawing
	Narrow Drawing
}

func (d Drawing) drawOn(canvas vg.CanvasSizer, anyScript bool) error {
	font, err := typeface()
	if err != nil {
		return err
	}
	p := &painter{Canvas: draw.New(canvas), typeface: font, anyScript: anyScript}
	p.SetColor(color.White)
	p.Fill(p.Path())
	return d.paint(p)
}

// WriteSVG writes the drawing as an SVG file.
func (d Drawing) WriteSVG(w io.Writer) error {
	canvas := vgsvg.New(d.width, d.height)
	if err := d.drawOn(canvas, true); err != nil {
		return err
	}
	var svg bytes.Buffer
	if _, err := canvas.WriteTo(&svg); err != nil {
		return err
	}
	// Few readers have the font that measured the labels; these are as wide.
	_, err := io.WriteString(w,
		strings.ReplaceAll(svg.String(), `"font-family:Go;`, `"font-family:Arial,Helvetica,sans-serif;`))
	return err
}

// WritePNG is WriteSVG in pixels. Labels lose any words in scripts that the built-in font lacks.
func (d Drawing) WritePNG(w io.Writer) error {
	canvas := vgimg.NewWith(vgimg.UseWH(d.width, d.height), vgimg.UseDPI(192))
	if err := d.drawOn(canvas, false); err != nil {
		return err
	}
	_, err := vgimg.PngCanvas{Canvas: canvas}.WriteTo(w)
	return err
}

// Inline gives the drawing as an element of a page.
func (d Drawing) Inline() (template.HTML, error) {
	var svg strings.Builder
	if err := d.WriteSVG(&svg); err != nil {
		return "", err
	}
	// The SVG writer has escaped the labels. A page takes the element without its XML prologue.
	_, element, _ := strings.Cut(svg.String(), "<svg")
	return template.HTML("<svg" + element), nil
}
