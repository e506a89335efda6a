package report

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/opentype"
)

// typeface is the built-in font. It has Latin, Greek and Cyrillic letters.
var typeface = sync.OnceValues(func() (*opentype.Font, error) { return opentype.Parse(goregular.TTF) })

func lacksGlyph(r rune) bool {
	font, err := typeface()
	if err != nil {
		return true
	}
	glyph, err := font.GlyphIndex(nil, r)
	return err != nil || glyph == 0
}

// numbered puts a number before each name if a PNG cannot show them all, so that the SVG is its key.
func numbered(names []string) (_ []string, needsKey bool) {
	if !slices.ContainsFunc(names, func(name string) bool { return strings.ContainsFunc(name, lacksGlyph) }) {
		return names, false
	}
	names = slices.Clone(names)
	for i, name := range names {
		names[i] = fmt.Sprintf("#%d %s", i+1, name)
	}
	return names, true
}

// keyNote is on a PNG whose names need a key.
const keyNote = "the SVG of this name has the full names"
