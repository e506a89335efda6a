package report

import (
	"fmt"
	"io"

	"github.com/nluhost/nluhost/framework/nlu"
)

// Source is the utterances that a discovery was made in.
type Source struct {
	// Name is that of their files.
	Name       string
	Utterances int
	// Model, if set, names the model that is unsure of them, and All then counts those that it is sure of too.
	Model string
	All   int
	// Caveat is a reason not to trust the result.
	Caveat string
}

// Summary counts the utterances.
func (s Source) Summary() string {
	if s.Model == "" {
		return fmt.Sprint(s.Utterances, " utterances")
	}
	return fmt.Sprintf("%d of %d utterances: those that %s falls back on or is unsure of", s.Utterances, s.All, s.Model)
}

// discoveryPage is what discovery.html shows.
type discoveryPage struct {
	Source
	Last           *Deck
	Earlier        []Deck
	Groups         []GroupShare
	Classes        []nlu.WordClass
	Picture        *Figure
	Triangle, Hull []Card
	Tree           []*branch
}

// WriteDiscovery writes the page for what was found.
func WriteDiscovery(w io.Writer, found *nlu.Discovery, source Source) error {
	page := discoveryPage{
		Source: source, Groups: Groups(found, source.Utterances), Classes: found.Classes, Tree: tree(found.Polytopes),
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
		page.Picture, page.Triangle, page.Hull = new(pictureOf(found)), triangle(found), cards("N", found.Picture.Hull)
	}
	title := "What people ask for in " + source.Name
	if source.Model != "" {
		title = "What " + source.Model + " misses in " + source.Name
	}
	return writePage(w, "discovery.html", title, page)
}
