package report

import (
	"html/template"
	"io"

	"github.com/nluhost/nluhost/framework/nlu"
)

// discoveryPage is what discovery.html shows.
type discoveryPage struct {
	Utterances int
	Last       *Deck
	Earlier    []Deck
	Groups     []GroupShare
	Classes    []nlu.WordClass
	Picture    template.HTML
	Hull       []Card
	Tree       []*branch
}

// WriteDiscovery writes the page for what was found in so many utterances from source.
func WriteDiscovery(w io.Writer, found *nlu.Discovery, source string, utterances int) error {
	page := discoveryPage{
		Utterances: utterances, Groups: Groups(found, utterances), Classes: found.Classes, Tree: tree(found.Polytopes),
	}
	for i, p := range found.Polytopes {
		deck := NewDeck(p)
		if i == len(found.Polytopes)-1 {
			page.Last = &deck
		} else {
			page.Earlier = append(page.Earlier, deck)
		}
	}
	if found.Picture != nil {
		picture, err := pictureOf(found).Inline()
		if err != nil {
			return err
		}
		page.Picture, page.Hull = picture, cards("N", found.Picture.Hull)
	}
	return writePage(w, "discovery.html", "Patterns in "+source, page)
}
