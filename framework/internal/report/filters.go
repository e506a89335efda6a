package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/nluhost/nluhost/framework/internal/score"
)

// filter picks some of the errors. A link to it shows only those, through CSS alone.
type filter struct {
	ID    string
	Title string
	Count int
}

// filters holds the filters that the page links to.
type filters struct {
	All     []*filter
	byTitle map[string]*filter
}

const wrongIntents, wrongSlots = "with a wrong intent", "with wrong slots"

func labelTitle(kind, label string) string { return fmt.Sprintf("with the %s %s", kind, label) }

func pairTitle(kind string, p pair) string {
	if p.Wanted == p.Got {
		return fmt.Sprintf("where the %s %s has other bounds", kind, p.Wanted)
	}
	return fmt.Sprintf("where the %s %s is taken for %s", kind, cmp.Or(p.Wanted, "nothing"), cmp.Or(p.Got, "nothing"))
}

// titlesOf names every filter that picks a mistake.
func titlesOf(m score.Mistake) (titles []string) {
	add := func(all, kind string, p pair) {
		titles = append(titles, all, pairTitle(kind, p), labelTitle(kind, p.Wanted), labelTitle(kind, p.Got))
	}
	if m.WrongIntent {
		add(wrongIntents, "intent", pair{m.Example.Intent, m.Guess})
	}
	for _, p := range slotPairs(m.Verdict) {
		add(wrongSlots, "slot", p)
	}
	return titles
}

// link returns the ID of the filter with a title, and makes the filter if it is new.
func (f *filters) link(title string) string {
	if f.byTitle[title] == nil {
		f.All = append(f.All, &filter{ID: fmt.Sprint("only-", len(f.All)), Title: title})
		f.byTitle[title] = f.All[len(f.All)-1]
	}
	return f.byTitle[title].ID
}

// count adds a mistake to the linked filters that pick it, and returns their IDs.
func (f *filters) count(m score.Mistake) (ids []string) {
	for _, title := range titlesOf(m) {
		if picked := f.byTitle[title]; picked != nil && !slices.Contains(ids, picked.ID) {
			picked.Count++
			ids = append(ids, picked.ID)
		}
	}
	return ids
}
