package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/nluhost/nluhost/framework/internal/dataset/diag"
	"github.com/nluhost/nluhost/framework/internal/report"
	"github.com/nluhost/nluhost/framework/nlu"
	"github.com/nluhost/nluhost/framework/polytope"
)

// The widths of the columns that hold users' words.
const nameColumn, textColumn = 44, 60

// mostTables is the most polytopes that each get a table; of a longer sweep only the last does.
const mostTables = 4

// printDiscovery prints the groups and slots, then the patterns of the last polytope, or of each, and the splits.
func (a *app) printDiscovery(found *nlu.Discovery, source report.Source, each bool) error {
	shown := found.Polytopes
	if len(shown) > mostTables || len(shown) > 1 && !each {
		shown = shown[len(shown)-1:]
	}
	rows := [][]string{{source.Summary()}}
	section := func(title string, table [][]string) {
		if len(table) > 1 {
			rows = slices.Concat(rows, [][]string{nil, {title}}, table)
		}
	}
	section(diag.Counted(len(found.Groups), "group"), groupRows(report.Groups(found, source.Utterances)))
	section("Slots", slotRows(found.Classes))
	for _, polytope := range shown {
		deck := report.NewDeck(polytope)
		section(deck.Summary, patternRows(deck))
	}
	section("How patterns split", splitRows(report.Steps(found.Polytopes)))
	if len(rows) == 1 {
		rows = append(rows, []string{"The plugin found no patterns."})
	}
	return a.printTable(rows...)
}

// patternRows gives a heading, and a row for each pattern.
func patternRows(deck report.Deck) [][]string {
	rows := [][]string{{"", " share", "top words", "template or nearest utterance"}}
	for _, card := range deck.Cards {
		share, example := "", ""
		if deck.HasShares {
			share = report.Percent(card.Share)
		}
		if len(card.Templates) > 0 {
			example = card.Templates[0]
		} else if len(card.Nearest) > 0 {
			example = card.Nearest[0].Text
		}
		if card.CatchAll {
			example = "(catch-all: whatever is like no other pattern)"
		}
		name := report.Shorten(card.Name, nameColumn)
		rows = append(rows, []string{card.Tag, fmt.Sprintf("%6s", share), name, report.Shorten(example, textColumn)})
	}
	return rows
}

func splitRows(steps []report.Step) [][]string {
	const nameWords, nameWidth, namesInRow = 3, 30, 3
	name := func(p polytope.Pattern) string { return report.Shorten(report.Name(p, nameWords), nameWidth) }
	rows := [][]string{{"dims", "from", "into"}}
	for _, step := range steps {
		add := func(from string, vertices []int) {
			dims := fmt.Sprintf("%d to %d", step.Lower.Dims, step.Higher.Dims)
			for some := range slices.Chunk(vertices, namesInRow) {
				var names []string
				for _, k := range some {
					names = append(names, name(step.Higher.Vertices[k]))
				}
				rows, dims, from = append(rows, []string{dims, from, strings.Join(names, " | ")}), "", ""
			}
		}
		for k, children := range step.Children {
			if len(children) > 1 {
				add(name(step.Lower.Vertices[k]), children)
			}
		}
		add("(new)", step.New)
	}
	return rows
}

func groupRows(groups []report.GroupShare) [][]string {
	rows := [][]string{{"   size", " share", "name", "tightness", "example"}}
	for _, g := range groups {
		example := report.Shorten(strings.Join(g.Examples[:min(1, len(g.Examples))], ""), textColumn)
		size, share := fmt.Sprintf("%7d", g.Size), fmt.Sprintf("%6s", report.Percent(g.Share))
		tightness := ""
		if g.Tightness > 0 {
			tightness = fmt.Sprintf("%9.2f", g.Tightness)
		}
		rows = append(rows, []string{size, share, report.Shorten(g.Name, nameColumn), tightness, example})
	}
	return rows
}

func slotRows(classes []nlu.WordClass) [][]string {
	rows := [][]string{{"   size", "values", "on", "slots", "commonest values"}}
	for _, class := range classes {
		size, names := 0, make([]string, len(class.Slots))
		for i, slot := range class.Slots {
			size, names[i] = size+slot.Size, slot.Name
		}
		on := "yes"
		if class.Off {
			on = "no"
		}
		rows = append(rows, []string{
			fmt.Sprintf("%7d", size), fmt.Sprintf("%6d", len(class.Values)), on,
			report.Shorten(strings.Join(names, " "), nameColumn),
			report.Shorten(strings.Join(class.Values, ", "), textColumn),
		})
	}
	return rows
}
